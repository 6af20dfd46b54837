package decode_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

func TestUnescape(t *testing.T) {
	var text decode.Text // reused, as callers do
	for source, want := range map[string]string{
		`a\nb\rc\td`:                  "a\nb\rc\td",
		`\"a\/b\'`:                    `"a/b'`,
		`\u0041\u00e9\u65E5\x3d`:      "Aé日=",
		`\ud83d\ude00 \\ud83d\\ude00`: "😀 😀",
		`\ud83dx \ud83d\n`:            "\ufffdx \ufffd\n",
		`a\\\"b\\\\nc`:                "a\"b\nc",
		`a\\b \q`:                     `a\b \q`,
		`\u12 \xZZ \u00`:              `\u12 \xZZ \u00`,
		`end\\`:                       `end\`,
		"a\x1b[01;31m\x1b[Kb\x1b[mc":  "abc",
		`a\u001b[0mb\x1b[1mc`:         "abc",
		"a\x1b[2Jb\x1b[1\x1b":         "a\x1b[2Jb\x1b[1\x1b",
	} {
		if !text.Unescape([]byte(source)) || string(text.Bytes) != want {
			t.Errorf("%q: got %q, want %q", source, text.Bytes, want)
		}
	}
}

func TestUnescapeReportsPlainText(t *testing.T) {
	for _, source := range []string{"", `nothing "to" undo [0m`} {
		if new(decode.Text).Unescape([]byte(source)) {
			t.Errorf("%q has no escapes", source)
		}
	}
}

func TestUnescapeUndoesAnyDepthOfJSON(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		// No backslash: at an unknown depth, one of the value's own is ambiguous.
		plain := rapid.StringMatching(`[a-z0-9"'/<>&\n\r\t\x00é\x{2028}]{0,30}"`).Draw(t, "plain")
		source := plain
		for range rapid.IntRange(1, 4).Draw(t, "depth") {
			quoted, err := json.Marshal(source)
			if err != nil {
				t.Fatal(err)
			}
			source = string(quoted[1 : len(quoted)-1])
		}
		var text decode.Text
		if !text.Unescape([]byte(source)) || string(text.Bytes) != plain {
			t.Fatalf("%s: got %q", source, text.Bytes)
		}
	})
}

func TestUnescapeOriginGivesTheValueAsWritten(t *testing.T) {
	const source = `{\"a\":\"one\\u002ftwo\",\n` + "\x1b[1m" + `\u00e9 three}`
	var text decode.Text
	text.Unescape([]byte(source))
	for value, want := range map[string]string{"{": "{", "one/two": `one\\u002ftwo`, `"a"`: `\"a\"`, "é": `\u00e9`, "three}": "three}"} {
		at := strings.Index(string(text.Bytes), value)
		if got := source[text.Origin(at):text.Origin(at+len(value))]; got != want {
			t.Errorf("%s: got %q, want %q", value, got, want)
		}
	}
}
