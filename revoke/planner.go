package revoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/journal"
	"github.com/keysweep/keysweep/rules"
)

// A task is a step, with what it takes to carry it out.
type task struct {
	Step
	copies []placeToClear
	scope  declared.Scope
	secret doppler.Secret
	dir    string
	// reached are the Doppler configs that lose the secret.
	reached []declared.Scope
	// agents are those that it touches, though it has no place of theirs.
	agents []string
	// beyondSweep marks a step by hand about a place that no sweep reads.
	beyondSweep bool
	// respawner is the supervisor that must have started a process again once the step is taken.
	respawner string
	// ends has the processes that a Stop ends, each parent first.
	ends []journal.Process
}

// A placeToClear is a place from which a value is to go.
type placeToClear struct {
	inventory.Sighting
	row *inventory.Row
}

// A planner looks at the machine once. Apply makes one too, and does only what both call for.
type planner struct {
	*Machine
	Plan
	settings declared.Settings
	rules    *rules.Set
	seen     *sweep
	// configs are the agents' Doppler configs, and inDoppler the keys to remove that they hold.
	configs   []config
	inDoppler []ledger.Key
	tasks     []task
	// searches has a search for each value that Doppler's secrets are held against.
	searches map[string]*rules.Known
	// credentials and sorts have the keys to remove, by fingerprint.
	credentials map[string]issuer.Credential
	keyTypes    map[string]issuer.KeyType
	// declaredBy has, by fingerprint, the agents that declared a value when the run to finalize removed it.
	declaredBy map[string][]string
}

// Plan sweeps, reads the agents' Doppler configs, and works out the steps. It
// changes nothing but the ledger. Its error may be a Refusal.
func (m *Machine) Plan(ctx context.Context, request Request) (plan *Plan, err error) {
	if err := m.openState(); err != nil {
		return nil, err
	}
	var p *planner
	switch {
	case request.Finalizes != "":
		p, err = m.planFinalize(ctx, request, nil)
	case len(request.Leave) > 0:
		err = errors.New("--leave works only with --finalize; to remove only some keys, name them with --only")
	default:
		p, err = m.plan(ctx, request, nil)
	}
	if err != nil {
		return nil, err
	}
	return &p.Plan, p.seen.Record()
}

func (m *Machine) newPlanner(request Request) (p *planner, err error) {
	p = &planner{Machine: m, settings: declared.SettingsOf(m.Inventory), searches: map[string]*rules.Known{}}
	if request.Agent != "" && !slices.Contains(p.settings.AgentNames(), request.Agent) && request.Finalizes == "" {
		return nil, fmt.Errorf("the inventory has no agent %q", request.Agent)
	}
	p.Plan = Plan{Schema: planSchema, Request: request, Keys: []Key{}, Probed: []string{}, Steps: []Step{}, Undecided: []Key{}, Warnings: []string{}}
	p.rules, err = m.ruleSet()
	return p, err
}

func (p *planner) look(ctx context.Context, earlier []Step) (err error) {
	if p.seen, err = p.takeSweep(ctx, p.Deep, earlier, p.inDoppler); err != nil {
		return err
	}
	report := p.seen.Report
	p.Created, p.Host, p.Root, p.KeyID, p.Plan.Inventory, p.Gaps = time.Now().UTC(), report.Host, report.Coverage.Root, report.KeyID, report.Inventory, report.KeyGaps()
	return nil
}

func (m *Machine) plan(ctx context.Context, request Request, earlier []Step) (*planner, error) {
	p, err := m.newPlanner(request)
	if err == nil { // Doppler goes first, so that the sweep looks for its values too
		err = p.readDoppler(ctx)
	}
	if err == nil {
		err = p.look(ctx, earlier)
	}
	if err != nil {
		return nil, err
	}
	toClear, err := p.chooseKeys()
	if err == nil {
		err = p.planDoppler(ctx)
	}
	if err == nil {
		err = p.planFiles(ctx, toClear)
	}
	if err == nil {
		err = p.planProcesses(ctx, toClear)
	}
	if p.gatherCredentials(); err == nil && request.AtIssuer {
		err = p.planIssuers(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.warnOfOtherNames()
	return p, errors.Join(p.finish(), ctx.Err())
}

func (p *planner) finish() error {
	// A server goes before the file that gives it its key: after that, nothing ties the two together.
	slices.SortStableFunc(p.tasks, func(a, b task) int {
		return cmp.Or(rank(a)-rank(b), min(len(b.Servers), 1)-min(len(a.Servers), 1), cmp.Compare(a.Path, b.Path))
	})
	involved := map[string]bool{}
	for _, k := range p.Keys {
		involved[k.Agent], p.Agents = true, append(p.Agents, k.Agent)
	}
	for i := range p.tasks {
		t := &p.tasks[i]
		for _, s := range t.copies {
			if t.Fingerprints = append(t.Fingerprints, s.row.Fingerprint); t.Action != Manual {
				involved[p.ownerOf(s).Name] = true
			}
		}
		t.Fingerprints = append([]string{}, slices.Compact(slices.Sorted(slices.Values(t.Fingerprints)))...)
		p.Steps, p.Agents = append(p.Steps, t.Step), append(p.Agents, p.agentsOf(*t)...)
	}
	p.Agents = append([]string{}, slices.Compact(slices.Sorted(slices.Values(p.Agents)))...)
	for _, agent := range p.settings.Agents {
		if involved[agent.Name] && len(agent.Probes) > 0 {
			p.Probed = append(p.Probed, agent.Name)
		}
	}
	if p.Finalizes == "" {
		p.noteProofs()
	}
	if len(p.Gaps) > 0 {
		p.warn(`The sweep has %s (places that could not be read), where a copy of a key could be missed; see "keysweep scan".`, display.Count(len(p.Gaps), "gap"))
	}
	if p.settings.Approval != nil && len(p.settings.UndoTo) == 0 && p.Finalizes == "" {
		p.warn(`The inventory has no "undo_to", so whoever runs this decides whether it can be undone.`)
	}
	if len(p.Steps) == 0 { // there is nothing to approve
		p.RequesterKey = ""
	}
	// The steps may reach agents whose keys are not in the plan.
	return errors.Join(objectToDraft(p.settings, &p.Plan), p.stamp())
}

// rank puts sources before copies, and what cannot be undone last. A login goes
// after the caches, since its token is the only key to them.
func rank(t task) int {
	order := []string{string(DopplerDelete), "file", "cache", "login", string(Stop), string(Scrub), string(Discard), string(Reload), string(Restart), string(Signal), string(Manual), string(AtIssuer), string(DestroyUndo)}
	if t.changesFile() {
		return slices.Index(order, string(t.copies[0].Source))
	}
	return slices.Index(order, string(t.Action))
}

func (p *planner) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// account returns the name by which sightings know an agent's user.
func (p *planner) account(agent declared.Agent) string {
	return p.seen.Result.Readers[cmp.Or(agent.User, agent.Unit)]
}

// ownerOf returns the agent whose place it is, or one with no name. Among those that share an account, the key's own wins.
func (p *planner) ownerOf(s placeToClear) (owner declared.Agent) {
	best := 0
	for _, agent := range p.settings.Agents {
		tie := 0
		switch {
		case isUnitOrConfigOf(agent, s.Sighting):
			tie = 4
		case p.isAccountOf(agent, s.Sighting):
			if tie = 1; agent.Name == p.Agent {
				tie = 3
			} else if agent.Name == s.row.Agent {
				tie = 2
			}
		}
		if tie > best {
			best, owner = tie, agent
		}
	}
	return owner
}

func isUnitOrConfigOf(agent declared.Agent, s inventory.Sighting) bool {
	return agent.Unit != "" && (s.Unit == agent.Unit || slices.Contains(s.ForUnits, agent.Unit)) || agent.Doppler != nil && s.Doppler == agent.Doppler.String()
}

func (p *planner) isAccountOf(agent declared.Agent, s inventory.Sighting) bool {
	user := p.account(agent)
	return user != "" && (s.User == user || slices.Contains(s.ForUsers, user))
}

// othersOnly says why a place is left to those whose it is, if it is.
func (p *planner) othersOnly(s placeToClear) string {
	owner := p.ownerOf(s)
	switch {
	case p.Agent != "" && owner.Name != "" && owner.Name != p.Agent:
		return fmt.Sprintf("This belongs to agent %s, and this plan is only for %s. Plan again without --agent.", owner.Name, p.Agent)
	case s.row.Guessable:
		return p.mayBeAnothers(s)
	}
	return ""
}

// groupBy keeps the order in which the groups first appear.
func groupBy[K comparable](toClear []placeToClear, key func(placeToClear) K) (groups [][]placeToClear) {
	index := map[K]int{}
	for _, s := range toClear {
		if _, known := index[key(s)]; !known {
			index[key(s)], groups = len(groups), append(groups, nil)
		}
		groups[index[key(s)]] = append(groups[index[key(s)]], s)
	}
	return groups
}
