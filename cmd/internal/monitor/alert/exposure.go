package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/inventory"
)

// exposuresOf returns the findings that are about what an agent can do, and not about a key's place.
func exposuresOf(report *inventory.Report) (findings []Finding) {
	for _, a := range report.UndeclaredAgents() {
		findings = append(findings, Finding{
			Status: statusAgent, Name: a.User, Kind: a.Runtime, Text: strings.TrimSpace(fmt.Sprintf("undeclared agent: %s of user %s %s", a.Runtime, a.User, a.Unit)),
		})
	}
	for _, a := range report.Access {
		if !a.Accepted {
			// A sudo rule that gains a program is news.
			findings = append(findings, Finding{
				Status: statusAccess, Agent: a.Agent, Name: strings.TrimSpace(strings.Join(slices.Concat([]string{a.User}, a.Programs, []string{a.Server, a.Target}), " ")), Kind: a.Kind, Places: []string{a.Path},
				Text: fmt.Sprintf("access without a key: %s of %s, by %s: %s", a.Kind, cmp.Or(a.Agent, "user "+a.User), a.Path, a.Detail),
			})
		}
	}
	for _, row := range report.Keys {
		if row.Rights != nil && row.Rights.Verdict == inventory.RightsNotProved {
			what := "the rights of " + row.Name
			findings = append(findings, Finding{
				Status: statusGap, Agent: row.Agent, Name: row.Name, Places: []string{what}, Text: fmt.Sprintf("gap: %s are not proved: %s", what, row.Rights.Why),
			})
		}
	}
	return findings
}
