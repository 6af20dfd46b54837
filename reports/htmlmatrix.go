package reports

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A matrix shows which services each agent holds a key for, or can read one for.
type matrix struct {
	Services   []string
	Rows       []matrixRow
	MoreAgents int
	Legend     []badge
}

type matrixRow struct {
	Agent string
	Cells []matrixCell
}

// A matrixCell has the look of the worst of its keys.
type matrixCell struct {
	badge
	Count int
	worst stage
}

const (
	matrixServices = 28
	matrixAgents   = 100
)

// reachOf returns the agents that a claim concerns, and how far its key has come for each.
func reachOf(c *fleet.Claim) map[string]stage {
	reach, own := map[string]stage{}, stageOf(c.Row)
	for _, reader := range borrowersOf(c) {
		reach[reader] = min(own, stageBorrowed)
	}
	if name := agentOf(c.Row); name != "" || len(reach) == 0 {
		reach[cmp.Or(name, noAgent)] = own
	}
	return reach
}

func matrixOf(f *fleet.Fleet) (m matrix) {
	type pair struct{ agent, service string }
	worst, counts := map[pair]stage{}, map[pair]int{}
	agents, services := map[string]stage{}, map[string]int{}
	for _, key := range f.Keys {
		service, reached := fleet.Service(key.Row), map[string]bool{}
		services[service] += len(key.Holdings)
		for _, c := range key.Claims {
			for agent, s := range reachOf(c) {
				// Counted from the end, so that no entry is better than any stage.
				worst[pair{agent, service}], agents[agent] = max(worst[pair{agent, service}], stages-s), max(agents[agent], stages-s)
				reached[agent] = true
			}
		}
		for agent := range reached {
			counts[pair{agent, service}]++
		}
	}
	m.Services = commonest(services)
	names := slices.SortedFunc(maps.Keys(agents), func(a, b string) int { return cmp.Or(int(agents[b]-agents[a]), strings.Compare(a, b)) })
	names, m.MoreAgents = first(names, matrixAgents)
	rows := map[string][]matrixCell{}
	for _, name := range names {
		rows[name] = make([]matrixCell, len(m.Services))
		m.Rows = append(m.Rows, matrixRow{name, rows[name]})
	}
	for at, n := range counts {
		column := slices.Index(m.Services, at.service)
		if column < 0 {
			column = len(m.Services) - 1
		}
		if row := rows[at.agent]; row != nil {
			cell := &row[column]
			cell.Count, cell.worst = cell.Count+n, max(cell.worst, worst[at])
			cell.badge = looks[stages-cell.worst]
		}
	}
	m.Legend = slices.DeleteFunc(slices.Clone(looks[:]), func(l badge) bool {
		return !slices.ContainsFunc(m.Rows, func(row matrixRow) bool {
			return slices.ContainsFunc(row.Cells, func(cell matrixCell) bool { return cell.badge == l })
		})
	})
	return m
}

// commonest returns the columns: as many services as fit a sheet of paper, and then one for all others.
func commonest(services map[string]int) []string {
	names := slices.SortedFunc(maps.Keys(services), func(a, b string) int { return cmp.Or(services[b]-services[a], strings.Compare(a, b)) })
	names, rest := first(slices.DeleteFunc(names, func(name string) bool { return name == fleet.OtherService }), matrixServices)
	if slices.Sort(names); rest > 0 || services[fleet.OtherService] > 0 {
		names = append(names, fleet.OtherService)
	}
	return names
}
