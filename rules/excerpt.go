package rules

import (
	"bytes"

	"github.com/keysweep/keysweep/internal/limits"
)

// linesReach is how far past its own line the context of a built-in rule may lie. A keyword may be 256 bytes away.
const linesReach = 512

// Excerpt appends to into the parts of text that decide each match, of the rules or of known, that one of
// the changes could have made. Those are ranges in order, and an empty one is where something was taken out.
// So if an earlier text had no match and the excerpt has none, text has none. Any of known may be nil.
func (s *Set) Excerpt(into, text []byte, changes [][2]int, known ...*Known) []byte {
	if len(changes) == 0 {
		return into
	}
	reach := linesReach
	for _, k := range known {
		if k != nil {
			reach = max(reach, linesReach+k.longest)
		}
	}
	// A private key has lines of any kind, UTF-16 has other line ends, and a user's rule may match anything.
	near := text[max(changes[0][0]-limits.Overlap, 0):min(changes[len(changes)-1][1]+limits.Overlap, len(text))]
	if s.custom > 0 || bytes.IndexByte(near, 0) >= 0 || bytes.Contains(near, []byte("VATE KEY")) { // V is its rarest letter
		reach = limits.Overlap
	}
	// All before taken has been dealt with. The lines of the changes so far end at changed.
	var taken, changed int
	for _, change := range changes {
		if change[0] > taken {
			skipped := text[taken:change[0]]
			taken += lineStart(skipped, max(blockStart(skipped)-reach, 0))
		}
		if change[1] >= changed {
			changed = blockEnd(text, change[1])
		}
		if changed+reach > taken {
			end := lineEnd(text, min(changed+reach, len(text)))
			into, taken = append(into, text[taken:end]...), end
		}
	}
	return into
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text []byte, at int) int {
	if size := bytes.IndexByte(text[at:], '\n'); size >= 0 {
		return at + size + 1
	}
	return len(text)
}

// blockStart returns where the last line of text starts, or the wrapped base64 that leads up to it.
func blockStart(text []byte) int {
	at := lineStart(text, len(text))
	for at > 0 && mayBeWrapped(text[lineStart(text, at-1):at]) {
		at = lineStart(text, at-1)
	}
	return at
}

// blockEnd returns where the line at this offset ends, or the wrapped base64 that follows it.
func blockEnd(text []byte, at int) int {
	at = lineEnd(text, at)
	for mayBeWrapped(text[at:lineEnd(text, at)]) {
		at = lineEnd(text, at)
	}
	return at
}

func mayBeWrapped(line []byte) bool {
	const narrowest = 60
	line = bytes.TrimSpace(line)
	return len(line) >= narrowest && bytes.IndexByte(line, ' ') < 0
}
