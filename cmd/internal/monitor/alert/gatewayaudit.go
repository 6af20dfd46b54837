package alert

import (
	"slices"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
	"github.com/keysweep/keysweep/inventory"
)

// GatewayAudit is the name that an audit of the gateway's logs has among a machine's sweeps.
const GatewayAudit = "gateway-audit"

// auditFindings leaves counts and the names of logs out of what makes a finding the same, as those change with each run and rotation.
func auditFindings(audit *logaudit.Result) (findings []Finding) {
	for _, f := range audit.Findings {
		findings = append(findings, Finding{Status: string(f.Kind), Agent: f.Agent, Name: f.Tool, Text: string(f.Kind) + ": " + f.Text()})
	}
	for _, gap := range audit.Gaps {
		findings = append(findings, Finding{Status: statusGap, Name: gap.Code, Text: "gap: " + gap.Text()})
	}
	return findings
}

// auditComplete overlooks single lines, or a log that has a few each day would keep every finding open.
func auditComplete(audit *logaudit.Result) bool {
	return !slices.ContainsFunc(audit.Gaps, func(gap logaudit.Gap) bool { return gap.Code != logaudit.GapBadLines })
}

// statusesOf returns those that a sweep's metrics always have.
func statusesOf(sweep string) (statuses []inventory.Status) {
	if sweep != GatewayAudit {
		return findingStatuses
	}
	for _, kind := range logaudit.Kinds {
		statuses = append(statuses, inventory.Status(kind))
	}
	return statuses
}
