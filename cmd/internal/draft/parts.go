package draft

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file hands out the parts of a draft, for an inventory that is settled one point at a time.

// An Agent is one that is declared, or the proposal for one that is not.
type Agent struct {
	Name, User, Unit string
	Declared         bool
	Seen             []scan.Agent
	// Project and Config are those of its Doppler caches, if they all come from one.
	Project, Config string
}

// Agents returns those of a report.
func Agents(report *inventory.Report) (all []Agent) {
	agents := agentsOf(report)
	shareOut(report.Keys, agents)
	for _, a := range agents {
		all = append(all, a.public())
	}
	return all
}

func (a *agent) public() Agent {
	public := Agent{Name: a.name, User: a.user, Unit: a.unit, Declared: a.declared, Seen: a.seen}
	if project, config, ok := a.dopplerScope(); ok {
		public.Project, public.Config = project, config
	}
	return public
}

// Fields returns those that declare the agent.
func (a Agent) Fields() []string {
	fields := append([]string{"name: " + yamledit.Scalar(a.Name), "user: " + yamledit.Scalar(a.User)}, yamledit.Optional("unit", a.Unit)...)
	if slices.ContainsFunc(a.Seen, func(seen scan.Agent) bool {
		return len(seen.Servers) > 0 || runtimes.Named(seen.Runtime).ServersAt != ""
	}) {
		fields = append(fields, "gateway_only: true")
	}
	return fields
}

// DopplerQuestion is to be asked before an agent is given a Doppler config.
const DopplerQuestion = `the agent's Doppler cache comes from this config. Check that it is the agent's own: "keysweep revoke" deletes keys from it.`

// DopplerFields writes a config.
func DopplerFields(project, config string) string {
	return yamledit.Fields("project: "+yamledit.Scalar(project), "config: "+yamledit.Scalar(config))
}

// A Proposal says what should become of one value.
type Proposal struct {
	Row inventory.Row
	// Agents are those that would each have an entry to keep it. The first one's entry would remove it. The host is "".
	Agents                   []string
	Action, Reason, Question string
}

// Proposals returns one for each of rows that was seen, with the keys to keep first and the host's last.
func Proposals(report *inventory.Report, rows []inventory.Row) (proposals []Proposal) {
	type identity struct {
		fingerprint string
		otherName   bool
	}
	whole, listed := map[identity]inventory.Row{}, map[identity]int{}
	for _, row := range rows {
		whole[identity{row.Fingerprint, row.OtherName}] = row
	}
	add := func(owner string, entries []*entry) {
		for _, e := range entries {
			for _, row := range e.rows {
				id := identity{row.Fingerprint, row.OtherName}
				if _, shared := listed[id]; !shared {
					listed[id], proposals = len(proposals), append(proposals, Proposal{whole[id], nil, e.action, e.reason, e.question})
				}
				proposals[listed[id]].Agents = append(proposals[listed[id]].Agents, owner)
			}
		}
	}
	agents := agentsOf(report)
	hostKeys := shareOut(rows, agents)
	for _, a := range agents {
		add(a.name, entriesOf(a.keys, a.propose))
	}
	order := []string{keep, move, remove}
	slices.SortStableFunc(proposals, func(a, b Proposal) int { return slices.Index(order, a.Action) - slices.Index(order, b.Action) })
	add("", entriesOf(hostKeys, proposeForHost))
	// The inventory knows better whose a key is, and why it stays.
	for i, p := range proposals {
		if p.Row.Status == inventory.Mismatched || p.Agents[0] == "" {
			proposals[i].Agents = []string{p.Row.Agent}
		}
		if p.Row.Status == inventory.Mismatched && p.Action != remove {
			proposals[i].Action, proposals[i].Reason = keep, p.Row.Reason
		}
	}
	return proposals
}

// An Entry is a new one for an inventory.
type Entry struct {
	Name string
	Rows []inventory.Row
	// Fields are all but its name.
	Fields []string
}

// Entries returns those that would give rows this action for the agent, or for the host if that is "".
func Entries(report *inventory.Report, owner string, rows []inventory.Row, action, reason string) (entries []Entry) {
	agents, rows := agentsOf(report), slices.Clone(rows)
	if at := slices.IndexFunc(agents, func(a *agent) bool { return a.name == owner }); at >= 0 {
		for i, row := range rows {
			if share := agents[at].shareOf(row, agents); len(share.Sightings) > 0 {
				rows[i] = share
			}
		}
	}
	for _, e := range entriesOf(rows, func(inventory.Row) proposal { return proposal{action: action, reason: reason} }) {
		entries = append(entries, Entry{e.name, e.rows, e.fields()[1:]})
	}
	return entries
}

// An Acceptance says which access an item of "accept" is about. Path is a glob.
type Acceptance struct {
	Kind, Path     string
	Programs       []string
	Server, Target string
}

// AcceptanceOf returns the narrowest one for a row.
func AcceptanceOf(row inventory.Access) Acceptance {
	if row.Path == "/" {
		row.Path = ""
	}
	// An address or a variable is compared as it is.
	if strings.HasPrefix(row.Path, "/") {
		row.Path = glob(row.Path)
	}
	return Acceptance{row.Kind, row.Path, row.Programs, row.Server, row.Target}
}

// Fields returns those of its item, but for the reason.
func (a Acceptance) Fields() []string {
	fields := append([]string{"kind: " + yamledit.Scalar(a.Kind)}, yamledit.Optional("path", a.Path)...)
	fields = slices.Concat(fields, yamledit.Optional("server", a.Server), yamledit.Optional("target", a.Target))
	if len(a.Programs) > 0 {
		fields = append(fields, "programs: "+yamledit.List(a.Programs))
	}
	return fields
}

// Proposed returns the item as a draft has it.
func (a Acceptance) Proposed() string { return yamledit.Fields(append(a.Fields(), `reason: ""`)...) }

var (
	globEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "?", `\?`)
	// stars are made one, as "**" would reach into every folder below.
	stars = regexp.MustCompile(`\*+`)
)

// glob keeps "*", which stands for a random part in the path of an access, and writes one for a masked part.
func glob(path string) string {
	return stars.ReplaceAllString(escaped(strings.ReplaceAll(path, secret.Redacted, "*")), "*")
}

// LiteralGlob returns the glob for the path of one gap. That is compared in its masked form, so a mask needs no wildcard.
func LiteralGlob(path string) string { return strings.ReplaceAll(escaped(path), "*", `\*`) }

// escaped has "?" for each byte that is no UTF-8, which YAML cannot hold.
func escaped(path string) string {
	return strings.ReplaceAll(string([]rune(globEscapes.Replace(path))), string(utf8.RuneError), "?")
}
