package fleet

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

func changesBetween(earlier, later *Fleet) string {
	later.Compare(earlier)
	var found []string
	for _, way := range ChangeKinds {
		for _, c := range later.Changes.Of(way) {
			found = append(found, fmt.Sprint(way, " ", c.Fingerprint, " ", c.Hosts))
		}
	}
	for _, left := range later.Changes.Uncompared {
		found = append(found, "uncompared "+left.Host)
	}
	return strings.Join(found, "; ")
}

func TestWhatHasChangedOnAMachine(t *testing.T) {
	old := func(rows ...inventory.Row) *inventory.Report { return report("a", time.Hour, rows...) }
	present := func(rows ...inventory.Row) *inventory.Report { return report("a", 0, rows...) }
	here := row(inventory.Unexpected)
	without := func(edit func(*inventory.Report)) *inventory.Report { return with(present(), edit) }
	inMemory, rotated := row(inventory.Unexpected), row(inventory.Pending)
	inMemory.Sightings[0].Source, rotated.Fingerprint = scan.SourceMemory, "rotated"
	inEnv, elsewhere := row(inventory.Unexpected), row(inventory.Unexpected)
	inEnv.Sightings[0].Sighting, elsewhere.Sightings[0].Path = scan.Sighting{Source: scan.SourceEnv, PID: 7}, "/opt/app/.env"
	toDelete := elsewhere
	toDelete.Status, toDelete.Action = inventory.Pending, "delete"
	ofFiles := func(r *inventory.Report) { r.Coverage = scan.Coverage{} }
	ofBot := func(r *inventory.Report) { r.Agent = "bot" }
	const gone, unseen = "gone of-K [a]", "unseen of-K [a]"
	for name, test := range map[string]struct {
		earlier, later *inventory.Report
		want           string
	}{
		"nothing":              {old(here), present(here), ""},
		"new":                  {old(), present(here), "new of-K [a]"},
		"gone":                 {old(here), present(), gone},
		"gone, as declared":    {old(row(inventory.Pending)), present(row(inventory.Gone)), gone},
		"back":                 {old(row(inventory.Gone)), present(row(inventory.Reappeared)), "back of-K [a]"},
		"back, with no ledger": {old(row(inventory.Gone)), present(rotated), "back rotated [a]"},
		"revoked":              {old(row(inventory.Pending)), present(row(inventory.Revoked)), "changed of-K [a]"},
		"a revoked copy found": {old(row(inventory.Gone)), present(row(inventory.Revoked)), "changed of-K [a]"},
		"still back":           {old(row(inventory.Reappeared)), present(row(inventory.Reappeared)), ""},
		"another value":        {old(row(inventory.Pending)), present(rotated), "new rotated [a]; " + gone},
		"another status":       {old(row(inventory.Expected)), present(row(inventory.Misplaced)), "changed of-K [a]"},
		"behind a gap":         {old(here), without(func(r *inventory.Report) { r.Gaps = []scan.Gap{{}} }), unseen},
		"a gap about agents":   {old(here), without(func(r *inventory.Report) { r.Gaps = []scan.Gap{{Of: scan.GapOfAgents}} }), gone},
		"ignored now": {old(here), without(func(r *inventory.Report) {
			r.Ignored = []inventory.IgnoreItem{{Keys: []inventory.IgnoredKey{{Fingerprint: here.Fingerprint}}}}
		}), unseen},
		"memory not read":        {old(inMemory), without(func(r *inventory.Report) { r.Coverage.Memory = false }), unseen},
		"other paths":            {old(here), without(func(r *inventory.Report) { r.Coverage = scan.Coverage{Folders: []string{"/etc"}} }), unseen},
		"its own path":           {old(here), without(func(r *inventory.Report) { r.Coverage = scan.Coverage{Folders: []string{"/srv"}} }), gone},
		"one agent":              {old(here), without(func(r *inventory.Report) { r.Agent = "bot" }), unseen},
		"one agent, twice":       {with(old(here), ofBot), without(ofBot), unseen},
		"single files, twice":    {with(old(here), ofFiles), without(ofFiles), unseen},
		"outside the folders":    {old(elsewhere), present(), unseen},
		"outside, and revisited": {old(toDelete), present(row(inventory.Gone)), gone},
		"in a skipped folder":    {old(here), without(func(r *inventory.Report) { r.Coverage.Skipped = []scan.Skip{{Paths: []string{"/srv"}}} }), unseen},
		"its row says unseen":    {old(row(inventory.Pending)), present(row(inventory.Unseen)), unseen},
		"an accepted gap":        {old(here), without(func(r *inventory.Report) { r.Ignored = []inventory.IgnoreItem{{Gaps: []scan.Gap{{Path: "/srv"}}}} }), unseen},
		"its process has ended":  {old(inEnv), present(), gone},
		"no process read":        {old(inEnv), without(func(r *inventory.Report) { r.Coverage.NotCovered = []string{"processes"} }), unseen},
		"its memory not read":    {old(inEnv), without(func(r *inventory.Report) { r.Coverage.Memory = false }), unseen},
		"less deep":              {with(old(here), func(r *inventory.Report) { r.Coverage.Deep = true }), present(), unseen},
		"mounted elsewhere":      {old(here), without(func(r *inventory.Report) { r.Coverage.Root = "/mnt" }), gone},
		"another key":            {old(here), without(func(r *inventory.Report) { r.KeyID = "other" }), "uncompared a"},
		"in the wrong order":     {present(here), old(), "uncompared a"},
	} {
		if got := changesBetween(merge(Expectations{}, test.earlier), merge(Expectations{}, test.later)); got != test.want {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}

func TestAMachineThatFallsSilentHasLostNoKey(t *testing.T) {
	key := row(inventory.Pending)
	earlier := merge(Expectations{}, report("a", time.Hour, key), report("b", time.Hour, key), report("silent", time.Hour, key))
	later := merge(Expectations{}, report("a", 0), report("b", 0), report("fresh", 0, key))
	if got, want := changesBetween(earlier, later), "new of-K [fresh]; gone of-K [a b]; uncompared silent"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}
