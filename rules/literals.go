package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// This file knows the settings that are written in source code.

const codeString = `(?:"([^"\n]{3,200})"|'([^'\n]{3,200})')`

var (
	// These match up to a name, with its opening quote.
	defineCall = lazy.Regexp(`(?i)\bdefine ?\(\s*["']$`)
	lookupCall = lazy.Regexp(`(?i)(?:env\w*|(?:environ|env|getenv\(\))\.(?:get\w*|fetch|setdefault)|env::var|GetEnvironmentVariable|(?:get|find)Property|\bconfig) ?[(\[]\s*["']$`)
	setterCall = lazy.Regexp(`(?i)(?:set|put|stub)_?env\w*\(\s*["']$`)

	// defaultValue matches from its closing quote on.
	defaultValue = lazy.Regexp(`^["'](?:,\s*(?:(?:default|fallback) ?[=:] ?)?|[)\]]\s*(?:\?[:?]|\|\||or|\{|\.(?:unwrap_or(?:_else)?|orElse|getOrElse)\((?:\|_\| )?)\s*)` + codeString + `(?:\s*[,;)}\r\n]|\.(?:to_|into)|$)`)

	gradleBlock = lazy.Regexp(`\b(?:credentials(?:\([\w.:]*\))?|signingConfigs\s*\{\s*\w+(?:\("\w+"\))?|authentication)\s*\{(?:[^{}]|\$\{[^{}]*\})*$`)
	gradleValue = lazy.Regexp(`^(?: ?= ?| +|\()` + codeString + `\)?[ \t]*(?:[;}\r\n]|//|$)`)
)

// codeSetting reads the value of the name at text[start:end], and reports whether a constant, a default or a Gradle block has one.
func (r *textReader) codeSetting(start, end int) bool {
	if start < 2 || end+2 >= len(r.text) {
		return false
	}
	next := r.text[end]
	isArgument := isQuote(next) && r.text[start-1] == next && strings.IndexByte(",)]", r.text[end+1]) >= 0
	if !isArgument && (strings.IndexByte(" =(", next) < 0 || !bytes.HasSuffix(r.text[start:end], []byte("assword"))) {
		return false
	}
	before, rest := r.text[max(0, start-formReach):start], r.text[end:min(end+formReach, len(r.text))]
	call := before[max(0, len(before)-maxName/2):]
	var groups []int
	isDefault := false
	switch {
	case !isArgument:
		if (bytes.Contains(before, []byte("redentials")) || bytes.Contains(before, []byte("signingConfigs"))) && gradleBlock().Match(before) {
			groups = gradleValue().FindSubmatchIndex(rest)
		}
	case !opensCall(call), !defaultValue().Match(rest): // the quick tests, which a constant passes too
	case defineCall().Match(call):
		groups = defaultValue().FindSubmatchIndex(rest)
	case lookupCall().Match(call) && !setterCall().Match(call):
		groups, isDefault = defaultValue().FindSubmatchIndex(rest), true
	}
	if groups == nil {
		return false
	}
	name := string(r.text[start:end])
	class := r.classes.classify(name)
	from, to := end+max(groups[2], groups[4]), end+max(groups[3], groups[5])
	value, setting := string(r.text[from:to]), InConfig
	switch {
	case class == classify.None, r.text[to] == '"' && isInterpolated(value):
		return true
	case !isDefault && strings.HasSuffix(name, "_KEY") && isWordPressKey(value):
		setting = AsSecret
	case class == classify.Hint && classify.IsEnvName(name):
		setting = InVariable
	case isDefault && class == classify.Password: // most are for a developer's own machine
		setting = min(r.settingOf(value), InConfig)
	case isDefault:
		setting = InText
	}
	r.add(name, class, value, from, to, setting)
	return true
}

// isWordPressKey recognises 64 draws from nearly all of ASCII, the space too. Text of that length has fewer different characters.
func isWordPressKey(value string) bool {
	const length, fewestDifferent = 64, 36
	return len(value) == length && !isToken(value) && len(slices.Compact(slices.Sorted(slices.Values([]byte(value))))) >= fewestDifferent
}

// opensCall reports whether the quote that before ends in starts a first argument, and not just any item of a list.
func opensCall(before []byte) bool {
	head := bytes.TrimRight(before[:len(before)-1], " \t\r\n")
	return bytes.HasSuffix(head, []byte("(")) || bytes.HasSuffix(head, []byte("["))
}

var (
	interpolation = lazy.Regexp(`^(?:\$[A-Za-z_][A-Za-z_.]*\d?|[:@][a-z_]+\d?)$|\$\{|#\{`)
	templateField = lazy.Regexp(`^(?:\d{1,2}|\{.*|[A-Za-z_][A-Za-z_.]*\d?(?:[(\[].*[)\]])?)$`)
	// An operand has a word of three letters, or is one letter.
	joinedOperand = lazy.Regexp(`^["']? ?(?:\+ ?\$?(?:[A-Za-z_]|[\w.]*[A-Za-z][a-z]{2}\w*)(?:[.(\[].*?)? ?(?:\+|[,;)].*)|\. ?\$\w.*\.) ?["']?$`)
)

// isInterpolated recognises a string that a program fills in, and a statement's parameter.
func isInterpolated(value string) bool {
	return interpolation().MatchString(value) && !classify.IsUnguessable(value)
}

// isTemplateField recognises what stands in the braces of a format string.
func isTemplateField(value string) bool {
	return templateField().MatchString(value) && !classify.IsUnguessable(value)
}

// isConcatenation recognises the code between two strings, which reads as a quoted value in `"NAME="+x+"\n"`.
func isConcatenation(value string) bool {
	if strings.IndexAny(strings.TrimLeft(value, `"' `), "+.") != 0 || !joinedOperand().MatchString(value) {
		return false
	}
	first := strings.FieldsFunc(value, isPunctuation)
	return len(first) == 0 || len(first[0]) < 10 || !classify.IsRandom(first[0])
}
