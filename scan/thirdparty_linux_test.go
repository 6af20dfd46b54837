//go:build thirdparty

package scan

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// run runs a real program with the agent's home and no other environment. A missing one fails the test.
func run(t *testing.T, h *fixture.Host, input, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(program, args...)
	// A request for any address but loopback goes to a proxy that is not there.
	cmd.Env = []string{"HOME=" + h.Path("/home/agent"), "PATH=/usr/bin:/bin", "HTTPS_PROXY=http://127.0.0.1:9", "HTTP_PROXY=http://127.0.0.1:9"}
	cmd.Dir, cmd.Stdin = h.Path("/home/agent/."), strings.NewReader(input)
	h.Must(os.MkdirAll(cmd.Dir, 0o755))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", program, err, output)
	}
}

func TestTheCachesOfDopplersOwnCLIAreOpened(t *testing.T) {
	h := fixture.New(t)
	token, key := mint.Doppler("ct"), mint.Opaque(32)
	api := h.Serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"A_TOKEN": key, "DOPPLER_PROJECT": "bot", "DOPPLER_CONFIG": "prd"})
	})
	h.Write("/home/agent/.doppler/.doppler.yaml", fmt.Sprintf(
		"analytics: {disable: true}\nscoped:\n  /: {token: %s, api-host: %q, enclave.project: bot, enclave.config: prd}\n", token, api))
	quiet := []string{"--no-check-version", "--attempts", "1"}
	run(t, h, "", "doppler", slices.Concat(quiet, []string{"run", "--", "true"})...)
	run(t, h, "", "doppler", slices.Concat(quiet, []string{"run", "--only-secrets", "A_TOKEN", "--", "true"})...)
	run(t, h, "", "doppler", slices.Concat(quiet, []string{"secrets", "download"})...)
	result := sweepHost(t, h)
	result.only(token, key)
	result.noGaps()
	if seen := result.key(key).Sightings; len(seen) != 3 || result.at(key, "/home/agent/doppler.json").Doppler != "bot/prd" {
		t.Errorf("got %+v", seen)
	}
}

func TestKeysInRealSQLiteFiles(t *testing.T) {
	h := fixture.New(t)
	script, keys := fixture.Fill(`.dbconfig no_ckpt_on_close on
		pragma secure_delete = off;
		create table ItemTable (key text, value blob);
		insert into ItemTable values ('cursorAuth/accessToken', '<OPAQUE>'), ('chat', printf('%.*c', 4060, ' ') || '<ANTHROPIC>'), ('old', 'was <GH> once');
		create table logins (refresh_token text, note text);
		insert into logins values ('<OPAQUE>', 'glued');
		delete from ItemTable where key = 'old';
		pragma journal_mode = wal;
		insert into logins values ('<OPAQUE>', 'in the log');`)
	const name = "/home/agent/.config/Cursor/User/globalStorage/state.vscdb"
	run(t, h, script, "sqlite3", h.Path(name))
	result := sweepHost(t, h)
	result.only(keys...)
	if seen := result.at(keys[0], name); seen.Field != "ItemTable.cursorAuth/accessToken" || result.at(keys[4], name+"-wal").Name != "refresh_token" {
		t.Errorf("got %+v", seen)
	}
}

func TestAnACLMakesAKeyReadable(t *testing.T) {
	h := fixture.New(t)
	key := h.Plant("/etc/monitor.env", "X=<GH>")[0]
	h.Must(os.Chmod(h.Path("/etc/monitor.env"), 0o600))
	run(t, h, "", "setfacl", "-m", "u:70001:rx", h.Root, h.Path("/etc"), h.Path("/etc/monitor.env"))
	result := sweepHost(t, h, func(o *Options) { declared.GuideOf(o).Readers = []string{"agent", "deploy"} })
	if readers := result.at(key, "/etc/monitor.env").ReadableBy; !slices.Equal(readers, []string{"agent"}) {
		t.Errorf("readable by %v", readers)
	}
}

func TestTheLoginFileOfMySQLIsOpened(t *testing.T) {
	h := fixture.New(t)
	password := mint.Password()
	// Without a terminal of its own, it reads the password from standard input.
	editor, err := exec.LookPath("mysql_config_editor")
	h.Must(err)
	run(t, h, password+"\n", "setsid", "--wait", editor, "set", "--user=me", "--password")
	sweepHost(t, h).only(password)
}

func TestAKeychainThatNodeEncryptsAsGeminiDoesIsOpened(t *testing.T) {
	h := fixture.New(t)
	h.Write("/etc/hostname", "agent-01\n")
	h.Write("/etc/passwd", fmt.Sprintf("agent:x:%d:0::/home/agent:/bin/sh\n", os.Getuid()))
	plaintext, keys := fixture.Fill(`{"gemini-cli-api-key": {"default": "{\"token\": {\"accessToken\": \"<OPAQUE>\"}}"}}`)
	run(t, h, plaintext, "node", "-e", `const c = require('crypto'), fs = require('fs'), nonce = c.randomBytes(16);
		const aes = c.createCipheriv('aes-256-gcm', c.scryptSync('gemini-cli-oauth', 'agent-01-agent-gemini-cli', 32), nonce);
		const sealed = Buffer.concat([aes.update(fs.readFileSync(0)), aes.final()]);
		fs.writeFileSync(process.argv[1], [nonce, aes.getAuthTag(), sealed].map(b => b.toString('hex')).join(':'))`,
		h.Path("/home/agent/.gemini/gemini-credentials.json"))
	sweepHost(t, h).only(keys...)
}

// The test runs itself again as process 1 of new namespaces, so that the host's proc folder shows only its own children.
func TestAContainersFilesAreReadAsItsProcessSeesThem(t *testing.T) {
	if os.Getpid() != 1 {
		cmd := exec.Command("unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount", os.Args[0], "-test.run=^"+t.Name()+"$")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	h := fixture.New(t)
	h.Must(os.MkdirAll(h.Path("/proc"), 0o755))
	run(t, h, "", "mount", "-t", "proc", "proc", h.Path("/proc"))
	defer run(t, h, "", "umount", h.Path("/proc"))
	keys := slices.Concat(h.Plant("/images/a/app/.env", "A_TOKEN=<SHORT>"), h.Plant("/images/a/cfg/kube", "user: {token: <SHORT>}"))
	h.Link("/images/a/cfg/linked", "/cfg/kube")
	keys = append(keys, h.Plant("/cfg/kube", "X=<GH>")...)
	keys = append(keys, h.Plant("/images/a/var/log/far/away.log", "<GH>")...)
	pid, _ := startHolder(t, h, "contained", func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Env = h.Path("/images/a/app"), append(cmd.Env, "KUBECONFIG=/cfg/linked")
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNS}
	})
	result := sweepHost(t, h)
	result.only(keys...)
	if result.at(keys[0], "/app/.env").PID != pid || result.at(keys[1], "/cfg/kube").Tool != "kubectl" {
		t.Errorf("got %+v", result.Keys)
	}
}
