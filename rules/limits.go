package rules

import (
	"bytes"
	"slices"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/match"
)

// A Limit is a reason why a search may have left a credential out.
type Limit int

// The limits of a search.
const (
	// TooEncoded is for text that has too many layers, or grows too much, to be searched in full.
	TooEncoded Limit = iota
	// TooLong is for what would be a credential but for its length.
	TooLong
	// TooAlike is for text that resembles known values in too many places for each to be compared.
	TooAlike
)

// OnLimit returns the same rules, whose searches call notify when they meet a limit.
func (s *Set) OnLimit(notify func(Limit)) *Set {
	watched := *s
	watched.onLimit = notify
	return &watched
}

// OnLimit returns the same search, whose Find calls notify when it meets a limit.
// Only such a search gives up at TooAlike: any other takes as long as it needs.
func (k *Known) OnLimit(notify func(Limit)) *Known {
	watched := *k
	watched.onLimit, watched.mayGiveUp = notify, true
	return &watched
}

const kindUnfinished = "unfinished"

// unfinishedShapes are the starts of the long keys, where the text ends before they do, perhaps within an escape.
// Their ends are ASCII, or the matcher's DFA would accept what regexp then refuses, once for each start.
var unfinishedShapes = []catalogue.Shape{
	{Kind: kindUnfinished, Pattern: match.Pattern{Regexp: catalogue.PrivateKeyHeader + `(?:[^-]|-[^-])+(?:-[ -~]{0,60})?\z`}},
	{Kind: kindUnfinished, Pattern: match.Pattern{Regexp: `\beyJ[\w-]{10,}\.e[wy][\w-]+(?:[\\%][ -~]{0,8})?\z`}},
}

// isKeyMaterial tells the body of a key from the prose or code that follows a mention of its header.
func isKeyMaterial(text []byte) bool {
	const shortestLine = 40
	inLines := 0
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r > 0x7f || !inName[r] && r != '+' && r != '/' }) {
		if len(word) >= shortestLine && classify.IsRandom(string(word[:min(len(word), maxName)])) {
			inLines += len(word)
		}
	}
	return 2*inLines > len(text)
}

// withoutUnread takes out the keys that are too long or unfinished, and reports whether one may be lost.
// A short unfinished one is not: the next piece of the text overlaps it, or it is only a scrap.
func withoutUnread(found []candidate) (read []candidate, lost bool) {
	for _, c := range found {
		if c.unread && !lost && max(len(c.value), c.end-c.start) > limits.KeySize {
			lost = !slices.ContainsFunc(found, func(whole candidate) bool { return !whole.unread && whole.basis == byShape && whole.start == c.start })
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return c.unread }), lost
}
