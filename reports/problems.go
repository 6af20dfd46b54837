package reports

import (
	"cmp"
	"iter"
	"strings"

	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
	"github.com/keysweep/keysweep/scan"
)

// A problem is anything but a key that keeps a verdict from being clean. CSV and SARIF list
// them among the keys, or a file with no key in it would pass for a clean one.
type problem struct {
	// host is nil for a file that cannot be read, and for the gateway.
	host                   *fleet.Host
	sort, agent, name, say string
	path                   string
	line                   int
	// advice is for CSV. SARIF has it in the rule.
	advice string
}

func problemsOf(f *fleet.Fleet) iter.Seq[problem] {
	return func(yield func(problem) bool) {
		for _, damage := range f.Damaged {
			if !yield(problem{sort: "damaged-report", name: damage.File, path: damage.File, say: damage.File + " cannot be read as a report: " + damage.Reason}) {
				return
			}
		}
		for _, a := range f.Audits {
			for _, p := range gatewayProblems(a) {
				if !yield(p) {
					return
				}
			}
		}
		for _, h := range f.Hosts {
			for _, p := range problemsOn(h) {
				if p.host = h; !yield(p) {
					return
				}
			}
		}
	}
}

func problemsOn(h *fleet.Host) (problems []problem) {
	if h.State != fleet.Current {
		problems = append(problems, problem{sort: string(h.State) + "-report", say: strings.Join(h.Problems, "; ")})
	}
	if h.Unexplained {
		problems = append(problems, problem{sort: "damaged-report", name: h.File, say: strings.Join(h.Problems, "; ")})
	}
	r := h.Report
	if r == nil {
		return problems
	}
	for _, a := range r.UndeclaredAgents() {
		problems = append(problems, problem{sort: "undeclared-agent", name: a.Runtime, say: summarizeAgent(a), path: cmp.Or(append(a.Paths[:len(a.Paths):len(a.Paths)], a.Dir)...)})
	}
	for _, a := range r.Access {
		if !a.Accepted {
			problems = append(problems, problem{sort: "access", agent: a.Agent, name: a.Kind, say: summarizeAccess(a), path: a.Path, line: a.Line})
		}
	}
	for _, probe := range r.Probes {
		if sort := map[inventory.ProbeResult]string{inventory.Fail: "failed-probe", inventory.Unproved: "not-proved"}[probe.Result]; sort != "" {
			problems = append(problems, problem{sort: sort, agent: probe.Agent, name: probe.Name, say: summarizeProbe(probe)})
		}
	}
	for _, row := range r.Keys {
		if row.Rights != nil && row.Rights.Verdict == inventory.RightsNotProved {
			problems = append(problems, problem{sort: "not-proved", agent: row.Agent, name: row.Name, say: "the rights of " + row.Name + " are not proved" + after(": ", row.Rights.Why)})
		}
	}
	for _, gap := range r.Gaps {
		problems = append(problems, problem{sort: "gap", say: describeGap(gap), path: gap.Path, advice: gapAdvice([]scan.Gap{gap})})
	}
	for _, skip := range r.Skip {
		problems = append(problems, problem{sort: "skipped-path", say: describeSkipped(skip), path: skip.Path})
	}
	return problems
}
