package agents

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A server is a Server with the subject of its command.
type server struct {
	Server
	subject string
}

// servers returns those that the launch uses. Of two with one name, the stronger layer's counts.
func (l *launch) servers() (servers []server) {
	if l.runtime.ServersAt == "" {
		return nil
	}
	decided, enabled := map[string]bool{}, map[string]bool{}
	for _, name := range l.disabledServers() {
		decided[name] = true
	}
	at, layers := keysOf(l.runtime.ServersAt), map[string]int{}
	for _, layer := range l.serverLists {
		keys, blocks := layer.under(at...).split()
		for _, key := range keys {
			name, block := key, blocks[key]
			if strings.HasPrefix(name, "[") { // an item of a list
				name = cmp.Or(block.text("name"), name)
			}
			if !layer.beside {
				layers[display.MaskName(name)]++
			}
			if decided[name] || len(servers) > limits.Servers {
				continue
			}
			// A block may only switch on or off what a weaker layer defines.
			enabled[name] = enabled[name] || block.text("enabled") == "true"
			if !enabled[name] && block.text("enabled") == "false" || block.text("disabled") == "true" {
				decided[name] = !layer.beside
			} else if found := l.serverFrom(block); found.URL != "" || found.Command != "" {
				found.Name, found.Path = display.MaskName(name), display.MaskPath(layer.path)
				found.Field = display.MaskPath(formats.Field(slices.Concat(layer.within, at, []string{key})))
				found.Variables = variablesOf(block)
				servers, decided[name] = append(servers, found), !layer.beside
			}
		}
	}
	for i := range servers {
		servers[i].Layered = layers[servers[i].Name] > 1
	}
	return servers
}

func (l *launch) disabledServers() []string {
	names := l.disabled
	for source := range strings.FieldsSeq(l.runtime.DisabledBy) {
		if strings.HasPrefix(source, "--") {
			names = append(names, l.values(source)...)
			continue
		}
		for _, layer := range l.settings {
			names = append(names, layer.list(source)...)
		}
	}
	return names
}

func (l *launch) serverFrom(block config) (found server) {
	block = slices.Concat(block, block.under("transport")) // some lists have the address one level down
	argv := slices.Concat(block.list("command"), block.list("cmd"), block.list("args"))
	url := cmp.Or(block.text("httpUrl"), block.text("url"), block.text("serverUrl"), block.text("uri"))
	if url != "" && block.text("type") != "stdio" {
		found.URL = display.MaskURL(url, l.env)
		return found
	}
	if len(argv) > 0 && strings.Contains(argv[0], " ") {
		argv = append(lastCommand(argv[0]), argv[1:]...)
	}
	return describe(argv, l.env)
}

// addChildServer notes a child of an agent that is an MCP server by its name, and is in no config.
func (r *record) addChildServer(s *search, p *procs.Process) {
	if commandOf(p).isShell() { // a tool call, which may be anything
		return
	}
	found := describe(argvOf(p), nil)
	named := strings.ToLower(found.Command)
	if !strings.Contains(named, "mcp") && !strings.Contains(named, "modelcontextprotocol") && found.URL == "" {
		return
	}
	known := r.started[found.subject]
	if found.URL != "" { // one bridge can lead anywhere
		known = slices.ContainsFunc(r.Servers, func(listed Server) bool { return listed.URL == found.URL })
	}
	if !known {
		found.Name, found.PID = found.subject, p.PID
		r.addServer(s, found)
	}
}
