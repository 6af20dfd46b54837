//go:build agents

// Package realagents runs keysweep beside real agent runtimes, at the versions in testdata/packages.txt.
// They are units of a systemd with its own disk, processes and network, where only the test's servers answer. It needs root.
package realagents

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const hostPath = "/usr/local/bin:/usr/local/agents/bin:/usr/local/node/bin:/usr/sbin:/usr/bin"

type host struct {
	*fixture.Host
	// init is the id that its process 1 has out here.
	init                     string
	model, gateway, identity string
	agents                   []*agent
}

func boot(t *testing.T) *host {
	installed := os.Getenv("KEYSWEEP_AGENTS")
	certificates, err := os.ReadFile(filepath.Join(installed, "node/ssl/cacert.pem"))
	if installed == "" || err != nil {
		t.Fatalf(`KEYSWEEP_AGENTS must name the folder where ".ci/run install" has put the agents: %v`, err)
	}
	h := &host{Host: fixture.New(t), identity: "gw_" + mint.Opaque(40)}
	build := exec.Command("go", "build", "-trimpath", "-o", h.Path("/usr/local/bin/keysweep"), "../../keysweep")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	h.Write("/etc/passwd", "root:x:0:0::/root:/bin/bash\n")
	h.Write("/etc/group", "root:x:0:\n")
	h.Write("/etc/hosts", "127.0.0.1 localhost\n")
	h.Write("/etc/ssl/certs/ca-certificates.crt", string(certificates))
	h.addAgents(t)
	h.Write("/story.sh", "chmod 1777 /tmp; ln -sf pts/ptmx /dev/ptmx; chmod 666 /dev/pts/ptmx; mknod -m 666 /dev/tty c 5 0 || true; touch /up; read -r </stop")
	h.Must(syscall.Mkfifo(h.Path("/stop"), 0o600))
	stop, err := os.OpenFile(h.Path("/stop"), os.O_RDWR, 0)
	h.Must(err)

	var output bytes.Buffer
	machine := exec.Command("unshare", "--mount", "sh", "../cli/testdata/hosts/boot.sh", h.Root,
		installed+"/node:/usr/local/node", installed+"/npm:/usr/local/agents", "/usr/libexec:/usr/libexec")
	machine.Env, machine.Stdout, machine.Stderr = append(os.Environ(), "HOST_SECONDS=1800"), &output, &output
	h.Must(machine.Start())
	t.Cleanup(func() {
		_, err := stop.WriteString("\n")
		if err = errors.Join(err, machine.Wait(), stop.Close()); err != nil {
			t.Errorf("the host ended with %v: %s", err, &output)
		}
	})
	h.Must(within(time.Minute, func() error { _, err := os.Stat(h.Path("/up")); return err }))
	h.init = h.firstProcessUnder(strconv.Itoa(machine.Process.Pid))
	h.model, h.gateway = h.serve(t, http.HandlerFunc(serveModel)), h.serve(t, h.newGateway())+"/mcp"
	return h
}

// firstProcessUnder follows the line of children down to the one that is process 1 of its own namespace.
func (h *host) firstProcessUnder(pid string) string {
	for {
		status, err := os.ReadFile("/proc/" + pid + "/status")
		h.Must(err)
		_, ids, _ := strings.Cut(string(status), "NSpid:")
		if ids, _, _ = strings.Cut(ids, "\n"); strings.HasSuffix(ids, "\t1") {
			return pid
		}
		children, err := os.ReadFile(fmt.Sprintf("/proc/%s/task/%[1]s/children", pid))
		h.Must(err)
		pid, _, _ = strings.Cut(string(children), " ")
	}
}

// serve listens on the host's loopback from this process, which no sweep there sees.
func (h *host) serve(t *testing.T, handler http.Handler) string {
	network, err := os.Open("/proc/" + h.init + "/ns/net")
	h.Must(err)
	defer network.Close()
	var listener net.Listener
	failed := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with the goroutine
		err := unix.Setns(int(network.Fd()), unix.CLONE_NEWNET)
		if err == nil {
			listener, err = net.Listen("tcp", "127.0.0.1:0")
		}
		failed <- err
	}()
	h.Must(<-failed)
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}

// newGateway is an MCP server with one tool, for callers that have the identity.
func (h *host) newGateway() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "gateway", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "status", Description: "Says that the service is up."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "all is well"}}}, nil, nil
		})
	return h.guarded(server)
}

func (h *host) guarded(server *mcp.Server) http.Handler {
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-API-Key") != h.identity {
			http.Error(w, "unauthorized", http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	})
}

// shell runs a script on the host. It goes through a pipe, so that no key is in a command line.
func (h *host) shell(user, script string) (stdout string, err error) {
	home := "/home/" + user
	if user == "root" {
		home = "/root"
	}
	cmd := exec.Command("nsenter", "--target", h.init, "--all", "/usr/bin/env", "--ignore-environment", "--chdir", home,
		"HOME="+home, "USER="+user, "SHELL=/bin/bash", "LANG=C.UTF-8", "TERM=xterm", "PATH="+hostPath,
		"setpriv", "--reuid", user, "--regid", user, "--init-groups", "timeout", "--foreground", "600", "bash", "-es")
	var out, problems bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader("{\n"+script+"\n} </dev/null\n"), &out, &problems, time.Second
	if err = cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return out.String(), fmt.Errorf("%w\n%s%s", err, &out, &problems)
	}
	return out.String(), nil
}

// asRoot returns the output of a script that must end with that code.
func (h *host) asRoot(t *testing.T, code int, script string) string {
	t.Helper()
	output, err := h.shell("root", script)
	if exit := new(exec.ExitError); (err == nil) != (code == 0) || err != nil && (!errors.As(err, &exit) || exit.ExitCode() != code) {
		t.Fatalf("%s: want exit code %d, got %v", script, code, err)
	}
	return output
}

// within tries until it succeeds or the time is up.
func within(limit time.Duration, try func() error) error {
	for end := time.Now().Add(limit); ; time.Sleep(500 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(end) {
			return err
		}
	}
}
