package rules

import (
	"bytes"
	"slices"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
)

// This file knows the tokens of one length that run into other text, as they do when a line end is lost.

var inIdentifier, continuesWord = byteSet(alphanumerics + "_"), byteSet(alphanumerics + "_+=-")

// withoutParts drops the matches that are only a part of some longer word, and marks those that other text follows directly.
func withoutParts(text []byte, found []candidate) []candidate {
	runsOn := func(c candidate) bool {
		return c.length != catalogue.Open && c.end < len(text) && continuesWord[text[c.end]]
	}
	runsIn := func(c candidate) bool {
		return c.length == catalogue.Bounded && c.start > 0 && inIdentifier[text[c.start-1]]
	}
	if !slices.ContainsFunc(found, func(c candidate) bool { return runsOn(c) || runsIn(c) }) {
		return found
	}
	starts := map[int]bool{}
	for _, c := range found {
		starts[c.start] = true
	}
	for i, c := range found {
		found[i].ranOn = runsOn(c) && (starts[c.end] || startsText(text[c.end:]))
	}
	return slices.DeleteFunc(found, func(c candidate) bool {
		return c.length == catalogue.Bounded && runsOn(c) && !c.ranOn || runsIn(c) && !c.longPrefix && !endsText(text[:c.start])
	})
}

var (
	// Words in one of the usual spellings, up to where a token would end.
	startOfWords = lazy.Regexp(`^((?:[A-Z]?[a-z]{2,}(?:[_-][a-z]{2,}|[A-Z][a-z]{2,})*|[A-Z]{2,}(?:_[A-Z\d]+)*))(?:[^\w+-]|$)`)
	startOfDate  = lazy.Regexp(`^20\d\d-[01]\d-[0-3]\d(?:[T ]|$)`)
	variableName = lazy.Regexp(`^[A-Z]{2,}(?:_[A-Z\d]+)+=`)
	// Words too short to judge by their letters: a shell's prompt, a command, the first word of a sentence, a log's level, and a time of day.
	startOfLine = lazy.Regexp(`^(?:[a-z]{2,16}@[a-z][\w.-]*[: ]|(?:cd|ls|rm|cp|mv|cat|git|npm|npx|pip|ssh|set|env|echo|sudo|curl|and|the|for|The|This|You|Now|Then|Use|Run|Done)[ .]|` +
		`(?:INFO|WARN|DEBUG|ERROR|GET|POST|HTTP|PATH|HOME|USER|HOST|PORT)\b|[0-2]\d:[0-5]\d:[0-5]\d)`)
)

// startsText tells the start of another line from the rest of a token that is longer than its rule expects.
func startsText(rest []byte) bool {
	const shortest = 4
	rest = rest[:min(len(rest), maxName)]
	words := startOfWords().FindSubmatch(rest)
	if words != nil && len(words[1]) >= shortest && !classify.IsHex(string(words[1])) && classify.ReadsAsWords(string(words[1])) {
		return true
	}
	return variableName().Match(rest) || startOfLine().Match(rest) || startOfDate().Match(rest)
}

// endsText tells the end of another line from the first letters of a longer prefix.
func endsText(before []byte) bool {
	const shortest = 4
	return len(before) >= shortest && len(bytes.TrimRight(before[len(before)-shortest:], alphanumerics)) == 0
}
