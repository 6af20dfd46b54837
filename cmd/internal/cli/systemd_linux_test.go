//go:build thirdparty

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/sqlitefile"
)

// shipped builds keysweep as it is released.
func shipped(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "keysweep")
	tool(t, "", "env", "CGO_ENABLED=0", "go", "build", "-o", program, "../../keysweep")
	return program
}

// bootedHost has the accounts root and agent, and that keysweep.
func bootedHost(t *testing.T, keysweep string) *fixture.Host {
	h := fixture.New(t)
	h.Write("/etc/passwd", "root:x:0:0::/root:/bin/sh\nagent:x:1001:1001::/home/agent:/bin/sh\n")
	h.Write("/etc/group", "root:x:0:\nagent:x:1001:\n")
	h.Must(os.Link(keysweep, h.Path("/usr/local/bin/keysweep")))
	return h
}

// boot runs a shell script under a real systemd, and returns what it printed.
func boot(t *testing.T, h *fixture.Host, story string, shares ...string) string {
	t.Helper()
	h.Write("/story.sh", story)
	output, err := exec.Command("unshare", append([]string{"--mount", "sh", "testdata/hosts/boot.sh", h.Root}, shares...)...).CombinedOutput()
	printed, _ := os.ReadFile(h.Path("/var/log/story"))
	if err != nil || len(printed) == 0 {
		t.Fatalf("%v: %s\n%s", err, output, printed)
	}
	return string(printed)
}

func TestSystemdRunsTheInstalledTimer(t *testing.T) {
	t.Parallel()
	h := bootedHost(t, shipped(t))
	h.Plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	h.Write("/etc/keysweep/inventory.yaml", "version: 1\nagents: [{name: bot, user: agent, keys: ["+deleteNotion+"]}]")
	boot(t, h, `
		metrics='/var/log/a "b" %n $c.prom'
		keysweep schedule --install --metrics "$metrics"
		systemctl is-enabled keysweep-verify.timer
		until [ -e "$metrics" ]; do sleep 1; done
		grep 'status="pending"} 1' "$metrics"
		# A run that has findings fails, and must not end the timer.
		until systemctl is-failed keysweep-verify.service; do sleep 1; done
		systemctl show keysweep-verify.timer | grep 'SubState=waiting'`)
}

func TestAUnitIsStoppedForItsDatabaseAndStartedAfterwards(t *testing.T) {
	t.Parallel()
	program := shipped(t)
	t.Run("by its name", func(t *testing.T) { checkStopOfUnit(t, program, "unit: bot.service") })
	t.Run("though the restart command leaves it stopped", func(t *testing.T) {
		checkStopOfUnit(t, program, "user: agent, restart: [systemctl, try-restart, bot.service]")
	})
}

func checkStopOfUnit(t *testing.T, program, agent string) {
	h := bootedHost(t, program)
	key := h.Plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")[0]
	sqlitefile.Run(t, h.Path(transcripts), `PRAGMA journal_mode=WAL; CREATE TABLE thread_items(item_json); INSERT INTO thread_items VALUES ('it is `+key+`')`)
	h.Write("/etc/systemd/system/bot.service", "[Service]\nUser=agent\nRestart=always\nRestartSec=0\nExecStart=/bin/sh -c 'exec sleep infinity <"+transcripts+"'\n")
	h.Write("/etc/keysweep/inventory.yaml", "version: 1\nagents: [{name: bot, "+agent+", keys: ["+deleteNotion+"]}]")
	printed := boot(t, h, `
		chown -R agent: /home/agent
		systemctl start bot.service
		keysweep revoke --yes --no-undo --settle 1s
		systemctl is-active bot.service`)
	for _, want := range []string{"systemctl stop -- bot.service", "done      Overwrite NOTION_API_TOKEN in the database", "Done: run", "\nactive\n"} {
		if !strings.Contains(printed, want) {
			t.Fatalf("no %q in:\n%s", want, printed)
		}
	}
}
