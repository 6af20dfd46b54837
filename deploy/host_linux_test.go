//go:build thirdparty

// Package deploy_test runs what is in this folder on hosts of its own. It needs root.
package deploy_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/kubetest"
	"github.com/keysweep/keysweep/inventory"
)

// fleetInventory is met by a host on which nothing has been planted.
const fleetInventory = `version: 1
agents:
  - {name: bot, user: agent, keys: [{name: NOTION_API_TOKEN, action: delete}]}
keys:
  - {name: SSH host key, action: keep, reason: identifies the host, kind: private-key, rotates: true, in: /etc/ssh/ssh_host_*_key}
`

// A site is a folder with keysweep as it is released, and the SSH settings that lead to its hosts and nowhere else.
type site struct {
	*fixture.Host
	t *testing.T
}

func newSite(t *testing.T) *site {
	s := &site{fixture.New(t), t}
	build := exec.Command("go", "build", "-trimpath", "-o", s.Path("bin/keysweep"), "../cmd/keysweep")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	succeed(t, build)
	makeKeyPair(t, s.Path("login"))
	// A socket's path must be short, hence the relative one.
	s.Write("ssh_config", fmt.Sprintf(`ProxyCommand env --chdir %[1]s socat - UNIX-CONNECT:%%h.sock
IdentityFile %[1]s/login
UserKnownHostsFile %[1]s/known_hosts
StrictHostKeyChecking accept-new
BatchMode yes
LogLevel ERROR
`, s.Root))
	return s
}

// A host is a booted systemd with its own disk, processes and network. root and ops, who has sudo, can log in.
type host struct {
	*fixture.Host
	site  *site
	alias string
}

// boot starts a host that SSH knows as alias, and that calls itself name.
func (s *site) boot(alias, name string) *host {
	h := &host{fixture.New(s.t), s, alias}
	h.Write("/etc/hostname", name+"\n")
	h.Write("/etc/hosts", "127.0.0.1 localhost "+name+"\n")
	h.Write("/etc/passwd", "root:*:0:0::/root:/bin/sh\nsshd:*:100:100::/:/bin/false\nops:*:1000:1000::/tmp:/bin/sh\nagent:*:1001:1001::/home/agent:/bin/sh\n")
	h.Write("/etc/group", "root:x:0:\nops:x:1000:\nagent:x:1001:\n")
	h.Write("/etc/sudoers", "Defaults !use_pty\nops ALL=(root) NOPASSWD: ALL\n")
	h.Write("/etc/pam.d/sudo", "auth required pam_permit.so\naccount required pam_permit.so\nsession required pam_permit.so\n")
	h.Write("/etc/ssh/sshd_config", "AuthorizedKeysFile /etc/ssh/authorized_keys\nSubsystem sftp internal-sftp\nHostKey /etc/ssh/ssh_host_ed25519_key\n")
	h.Write("/etc/ssh/authorized_keys", read(s.t, s.Path("login.pub")))
	makeKeyPair(s.t, h.Path("/etc/ssh/ssh_host_ed25519_key"))
	sshd, err := exec.LookPath("sshd")
	h.Must(err)
	h.Must(os.WriteFile(h.Path("/usr/local/sbin/sshd"), []byte(read(s.t, sshd)), 0o755))
	h.Write("/story.sh", `mkdir -p /run/sshd /etc/cron.d /home/agent /var/lib; chmod 1777 /tmp
		socat UNIX-LISTEN:/ssh.sock,fork EXEC:'/usr/local/sbin/sshd -i',nofork &
		read -r </stop`)
	s.Link(alias+".sock", h.Path("/ssh.sock"))
	h.Must(syscall.Mkfifo(h.Path("/stop"), 0o600))
	stop, err := os.OpenFile(h.Path("/stop"), os.O_RDWR, 0)
	h.Must(err)

	var output bytes.Buffer
	machine := exec.Command("unshare", "--mount", "sh", "../cmd/internal/cli/testdata/hosts/boot.sh", h.Root, "/usr/libexec:/usr/libexec")
	machine.Env, machine.Stdout, machine.Stderr = append(os.Environ(), "HOST_SECONDS=1500"), &output, &output
	h.Must(machine.Start())
	s.t.Cleanup(func() {
		_, err := stop.WriteString("\n")
		if err = errors.Join(err, machine.Wait(), stop.Close()); err != nil {
			s.t.Errorf("%s: %v: %s", alias, err, &output)
		}
	})
	if !kubetest.Within(time.Minute, func() bool { _, err := os.Stat(h.Path("/ssh.sock")); return err == nil }) {
		s.t.Fatalf("%s did not boot", alias)
	}
	return h
}

// shell has root run a script on the host.
func (h *host) shell(script string) *exec.Cmd {
	cmd := exec.Command("ssh", "-F", h.site.Path("ssh_config"), "root@"+h.alias, "sh -e")
	cmd.Stdin = strings.NewReader(script)
	return cmd
}

func makeKeyPair(t *testing.T, name string) {
	succeed(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", name))
}

func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	return exits(t, 0, cmd)
}

// exits returns the standard output of a command that must end with that code.
func exits(t *testing.T, code int, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s: got %v, want exit %d\n%s%s", filepath.Base(cmd.Path), err, code, stdout, &stderr)
	}
	return string(stdout)
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func parseReport(t *testing.T, text string) (report inventory.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return report
}
