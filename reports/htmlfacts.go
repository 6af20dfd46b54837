package reports

import (
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A fact is a line of a machine's view, and of its agent's if it has one.
type fact struct{ topic, agent, text, tone string }

// The tones are classes of the page. A finding is listed first on its machine.
const (
	toneFinding = "wrong"
	toneDoubt   = "unknown"
)

func (t *textTable) facts(facts []fact) []int {
	lists := make([]int, len(facts))
	for i, fact := range facts {
		lists[i] = t.list(fact.topic, fact.agent, fact.text, fact.tone)
	}
	return lists
}

func factsOf(f *fleet.Fleet, h *fleet.Host) (facts []fact) {
	add := func(topic, agent, text, tone string) {
		if text != "" {
			facts = append(facts, fact{topic, agent, text, tone})
		}
	}
	const sweep = "The sweep"
	r := h.Report
	if r == nil {
		return nil
	}
	for _, a := range r.Agents {
		bare := a
		bare.Name, bare.Servers = "", nil
		tone := map[bool]string{true: toneFinding}[!a.Declared && r.Inventory != ""]
		add("Agents", a.Name, map[bool]string{true: "undeclared agent: "}[tone != ""]+summarizeAgent(bare), tone)
		for _, server := range a.Servers {
			add("Direct servers", a.Name, describeServer(server), "")
		}
	}
	var claimants []string
	for i := 0; r.Agent != "" && i < len(r.Keys); i++ {
		claimants = append(claimants, r.Keys[i].Agent)
		for _, c := range r.Keys[i].AllClaims() {
			claimants = append(claimants, c.Agent)
		}
	}
	for _, agent := range distinct(claimants) {
		if agent != "" {
			add("Swept in part", agent, sweptInPart(r, agent), toneDoubt)
		}
	}
	for _, a := range r.Access {
		add("Access without a key", a.Agent, map[bool]string{true: "accepted: ", false: "not accepted: "}[a.Accepted]+joined(", ", summarizeAccess(a), dueIn(a.Expires, f.Made)), map[bool]string{false: toneFinding}[a.Accepted])
	}
	for _, probe := range r.Probes {
		add("Gateway probes", probe.Agent, summarizeProbe(probe), map[inventory.ProbeResult]string{inventory.Fail: toneFinding, inventory.Unproved: toneDoubt}[probe.Result])
	}
	for _, gap := range r.Gaps {
		add("Gaps (what could not be read)", "", describeGap(gap), toneDoubt)
	}
	for _, item := range r.Ignored {
		add("Ignored", "", describeIgnored(item), "")
	}
	c := r.Coverage
	add(sweep, "", "Swept "+sweptAt(h), "")
	add(sweep, "", "Read "+describeRead(r), "")
	if c.Index != nil {
		add(sweep, "", "Index: "+describeIndex(c, r.Started), "")
	}
	add(sweep, "", after("Inventory: ", r.Inventory), "")
	add(sweep, "", after("Report: ", h.File), "")
	if f.Changes != nil {
		for _, left := range f.Changes.Uncompared {
			if left.Host == h.Name {
				add(sweep, "", "Not compared: "+left.Reason, toneDoubt)
			}
		}
	}
	for _, what := range leftOutOf(r) {
		add("Left out of the sweep", "", what, "")
	}
	for _, note := range r.Notes {
		add("Notes", "", note, "")
	}
	return facts
}
