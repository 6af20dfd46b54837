package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

// A copy in memory that is cut short or run together with other text is not listed beside the
// whole value. A value in a process's environment or command line is not listed again for its memory.

// FindInMemory returns the known values in a piece of a process's memory, which
// have no Kind, and then the credentials that the rules see there.
func (s *Set) FindInMemory(data []byte, known *Known) []Match {
	return known.inMemory(data, func(text []byte) []candidate {
		byRules := throughEncodings(text, s.onLimit, func(layer []byte, _ decode.Runs) []candidate { return s.detect(layer, textReader{}) })
		return append(known.plainOrBase64(text), s.published.without(slices.DeleteFunc(byRules, doubtfulInMemory), InText)...)
	})
}

// FindInMemory returns the values that a Set's FindInMemory would give no Kind.
func (k *Known) FindInMemory(data []byte) []Match { return k.inMemory(data, k.plainOrBase64) }

func (k *Known) inMemory(data []byte, detect func(text []byte) []candidate) []Match {
	found := inStrings(data, detect)
	if k.beyondASCII {
		found = append(found, k.detect(data)...)
	}
	return matchesOf(found)
}

// doubtfulInMemory keeps, of the secrets that only a name tells, the variables
// and the Authorization headers. A heap is full of code and of scraps that happen to adjoin.
func doubtfulInMemory(c candidate) bool {
	const shortest = 16
	if !classify.IsGenericKind(c.kind) {
		return false
	}
	named := classify.IsEnvName(c.name) && strings.Contains(c.name, "_") && classify.Name(c.name) > classify.Hint || strings.EqualFold(c.name, "Authorization")
	return !named || len(c.value) < shortest || !classify.IsUnguessable(c.value)
}

var stringBuffers = sync.Pool{New: func() any { return new(decode.Strings) }}

// inStrings spares detect the pointers, numbers and zeros that most binary data is.
func inStrings(data []byte, detect func(text []byte) []candidate) []candidate {
	text := stringBuffers.Get().(*decode.Strings)
	defer stringBuffers.Put(text)
	text.Fill(data)
	found := detect(text.Bytes)
	for i := range found {
		var wide bool
		c := &found[i]
		c.end, _ = text.Origin(c.end)
		if c.start, wide = text.Origin(c.start); wide {
			c.encoding, c.place = "utf-16", &origin.Place{}
		}
	}
	return found
}
