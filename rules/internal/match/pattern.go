package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// WholeMatch, as a Pattern's Group, takes the match and none of its groups.
const WholeMatch = -1

// A Pattern is a regular expression to search for.
type Pattern struct {
	Regexp string
	// Group is the group that holds the secret. Zero means the first one that
	// took part in the match, or all of it if none did.
	Group int
	// Keywords, in lower case, matter where Regexp has no telling literal among
	// them: it then matches only within a few hundred bytes of one.
	Keywords []string
}

// A pattern is compiled in stages, each on first use: most never meet their literal.
type pattern struct {
	index, group int
	anchors      []anchor
	wordStart    bool
	program      func() *syntax.Prog
	// atStart and afterByte are anchored. The second is given the byte before
	// the match too, so that \b and ^ see what they would in the whole text.
	atStart, afterByte, anywhere func() *regexp.Regexp
}

func newPattern(index int, from Pattern) (*pattern, error) {
	tree, err := syntax.Parse(from.Regexp, syntax.Perl)
	if err != nil {
		return nil, err
	}
	lazily := func(prefix string) func() *regexp.Regexp {
		return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(prefix + "(?:" + tree.String() + ")") })
	}
	return &pattern{
		index:     index,
		group:     from.Group,
		anchors:   chooseAnchors(summarise(tree).anchors, from.Keywords),
		wordStart: startsAtWordBoundary(tree),
		program: sync.OnceValue(func() *syntax.Prog {
			program, _ := syntax.Compile(tree.Simplify()) // it has no way to fail
			return program
		}),
		atStart: lazily(`\A`), afterByte: lazily(`\A(?s:.)`), anywhere: lazily(""),
	}, nil
}

func chooseAnchors(derived []anchor, keywords []string) []anchor {
	if len(keywords) == 0 {
		return derived
	}
	unrelated := func(a anchor) bool {
		return !slices.ContainsFunc(keywords, func(keyword string) bool {
			return strings.Contains(keyword, a.literal) || strings.Contains(a.literal, keyword)
		})
	}
	length := shortestLiteral(derived)
	if length > 2*usefulLiteral || length >= usefulLiteral && !slices.ContainsFunc(derived, unrelated) {
		return derived
	}
	return anchorsAt(keywords, -farthest, farthest)
}

// secret picks the span of the secret from the indexes of a match and its groups.
func (p *pattern) secret(groups []int) (start, end int) {
	if p.group > 0 {
		return groups[2*p.group], groups[2*p.group+1]
	}
	for i := 2; p.group == 0 && i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			return groups[i], groups[i+1]
		}
	}
	return groups[0], groups[1]
}

// matchAt runs the real regexp at start, where the DFA found at most length bytes.
func (p *pattern) matchAt(text []byte, start, length int) (hit Hit, ok bool) {
	re, from := p.atStart, 0
	if start > 0 {
		re, from = p.afterByte, start-1
	}
	groups := re().FindSubmatchIndex(text[from:min(start+length+1, len(text))])
	if groups == nil {
		return Hit{}, false
	}
	groups[0] = start - from
	secretStart, secretEnd := p.secret(groups)
	return Hit{p.index, from + secretStart, from + secretEnd}, secretStart < secretEnd
}
