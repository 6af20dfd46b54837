//go:build thirdparty

package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// tool runs a real program. A missing one fails the test, and so does any complaint.
func tool(t *testing.T, input string, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v: %s", words, err, output)
	}
	return string(output)
}

// Each keeps only the value, and lets the text of the file go.
func TestAKeyLingersInNode(t *testing.T) {
	keyLingersAndReturns(t, "node", "--expose-gc", "-e", `globalThis.key = require("fs").readFileSync(process.argv[1]).subarray(17, 49).toString();
		gc(); console.log("ready"); process.stdin.resume()`)
}

func TestAKeyLingersInPython(t *testing.T) {
	keyLingersAndReturns(t, "python3", "-c", `import sys; key = open(sys.argv[1]).read().split("=")[1].strip(); print(flush=True); sys.stdin.read()`)
}

func TestPrometheusAcceptsTheMetricsAndTheRules(t *testing.T) {
	m := newMachine(t, "")
	m.run(0, "verify", "--metrics", "keysweep.prom")
	metrics, err := os.ReadFile(m.file("keysweep.prom"))
	m.Must(err)
	tool(t, string(metrics), "promtool", "check", "metrics")
	m.feed("", 3, "gateway", "audit", "-", "--metrics", "audit.prom")
	ofAudit, err := os.ReadFile(m.file("audit.prom"))
	m.Must(err)
	tool(t, string(ofAudit), "promtool", "check", "metrics")
	const rules = "../../../deploy/prometheus/keysweep.rules"
	tool(t, "", "promtool", "check", "rules", rules+".yml")
	tool(t, "", "promtool", "test", "rules", rules+".test.yml")
	text, err := os.ReadFile(rules + ".yml")
	m.Must(err)
	for _, name := range regexp.MustCompile(`keysweep_\w+`).FindAllString(string(text), -1) {
		m.has(string(metrics)+string(ofAudit), "\n"+name+"{")
	}
}

// printedFiles cuts what schedule prints into its files.
func printedFiles(m *machine, args ...string) []string {
	cmd := exec.Command("keysweep", append([]string{"schedule"}, args...)...)
	cmd.Dir = m.work
	output, err := cmd.Output()
	m.Must(err)
	return strings.Split(string(output), "\n# /")
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	m := newMachine(t, "")
	units := []string{m.file("keysweep-verify.service"), m.file("keysweep-verify.timer")}
	for i, content := range printedFiles(m, "--scheduler", "systemd", "--metrics", `a "b" %n $c\.prom`) {
		m.Must(os.WriteFile(units[i], []byte("#"+content), 0o644))
	}
	if complaints := tool(t, "", "systemd-analyze", "verify", units[0], units[1]); strings.Contains(complaints, "keysweep") {
		t.Error(complaints)
	}
}

// cron runs in namespaces of its own, with this one crontab, and ends with them. It needs root and up to a minute.
func TestCronRunsTheCrontab(t *testing.T) {
	m := newMachine(t, deleteNotion)
	m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	metrics := m.file(`it's 100% $fine.prom`)
	crontab := printedFiles(m, "--scheduler", "cron", "--every", "1m", "--root", m.Root, "-i", "default-inventory.yaml", "--metrics", metrics)[0]
	tool(t, crontab, "unshare", "--pid", "--fork", "--kill-child", "--mount", "--net", "sh", "-ec", `
		for dir in /run /etc/cron.d /var/spool/cron; do mount -t tmpfs -o mode=755 none $dir; done
		mount --bind /dev/null /etc/crontab
		cat >/etc/cron.d/keysweep-verify
		cron
		for i in $(seq 150); do [ -e "$0" ] && exit; sleep 1; done
		exit 1`, metrics)
	written, err := os.ReadFile(metrics)
	m.Must(err)
	m.has(string(written), `status="pending"} 1`)
}
