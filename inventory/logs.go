package inventory

import (
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
)

// logs is the part of the format that says how to read the gateway's logs.
type logs struct {
	position
	Format                                                         string
	Time, Agent, Requester, Approver, Server, Tool, Permit, Status []string
	Denied, Allowed, Other, Ran, Failed                            []map[string]string
	Names                                                          map[string]string
	InFlight                                                       time.Duration
}

func (l *logs) validate(found *problems) {
	if l == nil {
		return
	}
	if l.Format = strings.ToLower(l.Format); l.Format != "" && !slices.Contains(declared.LogFormats, l.Format) {
		found.add(l.of("format"), `"format" must be one of %s; for another gateway, leave it out and name the fields`, strings.Join(declared.LogFormats, ", "))
	}
	for _, pattern := range slices.Concat(l.Denied, l.Allowed, l.Other, l.Ran, l.Failed) {
		if len(pattern) == 0 {
			found.add(l.position, `a pattern under "logs" names no field, so every line would match it; write it as {outcome: denied}`)
		}
	}
}

func (l *logs) settings() declared.LogMapping {
	if l == nil {
		return declared.LogMapping{}
	}
	return declared.LogMapping{
		Format: l.Format, Time: l.Time, Agent: l.Agent, Requester: l.Requester, Approver: l.Approver, Server: l.Server, Tool: l.Tool, Permit: l.Permit,
		Status: l.Status, Denied: l.Denied, Allowed: l.Allowed, Other: l.Other, Ran: l.Ran, Failed: l.Failed, Names: l.Names, InFlight: l.InFlight,
	}
}
