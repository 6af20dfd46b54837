package reports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// floodedFleet has a machine with more of everything than any list shows, and after it one with a key and a gap.
func floodedFleet(t testing.TB) *Fleet {
	flooded, quiet := migrated(t, "a", "bot"), migrated(t, "b", "bot")
	here := []inventory.Sighting{{Sighting: scan.Sighting{Source: scan.SourceFile, Path: "/srv/.env"}}}
	for i := range 1200 {
		flooded.Keys = append(flooded.Keys, inventory.Row{Name: "DECOY", Fingerprint: fmt.Sprint(i), Agent: "bot", Status: inventory.Unexpected, Sightings: here})
		flooded.Gaps = append(flooded.Gaps, scan.Gap{Path: fmt.Sprint("/decoy/", i)})
	}
	quiet.Keys = append(quiet.Keys, inventory.Row{Name: "BURIED", Fingerprint: "buried", Agent: "bot", Status: inventory.Pending, Sightings: here})
	quiet.Gaps = []scan.Gap{{Path: "/unread"}}
	f, err := Load([]string{saveAll(t, flooded, quiet)}, LoadOptions{})
	must(t, err)
	return f
}

func TestAFloodBuriesNothingOfAnotherMachine(t *testing.T) {
	f := floodedFleet(t)
	for _, format := range Formats() {
		visible, _, _ := strings.Cut(render(t, f, format), "<script")
		if !strings.Contains(visible, "BURIED") || !strings.Contains(visible, "/unread") {
			t.Errorf("the %s lacks the key or the gap", format)
		}
	}
}

func TestMarkdownLeavesOutTheAgentsThatAreInOrder(t *testing.T) {
	var reports []*inventory.Report
	for i := range 60 {
		reports = append(reports, migrated(t, fmt.Sprint("host-", i), fmt.Sprintf("bot-%02d", i)))
	}
	reports[59].Keys[0].Status = inventory.Pending
	f, err := Load([]string{saveAll(t, reports...)}, LoadOptions{})
	must(t, err)
	if document := render(t, f, "markdown"); !strings.Contains(document, "## Agent `bot-59`") || !strings.Contains(document, "And 10 more agents") {
		t.Error("the agent with a finding is left out, or the others are not counted")
	}
}
