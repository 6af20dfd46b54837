package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// A basis is the evidence for a candidate, strongest first.
type basis int

const (
	byShape  basis = iota
	bySyntax       // a URL or a Basic header says just where the secret is and how it is encoded
	byName
)

type candidate struct {
	kind, value, name, encoding string
	start, end                  int
	basis                       basis
	// precedence orders the readings of the same bytes, lowest first.
	precedence int
	// unread marks a key that is too long, or that the text ends in.
	unread bool
	// apart marks a known value in base64, which counts even if that text is a known value too.
	apart bool
	// whole marks a traced value, which counts within a longer one too. Any other would there take that one's name and fate.
	whole bool
	// length and longPrefix are its shape's. ranOn marks a token that ends here although no delimiter follows.
	length            catalogue.Length
	longPrefix, ranOn bool
	// place counts from start. It is nil if the value is written there as it is, or percent-encoded.
	place *origin.Place
}

// A detector searches one layer of text, without its escapes. runs is the base64 within it.
type detector func(text []byte, runs decode.Runs) []candidate

var unescapeBuffers = sync.Pool{New: func() any { return new(decode.Text) }}

// throughEncodings runs detect on data, and on whatever is encoded within it.
func throughEncodings(data []byte, onLimit func(Limit), detect detector) []candidate {
	d := descent{left: limits.Decoded * len(data)}
	found, lost := withoutUnread(d.search(data, 0, detect))
	if lost {
		onLimit(TooLong)
	}
	if d.cut {
		onLimit(TooEncoded)
	}
	return found
}

// A descent has a budget of decoded bytes, since zlib within zlib multiplies them.
type descent struct {
	left int
	cut  bool
}

func (d *descent) search(data []byte, depth int, detect detector) []candidate {
	unescaped := unescapeBuffers.Get().(*decode.Text)
	defer unescapeBuffers.Put(unescaped)
	text, changed := data, unescaped.Unescape(data)
	if changed {
		text = unescaped.Bytes
	}
	runs := decode.FindRuns(text)
	found := detect(text, runs)
	plain := found
	descend := func(encoding string, inner *decode.Text) {
		if d.left -= len(inner.Bytes); depth == limits.Encodings || d.left < 0 {
			d.cut = true
			return
		}
		d.cut = d.cut || inner.Cut
		within := d.search(inner.Bytes, depth+1, detect)
		if encoding == "base64" {
			within = append(within, blankIn(inner.Bytes)...)
		}
		for _, c := range within {
			c.outOf(inner)
			if c.encoding = encoding; c.basis == bySyntax { // a URL that was read as it stands is decoded once, and not twice
				c.precedence++
			}
			found = append(found, c)
		}
	}
	if d.left >= 0 {
		for inner := range runs.Texts() {
			if descend("base64", inner); d.left < 0 {
				break
			}
		}
		for inner := range decode.Percent(text) {
			descend("percent", inner)
		}
		found = withoutRereadings(found, plain, func(c candidate) bool { return !isEscaped(c) && !startsWithToken(c.value) })
	}
	found = settle(found)
	for i := 0; changed && i < len(found); i++ {
		found[i].outOf(unescaped)
	}
	return found
}

// settle leaves one reading of each stretch of text, so that one secret is one value.
func settle(found []candidate) []candidate {
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(a.start-b.start, b.end-a.end, int(a.basis-b.basis), a.precedence-b.precedence, len(a.value)-len(b.value))
	})
	var aside []candidate
	kept := found[:0]
	for _, c := range found {
		if c.unread || c.apart { // it neither hides another nor is hidden
			aside = append(aside, c)
			continue
		}
		if len(kept) == 0 || c.start >= kept[len(kept)-1].end {
			kept = append(kept, c)
			continue
		}
		outer := &kept[len(kept)-1]
		switch {
		case c.value == outer.value:
			if outer.name == "" || outer.basis == byShape && c.basis == byName && c.name != "" {
				outer.name = c.name
			}
			if c.basis == byShape && outer.basis != byShape {
				outer.kind, outer.basis = c.kind, byShape
			}
		case c.whole:
			aside = append(aside, c)
		case c.ranOn && c.start == outer.start && outer.basis != bySyntax:
			c.name = cmp.Or(c.name, outer.name)
			*outer = c
		case outer.basis == byShape:
			if c.basis == byShape && c.end > outer.end && c.encoding == outer.encoding {
				kept = append(kept, c)
			}
		case c.basis == byShape && continues(outer.value, c.value):
			outer.kind, outer.basis = c.kind, byShape
		case c.basis == byShape && outer.basis == bySyntax:
			kept = append(kept, c)
		case c.basis == byShape || outer.basis == byName && outer.kind != KindPassword:
			// The outer one was a list, a header or an encoding round the secret.
			c.name = cmp.Or(c.name, outer.name)
			*outer = c
		}
	}
	return append(kept, aside...)
}

// continues reports whether value is a longer token than the rule that matched its start expects.
func continues(value, start string) bool {
	rest, ok := strings.CutPrefix(value, start)
	return ok && !strings.ContainsAny(rest, "+/") && strings.Trim(rest, base64Chars) == ""
}

func matchesOf(found []candidate) []Match {
	var matches []Match
	for _, c := range found {
		if !c.isFiller() {
			matches = append(matches, Match{c.kind, secret.New(c.value), c.name, c.encoding, c.start, c.end, origin.Traced(c.place)})
		}
	}
	return matches
}
