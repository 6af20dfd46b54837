package rules

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// This file knows the values that stand under a secret's name and are code.

var code = regexp.MustCompile(`^[&*!@+]?[A-Za-z_$][\w$]*(?:(?:\.|->|::|\(\)\.)[A-Za-z_$][\w$]*)*(?:\(\)?|[(\[<].*[)\]>])?[,;]?$`)

// isCode recognises a call, an index or a member access.
func isCode(value string) bool {
	i := strings.IndexAny(value, ".([<:-")
	if i < 0 || !code.MatchString(value) {
		return false
	}
	return !slices.ContainsFunc(strings.FieldsFunc(value, isPunctuation), func(part string) bool { return len(part) >= 10 && classify.IsRandom(part) })
}

// openExpression is a call, a literal or a joined element that has been cut short, an address, a group of a pattern, minified code's "true",
// a call in PowerShell, or an object up to its first constant.
var openExpression = regexp.MustCompile(`^(?:[&*+]?[A-Za-z_][\w.]*[({][\w.&"'{}]*$|[A-Za-z_][\w.]*\(\[\]\w+\{|\+[a-z][\w.]*\[\w{1,3}$|[&*][a-z]\w*[})]?$|\(.*\)|` +
	`[A-Za-z_][\w.]*\([\w.]*\)\.[a-z]\w*\(|![01][,;}]|\[[\w.]+\]::\w+\(|\{[a-z]{3,}:[A-Z][a-z]\w*\.[A-Z][a-z]\w*$)`)

// isOpenExpression also takes a value with a variable after an equals sign.
func isOpenExpression(value string) bool {
	return strings.Contains(value, "=$") || openExpression.MatchString(value)
}

// typeOrObject is a union of TypeScript's, an empty object in minified code with the field after it, or the start of a type or of a field in Python.
var typeOrObject = regexp.MustCompile(`^(?:(?:[A-Za-z][a-z]+\d{0,2}(?:[A-Z][a-z]+)*\|)+(?:string|null|undefined)$|\{\}+,\w+:|(?:[A-Z][a-z]+)+(?:\[+(?:str|bytes)|\([a-z_]+=)$)`)

// startOfCode is a call of a function with a name of several words, a compiler's variable, a negation, Go's bytes, an index, or an arrow function.
var startOfCode = lazy.Regexp(`^(?:_?[a-z]{3,}(?:[A-Z][a-z]+){2,}\(|\(_[a-z]{3,}(?:[A-Z][a-z]+)+|\(![a-z]{3,}\.|\[\]byte\(|(?:[a-z]\w+\.)?[A-Z][a-z]{3,}\[$|[a-z]=>[a-z]{2,}[A-Z.(])`)

// isSourceText recognises what stands after "password =" in source code, besides isCode.
func isSourceText(value string) bool {
	word := strings.TrimRight(strings.TrimLeft(value, "!"), ">") // of a negation, or a list of types
	return isOpenExpression(value) || typeOrObject.MatchString(value) || startOfCode().MatchString(value) ||
		classify.Name(word) != classify.None && isToken(word) && !classify.IsRandom(word) && !unicode.IsDigit(rune(word[len(word)-1]))
}

// In minified code, what follows "password:" runs on to the next space, and has as many signs as a password.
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
