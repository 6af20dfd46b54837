package inventory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

// DiffOptions say how a sweep is compared with its inventory. The zero value gives the whole table, as of now.
type DiffOptions struct {
	// Now decides what has expired. If it is zero, the present time does.
	Now time.Time
	// Agent, if set, narrows the table to that agent's keys. All gaps still count.
	Agent string
	// Rights has, by fingerprint, what a cluster or Doppler said of a kept key. Diff judges the names.
	Rights map[string]Rights
}

type differ struct {
	*declarations
	now, started time.Time
	history      *ledger.Ledger
	values       []*value
	agents       []scan.Agent
	rights       map[string]Rights
	readers      map[string]string
	coverage     scan.Coverage
	processes    map[int]scan.Process
	supervisors  map[*agent]map[int]bool
	holders      map[*entry]map[int]bool
}

// diff makes the key table from a sweep that inv has guided. It is a pure function.
func (inv *declarations) diff(result *scan.Result, history *ledger.Ledger, options DiffOptions) *Report {
	d := &differ{
		declarations: inv, history: history, now: options.Now, started: result.Started,
		readers: result.Readers, coverage: result.Coverage, rights: options.Rights,
		processes: map[int]scan.Process{}, supervisors: map[*agent]map[int]bool{}, holders: map[*entry]map[int]bool{},
	}
	for _, p := range result.Processes {
		d.processes[p.PID] = p
	}
	for _, key := range result.Keys {
		d.values = append(d.values, &value{Key: key})
	}
	d.locate()
	d.recall()
	d.splitOffOtherNames()
	report := &Report{
		Schema: Schema, Host: result.Host, Started: result.Started, Seconds: result.Duration.Round(time.Millisecond).Seconds(),
		KeyID: result.KeyID, Inventory: d.path, Agent: options.Agent, Probes: []Probe{}, Coverage: result.Coverage, spared: d.spared(),
	}
	report.Ignored, report.Gaps = d.applyIgnores(slices.Concat(result.Gaps, d.accountGaps(result.Agents)))
	d.agents = d.listAgents(result.Agents, report.Ignored)
	report.Keys, report.Skip = d.rows(report), d.skippedPaths(result.SkipReaders)
	if options.Agent != "" {
		d.agents = slices.DeleteFunc(d.agents, func(a scan.Agent) bool { return a.Name != options.Agent && !d.isUndeclaredInUnitOf(options.Agent, a) })
	}
	if options.Agent != "" && !slices.ContainsFunc(d.Agents, func(a *agent) bool { return a.Name == options.Agent }) {
		// An empty table would pass for a clean one.
		report.Gaps = append(report.Gaps, scan.Gap{Code: gapcode.UnknownAccount, Reason: "the inventory has no agent " + shown(options.Agent)})
	}
	report.Agents, report.Access, report.Notes = d.agents, d.listAccess(result.Access, report.Keys), d.notes(options.Agent)
	report.Verdict = report.verdict()
	return report
}

func (r *Report) verdict() Verdict {
	switch {
	case slices.ContainsFunc(r.Keys, func(row Row) bool { return row.Status.IsFinding() }),
		slices.ContainsFunc(r.Access, func(a Access) bool { return !a.Accepted }), len(r.UndeclaredAgents()) > 0:
		return Findings
	case len(r.Gaps) > 0, slices.ContainsFunc(r.Keys, func(row Row) bool { return row.Rights != nil && row.Rights.Verdict == RightsNotProved }):
		return Incomplete
	}
	return Clean
}

// UndeclaredAgents returns the agents that are findings. Without an inventory, none is.
func (r *Report) UndeclaredAgents() []scan.Agent {
	return slices.DeleteFunc(slices.Clone(r.Agents), func(a scan.Agent) bool { return a.Declared || r.Inventory == "" })
}

// KeyGaps returns the gaps in which a key may be.
func (r *Report) KeyGaps() []scan.Gap {
	return slices.DeleteFunc(append([]scan.Gap{}, r.Gaps...), func(gap scan.Gap) bool { return gap.Of != "" })
}

func (d *differ) valuesOf(e *entry) []*value {
	return slices.DeleteFunc(slices.Clone(d.values), func(v *value) bool { return !slices.Contains(v.entries, e) || !v.listed() })
}

// listed is false for a value that has been ignored, or was sought by a name that is not its agent's.
func (v *value) listed() bool {
	return len(v.Sightings) > 0 && (!v.Sought || len(v.entries)+len(v.namesakeOf) > 0 || v.sameAs != nil)
}

// concerns reports whether the agent declares the value, holds it or can read it.
func (d *differ) concerns(a *agent, v *value) bool {
	return slices.ContainsFunc(slices.Concat(v.entries, v.namesakeOf), func(e *entry) bool { return e.agent == a }) ||
		v.anywhere(func(s scan.Sighting) bool { return slices.Contains(d.owners(s), a) || d.canRead(a, s) || d.mayBe(a, s) })
}

func (d *differ) rows(report *Report) []Row {
	rows := []Row{}
	only := slices.IndexFunc(d.Agents, func(a *agent) bool { return a.Name == report.Agent })
	for _, v := range d.values {
		if v.listed() && (only < 0 || d.concerns(d.Agents[only], v)) {
			rows = append(rows, d.withClaims(d.presentRow(v), v))
		}
	}
	for _, e := range d.entries() {
		if len(d.valuesOf(e)) == 0 && !e.Optional && (only < 0 || e.agent == d.Agents[only]) {
			rows = append(rows, d.withAbsentClaim(d.absentRow(e, report), e))
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(a.Status.Compare(b.Status),
			min(len(b.ReadableBy), 1)-min(len(a.ReadableBy), 1), breadth(b.Kind)-breadth(a.Kind), strings.Compare(a.Agent, b.Agent), strings.Compare(firstPlace(a), firstPlace(b)), strings.Compare(a.Name, b.Name))
	})
	return rows
}

// notes point out the likely causes of a table that is wrong throughout, and the optional keys that it has no row for.
func (d *differ) notes(only string) []string {
	notes := []string{}
	if d.coverage.Root != "" && d.coverage.Files == 0 {
		notes = append(notes, "No file was read. Is the root mounted?")
	}
	for _, a := range d.Agents {
		if note := d.noteOnAccount(a); note != "" {
			notes = append(notes, note)
		}
	}
	var absent []string
	for _, e := range d.entries() {
		if e.Optional && len(d.valuesOf(e)) == 0 && (only == "" || e.agent != nil && e.agent.Name == only) {
			absent = append(absent, shown(e.Name))
		}
	}
	if len(absent) > 0 {
		notes = append(notes, "Optional, and not found now: "+strings.Join(absent, ", ")+".")
	}
	pinned, matched := 0, 0
	for _, e := range d.entries() {
		if slices.ContainsFunc(e.Fingerprint, func(fingerprint string) bool { return d.history.Key(fingerprint) != nil }) {
			matched++
		}
		for _, v := range d.values {
			if slices.Contains(e.Fingerprint, v.Fingerprint) {
				matched++
			} else if len(e.Fingerprint) > 0 && v.listed() && (slices.Contains(v.entries, e) || slices.Contains(v.namesakeOf, e)) {
				pinned++
			}
		}
	}
	if pinned > 0 && matched == 0 {
		notes = append(notes, "None of the inventory's fingerprints was found. Fingerprints depend on the fingerprint key in the state folder: check that they were made with this machine's.")
	}
	return notes
}

// breadth puts a secret manager's login first: it opens every key in its scope.
func breadth(kind string) int {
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
