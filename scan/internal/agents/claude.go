package agents

import (
	"slices"

	"github.com/keysweep/keysweep/internal/host/procs"
)

// drivenBySDK reports whether a process of Claude Code was started by a program built on the Agent SDK.
func drivenBySDK(p *procs.Process) bool {
	c, entrypoint := commandOf(p), p.Getenv("CLAUDE_CODE_ENTRYPOINT")
	if entrypoint != "" { // editors use the same flags, and name themselves here
		return among(entrypoint, "sdk-py sdk-py-client sdk-ts")
	}
	return c.liesIn("/claude_agent_sdk/ /claude-agent-sdk") ||
		c.value("--input-format") == "stream-json" && c.value("--output-format") == "stream-json"
}

func refineClaude(l *launch) {
	// An administrator's list shuts out all others, and so does the flag's if it is strict.
	keepOnly := func(kept scope) {
		l.serverLists = slices.DeleteFunc(l.serverLists, func(list layer) bool { return list.scope != kept })
	}
	switch {
	case len(l.serverLists) > 0 && l.serverLists[0].scope == ofAdministrator:
		keepOnly(ofAdministrator)
	case l.flag("--strict-mcp-config") != "":
		keepOnly(ofCommand)
	}

	var declined []string
	for _, settings := range l.settings {
		declined = append(declined, settings.list("disabledMcpjsonServers")...)
	}
	if at := slices.IndexFunc(l.serverLists, func(list layer) bool { return list.scope == ofUser }); at >= 0 {
		blocks := claudeProjects(l.serverLists[at], l.dir)
		if l.dir != "" && len(blocks) > 0 {
			l.disabled = blocks[0].list("disabledMcpServers")
			declined = append(declined, blocks[0].list("disabledMcpjsonServers")...)
		}
		afterFlags := slices.IndexFunc(l.serverLists, func(list layer) bool { return list.scope != ofCommand })
		l.serverLists = slices.Insert(l.serverLists, afterFlags, blocks...)
	}
	for i, list := range l.serverLists {
		if list.scope == ofProject {
			l.serverLists[i].config = withoutServers(list.config, declined)
		}
	}
}

// claudeProjects returns the block of .claude.json that is nearest to dir, or every block if there is no dir.
func claudeProjects(user layer, dir string) (blocks []layer) {
	folders, projects := user.under("projects").split()
	if dir == "" {
		for _, folder := range folders {
			block := projects[folder]
			blocks = append(blocks, layer{config: withoutServers(block, block.list("disabledMcpServers")), path: user.path, within: []string{"projects", folder}, beside: true})
		}
		return blocks
	}
	for _, folder := range upwardsFrom(dir) {
		if block := projects[folder]; block != nil {
			return []layer{{config: block, path: user.path, within: []string{"projects", folder}}}
		}
	}
	return nil
}

func withoutServers(c config, names []string) config {
	dropped := map[string]bool{}
	for _, name := range names {
		dropped[name] = true
	}
	return slices.DeleteFunc(slices.Clone(c), func(s setting) bool { return len(s.path) > 1 && s.path[0] == "mcpServers" && dropped[s.path[1]] })
}
