package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// Memory holds bad copies of a value: cut short, partly overwritten, in other letter case, or run
// together with the next string. This file tells them from keys of their own.

type memoryCandidate struct {
	// value is in lower case, and written as it was found.
	value, written string
	// sure says that it was seen outside memory, or is declared or remembered.
	sure, shaped bool
	// own says that it is a runtime's own token, whose form shows it to be whole.
	own     bool
	holders int
	// stutters says that a piece of it comes twice, as in the registers that a copy has passed through.
	stutters bool
	// recased says that it is all in one letter case, and that another has the same letters in both.
	recased bool
}

func (c *memoryCandidate) inOneCase() bool {
	return c.written == c.value || c.written == strings.ToUpper(c.value)
}

// dropGarbled returns how many shapeless values are left that only memory has.
func (t *tally) dropGarbled(declared func(secret.Value) bool) (shapeless int) {
	defer t.lock()()
	byValue := map[string]*memoryCandidate{}
	for _, held := range t.holdings {
		for _, found := range held.Values {
			c := cmp.Or(byValue[found.Value.Reveal()], &memoryCandidate{value: strings.ToLower(found.Value.Reveal()), written: found.Value.Reveal()})
			c.sure = c.sure || found.Exact || held.Source != SourceMemory || declared(found.Value)
			c.shaped, c.holders, byValue[c.written] = c.shaped || !classify.IsGenericKind(found.Kind), c.holders+1, c
		}
	}
	own, mixed := t.ownTokens(), map[string]bool{}
	for _, c := range byValue {
		mixed[c.value] = mixed[c.value] || !c.inOneCase()
	}
	for _, c := range byValue {
		c.own = own[c.written]
		c.sure = c.sure || c.own
		c.stutters, c.recased = !c.sure && stutters(c.written), c.inOneCase() && mixed[c.value]
	}
	garbled := map[string]bool{}
	const start = 4
	kept, pieces := map[string][]*memoryCandidate{}, pieceIndex{}
	for _, c := range slices.SortedFunc(maps.Values(byValue), likeliestFirst) {
		alike := c.value[:min(start, len(c.value))]
		if garbled[c.written] = !c.sure && (slices.ContainsFunc(kept[alike], c.isCopyOf) || pieces.hasSourceOf(c)); garbled[c.written] {
			continue
		}
		pieces.add(c)
		if len(kept[alike]) < limits.Values { // past that, bad copies are listed and time stays linear
			kept[alike] = append(kept[alike], c)
		}
		if !c.sure && !c.shaped {
			shapeless++
		}
	}
	for _, held := range t.holdings {
		held.Drop(func(value string) bool { return garbled[value] })
	}
	return shapeless
}

// likeliestFirst ends with the length, as a reused buffer cuts a value more often than a neighbour extends it.
func likeliestFirst(a, b *memoryCandidate) int {
	rank := func(c *memoryCandidate) int {
		switch {
		case c.sure:
			return 0
		case c.stutters, c.recased:
			return 3
		case c.shaped:
			return 1
		}
		return 2
	}
	return cmp.Or(rank(a)-rank(b), b.holders-a.holders, len(b.value)-len(a.value), strings.Compare(a.written, b.written))
}

const (
	piece = 8
	// A value longer than longestPlain has structure, which may repeat in it or in another.
	longestPlain = 256
)

func stutters(value string) bool {
	for at := 0; at+piece < len(value) && len(value) <= longestPlain; at++ {
		if strings.Contains(value[at+1:], value[at:at+piece]) {
			return true
		}
	}
	return false
}

var label = lazy.Regexp(`^(?:(?:[a-z]{2,}|[A-Z]{2,}|v)\d{0,2}[-_.:])+`)

// labelLength is that of a start such as "acme_live_", which all keys of an issuer that no rule knows may have.
func (c *memoryCandidate) labelLength() int {
	if c.shaped {
		return 0
	}
	return len(label().FindString(c.written))
}

// isCopyOf reports whether c has more in common with a key than another key of that vendor would.
func (c *memoryCandidate) isCopyOf(key *memoryCandidate) bool {
	const shortest, pastAnyPrefix, pastPEMHeader = 12, 40, 200
	n := 0
	for n < len(c.value) && n < len(key.value) && c.value[n] == key.value[n] {
		n++
	}
	switch {
	case key.own && c.shaped:
		return false
	case n == min(len(c.value), len(key.value)):
		return n >= shortest
	case strings.HasPrefix(key.value, "-----"):
		return n >= pastPEMHeader
	case strings.Contains(key.written, "eyJ"): // different JWTs may part only at the end of their claims
		return strings.Count(key.value[:n], ".") >= 2
	case strings.Contains(key.value, "://"):
		return false
	case !c.shaped && n >= max(piece, key.labelLength()+piece/2):
		return true
	// Slack's keys share a long start, of digits.
	case n >= max(shortest+4, min(len(key.value)/2, pastAnyPrefix)) && strings.ContainsFunc(key.value[n-shortest:n-4], unicode.IsLetter):
		return true
	}
	return madeOfPieces(c.value, key.value)
}

// A pieceIndex finds the key of a copy that has lost its start, or has something before it.
type pieceIndex map[string]*memoryCandidate

// add cuts the key into pieces, so that any run of it as long as two holds one.
func (index pieceIndex) add(key *memoryCandidate) {
	for at := 0; at+piece <= len(key.value) && len(key.value) <= longestPlain; at += piece {
		index[key.value[at:at+piece]] = key
	}
}

// hasSourceOf is only for a value with no shape. A vendor's prefix shows where its key starts.
func (index pieceIndex) hasSourceOf(c *memoryCandidate) bool {
	var tried *memoryCandidate
	for at := 0; at+piece <= len(c.value) && len(c.value) <= longestPlain && !c.shaped; at++ {
		key := index[c.value[at:at+piece]]
		if key == nil || key == tried {
			continue
		}
		if tried = key; strings.Contains(key.value, c.value) || len(key.value) >= 2*piece && madeOfPieces(c.value, key.value) {
			return true
		}
	}
	return false
}

// madeOfPieces reports whether all but one piece's worth of text is pieces of source, as when one copy is written over another.
func madeOfPieces(text, source string) bool {
	foreign, coveredTo := 0, 0
	for at := 0; at < len(text) && foreign <= piece; at++ {
		if at+piece <= len(text) && strings.Contains(source, text[at:at+piece]) {
			coveredTo = at + piece
		} else if at >= coveredTo {
			foreign++
		}
	}
	return foreign <= piece && len(text) >= 3*piece
}
