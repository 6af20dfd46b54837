package classify

import (
	"iter"
	"sync"
)

const (
	// ShortestUnguessable is the length from which a random value will not turn up in text by chance.
	ShortestUnguessable = 12
	// A word of up to longestWithSigns may have any sign in it. A longer one, of up to longestWord, is a whole run of one alphabet.
	longestWithSigns = 23
	longestWord      = 256
	// longestTallied is the longest word whose counts fit a tally.
	longestTallied = 128
	// A long line is taken in pieces, each of which starts with the end of the one before.
	pieceSize, pieceOverlap = 4096, longestWord + 8
)

// alphabets says how many of a token's alphabets a sign is outside of: those of identifiers, of base64, and of unquoted text.
var alphabets = func() (outside [256]uint8) {
	for b := range 128 {
		switch c := byte(b); {
		case c <= ' ' || c == '"' || c == '\'' || c == '`':
			outside[b] = 3
		case c == '+' || c == '/' || c == '.' || c == '~':
			outside[b] = 1
		case !isAlnum(c) && c != '_' && c != '-':
			outside[b] = 2
		}
	}
	return outside
}()

// RandomWords yields the start and end of each distinctive word in text, and of a few others. A word is
// a stretch without spaces that has no letter or digit just before it or just after it.
func RandomWords(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		w := wordFinders.Get().(*wordFinder)
		defer wordFinders.Put(w)
		for start, end := nextUnspaced(text, 0); start < end; start, end = nextUnspaced(text, end) {
			for from := start; from <= end; from += pieceSize {
				base := max(from-pieceOverlap, start)
				const lookAhead = 4 // for oddPair and padding
				for _, word := range w.find(text[base:min(from+pieceSize+lookAhead, end)], from-base, min(from+pieceSize-1, end)-base) {
					if !yield(base+int(word.start), base+int(word.end)) {
						return
					}
				}
			}
		}
	}
}

// nextUnspaced returns the next stretch without spaces that is long enough for a word, or an empty one.
func nextUnspaced(text []byte, from int) (start, end int) {
	for start, end = from, from; start+ShortestUnguessable <= len(text); {
		// No byte before end is a space. From the back, most text needs a look at only a few bytes.
		back := start + ShortestUnguessable
		for back > end && text[back-1] > ' ' {
			back--
		}
		if back > end {
			start, end = back, start+ShortestUnguessable
			continue
		}
		for end = start + ShortestUnguessable; end < len(text) && text[end] > ' '; {
			end++
		}
		return start, end
	}
	return 0, 0
}

const finderSize = 2 * pieceSize

type wordFinder struct {
	tallies [finderSize]tally
	// ends has the offset of each byte that is no letter or digit. A word may end at one, and start after one.
	ends  [finderSize]int16
	words []word
}

type word struct{ start, end int16 }

var wordFinders = sync.Pool{New: func() any { return new(wordFinder) }}

// find returns the words of text, which has no spaces, that end at the offsets from first to last.
func (w *wordFinder) find(text []byte, first, last int) []word {
	fillTallies(w.tallies[:], text)
	w.words, w.ends[0] = w.words[:0], -1
	count := 1
	for i, b := range text {
		w.ends[count%finderSize] = int16(i)
		count += int(notAlnum[b])
	}
	w.ends[count] = int16(len(text))
	ends := w.ends[:count+1]
	w.findShort(ends, first, last)
	if len(text) > longestWithSigns {
		w.findLong(text, ends[1:], first, last)
	}
	return w.words
}

func (w *wordFinder) findShort(ends []int16, first, last int) {
	farthest := 0
	for _, at := range ends[1:] {
		end := int(at)
		if end < first || end > last {
			continue
		}
		for end-int(ends[farthest]) > longestWithSigns+1 {
			farthest++
		}
		total := w.tallies[end]
		for _, before := range ends[farthest:] {
			start := int(before) + 1
			if end-start < ShortestUnguessable {
				break
			}
			if total.since(w.tallies[start]).mayBeRandom(end - start) {
				w.words = append(w.words, word{int16(start), at})
			}
		}
	}
}

func (w *wordFinder) findLong(text []byte, ends []int16, first, last int) {
	var starts [3]int
	for _, at := range ends {
		end, outside := int(at), alphabets[' ']
		if end < len(text) {
			outside = alphabets[text[end]]
		}
		for alphabet := range outside {
			start := starts[alphabet]
			starts[alphabet] = end + 1
			length := end - start
			if length <= longestWithSigns || length > longestWord || end < first || end > last ||
				length <= longestTallied && !w.tallies[end].since(w.tallies[start]).mayBeRandom(length) {
				continue
			}
			for padded := end; padded == end || alphabet == 1 && padded <= min(end+2, len(text)) && text[padded-1] == '='; padded++ { // base64's padding
				w.words = append(w.words, word{int16(start), int16(padded)})
			}
		}
	}
}

var notAlnum = func() (is [256]uint8) {
	for b := range is {
		if !isAlnum(byte(b)) {
			is[b] = 1
		}
	}
	return is
}()
