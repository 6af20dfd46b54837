package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// An order has the nursery start a program, or end one that it started.
type order struct {
	Args, Env []string
	Dir       string
	End       int
}

// nursery is the top of a test's process tree. Each program that it starts prints a line once it is ready.
func nursery() {
	allowReaders()
	children := map[int]*exec.Cmd{}
	for orders := json.NewDecoder(os.Stdin); ; {
		var o order
		if orders.Decode(&o) != nil {
			return // its children end when their input does
		}
		if child := children[o.End]; child != nil {
			_, _ = child.Process.Kill(), child.Wait()
			fmt.Println(o.End)
			continue
		}
		child := exec.Command(o.Args[0], o.Args[1:]...)
		child.Env, child.Dir = append([]string{"LANG=C"}, o.Env...), o.Dir
		_, inputErr := child.StdinPipe()
		output, outputErr := child.StdoutPipe()
		if errors.Join(inputErr, outputErr) != nil || child.Start() != nil {
			return
		}
		_, _ = bufio.NewReader(output).ReadString('\n')
		children[child.Process.Pid] = child
		fmt.Println(child.Process.Pid)
	}
}

// holder loads the values of a dotenv file, if it is given one, as an agent does.
func holder() {
	allowReaders()
	var data []byte
	if len(os.Args) > 1 {
		data, _ = os.ReadFile(os.Args[1])
	}
	_, value, _ := strings.Cut(string(data), "=")
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	runtime.KeepAlive(value)
}

// allowReaders lets keysweep, which is not our parent, read our memory without root where Yama is on.
func allowReaders() { _ = unix.Prctl(unix.PR_SET_PTRACER, unix.PR_SET_PTRACER_ANY, 0, 0, 0) }

// A machine is a host, a process tree, a state folder and a webhook.
type machine struct {
	*fixture.Host
	t       *testing.T
	work    string
	orders  *json.Encoder
	answers io.Reader
	top     int
	// secrets must be in no output.
	secrets []string

	messages    chan string
	webhookDown atomic.Bool
	// env is all of keysweep's environment.
	env []string
}

// acceptRoot is for tests that root runs, as the agent has the tester's id.
const acceptRoot = "accept: [{kind: root, reason: a test}]"

func newMachine(t *testing.T, inventory string) *machine {
	m := &machine{Host: fixture.New(t), t: t, work: t.TempDir(), messages: make(chan string, 100)}
	// The test's processes are the agent's.
	m.Write("/etc/passwd", fmt.Sprintf("agent:x:%d:%d::/home/agent:/bin/sh\n", os.Getuid(), os.Getgid()))
	webhook := m.Serve(func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Text string }
		if m.webhookDown.Load() || json.NewDecoder(r.Body).Decode(&message) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		m.messages <- message.Text
	})
	m.Must(errors.Join(os.Chmod(m.work, 0o700), os.Mkdir(m.file("state"), 0o700), os.WriteFile(m.file("state/webhook"), []byte(webhook), 0o600)))
	m.declare(inventory)
	top := exec.Command("nursery")
	top.Env, top.Dir = []string{"PATH=" + os.Getenv("PATH")}, m.Root
	input, err := top.StdinPipe()
	m.Must(err)
	m.answers, err = top.StdoutPipe()
	m.Must(err)
	m.Must(top.Start())
	t.Cleanup(func() { _, _ = input.Close(), top.Wait() })
	m.orders, m.top = json.NewEncoder(input), top.Process.Pid
	m.order(order{End: m.order(order{Args: []string{"holder"}})}) // so that it is ready
	return m
}

func (m *machine) file(name string) string { return filepath.Join(m.work, name) }

func (m *machine) declare(entries string) {
	m.Must(os.WriteFile(m.file("default-inventory.yaml"), []byte("version: 1\nagents: [{name: bot, user: agent, "+acceptRoot+", keys: ["+entries+"]}]"), 0o600))
}

// order passes no value through the nursery's own memory, unless it is in Env.
func (m *machine) order(o order) (pid int) {
	m.t.Helper()
	m.Must(m.orders.Encode(o))
	_, err := fmt.Fscanln(m.answers, &pid)
	m.Must(err)
	return pid
}

func (m *machine) plant(name, template string) string {
	m.secrets = append(m.secrets, m.Plant(name, template)...)
	return m.secrets[len(m.secrets)-1]
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command("keysweep", append(args, "--root", m.Root, "--process-tree", strconv.Itoa(m.top))...)
	cmd.Dir, cmd.Env = m.work, append([]string{}, m.env...)
	return cmd
}

// run checks the exit code, and returns both outputs as one.
func (m *machine) run(code int, args ...string) string {
	m.t.Helper()
	return m.feed("", code, args...)
}

func (m *machine) feed(input string, code int, args ...string) string {
	m.t.Helper()
	cmd := m.command(args...)
	cmd.Stdin = strings.NewReader(input)
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		m.t.Fatalf("%v: exit code %d, want %d:\n%s", args, cmd.ProcessState.ExitCode(), code, output)
	}
	stored, _ := filepath.Glob(m.file("state/*"))
	for _, name := range stored {
		data, _ := os.ReadFile(name)
		m.checkForLeaks(string(data))
	}
	return m.checkForLeaks(string(output))
}

func (m *machine) checkForLeaks(text string) string {
	m.t.Helper()
	for _, value := range m.secrets {
		if fixture.Leaked(text, value) {
			m.t.Fatal("a value was leaked")
		}
	}
	return text
}

func (m *machine) has(text string, parts ...string) {
	m.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}

func (m *machine) silent() {
	m.t.Helper()
	if output := m.run(0, "verify"); output != "" {
		m.t.Fatalf("verify said:\n%s", output)
	}
}

// alerted waits for the next message. The wait is long, since it is there to end a test that would hang.
func (m *machine) alerted(parts ...string) {
	m.t.Helper()
	select {
	case message := <-m.messages:
		m.has(m.checkForLeaks(message), parts...)
	case <-time.After(time.Minute):
		m.t.Fatalf("no alert with %q", parts)
	}
}

func (m *machine) notAlerted() {
	m.t.Helper()
	if len(m.messages) > 0 {
		m.t.Fatalf("an alert: %s", <-m.messages)
	}
}
