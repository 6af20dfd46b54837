package agents

import (
	"slices"

	"github.com/keysweep/keysweep/internal/host/runtimes"
)

// refineGemini disables the servers that `gemini mcp disable` has noted, and those that an allowlist leaves out.
func refineGemini(l *launch) {
	for _, switches := range l.layers([]string{"${GEMINI_CLI_HOME:-~}/.gemini/mcp-server-enablement.json"}) {
		names, states := switches.split()
		l.disabled = slices.DeleteFunc(names, func(name string) bool { return states[name].text("enabled") != "false" })
	}
	allowlist, ok := l.deciding(runtimes.Toggle{Setting: "mcp.allowed"})
	if !ok {
		return
	}
	allowed := map[string]bool{}
	for _, name := range allowlist.list("mcp.allowed") {
		allowed[name] = true
	}
	for _, settings := range l.settings {
		names, _ := settings.under("mcpServers").split()
		l.disabled = append(l.disabled, slices.DeleteFunc(names, func(name string) bool { return allowed[name] })...)
	}
}
