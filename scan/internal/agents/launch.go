package agents

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A launch is one start of a runtime: a process, a unit, or a bare start from a home.
type launch struct {
	reader
	command
	runtime   *runtimes.Profile
	env       map[string]string
	home, dir string
	pid       int

	// settings and serverLists have the strongest first.
	settings, serverLists []layer
	// disabled has the names of servers that are not used, whichever list has them.
	disabled []string
}

type scope int

const (
	ofUser scope = iota
	ofProject
	ofCommand
	ofAdministrator
)

// A layer is one of the configs that a launch reads.
type layer struct {
	config
	scope scope
	// path is empty for a config that is given inline, and origin then names the flag or variable.
	path, origin string
	// within leads to it in its file, if it is only a part of that.
	within []string
	// beside says that its servers replace none of the same name, as it is for another folder.
	beside bool
}

func (s *search) launchOf(p *procs.Process, rt *runtimes.Profile) *launch {
	l := &launch{reader: s.readerOf(p), command: commandOf(p), runtime: rt, env: map[string]string{}, dir: p.Cwd, pid: p.PID}
	for _, pair := range slices.Backward(p.Env) {
		name, value, _ := strings.Cut(pair, "=")
		l.env[name] = value
	}
	l.home = cmp.Or(l.env["HOME"], l.account.Home)
	return l
}

// hasState reports whether its home, or a variable that moves the runtime's own config, shows it to be set up.
func (l *launch) hasState() bool {
	names := strings.Fields(l.runtime.State)
	for i, name := range names {
		names[i] = "~/" + name
	}
	for _, pattern := range l.runtime.Settings {
		if sources, scope := l.locate(pattern); scope == ofUser {
			names = append(names, sources...)
		}
	}
	return l.fs != nil && slices.ContainsFunc(names, func(name string) bool {
		name = l.absolute(name)
		return path.IsAbs(name) && l.exists(name)
	})
}

// refinements are for the few runtimes that combine their configs by rules which a profile cannot state.
var refinements = map[*runtimes.Profile]func(*launch){
	runtimes.ClaudeCode: refineClaude, runtimes.Codex: refineCodex, runtimes.Gemini: refineGemini, runtimes.OpenClaw: refineOpenClaw,
}

func (l *launch) load() {
	l.settings = l.layers(l.runtime.Settings)
	l.serverLists = l.layers(l.runtime.ServerLists)
	if refine := refinements[l.runtime]; refine != nil {
		refine(l)
	}
	if l.runtime.ServerLists == nil {
		l.serverLists = l.settings
	}
}

func (l *launch) layers(patterns []string) (layers []layer) {
	for _, pattern := range patterns {
		sources, scope := l.locate(pattern)
		if len(sources) > limits.ConfigSources {
			l.search.gap(l.commandLine(), gapcode.Limit, "too many configs to read")
			sources = sources[:limits.ConfigSources]
		}
		for _, source := range sources {
			if found, ok := l.open(source, pattern); ok {
				found.scope = scope
				// A search upwards from the working folder meets the user's own file too.
				layers = slices.DeleteFunc(layers, func(earlier layer) bool { return earlier.scope == ofProject && earlier.path == found.path })
				layers = append(layers, found)
			}
		}
	}
	return layers
}

// locate returns the paths, or the JSON texts, that a pattern of a profile stands for.
func (l *launch) locate(pattern string) (sources []string, _ scope) {
	switch top, rest, _ := strings.Cut(pattern, "/"); {
	case strings.HasPrefix(top, "--"):
		return l.values(pattern), ofCommand
	case top == ".":
		return []string{rest}, ofProject
	case top == "...":
		for _, dir := range upwardsFrom(l.dir) {
			sources = append(sources, path.Join(dir, rest))
		}
		return sources, ofProject
	case top == "":
		return []string{pattern}, ofAdministrator
	}
	known := true
	expanded := os.Expand(pattern, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		known = cmp.Or(l.env[name], fallback) != ""
		return cmp.Or(l.env[name], fallback)
	})
	if !known {
		return nil, ofUser
	}
	return []string{expanded}, ofUser
}

// upwardsFrom returns dir and the folders above it, the nearest first.
func upwardsFrom(dir string) (dirs []string) {
	for dir = path.Clean(dir); path.IsAbs(dir) && !slices.Contains(dirs, "/") && len(dirs) <= limits.ConfigSources; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

func (l *launch) open(source, pattern string) (layer, bool) {
	if strings.HasPrefix(strings.TrimSpace(source), "{") {
		return layer{config: l.parse(l.commandLine(), formats.JSON, []byte(source)), origin: strings.Trim(pattern, "${}.")}, true
	}
	name := l.absolute(strings.TrimPrefix(source, "@")) // Copilot's mark for a file
	parsed, ok := l.read(name, formats.OfAgentConfig(name))
	if !ok {
		return layer{}, false
	}
	return layer{config: parsed, path: l.shown(name)}, true
}

// absolute returns a relative path still, which nothing reads, if the folder that it needs is unknown.
func (l *launch) absolute(name string) string {
	if rest, ok := strings.CutPrefix(name+"/", "~/"); ok {
		return path.Join(cmp.Or(l.home, "~"), rest)
	}
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(l.dir, name)
}

// commandLine is where a gap is, if no file has it.
func (l *launch) commandLine() string {
	if l.pid == 0 {
		return cmp.Or(l.dir, "/")
	}
	return path.Dir(procs.PathThrough(l.pid, ""))
}
