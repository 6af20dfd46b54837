package reports

import (
	"encoding/csv"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
)

func TestTextFromAGatewaysLogsStaysTextInEachFormat(t *testing.T) {
	renderWith := func(text, format string) string {
		var audit logaudit.Result
		fillWith(reflect.ValueOf(&audit).Elem(), text)
		audit.Findings[0].Kind = logaudit.RanTwice
		var out strings.Builder
		must(t, WriteAudit(&out, &audit, format, TableOptions{}))
		return out.String()
	}
	for _, hostile := range hostileTexts {
		for _, format := range Formats() {
			if strings.ContainsFunc(renderWith(hostile, format), func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
				t.Errorf("%s of %q has a control character", format, hostile)
			}
		}
		if document := renderWith(hostile, "markdown"); !slices.Equal(markdownShape(document), markdownShape(renderWith("plain", "markdown"))) {
			t.Errorf("%q changes the shape of the Markdown:\n%s", hostile, document)
		}
		if got, want := strings.Count(renderWith(hostile, "html"), "<"), strings.Count(renderWith("plain", "html"), "<"); got != want {
			t.Errorf("with %q the page has %d tags, want %d", hostile, got, want)
		}
		lines, err := csv.NewReader(strings.NewReader(renderWith(hostile, "csv"))).ReadAll()
		if must(t, err); slices.ContainsFunc(slices.Concat(lines...), func(cell string) bool { return strings.IndexAny(cell, "=+-@") == 0 }) {
			t.Errorf("with %q a cell is a formula: %q", hostile, lines)
		}
	}
}
