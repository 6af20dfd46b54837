package revoke

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file takes out the direct MCP servers that lose their keys. A file gets one
// edit for both, so that no crash leaves a server whose key no sweep can tie to it.

// A Server is an MCP server in a config: its name, and the field that has its settings.
type Server struct {
	Name  string `json:"name"`
	Field string `json:"field"`
}

// planServers comes once the files' steps are planned, and adds to them.
func (p *planner) planServers(ctx context.Context, e *fileEditor) {
	planned, edited := map[[2]string]bool{}, map[string][]byte{}
	// From the end, so that taking out an item of a list does not move those that are still to go.
	rows := slices.SortedStableFunc(slices.Values(p.seen.Report.Access), func(a, b inventory.Access) int { return laterFirst(a.Field, b.Field) })
	for _, row := range rows {
		removed := p.removedKeysOf(row)
		if row.Kind != declared.AccessDirectServer || row.Accepted || len(removed) == 0 || !p.concerns(row) || planned[[2]string{row.Path, row.Field}] {
			continue
		}
		planned[[2]string{row.Path, row.Field}] = true
		config, err := p.configOf(e, row)
		t := task{Step: Step{Action: Edit, Path: config.Path, Servers: []Server{{row.Server, row.Field}}}}
		for _, key := range removed {
			config.Name = key.Name
			t.copies = append(t.copies, placeToClear{inventory.Sighting{Sighting: config}, key})
		}
		if err == nil && len(removed) < len(row.Keys) {
			err = errors.New("it also uses a key that this plan leaves")
		}
		if err == nil {
			t.agents, err = p.agentsThatLose(row)
		}
		if err == nil {
			err = p.addToEdit(ctx, e, t, edited)
		}
		if err != nil {
			t.Action, t.beyondSweep, t.agents = Manual, true, nil
			t.note(`keysweep leaves this server as it is: %v. Take it out, or allow it under the agent's "accept".`, err)
			p.tasks = append(p.tasks, t)
		}
	}
}

// laterFirst orders fields that differ only in a position by that number.
func laterFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(b, a)) }

func (p *planner) concerns(row inventory.Access) bool { return p.Agent == "" || row.Agent == p.Agent }

func (p *planner) removedKeysOf(row inventory.Access) (removed []*inventory.Row) {
	for i, key := range p.seen.Report.Keys {
		if planned, ok := p.key(key.Fingerprint); ok && !planned.kept() && !key.OtherName && slices.Contains(row.Keys, key.Fingerprint) {
			removed = append(removed, &p.seen.Report.Keys[i])
		}
	}
	return removed
}

// configOf describes the file that has a server. Its error says why that is not for keysweep to change.
func (p *planner) configOf(e *fileEditor, row inventory.Access) (scan.Sighting, error) {
	config := scan.Sighting{Source: scan.SourceFile, Role: places.Config, User: row.User}
	if row.Path == "/" {
		return config, errors.New("it is given in a flag or a variable")
	}
	resolved, info, err := e.files.Stat(row.Path)
	if err != nil || strings.HasPrefix(row.Path, "/proc/") {
		return config, fmt.Errorf("its file, %s, is in a container or cannot be found again", row.Path)
	}
	config.Path, config.Format = resolved, string(formats.OfAgentConfig(row.Path))
	accounts, _ := e.files.Accounts() // without them the owner is known by its id
	owner, nearest := hostfs.AccountWithID(accounts, info.UID).Name, 1
	// As in a sweep, a file in a home is that account's, whoever has put it there.
	for _, account := range accounts {
		if home := path.Clean(account.Home); places.Within(resolved, home) && (len(home) > nearest || len(home) == nearest && nearest > 1 && account.Name == row.User) {
			owner, nearest = account.Name, len(home)
		}
	}
	if owner != row.User {
		return config, errors.New("the file does not belong to the agent")
	}
	return config, nil
}

// agentsThatLose returns those that read a server's file. Its error says who still needs the server: another config, or one of them.
func (p *planner) agentsThatLose(row inventory.Access) (names []string, _ error) {
	for _, agent := range p.seen.Result.Agents {
		at := slices.IndexFunc(agent.Servers, func(s scan.Server) bool { return s.Path == row.Path && s.Field == row.Field })
		losesIt := slices.ContainsFunc(p.seen.Report.Access, func(other inventory.Access) bool {
			return other.Agent == agent.Name && other.Path == row.Path && other.Field == row.Field && !other.Accepted && p.concerns(other) &&
				len(other.Keys) > 0 && len(p.removedKeysOf(other)) == len(other.Keys)
		})
		switch {
		case at >= 0 && agent.Servers[at].Layered:
			return nil, errors.New("another of the agent's configs has settings under its name")
		case losesIt:
			names = append(names, agent.Name)
		case at >= 0 || slices.Contains(agent.Paths, row.Path):
			return nil, fmt.Errorf("%s reads the file too", cmp.Or(agent.Name, "an undeclared agent"))
		}
	}
	return names, nil
}

// addToEdit joins t to the edit that its file has already, if the two can be made as one.
// edited has what each file has become so far, so that each server is tried only once.
func (p *planner) addToEdit(ctx context.Context, e *fileEditor, t task, edited map[string][]byte) error {
	at := -1
	for i, other := range p.tasks {
		switch {
		case other.Path != t.Path || other.PID != 0 || other.Action == Manual && other.Servers != nil:
		case other.Action != Edit:
			return errors.New("not all of the keys in its file can be taken out by an edit")
		default:
			at = i
		}
	}
	errLost := errors.New("its settings cannot be found again in the file")
	if at < 0 {
		c, err := e.prepare(ctx, t, e.root.Inspect)
		if errors.Is(err, errNotThere) {
			return errLost
		} else if err != nil {
			return err
		}
		t.Notes, edited[t.Path] = c.notes, c.After
		p.tasks = append(p.tasks, t)
		return nil
	}
	joined := p.tasks[at]
	if edited[t.Path] == nil {
		c, err := e.prepare(ctx, joined, e.root.Inspect)
		if err != nil {
			return err
		}
		edited[t.Path] = c.After
	}
	t.copies = slices.Concat(joined.copies, t.copies)
	after, err := e.withoutServers(t, edited[t.Path])
	if err != nil {
		return err
	} else if bytes.Equal(after, edited[t.Path]) {
		return errLost
	}
	if len(joined.Servers) == 0 {
		joined.Notes = slices.Insert(slices.Clip(joined.Notes), 0, "Removes the whole entry of each such server. What follows holds only for a key outside those entries.")
	}
	joined.Servers, joined.copies, joined.agents = slices.Concat(joined.Servers, t.Servers), t.copies, slices.Concat(joined.agents, t.agents)
	p.tasks[at], edited[t.Path] = joined, after
	return nil
}

// withoutServers takes a task's servers out of data, from which its keys have gone.
func (e *fileEditor) withoutServers(t task, data []byte) (_ []byte, err error) {
	file := placeOf(t.copies[0].Sighting.Sighting)
	for _, server := range t.Servers {
		if data, err = e.keyEditor(t).WithoutServer(file, data, server.Name, server.Field); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// checkServers refuses a step that would leave a server which the plan says that it takes out.
func checkServers(j *job) error {
	for _, server := range j.step.Servers {
		if j.task != nil && !slices.Contains(j.task.Servers, server) {
			return fmt.Errorf("the MCP server %s in %q is no longer one to take out", server.Name, j.step.Path)
		}
	}
	return nil
}

func (s Step) describeServers(keys string) string {
	var names []string
	for _, server := range s.Servers {
		names = append(names, server.Name)
	}
	slices.Sort(names)
	servers := "the direct MCP server" + strings.Repeat("s", min(len(names)-1, 1)) + " " + strings.Join(names, ", ")
	switch {
	case s.Action == Manual:
		return fmt.Sprintf("BY HAND: take %s, which loses %s, out of %s", servers, keys, cmp.Or(s.Path, "the agent's settings"))
	case len(s.Fields) == 0:
		return fmt.Sprintf("Take %s out of %s, as %s is removed", servers, s.Path, keys)
	}
	return fmt.Sprintf("Take %s, and %s, out of %s", keys, servers, s.Path)
}
