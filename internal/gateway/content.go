package gateway

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// judgeContent passes only an answer that has what the probe expects.
//
// A normal answer holds an error if it starts with "Error", "401 Unauthorized" or the like, or is
// JSON with "error", "errors", "ok": false, "success": false or "status": "error". That fails even
// if "contains" or "pattern" holds. A "path" that holds excuses an error in JSON, and together with
// "equals" it excuses one in plain text too.
func (c Checker) judgeContent(k call, a *answer) finding {
	if how := c.denialIn(a); how != "" && !k.Command.Given() && (!a.says(unknownTool()) || a.atDoor) {
		if a.refusesCaller() {
			return finding{reasonIdentity, "the gateway did not accept this identity: " + how}
		}
		return finding{reasonDenied, "the gateway denied it: " + how}
	}
	if fault := a.fault(); fault.failed() {
		return fault
	}
	if !k.Expect.OfContent() {
		return finding{cause: "the command exited with 0"}
	}
	documents := a.documents()
	lack := lacking(k.Expect, a.parts, documents)
	switch {
	// Python's SDK gives a plain text a path too, so a path excuses only an error beside its value.
	case lack == "" && k.Expect.Path != nil && (k.Expect.Equals != nil || !slices.ContainsFunc(a.parts, isPlainError)):
	case a.says(errorText()) || slices.ContainsFunc(documents, isErrorDocument):
		return finding{reasonWrapped, "the gateway reported success, but the answer contains an error" + a.likeness()}
	case !slices.ContainsFunc(a.parts, func(part string) bool { return !nothing().MatchString(part) }):
		return finding{reasonEmpty, "the answer is empty"}
	case lack != "":
		return finding{reasonContent, lack}
	}
	if k.Expect.Status != 0 && k.Expect.Status != a.status {
		return finding{reasonContent, fmt.Sprintf("%s instead of the expected %d", a.httpStatus(), k.Expect.Status)}
	}
	return finding{cause: "as expected"}
}

var (
	nothing = lazy.Regexp(`^\s*(?:\{\s*\}|\[\s*\]|""|null)?\s*$`)
	// errorText must leave alone an answer such as "Error rate: 0.1".
	errorText = lazy.Regexp(`(?i)^\W*(?:(?:\w+ )?[\w.]*(?:error|exception)(?: -?\d+| \w+ing\b.{0,100}| (?:from|in|while) .{0,100})?\]?(?: ?[:(]| -)|` +
		`HTTP\S* [45]\d\d\b|(?:[45]\d\d:? )?(?:unauthorized|forbidden|service unavailable|bad gateway|internal server error)(?:[:.]| for |\s*$)|` +
		`invalid api.key|bad credentials|authentication failed|` +
		`\[error\]|an error occurred|traceback \(|fatal:|(?:request )?failed(?: to | with |:)|unable to |could not )`)
)

func isPlainError(part string) bool {
	return errorText().MatchString(part) && !json.Valid([]byte(part))
}

func isErrorDocument(document any) bool {
	fields, _ := document.(map[string]any)
	for name, value := range fields {
		switch _, count := value.(json.Number); strings.ToLower(name) {
		case "error", "errors", "iserror":
			if !count && value != false && !isEmpty(value) {
				return true
			}
		case "ok", "success":
			if value == false {
				return true
			}
		case "status":
			if value == "error" {
				return true
			}
		case "result": // how Python's SDK wraps a plain value
			if text, _ := value.(string); errorText().MatchString(text) {
				return true
			}
		}
	}
	return false
}

func isEmpty(value any) bool {
	return slices.Contains([]string{"", "null", "[]", "{}"}, textOf(value))
}

// textOf gives a string as it is, and any other value as JSON.
func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSpace(out.String())
}

// lacking says which part of an expectation does not hold, if any.
func lacking(expect declared.Expectation, parts []string, documents []any) string {
	values, where := documents, "the answer"
	if expect.Path != nil {
		values, parts, where = nil, nil, `the value at "path"`
		for _, document := range documents {
			values = append(values, expect.Path.Select(document)...)
		}
		wanted, compared := parseJSON(expect.Equals)
		switch {
		case len(documents) == 0:
			return `the answer is not JSON, so it has nothing at "path"`
		case len(values) == 0:
			return `the answer has nothing at "path"`
		case compared && !slices.ContainsFunc(values, func(value any) bool { return equal(value, wanted) }):
			return where + ` differs from "equals"`
		case !compared && !slices.ContainsFunc(values, func(value any) bool { return value != false && !isEmpty(value) }):
			return where + " is empty or false"
		}
	}
	for _, value := range values { // without the escapes that its writer chose
		parts = append(slices.Clip(parts), textOf(value))
	}
	for i, wanted := range expect.Contains {
		if !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, wanted) }) {
			if len(expect.Contains) == 1 {
				return where + ` does not include the text in "contains"`
			}
			return fmt.Sprintf(`%s does not include item %d of "contains"`, where, i+1)
		}
	}
	if expect.Pattern != nil && !slices.ContainsFunc(parts, func(part string) bool { return expect.Pattern.MatchString(strings.TrimSpace(part)) }) {
		return where + ` does not match "pattern"`
	}
	return ""
}

// equal takes 1.0 for 1, and "1" for 1 too, as YAML leaves it to quotes which one was meant.
func equal(got, wanted any) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		return ok && maps.EqualFunc(fields, wanted, equal)
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(items, wanted, equal)
	case json.Number:
		const bits = 256
		a, _, errA := big.ParseFloat(textOf(got), 10, bits, big.ToNearestEven)
		b, _, errB := big.ParseFloat(wanted.String(), 10, bits, big.ToNearestEven)
		return errA == nil && errB == nil && a.Cmp(b) == 0
	}
	return textOf(got) == textOf(wanted)
}
