package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
)

// sameMachineFlags are those that a later command needs, to work on the same machine, inventory and state.
var sameMachineFlags = []string{"inventory", "state-dir", "root", "process-tree", "rules", "doppler-token-file"}

// A settler spells the commands that would settle the rows of a report, as triage would propose.
type settler struct {
	flags     []string
	proposals map[string]draft.Proposal
}

func (s *sweeper) newSettler(cmd *cobra.Command, report *inventory.Report) settler {
	t := settler{givenFlags(cmd, append(sameMachineFlags, "deep")...), map[string]draft.Proposal{}}
	settings := settingsOf(s.swept)
	for _, p := range draft.Proposals(report, slices.DeleteFunc(slices.Clone(report.Keys), func(row inventory.Row) bool { return !amend.IsOpen(row, settings) })) {
		t.proposals[p.Row.Fingerprint] = p
	}
	return t
}

func (t settler) ForKey(row inventory.Row) string {
	p, open := t.proposals[row.Fingerprint]
	switch {
	case row.Status == inventory.Expired:
		p = draft.Proposal{Agents: []string{row.Agent}, Action: declared.Keep}
	case !open || p.Row.Status != row.Status:
		return ""
	}
	words := []string{row.Fingerprint}
	if len(p.Agents) == 1 && p.Agents[0] != "" {
		words = append(words, "--agent", p.Agents[0])
	}
	if words = append(words, "--action", p.Action); row.Status == inventory.Expired {
		words = append(words, "--expires", "DATE")
	} else if p.Action == declared.Keep {
		words = append(words, "--reason", cmp.Or(p.Reason, amend.ReasonToFill))
	}
	return spell("keysweep inventory set", append(words, t.flags...))
}

func (t settler) ForAccess(row inventory.Access) string {
	if row.Accepted || row.Pending || row.Agent == "" {
		return ""
	}
	what := draft.AcceptanceOf(row)
	words := []string{what.Kind, "--agent", row.Agent}
	if what.Path != "" {
		words = append(words, "--path", what.Path)
	}
	if what.Server != "" {
		words = append(words, "--server", what.Server, "--target", what.Target)
	}
	for _, program := range what.Programs {
		words = append(words, "--program", program)
	}
	return spell("keysweep inventory accept", slices.Concat(words, []string{"--reason", amend.ReasonToFill}, t.flags))
}
