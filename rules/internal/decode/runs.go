package decode

// Runs are the stretches of base64 in a source that are long enough, and may hold text or a zlib stream.
type Runs struct {
	source []byte
	spans  []span
}

type span struct{ start, end int }

// FindRuns searches source once, for both ways of decoding it.
func FindRuns(source []byte) Runs {
	runs := Runs{source: source}
	for start, end := nextRun(source, 0); start < end; start, end = nextRun(source, end) {
		runs.spans = append(runs.spans, span{start, end})
	}
	return runs
}

// nextRun returns the first run from offset from on, or an empty one.
func nextRun(source []byte, from int) (start, end int) {
	for at, doubts := nextSuspect(source, from), 0; at < len(source); at = nextSuspect(source, from) {
		if doubts++; at-from > crowd {
			doubts = 0
		}
		// In a crowd of suspects it is quicker to let the caller probe the run.
		if chars := source[at : at+suspectSize]; doubts < 4 && !decodesTo(chars, textOrZeroBytes) && !decodesToZlib(chars) {
			from = at + 1
			continue
		}
		start = runStart(source, at)
		if from = runEnd(source, at); from-start >= shortestRun {
			return start, from
		}
	}
	return 0, 0
}

func runStart(source []byte, at int) int {
	for at >= 8 && allBase64((*[8]byte)(source[at-8:])) {
		at -= 8
	}
	for at > 0 && sextets[source[at-1]] != notBase64 {
		at--
	}
	return at
}

func runEnd(source []byte, at int) int {
	for at+8 <= len(source) && allBase64((*[8]byte)(source[at:])) {
		at += 8
	}
	for at < len(source) && sextets[source[at]] != notBase64 {
		at++
	}
	return at
}

func allBase64(c *[8]byte) bool {
	return sextets[c[0]]|sextets[c[1]]|sextets[c[2]]|sextets[c[3]]|sextets[c[4]]|sextets[c[5]]|sextets[c[6]]|sextets[c[7]] != notBase64
}
