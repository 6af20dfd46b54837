// Package fleet merges saved reports: which machines they speak for, one row
// for each key across them, and what has changed since earlier ones. Start at Merge.
package fleet

import (
	"cmp"
	"slices"
	"time"

	"github.com/keysweep/keysweep/inventory"
)

// A Fleet is any number of machines. That of one report is a Fleet too.
type Fleet struct {
	Verdict inventory.Verdict
	// Made is when it was merged, which decides what is overdue. MaxAge is the age from which a report was stale then.
	Made   time.Time
	MaxAge time.Duration
	// Hosts and Keys are sorted worst first.
	Hosts []*Host
	Keys  []*Key
	// KeyIDs names the fingerprint keys, the most used first.
	KeyIDs  []string
	Damaged []Damage
	// Superseded are the reports that a later one of the same machine has replaced.
	Superseded []Superseded
	// Audits are the results of "gateway audit" that were among the reports.
	Audits []Audit
	// Changes is nil unless there are earlier reports to compare with.
	Changes *Changes

	digests []string
}

// Expectations are what a fleet is held to. The zero value asks for nothing.
type Expectations struct {
	Hosts  []string
	MaxAge time.Duration
	Now    time.Time
}

// Merge makes one table of many.
func Merge(saved *Saved, want Expectations) *Fleet {
	f := &Fleet{Verdict: inventory.Clean, Made: want.Now.UTC(), MaxAge: cmp.Or(want.MaxAge, saved.maxAge), Damaged: once(saved.Damaged)}
	f.Hosts, f.Superseded = latest(saved.hosts, want.Now)
	f.Superseded = once(slices.Concat(saved.superseded, f.Superseded))
	f.checkAges()
	f.callRoll(want.Hosts, saved.missing)
	f.label()
	slices.SortStableFunc(f.Hosts, func(a, b *Host) int { return cmp.Or(rank(b.Verdict)-rank(a.Verdict), cmp.Compare(a.Name, b.Name)) })
	uses := map[string]int{}
	for _, h := range f.Hosts {
		if f.Verdict = worse(f.Verdict, h.Verdict); h.Report != nil {
			if uses[h.Report.KeyID]++; uses[h.Report.KeyID] == 1 {
				f.KeyIDs = append(f.KeyIDs, h.Report.KeyID)
			}
		}
	}
	slices.SortStableFunc(f.KeyIDs, func(a, b string) int { return uses[b] - uses[a] })
	if len(f.Damaged) > 0 || len(f.Hosts) == 0 {
		f.Verdict = worse(f.Verdict, inventory.Incomplete)
	}
	f.addAudits(saved.audits)
	f.Keys, f.digests = mergeKeys(f.Hosts), saved.digests
	f.makeClaims()
	return f
}

// Of is the Fleet of one report.
func Of(report *inventory.Report) *Fleet {
	return Merge(&Saved{hosts: []*Host{newHost(report, "")}}, Expectations{Now: report.Started})
}

// Reports returns the hosts that have a report.
func (f *Fleet) Reports() []*Host {
	return slices.DeleteFunc(slices.Clone(f.Hosts), func(h *Host) bool { return h.Report == nil })
}

// once drops the repeats that come of reading a merged report beside the files that it was made from.
func once[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

func rank(verdict inventory.Verdict) int {
	return slices.Index([]inventory.Verdict{inventory.Clean, inventory.Incomplete, inventory.Findings}, verdict)
}

func worse(a, b inventory.Verdict) inventory.Verdict {
	if rank(b) > rank(a) {
		return b
	}
	return a
}
