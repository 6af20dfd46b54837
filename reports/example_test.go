package reports_test

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
)

func ExampleWrite() {
	// A program gets its report from inventory.Sweep.Diff.
	report := &inventory.Report{Host: "bot-1", Keys: []inventory.Row{{Name: "OLD_TOKEN", Action: "delete", Status: inventory.Gone}}}

	var text strings.Builder
	if err := reports.Write(&text, report, "csv", reports.TableOptions{}); err != nil {
		log.Panic(err)
	}
	lines, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	if err != nil {
		log.Panic(err)
	}
	for _, column := range []string{"host", "name", "status"} {
		fmt.Println(column+":", lines[1][slices.Index(lines[0], column)])
	}
	// Output:
	// host: bot-1
	// name: OLD_TOKEN
	// status: gone
}

func ExampleLoad() {
	// Each file is the output of "keysweep scan --format json" on one machine.
	fleet, err := reports.Load([]string{"testdata/report-1.json"}, reports.LoadOptions{})
	if err != nil {
		log.Panic(err)
	}
	page, err := os.CreateTemp("", "fleet-*.html")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _, _ = page.Close(), os.Remove(page.Name()) }()

	err = fleet.Write(page, "html", reports.TableOptions{})
	fmt.Println(fleet.Verdict(), err)
	// Output: findings <nil>
}
