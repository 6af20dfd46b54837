package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/scan"
)

// An acceptance lets an agent keep some access without a key.
type acceptance struct {
	position
	Kind, Path, Reason string
	Server, Target     string
	Programs           []string
	Expires            date
}

func (a *acceptance) validate(found *problems) {
	if a.Kind = strings.ReplaceAll(strings.ToLower(a.Kind), "_", "-"); !slices.Contains(declared.AccessKinds, a.Kind) {
		found.add(a.of("kind"), `an item of "accept" needs "kind:" with one of %s`, strings.Join(declared.AccessKinds, ", "))
	} else if len(a.Programs) > 0 && a.Kind != declared.AccessSudo {
		found.add(a.of("programs"), `"programs" applies only to "kind: sudo"; remove it, or use "path:"`)
	} else if a.Server+a.Target != "" && a.Kind != declared.AccessDirectServer {
		found.add(a.position, `"server" and "target" apply only to "kind: direct-server"; remove them`)
	}
	// Some access has an address or a variable in place of a file.
	if strings.HasPrefix(a.Path, "/") || strings.HasPrefix(a.Path, "~") || strings.HasPrefix(a.Path, "**") {
		validateGlob(&a.Path, a.of("path"), found)
	}
	if a.Reason == "" {
		found.add(a.position, `this access is accepted without a reason; add "reason:" and say why the agent needs it`)
	}
}

func (a *acceptance) covers(access *Access) bool {
	unlisted := func(program string) bool {
		return !slices.ContainsFunc(a.Programs, func(listed string) bool { return listed == program || path.Base(listed) == program })
	}
	return a.Kind == access.Kind && (a.Path == "" || a.Path == access.Path || places.MatchesAny([]string{a.Path}, access.Path)) &&
		(a.Server == "" || a.Server == access.Server) && (a.Target == "" || a.Target == access.Target) &&
		(len(a.Programs) == 0 || !slices.ContainsFunc(access.Programs, unlisted))
}

// listAccess puts what is not accepted first.
func (d *differ) listAccess(found []scan.Access, keys []Row) []Access {
	rows := []Access{}
	listed := map[[4]any]bool{}
	for _, access := range found {
		// Undeclared agents that share an account share its access.
		same := [4]any{access.Agent + "/" + access.User, access.Path, access.Line, access.Detail}
		if listed[same] || !slices.ContainsFunc(d.agents, func(a scan.Agent) bool { return a.Name == access.Agent && (a.Declared || a.User == access.User) }) {
			continue
		}
		listed[same], rows = true, append(rows, d.accessRow(access))
	}
	rows = append(rows, d.directServers(keys)...)
	rank := map[bool]int{true: 1}
	slices.SortStableFunc(rows, func(a, b Access) int { return rank[a.Accepted] - rank[b.Accepted] })
	return rows
}

func (d *differ) accessRow(access scan.Access) Access {
	row := Access{
		Kind: access.Kind, Agent: access.Agent, User: access.User, Path: access.Path, Line: access.Line, PID: access.PID,
		Programs: access.Programs, Detail: access.Detail,
	}
	d.accept(&row)
	return row
}

func (d *differ) accept(row *Access) {
	for _, a := range d.Agents {
		for _, item := range a.Accept {
			if a.Name == row.Agent && item.covers(row) && !row.Accepted {
				row.Accepted, row.Reason, row.Expires = !item.Expires.passed(d.now), display.WithoutRandomRuns(item.Reason), string(item.Expires)
			}
		}
	}
}
