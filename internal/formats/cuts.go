package formats

import (
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// A cut is a way to take an item out of the syntax round it.
type cut uint8

const (
	fixed     cut = iota // it has to stay
	exact                // the item includes what separates it from the next
	spaced               // with its line if it is alone there, and else with the space on one side
	statement            // as spaced, unless a line goes on into it or from it
	iniLine              // as statement, where deeper indentation goes on too
	commaed              // with one of its commas
	afterDash            // a YAML key whose place after "- " the next key takes
	// These leave something behind, as the syntax allows no gap.
	toNoOp
	toEmptyMapping
	toEmptyList
	toIndentedEmptyList
)

// NoOp is the command that is left where a shell needs one.
const NoOp = ":"

var leftBehind = map[cut]string{toNoOp: NoOp, toEmptyMapping: "{}", toEmptyList: "[]", toIndentedEmptyList: "  []"}

// changes returns, in order, what removes the item from text; or nothing if it has to stay.
func (s Site) changes(text string) []change {
	item := s.Item
	switch s.cut {
	case iniLine:
		if !endsValue(text[item.End:], "#;") || hasIndentedSequel(text, item) {
			return nil
		}
		fallthrough
	case statement:
		if text[item.End-1] == '\\' || continuesALine(text, item.Start) {
			return nil
		}
		fallthrough
	case spaced:
		item = withSpace(text, item)
	case commaed:
		return s.withComma(text)
	case afterDash:
		if next := skip(text, item.End, blanks); next < len(text) && text[next] != '#' {
			item.End = next
		} else {
			item = withSpace(text, item)
		}
	}
	return []change{{Span: item, Text: leftBehind[s.cut]}}
}

func skip(text string, at int, chars string) int {
	return len(text) - len(strings.TrimLeft(text[at:], chars))
}

func withSpace(text string, item origin.Span) origin.Span {
	start, end := len(strings.TrimRight(text[:item.Start], " \t")), skip(text, item.End, " \t")
	first, last := start == 0 || text[start-1] == '\n', end == len(text) || text[end] == '\n'
	switch {
	case first && last:
		return origin.Span{Start: start, End: min(end+1, len(text))}
	case last, !first && text[end] == '#': // a comment needs its space
		return origin.Span{Start: start, End: item.End}
	}
	return origin.Span{Start: item.Start, End: end}
}

// withComma takes the comma after the item, or else the one before it.
func (s Site) withComma(text string) []change {
	item := s.Item
	alone := func(at int) change { return change{Span: origin.Span{Start: at, End: at + 1}} }
	if after := skipFiller(text, item.End, ""); strings.HasPrefix(text[after:], ",") {
		if after == skip(text, item.End, " \t") {
			return []change{{Span: withSpace(text, origin.Span{Start: item.Start, End: after + 1})}}
		}
		return []change{{Span: withSpace(text, item)}, alone(after)}
	}
	before := skipFiller(text, item.Start-int(s.gap), "")
	switch {
	case before >= item.Start || text[before] != ',':
		return []change{{Span: withSpace(text, item)}}
	case skip(text, before+1, " \t") == item.Start:
		return []change{{Span: origin.Span{Start: before, End: item.End}}}
	}
	return []change{alone(before), {Span: withSpace(text, item)}}
}

// skipFiller passes over what can stand between two items: space, comments of any of the formats, and punctuation.
func skipFiller(text string, at int, punctuation string) int {
	for at < len(text) {
		switch rest := text[at:]; {
		case rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t' || strings.IndexByte(punctuation, rest[0]) >= 0:
			at++
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			at = lineEnd(text, at)
		case strings.HasPrefix(rest, "/*"):
			_, after, _ := strings.Cut(rest[2:], "*/")
			at = len(text) - len(after)
		default:
			return at
		}
	}
	return len(text)
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";")
}

// continuesALine reports whether what starts at offset at is first on its line,
// and an earlier line is left open for it. systemd looks past comments.
func continuesALine(text string, at int) bool {
	before, first := strings.CutSuffix(strings.TrimRight(text[:at], " \t"), "\n")
	for first {
		start := lineStart(before, len(before))
		line := strings.TrimSpace(before[start:])
		if strings.HasSuffix(line, `\`) || !isComment(line) {
			return strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "&&") || strings.HasSuffix(line, "|")
		}
		before, first = strings.CutSuffix(before[:start], "\n")
	}
	return false
}

// hasIndentedSequel reports whether Python would read the next line as more of the item's value.
func hasIndentedSequel(text string, item origin.Span) bool {
	depth := item.Start - lineStart(text, item.Start)
	for line := range strings.Lines(text[lineEnd(text, item.End):]) {
		if content := strings.TrimSpace(line); content != "" && !isComment(content) {
			return skip(line, 0, " \t") > depth && content[0] != '['
		}
	}
	return false
}
