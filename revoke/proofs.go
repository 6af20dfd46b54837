package revoke

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/internal/text/display"
)

// This file says what proves the path of each key that moves.

// proofOf words the probe of a key that moves, and is empty for any other.
func proofOf(settings declared.Settings, key Key) string {
	agent := settings.Agent(key.Agent)
	at := slices.IndexFunc(agent.Probes, func(p declared.Probe) bool { return p.Name == agent.Key(key.Name).Probe })
	if key.Action != declared.Move || at < 0 {
		return ""
	}
	probe, what := agent.Probes[at], "a command"
	if probe.Tool != "" {
		what = "the tool " + probe.Tool
	} else if probe.Method != "" {
		what = "an HTTP " + probe.Method
	}
	return display.WithoutRandomRuns(fmt.Sprintf("%s (probe %s)", what, probe.Name))
}

// noteProofs also warns of a call that stands for keys of several services. Two probes that call one tool are one call.
func (p *planner) noteProofs() {
	for i, key := range p.Keys {
		if p.Keys[i].Proof = proofOf(p.settings, key); p.Keys[i].Proof == "" {
			continue
		}
		agent := p.settings.Agent(key.Agent)
		own := agent.Key(key.Name)
		sharers := slices.DeleteFunc(slices.Clone(agent.Keys), func(other declared.Key) bool {
			return other.Action != declared.Move || callOf(agent, other) != callOf(agent, own)
		})
		var names []string
		several := false
		for _, other := range sharers {
			names, several = append(names, other.Name), several || other.Name != own.Name && !p.serviceOf(agent, own).Is(p.serviceOf(agent, other))
		}
		warning := fmt.Sprintf("For %s, %s stands for keys that seem to open different services: %s. It proves the path to only one; give each service its own probe.",
			agent.Name, proofOf(p.settings, Key{Agent: agent.Name, Name: sharers[0].Name, Action: declared.Move}), display.WithoutRandomRuns(strings.Join(names, ", ")))
		if several && !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
}

func callOf(agent declared.Agent, key declared.Key) string {
	for _, probe := range agent.Probes {
		if probe.Name == key.Probe && probe.Tool != "" {
			return fmt.Sprintf("%q %q", probe.Tool, probe.URL)
		}
	}
	return key.Probe
}

func (p *planner) serviceOf(agent declared.Agent, key declared.Key) gateway.Service {
	for _, row := range p.seen.Report.Keys {
		if key.Kind == "" && row.Agent == agent.Name && row.Name == key.Name {
			key.Kind = row.Kind
		}
	}
	return gateway.ServiceOf(key.Name, key.Kind)
}
