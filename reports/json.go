// Package reports writes a key table for people and for programs. Text from the
// audited machine stays text in every format.
package reports

import (
	"encoding/json"
	"io"

	"github.com/keysweep/keysweep/internal/display"
	"github.com/keysweep/keysweep/inventory"
)

// JSON writes the report in the form that inventory.Schema names.
func JSON(w io.Writer, report *inventory.Report) error {
	data, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, display.EscapeJSON(string(data))+"\n")
	return err
}
