// Package reports writes a key table for people and for programs. Text from the
// audited machine stays text in every format.
package reports

import (
	"io"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// JSON writes the report in the form that inventory.Schema names.
func JSON(w io.Writer, report *inventory.Report) error { return display.JSON(w, report) }
