package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
)

func newInventorySetCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	var decision amend.Decision
	cmd := &cobra.Command{
		Use:   "set KEY --action keep|move|delete",
		Short: "Say what becomes of one key",
		Long: `Change a key's entry, or add one. KEY is a fingerprint or a name, as "keysweep scan"
shows them. For a key that has no entry yet, this sweeps the machine, and declares
the key's agent too if need be. Without --agent, the key goes to the agent that
holds it, or to the host if none does.

` + editHelp,
		Example: `  sudo keysweep inventory set GITHUB_TOKEN --agent bot --action move --probe github
  sudo keysweep inventory set 3f9a1c0de4b27785 --action keep --reason 'connects to Slack'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return s.setKey(cmd, args[0], decision) },
	}
	s.registerForEdits(cmd)
	flags := cmd.Flags()
	flags.StringVar(&decision.Action, "action", "", "what becomes of the key: `ACTION` is keep, move or delete")
	flags.StringVar(&decision.Reason, "reason", "", "say in `TEXT` why; a kept key needs a reason")
	flags.StringVar(&decision.Probe, "probe", "", "the probe called `NAME` proves that the gateway reaches the service of a key that moves")
	flags.StringVar(&decision.Expires, "expires", "", "review a kept key by `DATE`, as YYYY-MM-DD")
	_ = cmd.MarkFlagRequired("action") // it has just been added
	return cmd
}

func (s *sweeper) setKey(cmd *cobra.Command, key string, d amend.Decision) error {
	switch d.Action = strings.ToLower(d.Action); {
	case !slices.Contains([]string{declared.Keep, declared.Move, declared.Delete}, d.Action):
		return errors.New("--action must be keep, move or delete")
	case d.Probe != "" && d.Action != declared.Move:
		return errors.New("--probe applies only to --action move")
	case d.Expires != "" && d.Action != declared.Keep:
		return errors.New("--expires applies only to --action keep")
	}
	inv, err := s.loadToEdit(cmd)
	if err != nil {
		return err
	}
	owners, entries := entriesCalled(settingsOf(inv), s.agent, key)
	if len(entries) > 1 {
		return withHint(fmt.Errorf("%d entries match that key", len(entries)), "choose one with --agent, or by its fingerprint")
	} else if len(entries) == 0 {
		return s.declareKey(cmd, inv, key, d)
	}
	agent, entry := owners[0], entries[0]
	if err := checkDecision(agent, entry.Action, d); err != nil {
		return err
	}
	var report *inventory.Report
	if amend.NeedsValues(entry, d.Action) {
		if report, err = s.sweepToEdit(cmd, inv); err != nil {
			return err
		}
	}
	return s.edit(describeDecision(entry.Name, agent, d), func(e *amend.Editor) {
		if entry.Name == key {
			e.Change(report, agent, key, d)
		} else {
			e.ChangeOne(agent, entry.Name, strings.ToLower(key), d)
		}
	})
}

// entriesCalled returns the entries with that name or fingerprint, and their agents. With no agent given, those of all and of the host count.
func entriesCalled(settings declared.Settings, agent, key string) (owners []string, entries []declared.Key) {
	for _, name := range append(settings.AgentNames(), "") {
		for _, entry := range settings.Agent(name).Keys {
			if (agent == "" || agent == name) && (entry.Name == key || slices.Contains(entry.Fingerprints, strings.ToLower(key))) {
				owners, entries = append(owners, name), append(entries, entry)
			}
		}
	}
	return owners, entries
}

func checkDecision(agent, present string, d amend.Decision) error {
	switch {
	case d.Action == declared.Keep && present != declared.Keep && strings.TrimSpace(d.Reason) == "":
		return errors.New("a kept key needs --reason, to say why it must stay")
	case d.Action == declared.Move && agent == "":
		return withHint(errors.New("only an agent's key can move, as a probe is an agent's"), "name the agent with --agent")
	}
	return nil
}

func describeDecision(name, agent string, d amend.Decision) string {
	return fmt.Sprintf("%s of %s: %s", name, cmp.Or(agent, "the host"), d.Action)
}

func (s *sweeper) declareKey(cmd *cobra.Command, inv *inventory.Inventory, key string, d amend.Decision) error {
	report, err := s.sweepToEdit(cmd, inv)
	if err != nil {
		return err
	}
	p, err := s.proposalFor(report, key)
	if err != nil {
		return err
	}
	// An entry without a fingerprint has the value already.
	if row := p.Row; !amend.IsOpen(row, settingsOf(inv)) && (s.agent == "" || s.agent == row.Agent) {
		if err := checkDecision(row.Agent, row.Action, d); err != nil {
			return err
		} else if len(amend.RowsOf(report, row.Agent, row.Name)) > 1 {
			return withHint(fmt.Errorf("the entry %q has this value and others, and pins none of them", row.Name), "give that name to change them all")
		}
		return s.edit(describeDecision(row.Name, row.Agent, d), func(e *amend.Editor) { e.Change(report, row.Agent, row.Name, d) })
	}
	if s.agent != "" {
		p.Agents = []string{s.agent}
	} else if d.Action != declared.Keep {
		p.Agents = p.Agents[:1]
	}
	if err := checkDecision(p.Agents[0], p.Row.Action, d); err != nil {
		return err
	}
	return s.edit(describeDecision(cmp.Or(p.Row.Name, p.Row.Fingerprint), strings.Join(p.Agents, " and "), d), func(e *amend.Editor) {
		for _, agent := range p.Agents {
			declareIfSeen(e, report, agent)
			e.Declare(report, agent, []inventory.Row{p.Row}, d)
		}
	})
}

func declareIfSeen(e *amend.Editor, report *inventory.Report, name string) {
	for _, a := range draft.Agents(report) {
		if a.Name == name && !a.Declared {
			e.AddAgent(a)
		}
	}
}

// proposalFor finds the one value that key names. Of several with one name, that of --agent is meant.
func (s *sweeper) proposalFor(report *inventory.Report, key string) (draft.Proposal, error) {
	found := draft.Proposals(report, slices.DeleteFunc(slices.Clone(report.Keys), func(row inventory.Row) bool {
		return !strings.EqualFold(row.Fingerprint, key) && row.Name != key
	}))
	if own := slices.DeleteFunc(slices.Clone(found), func(p draft.Proposal) bool { return !slices.Contains(p.Agents, s.agent) }); s.agent != "" && len(own) > 0 {
		found = own
	}
	var fingerprints []string
	for _, p := range found {
		fingerprints = append(fingerprints, p.Row.Fingerprint)
	}
	switch len(found) {
	case 0: // not quoted, as it may be the key itself
		return draft.Proposal{}, withHint(errors.New("neither the inventory nor this machine has a key of that name or fingerprint"), `copy it from "keysweep scan"; names are case-sensitive`)
	case 1:
		return found[0], nil
	}
	return draft.Proposal{}, withHint(fmt.Errorf("%d keys have that name", len(found)), "give one of their fingerprints: "+strings.Join(fingerprints, ", "))
}
