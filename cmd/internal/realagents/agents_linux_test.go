//go:build agents

package realagents

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// An agent is an account and a unit of that name. Its file in testdata has these scripts, which run in ~/work:
//
//	setup         gives it a model key, and its identity at the gateway
//	service-keys  gives it the keys that a migration has to remove
//	run           is what its unit runs, and ready succeeds once that has started
//	turn          has it answer $PROMPT
type agent struct {
	name    string
	scripts map[string]string
	// keys are the variables of its scripts, which use those that they need.
	keys map[string]string
}

const prelude = `
setenv() { printf 'export %s\n' "$@" >>~/.bashrc; . ~/.bashrc; }
in_terminal() { tmux new-session -d -x 150 -y 40 "$*"; exec tmux wait-for never; }
. ~/.bashrc
cd ~/work
`

func (h *host) addAgents(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	h.Must(err)
	for i, file := range files {
		archive, err := txtar.ParseFile(file)
		h.Must(err)
		a := &agent{name: strings.TrimSuffix(filepath.Base(file), ".txtar"), scripts: map[string]string{}, keys: map[string]string{
			"IDENTITY": h.identity, "ANTHROPIC": mint.Anthropic("api03"), "GOOGLE": "AIzaSy" + mint.Opaque(33), "SLACK": mint.SlackBot(), "SIGNING": mint.Hex(32),
			"OPENAI": "sk-proj-" + mint.Opaque(74) + "T3BlbkFJ" + mint.Opaque(74), "GITHUB": mint.GitHub(),
			"NOTION": "ntn_" + mint.Chars(11, mint.Digits) + mint.Opaque(35), "DATADOG": mint.Hex(32), "POSTGRES": mint.Opaque(18),
		}}
		for _, script := range archive.Files {
			a.scripts[script.Name] = string(script.Data)
		}
		h.agents = append(h.agents, a)
		id, home := 1001+i, "/home/"+a.name
		h.appendTo("/etc/passwd", fmt.Sprintf("%s:x:%d:%[2]d::%s:/bin/bash\n", a.name, id, home))
		h.appendTo("/etc/group", fmt.Sprintf("%s:x:%d:\n", a.name, id))
		h.Write(home+"/.bashrc", "")
		h.Write(home+"/.profile", ". ~/.bashrc\n")
		h.Must(os.Mkdir(h.Path(home+"/work"), 0o755))
		h.Must(os.Chmod(h.Path(home), 0o700))
		h.Must(exec.CommandContext(t.Context(), "chown", "-R", fmt.Sprintf("%d:%[1]d", id), h.Path(home)).Run())
		h.Write("/usr/local/bin/run-"+a.name, prelude+a.scripts["run"])
		h.Write("/etc/systemd/system/"+a.name+".service", fmt.Sprintf(
			"[Service]\nUser=%s\nEnvironment=PATH=%s LANG=C.UTF-8 TERM=xterm\nExecStart=/bin/bash /usr/local/bin/run-%[1]s\nTimeoutStopSec=5\n", a.name, hostPath))
	}
}

func (h *host) appendTo(name, text string) {
	before, err := os.ReadFile(h.Path(name))
	h.Must(err)
	h.Write(name, string(before)+text)
}

// as runs a script as the agent, with its keys in variables that are not exported.
func (h *host) as(a *agent, script string) (string, error) {
	variables := fmt.Sprintf("MODEL=%s GATEWAY=%s", h.model, h.gateway)
	for name, value := range a.keys {
		if strings.Contains(script, "$"+name) {
			variables += " " + name + "=" + value
		}
	}
	return h.shell(a.name, variables+prelude+script)
}

// each has all agents take the steps, side by side.
func (h *host) each(t *testing.T, steps ...func(*agent) error) {
	t.Helper()
	var busy sync.WaitGroup
	failures := make([]error, len(h.agents))
	for i, a := range h.agents {
		busy.Go(func() {
			for _, step := range steps {
				if err := step(a); err != nil {
					failures[i] = fmt.Errorf("%s: %w", a.name, err)
					return
				}
			}
		})
	}
	if busy.Wait(); errors.Join(failures...) != nil {
		t.Fatal(errors.Join(failures...))
	}
}

func (h *host) setUp(a *agent) error {
	_, err := h.as(a, a.scripts["setup"])
	return err
}

func (h *host) giveServiceKeys(a *agent) error {
	_, err := h.as(a, `setenv "DD_API_KEY=$DATADOG" "DATABASE_URL=postgres://app:$POSTGRES@127.0.0.1:5432/app"`+"\n"+a.scripts["service-keys"])
	return err
}

func (h *host) start(a *agent) error {
	if _, err := h.shell("root", "systemctl start "+a.name); err != nil {
		return err
	}
	return h.awaitReady(a)
}

func (h *host) awaitReady(a *agent) error {
	return within(4*time.Minute, func() error {
		_, err := h.as(a, a.scripts["ready"])
		return err
	})
}

func (h *host) stop(a *agent) error {
	_, err := h.shell("root", fmt.Sprintf("systemctl stop %s; while pkill -KILL -u %[1]s; do sleep 1; done", a.name))
	return err
}

// turn has the agent run a command with its shell tool. The long output after it is for the runtimes that compress what is long.
func (h *host) turn(command string) func(*agent) error {
	return func(a *agent) error {
		mark := "ran-" + mint.Chars(6, mint.Digits)
		output, err := h.as(a, fmt.Sprintf("PROMPT='RUN[[touch /home/%s/work/%s; %s; ls -l /usr/bin | head -120]]'\n%s", a.name, mark, command, a.scripts["turn"]))
		if err == nil && !strings.Contains(output, finished) {
			err = fmt.Errorf("it did not finish its turn: %s", output)
		}
		if err == nil && strings.Contains(a.scripts["turn"], "$PROMPT") {
			err = os.Remove(h.Path("/home/" + a.name + "/work/" + mark))
		}
		return err
	}
}
