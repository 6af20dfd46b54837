package fleet

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// A State says whether a machine's report speaks for it now.
type State string

// The states.
const (
	Current State = "current"
	Stale   State = "stale"
	Missing State = "missing"
)

// A Host is a machine with one report, or an expected one with none.
type Host struct {
	// Name is the machine's, with more where that does not tell two apart.
	Name    string
	Verdict inventory.Verdict
	State   State
	// Unlisted marks one that the list of expected hosts lacks.
	Unlisted bool
	// Unexplained marks one whose report has a worse verdict than what it lists: something has been taken out of it.
	Unexplained bool
	// Problems are for a person.
	Problems []string
	File     string
	// Report is nil for a missing one.
	Report *inventory.Report
	Left   Remaining
}

// Remaining counts what keeps a machine from being clean.
type Remaining struct {
	Keys, Agents, Access, FailedProbes int
	Gaps, Unproved                     int
}

// Superseded is a report that does not count.
type Superseded struct {
	Host    string            `json:"host"`
	File    string            `json:"file"`
	Started time.Time         `json:"started"`
	Verdict inventory.Verdict `json:"verdict"`
}

// clockSkew is how far ahead a machine's clock may be.
const clockSkew = 5 * time.Minute

func count[T any](list []T, holds func(T) bool) (n int) {
	for _, item := range list {
		if holds(item) {
			n++
		}
	}
	return n
}

func newHost(r *inventory.Report, file string) *Host {
	probes := func(result inventory.ProbeResult) int {
		return count(r.Probes, func(p inventory.Probe) bool { return p.Result == result })
	}
	h := &Host{Name: cmp.Or(r.Host, r.Coverage.Root, file, "this machine"), Verdict: r.Verdict, State: Current, File: file, Report: r, Left: Remaining{
		Keys:   count(r.Keys, func(row inventory.Row) bool { return row.Status.IsFinding() }),
		Agents: len(r.UndeclaredAgents()), Access: count(r.Access, func(a inventory.Access) bool { return !a.Accepted }),
		FailedProbes: probes(inventory.Fail), Gaps: len(r.Gaps),
		Unproved: probes(inventory.Unproved) + count(r.Keys, func(row inventory.Row) bool {
			return row.Rights != nil && row.Rights.Verdict == inventory.RightsNotProved
		}),
	}}
	listed := inventory.Clean
	if left := h.Left; left.Keys+left.Agents+left.Access+left.FailedProbes > 0 {
		listed = inventory.Findings
	} else if left.Gaps+left.Unproved > 0 {
		listed = inventory.Incomplete
	}
	if listed != r.Verdict {
		h.Verdict, h.Unexplained = worse(listed, r.Verdict), rank(r.Verdict) > rank(listed)
		h.Problems = append(h.Problems, fmt.Sprintf("its report says %s, and what it lists does not", r.Verdict))
	}
	return h
}

func fold(hostName string) string { return strings.TrimSuffix(strings.ToLower(hostName), ".") }

// machine is equal for two reports of one machine.
func (h *Host) machine() [2]string {
	if h.Report.Host == "" {
		return [2]string{"", cmp.Or(h.Report.Coverage.Root, h.File)}
	}
	return [2]string{fold(h.Report.Host), h.Report.Coverage.Root}
}

// sameSweep takes no account of the order of the keys, which a merged report does not keep.
func sameSweep(a, b inventory.Report) bool {
	if !a.Started.Equal(b.Started) {
		return false
	}
	byValue := func(a, b inventory.Row) int {
		return cmp.Or(cmp.Compare(a.Fingerprint, b.Fingerprint), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Name, b.Name))
	}
	a.Keys, b.Keys = slices.SortedFunc(slices.Values(a.Keys), byValue), slices.SortedFunc(slices.Values(b.Keys), byValue)
	return reflect.DeepEqual(a, b)
}

// latest lets a report replace an older one only if it cannot be hiding that one's findings by looking at less.
func latest(all []*Host, now time.Time) (kept []*Host, superseded []Superseded) {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *Host) int { return b.Report.Started.Compare(a.Report.Started) })
	later := map[[2]string][]*Host{}
	for _, h := range all {
		r, rivals := h.Report, later[h.machine()]
		switch {
		case slices.ContainsFunc(rivals, func(rival *Host) bool { return sameSweep(*rival.Report, *r) }):
		case slices.ContainsFunc(rivals, func(rival *Host) bool {
			newer := rival.Report
			return newer.Started.After(r.Started) && !newer.Started.After(now.Add(clockSkew)) && newer.KeyID == r.KeyID && covers(newer, r) && !mayHide(rival, h)
		}):
			superseded = append(superseded, Superseded{h.Name, h.File, r.Started, h.Verdict})
		default:
			kept, later[h.machine()] = append(kept, h), append(rivals, h)
		}
	}
	return kept, superseded
}

func (f *Fleet) checkAges() {
	for _, h := range f.Hosts {
		switch age := f.Made.Sub(h.Report.Started); {
		case f.MaxAge == 0:
			continue
		case age > f.MaxAge:
			h.Problems = append(h.Problems, fmt.Sprintf("its report is %s old, and may be %s at most", display.Span(age), display.Span(f.MaxAge)))
		case age < -clockSkew:
			h.Problems = append(h.Problems, fmt.Sprintf("its report is dated %s ahead, so its age is not known", display.Span(-age)))
		default:
			continue
		}
		h.State, h.Verdict = Stale, worse(h.Verdict, inventory.Incomplete)
	}
}

// callRoll never takes a short name for a long one: a.prod and a.test would both answer to it.
func (f *Fleet) callRoll(expected, missingBefore []string) {
	listed, answered, byShortName := map[string]bool{}, map[string]bool{}, map[string]string{}
	for _, name := range expected {
		listed[fold(name)] = true
	}
	short := func(name string) string { return strings.Split(fold(name), ".")[0] }
	for _, h := range f.Hosts {
		name := fold(h.Report.Host)
		if answered[name], h.Unlisted = true, len(expected) > 0 && !listed[name]; h.Unlisted {
			h.Problems, byShortName[short(name)] = append(h.Problems, "it is not among the expected hosts"), h.Name
		}
	}
	if len(expected) == 0 {
		expected = missingBefore
	}
	for _, name := range expected {
		if answered[fold(name)] {
			continue
		}
		problem := "it has no report"
		if other := byShortName[short(name)]; other != "" {
			problem += "; if " + other + " is this machine, list it by that name"
		}
		answered[fold(name)] = true
		f.Hosts = append(f.Hosts, &Host{Name: name, Verdict: inventory.Incomplete, State: Missing, Problems: []string{problem}})
	}
}

// label makes the names distinct.
func (f *Fleet) label() {
	namesakes, taken := map[string]int{}, map[string]int{}
	for _, h := range f.Hosts {
		namesakes[fold(h.Name)]++
	}
	for _, h := range f.Reports() {
		if namesakes[fold(h.Name)] > 1 {
			h.Name = fmt.Sprintf("%s (%s)", h.Name, h.File)
			h.Problems = append(h.Problems, "another report has this host name, and neither replaces the other")
		}
		if taken[h.Name]++; taken[h.Name] > 1 {
			h.Name += fmt.Sprint(" ", taken[h.Name])
		}
	}
}
