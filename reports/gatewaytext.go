package reports

import (
	"cmp"
	"fmt"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// This file words the gateway audits that are among a fleet's reports. Nothing in it is escaped yet.

// gatewayHeadline is empty without an audit.
func gatewayHeadline(f *fleet.Fleet) string {
	var verdicts []string
	findings := 0
	for _, a := range f.Audits {
		verdicts, findings = append(verdicts, string(a.Worst())), findings+len(a.Findings)
	}
	if len(verdicts) == 0 {
		return ""
	}
	return "Gateway audit: " + cmp.Or(counted(findings, "finding", ""), joined(" and ", distinct(verdicts)...)) + "."
}

func describeGatewayAudit(a fleet.Audit) string {
	return fmt.Sprintf("%s (audited%s at %s)", auditSummary(a.Result), after(" on ", a.Host), when(a.Started))
}

func describeGatewayFinding(finding logaudit.Finding) string {
	return finding.Text() + " (" + string(finding.Kind) + ")"
}

// gatewayProblems are on no machine of the fleet.
func gatewayProblems(a fleet.Audit) (problems []problem) {
	for _, finding := range a.Findings {
		problems = append(problems, problem{sort: "gateway-finding", agent: finding.Agent, name: joined(" ", string(finding.Kind), finding.Tool), say: describeGatewayFinding(finding)})
	}
	for _, gap := range a.Gaps {
		problems = append(problems, problem{sort: "gateway-gap", name: gap.Code, path: gap.Path, line: gap.Line, say: gap.Text()})
	}
	if a.Stale {
		problems = append(problems, problem{sort: "stale-report", name: a.Host, say: "the gateway audit of " + when(a.Started) + " is too old"})
	} else if len(problems) == 0 && a.Worst() != inventory.Clean {
		problems = append(problems, problem{sort: "damaged-report", name: a.Host, say: "the gateway audit says " + string(a.Verdict) + ", and what it lists does not"})
	}
	return problems
}

func gatewaySections(f *fleet.Fleet) []section {
	s := &section{Title: "Gateway audit"}
	for _, a := range f.Audits {
		s.add(describeGatewayAudit(a), nil)
		for _, p := range gatewayProblems(a) {
			s.add(p.say, nil)
		}
		for _, note := range a.Notes {
			s.add(note, nil)
		}
	}
	return tidy(f, s)
}

// gatewayFacts are for the views of the agents that they name.
func gatewayFacts(f *fleet.Fleet) (facts []fact) {
	const topic = "Gateway audit"
	for _, a := range f.Audits {
		for _, finding := range a.Findings {
			facts = append(facts, fact{topic, finding.Agent, describeGatewayFinding(finding), toneFinding})
		}
		for _, c := range a.Calls {
			who := joined(", ", after("asked by ", c.Requester), after("approved by ", c.Approver))
			text := fmt.Sprintf("%s: %d allowed, %d denied, %d failed", c.Tool, c.Allowed, c.Denied, c.Failed)
			facts = append(facts, fact{topic, c.Agent, joined("; ", text, who, after("last at ", when(c.Last))), ""})
		}
	}
	return facts
}

// gatewayCalls returns the page's table of who asked for what.
func gatewayCalls(f *fleet.Fleet) (calls []logaudit.Calls, rest int) {
	for _, a := range f.Audits {
		calls = append(calls, a.Calls...)
	}
	calls, left := inTurns(calls, pageItems, func(c logaudit.Calls) string { return c.Agent })
	return calls, len(left)
}
