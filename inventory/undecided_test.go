package inventory

import (
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestOnlyACommentThatStartsWithDecideIsAnOpenPoint(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("version: 1\r\n# DECIDE: x\r\n")
	for what, c := range map[string]struct {
		text string
		want []int
	}{
		"on its own line":          {"version: 1\n  # DECIDE: x\n#   more\n#DECIDE y", []int{2, 4}},
		"after a field":            {"version: 1 # DECIDE: x\n", []int{1}},
		"after a byte order mark":  {"\ufeff# DECIDE: x\r\nversion: 1\r\n# DECIDE\r\n", []int{1, 3}},
		"with carriage returns":    {"version: 1\r# DECIDE: x\r", []int{2}},
		"in UTF-16":                {utf16, []int{2}},
		"in a second document":     {"a: b\n---\nreason: ' # DECIDE'\n# DECIDE: x\n", []int{4}},
		"after a string with it":   {"reason: 'a # DECIDE' # DECIDE: x\n", []int{1}},
		"the draft's header":       {"# Settle each DECIDE comment, and delete it.\nversion: 1\n", nil},
		"settled":                  {"# DECIDED: it stays\nversion: 1\n", nil},
		"a word of a reason":       {"reason: DECIDE next year\n", nil},
		"in a quoted reason":       {"keys: [{reason: \"see # DECIDE: x\"}]\n", nil},
		"a line of a block reason": {"reason: |\n  we had\n  # DECIDE: x\n", nil},
	} {
		if got := undecidedLines([]byte(c.text)); !slices.Equal(got, c.want) {
			t.Errorf("%s: %q has the open lines %v, want %v", what, c.text, got, c.want)
		}
	}
}
