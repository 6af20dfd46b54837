package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// This file knows minified code, in which what follows "password:" runs on to the next space, and has as many signs as a password.

const (
	scriptWord = `(?:#?[A-Za-z_$][\w$]*|\d[\dxa-f]*)`
	// An operand may be empty brackets. A word can follow a closing one, as in "if(a)b".
	scriptOperand  = `(?:[!({\[+~*-]|\.\.\.|return)*(?:` + scriptWord + `|\(\)|\[\]|\{\})(?:\+\+|--|;*[)\]}])*`
	scriptOperator = `(?:[.,:?({\[^%/+*-]|;+|\?[.?]|=>|[!=]==?|[&|?+*^-]?=|&&?|\|\|?|[<>]{1,3}=?|[)}]|\(\)|\[\]|\{\})`
)

var (
	script = lazy.Regexp(`^` + scriptOperand + `(?:` + scriptOperator + `+?` + scriptOperand + `)*` + scriptOperator + `*$`)
	// scriptStart is a short name or a member, with what a program would put after it.
	scriptStart = lazy.Regexp(`^[!(\[]*[\w$]+(?:(?:\??\.#?|::)[A-Za-z_$][\w$]*)*(?:[,;()\[}=?]|&&|\|\||$)`)
	// A password that happens to parse seldom has a word as a field, a call or an index, or two pairs of a program's signs.
	wordInScript = lazy.Regexp(strings.Join([]string{
		`[,{][a-zA-Z_]*(?:[a-z]{4}|[A-Z]{3}_)\w*:`,                                                                                    // a field
		`\.#?[a-zA-Z]*[a-z]{4}[\w$]*[(=.]`, `\._?[a-z]{3}(?:[A-Z][a-z]+)+[(=]`, `\.[A-Z]{3}_[A-Z_]+=`, `[a-z]{3}::`, `\w\?\.[a-z]{3}`, // a member
		`(?:^|[(=])[a-z]{3,}(?:[A-Z]+[a-z]+)*(?:\$\d)?[(\[]`, // a call or an index
		`[=^]\w\.[a-z]{4,}[A-Z][a-z]{4}`, `[a-z]{4}=![01]`,   // a comparison, and a flag that is set
		endsStatement,
	}, "|"))
	signsInScript = lazy.Regexp(`\}[)}]|\)[{,;]|\w\(\)\}|&&|\|\|`)
	// fieldEnds are where a password that was printed among other things could end.
	fieldEnds   = []func() *regexp.Regexp{lazy.Regexp(`[,;}]`), lazy.Regexp(`,[A-Za-z_]{3}\w*:`), lazy.Regexp(endsStatement)}
	scriptWords = lazy.Regexp(`[\w$]{4,}`)
	identifier  = lazy.Regexp(`^(?:(?:_?[A-Za-z][a-z]{2,}|[a-z]{2}[A-Z][a-z]{2,}|to[A-Z]{2,4})(?:_[a-z]{2,}|[A-Z]{1,2}[a-z]+|[A-Z]{2,4})*(?:\d\d?|\$\d)?|[A-Z]{3}[A-Z\d_]*)$`)
)

// endsStatement is the keyword at which a value stops, since a space comes next.
const endsStatement = `[;{})](?:let|var|const|return|function|throw|case|else|get|set|async|class)$`

// inScript reports whether the value of the name that ends at nameEnd is code.
func (r *textReader) inScript(name string, nameEnd int, value string, quoted bool) bool {
	switch {
	case r.setting != InText, classify.IsEnvName(name) && r.text[nameEnd] == '=':
		return false
	case value[0] == ')' || value[0] == ',': // a quote before it has closed a label, such as "Password:"
		return isScript("a" + value)
	}
	return !quoted && isScript(value)
}

// isScript reports whether value, which stood without quotes, is a stretch of code.
func isScript(value string) bool {
	if !scriptStart().MatchString(value) || !hasMarksOfScript(value) || !script().MatchString(value) {
		return false
	}
	// A log prints an object without quotes too, so what follows the first field proves nothing of a password there.
	for _, ends := range fieldEnds {
		at := append(ends().FindStringIndex(value), len(value))[0]
		if first := value[:at]; at > 0 && fits("", classify.Password, first, InText) && !hasMarksOfScript(first) {
			return false
		}
	}
	const longestPassword = 24
	return !slices.ContainsFunc(scriptWords().FindAllStringIndex(value, -1), func(at []int) bool {
		return at[0] < longestPassword && !identifier().MatchString(value[at[0]:at[1]])
	})
}

func hasMarksOfScript(text string) bool {
	return wordInScript().MatchString(text) || len(signsInScript().FindAllString(text, 2)) == 2
}
