package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/scan"
)

// directServers has a row for each MCP server, other than the gateway, of an agent that is to use only that.
func (d *differ) directServers(keys []Row) (rows []Access) {
	for _, seen := range d.agents {
		at := slices.IndexFunc(d.Agents, func(a *agent) bool { return a.Name == seen.Name && a.GatewayOnly })
		if at < 0 {
			continue
		}
		for _, server := range seen.Servers {
			row := Access{
				Kind: declared.AccessDirectServer, Agent: seen.Name, User: seen.User, Path: cmp.Or(server.Path, "/"), PID: server.PID,
				Server: server.Name, Target: cmp.Or(server.URL, server.Command), Field: server.Field,
			}
			row.Detail = fmt.Sprintf("talks directly to the MCP server %s (%s)", row.Server, row.Target)
			if server.URL != "" && (d.Gateway == nil || d.Gateway.URL == "" && len(d.Gateway.Command) == 0) {
				row.Detail += `; if that is the gateway, give its address under "gateway"`
			}
			d.accept(&row)
			row.Pending = !row.Accepted
			for _, key := range keys {
				if key.Status != Ignored && slices.ContainsFunc(key.Sightings, func(s Sighting) bool { return d.supplies(s.Sighting, d.Agents[at], server) }) {
					row.Keys, row.Pending = append(row.Keys, key.Fingerprint), row.Pending && (key.Status == Pending || key.Status == Reappeared)
				}
			}
			row.Pending = row.Pending && len(row.Keys) > 0
			// Two runtimes of one agent can read the same file.
			if !slices.ContainsFunc(rows, func(other Access) bool {
				return other.Agent == row.Agent && other.Path == row.Path && other.Field == row.Field && other.Detail == row.Detail
			}) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// supplies reports whether a place gives a server its key: it is among the server's settings, or sets a variable of the agent's that those name.
func (d *differ) supplies(s scan.Sighting, a *agent, server scan.Server) bool {
	if server.Path != "" && (s.Path == server.Path || slices.Contains(s.Aliases, server.Path)) {
		if strings.HasPrefix(s.Field, server.Field+".") {
			return true
		}
	}
	if s.Name == "" || !slices.Contains(strings.Fields(server.Variables), s.Name) || places.IsStream(s.Role) || s.Role == places.Backup {
		return false
	}
	owners := d.owners(s)
	return slices.Contains(owners, a) || len(owners) == 0 && d.canRead(a, s)
}
