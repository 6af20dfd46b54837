package inventory

import (
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/scan"
)

// This file is about agents whose account is not as the inventory says.

func (d *differ) lacksAccount(a *agent) bool {
	user, known := d.account(a)
	return user != "" && !known && d.coverage.Whole && d.readers != nil
}

// accountGaps has the agents that are here and whose access could not be looked for.
// One of which there is no sign may be another host's, in an inventory that they share.
func (d *differ) accountGaps(found []scan.Agent) (gaps []scan.Gap) {
	for _, a := range d.Agents {
		runs := slices.ContainsFunc(found, func(seen scan.Agent) bool { return seen.Name == a.Name && len(seen.PIDs) > 0 })
		isHere := slices.ContainsFunc(found, func(seen scan.Agent) bool { return seen.Name == a.Name && seen.Runtime != scan.RuntimeUnknown }) ||
			slices.ContainsFunc(a.Keys, func(e *entry) bool { return e.Action == keep && len(d.valuesOf(e)) > 0 })
		if d.lacksAccount(a) && isHere && !runs {
			gaps = append(gaps, scan.Gap{Path: "/etc/passwd", Of: scan.GapOfAgents, Code: gapcode.UnknownAccount, Reason: fmt.Sprintf("no account for agent %s, so its access was not looked for", a.Name)})
		}
	}
	return gaps
}

// isUndeclaredInUnitOf reports whether seen has the unit of the named agent, and another account.
func (d *differ) isUndeclaredInUnitOf(name string, seen scan.Agent) bool {
	return !seen.Declared && seen.Unit != "" && slices.ContainsFunc(d.Agents, func(a *agent) bool { return a.Name == name && a.Unit == seen.Unit })
}

func (d *differ) noteOnAccount(a *agent) string {
	user, _ := d.account(a)
	for _, seen := range d.agents {
		switch {
		case d.isUndeclaredInUnitOf(a.Name, seen):
			return fmt.Sprintf(`Agent %s is declared as %s, but its unit runs as %s. Correct the unit, or the agent's "user" in the inventory.`, a.Name, shown(user), shown(seen.User))
		case seen.Name == a.Name && user == "" && seen.User == "":
			return fmt.Sprintf(`Agent %s has no "user" and was not recognised, so keysweep did not check what it can access without a key. Add "user" to the agent in the inventory.`, a.Name)
		}
	}
	if d.lacksAccount(a) {
		return fmt.Sprintf(`This machine has no %s, so keysweep cannot tell which files and processes belong to agent %s. Correct "user", or give its numeric id.`, shown(user), a.Name)
	}
	return ""
}
