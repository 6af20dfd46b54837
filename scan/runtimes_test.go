package scan

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan/internal/agents"
)

// A runtimeSample is the file of a profile's name in testdata/runtimes. It starts with lines:
//
//	runs: VAR=value program args   a command line of the runtime; there may be several
//	servers: a=x, b=https://b      the MCP servers that its installed files list
//	prompts off: sentence          what they say of its prompts
//
// Each file then has a purpose and a path, which is in the agent's home unless it is absolute:
//
//	-- installed PATH --   together, a home in which the runtime is installed
//	-- keys PATH --        a template for fixture.Fill, whose keys must all be found
//	-- copy PATH --        the same, for a copy that the runtime makes by itself
//	-- own PATH --         a template with one token that the runtime makes for itself
//	-- sealed PATH --      an encrypted store
type runtimeSample struct {
	lines map[string][]string
	files map[string][]planting
}

func sampleOf(t *testing.T, profile *runtimes.Profile) runtimeSample {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/runtimes/" + profile.Name + ".txtar")
	if err != nil {
		t.Fatalf("each profile needs a sample: %v", err)
	}
	sample := runtimeSample{map[string][]string{}, map[string][]planting{}}
	for line := range strings.Lines(string(archive.Comment)) {
		label, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		sample.lines[label] = append(sample.lines[label], text)
	}
	for _, file := range archive.Files {
		purpose, name, _ := strings.Cut(file.Name, " ")
		sample.files[purpose] = append(sample.files[purpose], planting{name, string(file.Data)})
	}
	return sample
}

func TestEachProfile(t *testing.T) {
	for _, profile := range runtimes.All() {
		t.Run(profile.Name, func(t *testing.T) {
			sample := sampleOf(t, profile)
			t.Run("is complete", func(t *testing.T) { sample.checkComplete(t, profile) })
			t.Run("is recognised", func(t *testing.T) { sample.checkRecognised(t, profile) })
			t.Run("gives its keys", sample.checkKeys)
			t.Run("excuses only its own tokens", sample.checkOwnTokens)
			t.Run("has sealed stores", func(t *testing.T) { checkSealed(t, sample.files["sealed"]) })
		})
	}
}

func (sample runtimeSample) checkComplete(t *testing.T, profile *runtimes.Profile) {
	if runtimes.Titled(profile.Title) != profile || profile.Title == "" {
		t.Errorf("the title %q is not its own", profile.Title)
	}
	if sample.lines["runs"] == nil || profile.State != "" && sample.files["installed"] == nil {
		t.Error("the sample needs a command line, and files that show the runtime to be installed")
	}
	for _, token := range profile.OwnTokens {
		if (token.In != "" || token.Anywhere) && !slices.ContainsFunc(sample.files["own"], func(p planting) bool { return strings.Contains(p.template, token.Name) }) {
			t.Errorf("no own file of the sample has %s", token.Name)
		}
	}
	roles := []string{places.Config, places.Login, places.Cache, places.History, places.Transcript, places.Log, places.Backup}
	for _, file := range profile.Files {
		if !slices.Contains(roles, file.Role) {
			t.Errorf("%s has the role %q, want one of %q", file.Path, file.Role, roles)
		}
	}
}

func (sample runtimeSample) checkKeys(t *testing.T) {
	for _, key := range checkPlantings(t, slices.Concat(sample.files["keys"], sample.files["copy"])).Keys {
		seen := key.Sightings[0]
		if want := slices.ContainsFunc(sample.files["copy"], func(p planting) bool { return p.path() == seen.Path }); seen.OwnCopy != want {
			t.Errorf("%s: OwnCopy is %t, want %t", seen.Path, seen.OwnCopy, want)
		}
	}
}

var templateSlot = regexp.MustCompile(`<[A-Z]+>`)

func (sample runtimeSample) checkOwnTokens(t *testing.T) {
	for _, file := range sample.files["own"] {
		t.Run(file.name, func(t *testing.T) {
			h := fixture.New(t)
			token := h.Plant(file.path(), file.template)[0]
			result := sweepHost(t, h)
			if result.only(); result.skipped(skippedOwnTokens) != 1 {
				t.Errorf("the skipped are %+v, want one own token", result.Coverage.Skipped)
			}
			for what, tell := range map[string]func(*declared.Guide){
				"declared":      func(g *declared.Guide) { g.Fingerprints = []string{fingerprintOf(token)} },
				"in the ledger": func(g *declared.Guide) { g.Traces = []string{rules.Trace(testKey, rules.NewValue(token))} },
			} {
				t.Run(what, func(t *testing.T) {
					sweepHost(t, h, func(o *Options) { tell(declared.GuideOf(o)) }).at(token, file.path())
				})
			}
			t.Run("also another secret", func(t *testing.T) {
				h.Write("/home/agent/notes", "see "+token)
				sweepHost(t, h).only()
				h.Write("/srv/app/.env", "DD_API_KEY="+token)
				for _, name := range []string{file.path(), "/home/agent/notes", "/srv/app/.env"} {
					sweepHost(t, h).at(token, name)
				}
			})
			for _, other := range []string{"<GH>", "<OPAQUE>"} {
				t.Run("of the form "+other, func(t *testing.T) {
					checkPlantings(t, []planting{{file.name, templateSlot.ReplaceAllString(file.template, other)}})
				})
			}
		})
	}
}

func (sample runtimeSample) checkRecognised(t *testing.T, profile *runtimes.Profile) {
	installed := sample.files["installed"]
	check := func(line string, files []planting) {
		t.Helper()
		a := onlyAgent(t, line, files)
		var servers []string
		for _, s := range a.Servers {
			servers = append(servers, s.Name+"="+strings.TrimSpace(s.Command+" "+s.URL))
		}
		if a.Runtime != profile.Name || a.User != "agent" || len(a.PIDs) != min(len(line), 1) || len(a.Paths) < len(files)/2 ||
			strings.Join(servers, ", ") != strings.Join(sample.lines["servers"], "") || a.PromptsOff != strings.Join(sample.lines["prompts off"], "") {
			t.Errorf("running %q: got %+v, want what the sample says: %q", line, a, sample.lines)
		}
	}
	for _, line := range sample.lines["runs"] {
		check(line, installed)
	}
	if installed == nil {
		return
	}
	check("", installed)
	var fromWindows []planting
	for _, file := range installed {
		fromWindows = append(fromWindows, planting{file.name, "\ufeff" + strings.ReplaceAll(file.template, "\n", "\r\n")})
	}
	check("", fromWindows)
}

// onlyAgent returns the one agent of a machine with these files, on which line is running unless it is empty.
func onlyAgent(t *testing.T, line string, files []planting) agents.Agent {
	t.Helper()
	h := fixture.New(t)
	for _, file := range files {
		h.Write(file.path(), file.template)
	}
	table := &procs.Table{ByPID: map[int]*procs.Process{}}
	if line != "" {
		p := &procs.Process{PID: 10, Parent: 1, UID: 70001, Cwd: "/home/agent/project", Argv: strings.Fields(line)}
		for strings.Contains(p.Argv[0], "=") {
			p.Env, p.Argv = append(p.Env, p.Argv[0]), p.Argv[1:]
		}
		p.Name, table.ByPID[p.PID] = path.Base(p.Argv[0]), p
	}
	fs, err := hostfs.New(h.Root)
	h.Must(err)
	defer func() { h.Must(fs.Close()) }()
	accounts, err := fs.Accounts()
	h.Must(err)
	found, gaps := agents.Find(t.Context(), agents.Machine{FS: fs, Accounts: accounts, Processes: table})
	if len(found) != 1 || gaps != nil {
		t.Fatalf("running %q: got %+v and gaps %v, want one agent and no gap", line, found, gaps)
	}
	return found[0]
}
