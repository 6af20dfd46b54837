package inventory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/scan"
)

// DiffOptions are Diff's inputs besides the inventory and the sweep.
type DiffOptions struct {
	// Now decides what has expired.
	Now time.Time
	// Agent, if set, narrows the table to that agent's keys. All gaps still count.
	Agent string
}

type differ struct {
	*Inventory
	now         time.Time
	values      []*value
	processes   map[int]scan.Process
	supervisors map[*agent]map[int]bool
}

// Diff makes the key table from a sweep that inv has guided. It is a pure function.
func Diff(inv *Inventory, result *scan.Result, options DiffOptions) *Report {
	d := &differ{Inventory: cmp.Or(inv, &Inventory{}), now: options.Now, processes: map[int]scan.Process{}, supervisors: map[*agent]map[int]bool{}}
	for _, p := range result.Processes {
		d.processes[p.PID] = p
	}
	for _, key := range result.Keys {
		d.values = append(d.values, &value{Key: key})
	}
	d.locate()
	// A value that was only sought by name is no key unless that name is its agent's.
	d.values = slices.DeleteFunc(d.values, func(v *value) bool { return v.Sought && len(v.entries) == 0 })
	report := &Report{
		Schema: Schema, Host: result.Host, Started: result.Started, Seconds: result.Duration.Round(time.Millisecond).Seconds(),
		KeyID: result.KeyID, Inventory: d.path, Agent: options.Agent, Access: []Access{}, Coverage: result.Coverage,
	}
	report.Ignored, report.Gaps = d.applyIgnores(result.Gaps)
	d.values = slices.DeleteFunc(d.values, func(v *value) bool { return len(v.Sightings) == 0 })
	report.Keys = d.rows(options.Agent, len(report.Gaps) > 0)
	switch {
	case slices.ContainsFunc(report.Keys, func(row Row) bool { return row.Status.IsFinding() }):
		report.Verdict = Findings
	case len(report.Gaps) > 0:
		report.Verdict = Incomplete
	default:
		report.Verdict = Clean
	}
	return report
}

func (d *differ) rows(only string, gaps bool) []Row {
	rows := []Row{}
	wanted := func(a *agent) bool { return only == "" || a != nil && a.Name == only }
	present := map[*entry]bool{}
	for _, v := range d.values {
		for _, e := range v.entries {
			present[e] = true
		}
		if only == "" || slices.ContainsFunc(v.entries, func(e *entry) bool { return wanted(e.agent) }) ||
			v.anywhere(func(s scan.Sighting) bool { return slices.ContainsFunc(d.owners(s), wanted) || d.readableBy(s, only) }) {
			rows = append(rows, d.presentRow(v))
		}
	}
	for _, e := range d.entries() {
		if !present[e] && wanted(e.agent) {
			rows = append(rows, absentRow(e, gaps))
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(slices.Index(worstFirst, a.Status)-slices.Index(worstFirst, b.Status), reach(b.Kind)-reach(a.Kind),
			strings.Compare(a.Agent, b.Agent), strings.Compare(firstPlace(a), firstPlace(b)), strings.Compare(a.Name, b.Name))
	})
	return rows
}

func (d *differ) readableBy(s scan.Sighting, name string) bool {
	return slices.ContainsFunc(d.Agents, func(a *agent) bool { return a.Name == name && slices.Contains(s.ReadableBy, a.User) })
}

// reach puts a secret manager's login first: it opens every key in its scope.
func reach(kind string) int {
	vendor, _, _ := strings.Cut(kind, "-")
	if slices.Contains([]string{"doppler", "vault", "1password", "bitwarden", "infisical", "age", "sealed"}, vendor) {
		return 1
	}
	return 0
}

// firstPlace keeps the keys of one file together, and those of processes after them.
func firstPlace(row Row) string {
	if len(row.Sightings) == 0 {
		return ""
	}
	return cmp.Or(row.Sightings[0].Path, "~")
}
