// Package reports writes a key table for people and for programs. Text from the
// audited machine stays text in every format.
package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/keysweep/keysweep/inventory"
)

// JSON writes the report in the form that inventory.Schema names.
func JSON(w io.Writer, report *inventory.Report) error {
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, escapeUnprintable(string(data))+"\n")
	return err
}

// escapeUnprintable finishes what encoding/json starts: that leaves alone the
// C1 controls and the marks that reorder text, which a terminal obeys.
func escapeUnprintable(document string) string {
	var out strings.Builder
	for _, r := range document {
		if r == '\n' || unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
