//go:build thirdparty

package revoke

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// These tests have the program that reads a file judge what revoke has left of it.

func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.t.Context(), program, args...)
	cmd.Dir, cmd.Env = b.Path("/home/agent"), []string{"HOME=" + b.Path("/home/agent"), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (b *bench) output(program string, args ...string) string {
	b.t.Helper()
	out, err := b.command(program, args...).CombinedOutput()
	if err != nil {
		b.t.Fatalf("%s: %v: %s", program, err, out)
	}
	return string(out)
}

// serve starts a server, and waits for its socket.
func (b *bench) serve(socket, program string, args ...string) net.Conn {
	b.t.Helper()
	cmd := b.command(program, args...)
	b.Must(cmd.Start())
	b.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("unix", socket)
		if err == nil {
			b.t.Cleanup(func() { _ = conn.Close() })
			return conn
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s has not started: %v", program, err)
		}
	}
}

// newSocket is short, as a socket's path has to be.
func newSocket(t *testing.T) string {
	dir, err := os.MkdirTemp("", "socket")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

// withAndWithoutIn runs check on a server's config after revoke, once as a step by hand and once listed under "in".
func withAndWithoutIn(t *testing.T, name string, text func(socket string) string, check func(b *bench, socket string, keyWorks bool)) {
	for more, status := range map[string]Status{"": Incomplete, ", in: " + name: Done} {
		t.Run(string(status), func(t *testing.T) {
			socket := newSocket(t)
			b := newPasswordBench(t, more, map[string]string{name: text(socket)})
			b.revoked(name, status)
			check(b, socket, status == Incomplete)
		})
	}
}

func TestRedisStillWantsAPassword(t *testing.T) {
	const config = "/home/agent/redis.conf"
	text := func(socket string) string { return "port 0\nunixsocket " + socket + "\nrequirepass <KEY>\n" }
	withAndWithoutIn(t, config, text, func(b *bench, socket string, keyWorks bool) {
		conn := b.serve(socket, "redis-server", b.Path(config))
		answers := bufio.NewReader(conn)
		for _, c := range []struct {
			label, request string
			accepted       bool
		}{{"no password", "PING", false}, {"a row of x", "AUTH " + strings.Repeat("x", len(b.key)), false}, {"the key", "AUTH " + b.key, keyWorks}} {
			_, err := fmt.Fprintf(conn, "%s\r\n", c.request)
			b.Must(err)
			if answer, err := answers.ReadString('\n'); err != nil || strings.HasPrefix(answer, "+") != c.accepted {
				b.t.Errorf("with %s: got %q, %v", c.label, answer, err)
			}
		}
	})
}

func TestNginxStillChecksItsToken(t *testing.T) {
	const config = "/home/agent/nginx.conf"
	text := func(socket string) string {
		folders := ""
		for _, kind := range strings.Fields("client_body proxy fastcgi uwsgi scgi") {
			folders += kind + "_temp_path .;\n"
		}
		return "daemon off;\nmaster_process off;\npid " + socket + ".pid;\nevents {}\nhttp {\naccess_log off;\n" + folders +
			"server {\nlisten unix:" + socket + ";\nif ($http_x_token != \"<KEY>\") {\nreturn 403;\n}\nreturn 204;\n}\n}\n"
	}
	withAndWithoutIn(t, config, text, func(b *bench, socket string, keyWorks bool) {
		b.serve(socket, "nginx", "-e", "stderr", "-p", filepath.Dir(socket), "-c", b.Path(config))
		transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
		defer transport.CloseIdleConnections()
		for token, accepted := range map[string]bool{"": false, strings.Repeat("x", len(b.key)): false, b.key: keyWorks} {
			request, _ := http.NewRequest(http.MethodGet, "http://localhost/", nil)
			request.Header.Set("X-Token", token)
			response, err := transport.RoundTrip(request)
			b.Must(err)
			if _ = response.Body.Close(); (response.StatusCode == http.StatusNoContent) != accepted {
				b.t.Errorf("a token of %d bytes gets %s", len(token), response.Status)
			}
		}
	})
}

func TestBashRunsTheSameCommandsAgainstTheSameAddresses(t *testing.T) {
	const script = "/home/agent/backup.sh"
	b := newPasswordBench(t, ", in: "+script, map[string]string{script: `set -eu
rsync() { echo "rsync $*"; }
ssh() { echo "ssh $*"; }
mysql() { echo "mysql $*"; }
DEST=rsync://bot:<KEY>@host/backup
rsync --delete data/ $DEST/
function f { mysql -p<KEY>>out
}
f; cat out
case a in
(a) mysql -p<KEY>|cat;;
esac
ssh h "PGPASSWORD=<KEY> psql ${1:-app}"
`})
	b.revoked(script, Done)
	const want = "rsync --delete data/ rsync://bot@host/backup/\nmysql -p▒\nmysql -p▒\nssh h PGPASSWORD=▒ psql app\n"
	if got := anyFiller.ReplaceAllString(b.output("bash", b.Path(script)), "▒"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGitKeepsItsOrigin(t *testing.T) {
	b := newPasswordBench(t, "", nil)
	b.output("git", "init", "-q", "repo")
	b.output("git", "-C", "repo", "remote", "add", "origin", b.fill("https://bot:<KEY>@git.internal/a.git"))
	b.revoked("/home/agent/repo/.git/config", Done)
	if got, want := b.output("git", "-C", "repo", "remote", "get-url", "origin"), "https://bot@git.internal/a.git\n"; got != want {
		t.Errorf("origin is %q, want %q", got, want)
	}
}
