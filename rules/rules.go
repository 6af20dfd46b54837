// Package rules decides what is a credential. Make a Set with New, then give
// it bytes (Find) or a name and a value (FindField). Known searches for values
// that were found elsewhere.
//
// New, Rule, Set.Find, Match and Value stay compatible from release to release. The
// rest is exported because package scan is built on it, and may change with that.
//
// A value is the secret as a program would use it, so it is the same however it
// was written: escaped for JSON, in base64, or percent-encoded.
package rules

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/decode"
	"github.com/keysweep/keysweep/rules/internal/match"
)

// The kinds of a secret that has no known shape.
const (
	KindPassword = classify.KindPassword // "password"
	KindSecret   = classify.KindSecret   // "secret"
)

// A Value is a credential. It prints as "[redacted]"; Reveal returns its text.
type Value = secret.Value

// NewValue wraps text.
func NewValue(text string) Value { return secret.New(text) }

// A Rule describes an in-house token. The secret is Pattern's first group, or
// all of the match if it has none.
type Rule struct {
	Kind    string
	Pattern string
}

// A Match is one credential.
type Match struct {
	Kind  string
	Value secret.Value
	// Name is what the text calls it, if anything.
	Name string
	// Encoding is "base64", "percent" or "utf-16" if one had to be undone.
	Encoding string
	// Start and End are its offsets in the input, as written there.
	Start, End int

	withTrace
}

type withTrace = origin.WithTrace

// A Set is a compiled list of rules. It is safe for concurrent use.
type Set struct {
	shapes    []catalogue.Shape
	custom    int // the first shapes are the user's
	matcher   *match.Matcher
	classes   *classCache
	onLimit   func(Limit)
	published examples
}

// New compiles the built-in rules together with custom ones, which win over them.
func New(custom ...Rule) (*Set, error) {
	builtIn, err := catalogue.Load()
	if err != nil {
		return nil, err
	}
	set := &Set{custom: len(custom), classes: &classCache{seed: maphash.MakeSeed()}, onLimit: func(Limit) {}, published: parseExamples(publishedExamples)}
	for _, rule := range custom {
		set.shapes = append(set.shapes, catalogue.Shape{Kind: rule.Kind, Pattern: match.Pattern{Regexp: rule.Pattern}})
	}
	set.shapes = slices.Concat(set.shapes, builtIn, unfinishedShapes, []catalogue.Shape{fillerShape})
	patterns := make([]match.Pattern, len(set.shapes))
	for i, shape := range set.shapes {
		patterns[i] = shape.Pattern
	}
	if set.matcher, err = match.Compile(append(patterns, formPatterns()...), slices.Concat(classify.NameStems, textCues)); err != nil {
		return nil, fmt.Errorf("rules: %w", err)
	}
	return set, nil
}

// Find returns the credentials in free text or binary data, in order.
func (s *Set) Find(data []byte) []Match {
	found := throughEncodings(data, s.onLimit, func(text []byte, _ decode.Runs) []candidate { return s.detect(text, textReader{}) })
	return matchesOf(s.published.without(found, InText))
}

// detect searches one layer of text, for shapes and for named values.
func (s *Set) detect(text []byte, names textReader) []candidate {
	var found []candidate
	names.text, names.classes = text, s.classes
	s.matcher.Scan(text, func(hit match.Hit) {
		if hit.Pattern >= len(s.shapes) {
			names.found = append(names.found, forms[hit.Pattern-len(s.shapes)].in(text, names.setting, hit)...)
		} else if c, ok := s.shaped(text, hit); ok {
			found = append(found, c)
		}
	}, names.at)
	return append(withoutParts(text, found), names.found...)
}
