package match

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// farthest stands for any offset without a bound.
	farthest    = 256
	maxVariants = 16
	// usefulLiteral is the length from which a literal is rare enough to lead the search.
	usefulLiteral = 3
)

// An anchor is a lower-case literal that starts from least to most bytes into a match.
type anchor struct {
	literal     string
	least, most int
}

// A summary says what every match of an expression has in common.
type summary struct {
	shortest, longest int
	// Every match begins with one of starts and, if whole, is nothing more.
	starts []string
	whole  bool
	// Every match contains one of anchors, if there are any.
	anchors []anchor
}

var anyStart = []string{""}

func summarise(re *syntax.Regexp) summary {
	switch re.Op {
	case syntax.OpLiteral:
		text := string(re.Rune)
		if len(text) != len(re.Rune) {
			return summary{shortest: len(re.Rune), longest: utf8.UTFMax * len(re.Rune), starts: anyStart}
		}
		starts := []string{strings.ToLower(text)}
		return summary{len(text), len(text), starts, true, anchorsAt(starts, 0, 0)}
	case syntax.OpCharClass:
		return summariseClass(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return summary{shortest: 1, longest: utf8.UTFMax, starts: anyStart}
	case syntax.OpCapture:
		return summarise(re.Sub[0])
	case syntax.OpStar:
		return summariseRepeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		return summariseRepeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		return summariseRepeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		return summariseRepeat(re.Sub[0], re.Min, re.Max)
	case syntax.OpAlternate:
		return summariseAlternation(re.Sub)
	case syntax.OpConcat:
		return summariseSequence(re.Sub)
	default: // an assertion, which matches no byte
		return summary{starts: anyStart, whole: true}
	}
}

func summariseClass(ranges []rune) summary {
	s := summary{shortest: 1, longest: 1, starts: anyStart}
	size := 0
	for i := 0; i < len(ranges); i += 2 {
		size += int(ranges[i+1]-ranges[i]) + 1
		s.longest = max(s.longest, len(string(ranges[i+1])))
	}
	if size == 0 || size > 10 || s.longest > 1 {
		return s
	}
	s.starts, s.whole = nil, true
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			s.starts = append(s.starts, strings.ToLower(string(r)))
		}
	}
	s.starts = distinct(s.starts)
	return s
}

func summariseRepeat(re *syntax.Regexp, least, most int) summary {
	s := summarise(re)
	s.whole = s.whole && most == 1
	s.shortest = min(s.shortest*least, farthest)
	if s.longest = min(s.longest*most, farthest); most < 0 {
		s.longest = farthest
	}
	if least == 0 {
		s.anchors = nil
		s.starts = distinct(append([]string{""}, s.starts...))
	}
	return s
}

func summariseAlternation(branches []*syntax.Regexp) summary {
	all := summary{shortest: farthest, whole: true}
	anchored := true
	for _, branch := range branches {
		s := summarise(branch)
		all.shortest, all.longest = min(all.shortest, s.shortest), max(all.longest, s.longest)
		all.starts = append(all.starts, s.starts...)
		all.whole = all.whole && s.whole
		all.anchors = append(all.anchors, s.anchors...)
		anchored = anchored && s.anchors != nil
	}
	if all.starts = distinct(all.starts); !anchored {
		all.anchors = nil
	}
	return all
}

func summariseSequence(parts []*syntax.Regexp) summary {
	summaries := make([]summary, len(parts))
	for i, part := range parts {
		summaries[i] = summarise(part)
	}
	var all summary
	consider := func(anchors []anchor) {
		if merit(anchors) > merit(all.anchors) {
			all.anchors = anchors
		}
	}
	for i, s := range summaries {
		starts, whole := joinStarts(summaries[i:])
		if i == 0 {
			all.starts, all.whole = starts, whole
		}
		consider(anchorsAt(starts, all.shortest, all.longest))
		var shifted []anchor
		for _, a := range s.anchors {
			shifted = append(shifted, anchor{a.literal, a.least + all.shortest, min(a.most+all.longest, farthest)})
		}
		consider(shifted)
		all.shortest, all.longest = min(all.shortest+s.shortest, farthest), min(all.longest+s.longest, farthest)
	}
	return all
}

// joinStarts returns the beginnings of a sequence, as far as they stay few.
func joinStarts(parts []summary) (starts []string, whole bool) {
	starts = anyStart
	for _, part := range parts {
		if len(starts)*len(part.starts) > maxVariants {
			return starts, false
		}
		var joined []string
		for _, head := range starts {
			for _, tail := range part.starts {
				joined = append(joined, head+tail)
			}
		}
		if starts = joined; !part.whole {
			return starts, false
		}
	}
	return starts, true
}

func anchorsAt(words []string, least, most int) []anchor {
	if slices.Contains(words, "") {
		return nil
	}
	anchors := make([]anchor, 0, len(words))
	for _, word := range distinct(slices.Clone(words)) {
		anchors = append(anchors, anchor{word, least, most})
	}
	return anchors
}

// merit prefers anchors that are long, at a known offset, and few, in that
// order. Past five bytes, length counts only as much as number. One whose offset has no bound leaves the search to regexp, so it comes last.
func merit(anchors []anchor) int {
	if anchors == nil {
		return 0
	}
	length, spread := min(shortestLiteral(anchors), 5), 0
	for _, a := range anchors {
		spread = max(spread, a.most-a.least)
		if a.most >= farthest {
			length = min(length, 2)
		}
	}
	return length*10000 - spread*20 - min(len(anchors), 9) + min(shortestLiteral(anchors), 11)
}

func shortestLiteral(anchors []anchor) int {
	shortest := 0
	for i, a := range anchors {
		if i == 0 || len(a.literal) < shortest {
			shortest = len(a.literal)
		}
	}
	return shortest
}

func distinct(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
