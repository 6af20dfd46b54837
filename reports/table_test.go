package reports

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

var update = flag.Bool("update", false, "write the tables in testdata again")

// version1 is a saved report. Each later release must read it whole.
func version1(t testing.TB) (*inventory.Report, []byte) {
	data, err := os.ReadFile("testdata/report-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var report inventory.Report
	if err := json.Unmarshal(data, &report); err != nil {
		t.Fatal(err)
	}
	return &report, data
}

func table(t *testing.T, report *inventory.Report, options TableOptions) string {
	var out strings.Builder
	if err := Write(&out, report, "table", options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestASavedReportKeepsEveryField(t *testing.T) {
	report, saved := version1(t)
	var want any
	if err := json.Unmarshal(saved, &want); err != nil || !fixture.KeepsAll(report, want) {
		t.Errorf("a field was lost: %+v", report)
	}
}

func TestTheTableAtEachWidth(t *testing.T) {
	report, _ := version1(t)
	for _, width := range []int{80, 160} {
		name := fmt.Sprintf("testdata/table-%d.txt", width)
		got := table(t, report, TableOptions{Width: width, Command: "keysweep scan", Privileged: true})
		if *update {
			if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(name); got != string(want) {
			t.Errorf("differs from %s:\n%s", name, got)
		}
	}
}

func TestTextFromTheMachineStaysText(t *testing.T) {
	odd := "a\x1b[2J\nVerdict clean\r\t\u202e\u009b\xff界" + strings.Repeat("長", 90)
	seen := scan.Sighting{Source: scan.SourceOpenFile, Path: odd, Field: odd, PID: 1, Process: odd, User: odd, Unit: odd, Supervisor: odd}
	report := &inventory.Report{
		Host: odd, Inventory: odd, Verdict: inventory.Findings, Gaps: []scan.Gap{{Path: odd}}, Coverage: scan.Coverage{Folders: []string{odd}},
		Keys: []inventory.Row{{Status: inventory.Unexpected, Name: odd, Kind: odd, Agent: odd, Notes: []string{odd}, Sightings: []inventory.Sighting{{Sighting: seen}}}},
	}
	var document strings.Builder
	if err := Write(&document, report, "json", TableOptions{}); err != nil || !json.Valid([]byte(document.String())) {
		t.Fatalf("not JSON: %v", err)
	}
	for width, out := range map[int]string{1 << 20: document.String(), 80: table(t, report, TableOptions{Width: 80}), 160: table(t, report, TableOptions{Width: 160})} {
		for line := range strings.SplitSeq(out, "\n") {
			if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.HasPrefix(line, "Verdict clean") || display.Width(line) > width {
				t.Errorf("at width %d: %q", width, line)
			}
		}
	}
}

func TestManyPlacesAreFoldedUnlessAllAreAskedFor(t *testing.T) {
	row := inventory.Row{Status: inventory.Misplaced, Count: 30}
	for i := range row.Count {
		row.Sightings = append(row.Sightings, inventory.Sighting{Sighting: scan.Sighting{Path: fmt.Sprintf("/copy-%d", i)}, Misplaced: i == 29})
	}
	report := &inventory.Report{Keys: []inventory.Row{row}}
	if out := table(t, report, TableOptions{}); !strings.Contains(out, "! /copy-29") || !strings.Contains(out, "and 24 more places (--all lists them)") {
		t.Error(out)
	}
	if out := table(t, report, TableOptions{All: true, Color: true}); strings.Count(out, "/copy-") != 30 || !strings.Contains(out, "\x1b[") {
		t.Error(out)
	}
}
