//go:build thirdparty

package deploy_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

// ansible has none of the caller's settings, and writes only under home.
func ansible(home, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = "ansible"
	cmd.Env = []string{"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH"), "LC_ALL=C.UTF-8", "ANSIBLE_REMOTE_TEMP=" + home + "/tmp"}
	return cmd
}

func TestAnsibleLintHasNoComplaint(t *testing.T) {
	t.Parallel()
	succeed(t, ansible(t.TempDir(), "ansible-lint", "--offline", "--strict", "--profile", "production", "install.yml", "sweep.yml"))
}

// A fleet has a host for each verdict. Ansible also knows of one that is "down".
type fleet struct {
	*site
	clean, leaky, murky *host
	key, webhook        string
	// secrets must be in no output.
	secrets []string
}

// templated is a name that an agent could choose, and that Ansible must not evaluate.
const templated = "/home/agent/{{ 6 * 7 }}/.env"

func newFleet(t *testing.T) *fleet {
	f := &fleet{site: newSite(t), key: mint.Hex(64), webhook: "http://127.0.0.1:9/" + mint.Opaque(32)}
	f.clean, f.leaky, f.murky = f.boot("clean", "agent-01"), f.boot("leaky", "agent-02"), f.boot("murky", "agent-03")
	f.secrets = append(f.leaky.Plant(templated, "NOTION_API_TOKEN=<OPAQUE>\n"), f.key, f.webhook, base64.StdEncoding.EncodeToString([]byte(f.key)))
	f.Write("inventory.yaml", fleetInventory)
	f.Write("hosts.yml", fmt.Sprintf(`agents:
  hosts:
    clean:
    leaky: {keysweep_schedule_args: [--scheduler, cron, --every, 24h]}
    murky: {keysweep_scan_args: [--timeout, 1ns]}
    down:
  vars:
    ansible_user: ops
    ansible_ssh_common_args: -F %[1]s/ssh_config
    ansible_ssh_use_tty: false
    ansible_pipelining: true
    ansible_remote_tmp: /tmp/ansible
    ansible_python_interpreter: /usr/bin/python3
    keysweep_binary: %[1]s/bin/keysweep
    keysweep_inventory: %[1]s/inventory.yaml
    keysweep_reports_dir: %[1]s/collected
`, f.Root))
	f.Write("password", mint.Opaque(20))
	var vaulted string
	for name, value := range map[string]string{"keysweep_fingerprint_key": f.key, "keysweep_webhook": f.webhook} {
		encrypt := ansible(f.Root, "ansible-vault", "encrypt_string", "--vault-password-file", f.Path("password"), "--stdin-name", name)
		encrypt.Stdin = strings.NewReader(value + "\n")
		vaulted += succeed(t, encrypt) + "\n"
	}
	f.Write("group_vars/agents.yml", vaulted)
	return f
}

// play is as talkative as an operator can make it, to see that no secret comes out.
func (f *fleet) play(t *testing.T, code int, playbook string, args ...string) string {
	t.Helper()
	args = append(args, "-vvv", "--diff", "--vault-password-file", f.Path("password"), "-i", f.Path("hosts.yml"), playbook)
	output := exits(t, code, ansible(f.Root, "ansible-playbook", args...))
	if slices.ContainsFunc(f.secrets, func(secret string) bool { return fixture.Leaked(output, secret) }) {
		t.Error("Ansible printed a secret")
	}
	return output
}

// recap gives one count of Ansible's summary for each host, as "clean=0 leaky=1".
func recap(output, count string) string {
	var counts []string
	for _, match := range regexp.MustCompile(`(?m)^(\w+) +: ok=.*\b`+count+`=(\d+)`).FindAllStringSubmatch(output, -1) {
		counts = append(counts, match[1]+"="+match[2])
	}
	return strings.Join(counts, " ")
}

func wantRecap(t *testing.T, output, count, want string) {
	t.Helper()
	if got := recap(output, count); got != want {
		t.Errorf("%s: got %s, want %s", count, got, want)
	}
}

const hostsFailed, hostsUnreachable = 2, 4 // exit codes of ansible-playbook

// Each step goes on from the one before.
func TestPlaybooks(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	_ = t.Run("install", f.install) &&
		t.Run("install again", f.installAgain) &&
		t.Run("sweep", f.sweep) &&
		t.Run("refuse what would break a host", f.refuse) &&
		t.Run("sweep broken hosts", f.sweepBroken) &&
		t.Run("sweep twins", f.sweepTwins)
}

func (f *fleet) install(t *testing.T) {
	f.play(t, 0, "install.yml", "--check", "--limit", "clean")
	succeed(t, f.clean.shell("test ! -e /var/lib/keysweep; test ! -e /usr/local/bin/keysweep"))
	wantRecap(t, f.play(t, hostsUnreachable, "install.yml"), "failed", "clean=0 down=0 leaky=0 murky=0")
	for _, h := range []*host{f.clean, f.leaky, f.murky} {
		if read(t, h.Path("/var/lib/keysweep/fingerprint.key")) != f.key+"\n" || read(t, h.Path("/var/lib/keysweep/webhook")) != f.webhook+"\n" {
			t.Errorf("%s lacks the fleet's key or webhook", h.alias)
		}
	}
	has(t, read(t, f.leaky.Path("/etc/cron.d/keysweep-verify")), "0 3 * * * root /usr/local/bin/keysweep verify")
	has(t, succeed(t, f.clean.shell(`systemctl is-active keysweep-verify.timer
		systemctl start keysweep-verify.service
		stat -c '%U %a %n' /var/lib/keysweep/*`)), "root 600 /var/lib/keysweep/fingerprint.key", "root 600 /var/lib/keysweep/webhook")
}

func (f *fleet) installAgain(t *testing.T) {
	f.leaky.Write("/var/lib/keysweep/fingerprint.key", strings.ToUpper(f.key)) // the same key
	succeed(t, f.murky.shell("systemctl disable --now keysweep-verify.timer"))
	wantRecap(t, f.play(t, 0, "install.yml", "--limit", "!down"), "changed", "clean=0 leaky=0 murky=1")
	succeed(t, f.murky.shell("systemctl is-active keysweep-verify.timer"))
}

func (f *fleet) sweep(t *testing.T) {
	f.Write("collected/by-host/down.json", "{}")
	output := f.play(t, hostsFailed, "sweep.yml")
	wantRecap(t, output, "failed", "clean=0 down=1 leaky=0 murky=0")
	has(t, output, "The verdict is findings")
	f.wantCollected(t, "agent-01\nagent-02\nagent-03\ndown\n", "clean.json", "leaky.json", "murky.json")
	keyIDs := map[string]bool{}
	for alias, want := range map[string]inventory.Verdict{"clean": inventory.Clean, "leaky": inventory.Findings, "murky": inventory.Incomplete} {
		text := read(t, f.Path("collected/by-host/"+alias+".json"))
		report := parseReport(t, text)
		if keyIDs[report.KeyID] = true; report.Verdict != want {
			t.Errorf("%s is not %s: %s", alias, want, text)
		}
	}
	if len(keyIDs) != 1 {
		t.Errorf("the fingerprints cannot be compared: %v", keyIDs)
	}
	has(t, read(t, f.Path("collected/by-host/leaky.json")), templated)
	has(t, read(t, f.Path("collected/fleet.json")), `"agent-01"`, `"down"`, "NOTION_API_TOKEN")
	has(t, read(t, f.Path("collected/fleet.html")), "agent-02")
	if left, _ := filepath.Glob(f.leaky.Path("/var/lib/keysweep/report.*")); len(left) > 0 {
		t.Errorf("left on the host: %q", left)
	}
}

func (f *fleet) wantCollected(t *testing.T, expected string, reports ...string) {
	t.Helper()
	if got := read(t, f.Path("collected/expected-hosts.txt")); got != expected {
		t.Errorf("expected hosts: got %q, want %q", got, expected)
	}
	if got := strings.Fields(succeed(t, exec.Command("ls", f.Path("collected/by-host")))); !slices.Equal(got, reports) {
		t.Errorf("reports: got %q, want %q", got, reports)
	}
}

func (f *fleet) refuse(t *testing.T) {
	own := mint.Hex(64)
	f.secrets = append(f.secrets, own, base64.StdEncoding.EncodeToString([]byte(own)))
	f.murky.Write("/var/lib/keysweep/fingerprint.key", own)
	f.Write("bad.yaml", "version: 1\nagnets: []\n")
	f.Write("host_vars/clean.yml", "keysweep_inventory: "+f.Path("bad.yaml"))
	f.Write("host_vars/leaky.yml", "keysweep_binary: "+f.Path("bad.yaml"))
	output := f.play(t, hostsFailed, "install.yml", "--limit", "!down")
	wantRecap(t, output, "failed", "clean=1 leaky=1 murky=1")
	wantRecap(t, output, "changed", "clean=0 leaky=0 murky=0")
	has(t, output, "agnets", "is not the fleet's key")
	if read(t, f.murky.Path("/var/lib/keysweep/fingerprint.key")) != own {
		t.Error("the host's own key was replaced")
	}
}

// No host gives a report, though each gave one the last time.
func (f *fleet) sweepBroken(t *testing.T) {
	f.leaky.Write("/etc/keysweep/inventory.yaml", "agnets:")
	f.murky.Write("/etc/sudoers", "")
	// This one's connection drops during the sweep, once.
	succeed(t, f.clean.shell("mv /usr/local/bin/keysweep /real"))
	f.Must(os.WriteFile(f.clean.Path("/usr/local/bin/keysweep"), []byte(`#!/bin/sh
		mv /real "$0"
		pid=$$; until [ "$(cat /proc/$pid/comm)" = sshd ]; do pid=$(cut -d' ' -f4 /proc/$pid/stat); done; kill $pid`), 0o755))
	output := f.play(t, hostsFailed, "sweep.yml")
	wantRecap(t, output, "failed", "clean=1 down=1 leaky=1 murky=1")
	has(t, output, "The verdict is incomplete")
	f.wantCollected(t, "clean\nleaky\nmurky\ndown\n")
}

func (f *fleet) sweepTwins(t *testing.T) {
	succeed(t, f.clean.shell("hostname DOWN"))
	has(t, f.play(t, hostsFailed, "sweep.yml", "--limit", "clean,down"), "NO MORE HOSTS LEFT")
	f.wantCollected(t, "DOWN\ndown\n", "clean.json")
	if left, _ := filepath.Glob(f.Path("collected/fleet.*")); len(left) > 0 {
		t.Errorf("one host's report stands for two, or an old one is left: %q", left)
	}
}
