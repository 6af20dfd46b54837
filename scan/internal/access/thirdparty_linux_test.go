//go:build thirdparty

package access

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// askSudo runs in namespaces of its own, with the fixture's /etc over the
// machine's. It prints what sudo lets the agent do with each program, as root.
const askSudo = `
hostname "$1"
mount --bind "$0/etc" /etc
for dir in /run /var/lib/sudo /var/log; do mount -t tmpfs -o mode=755 none $dir; done
for program in id true uname; do
	if setpriv --reuid 70001 --regid 70001 --init-groups sudo -n /usr/bin/$program >/dev/null; then echo free
	elif sudo -l -U agent /usr/bin/$program >/dev/null; then echo asked
	else echo denied; fi
done`

var (
	probes = []string{"id", "true", "uname"}
	// levels are in the order of what they give.
	levels = []string{"denied", "asked", "free"}
)

// compareWithSudo returns sudo's level and ours for each of the probes.
func compareWithSudo(t *testing.T, sudoers string, included files) (theirs, ours []int) {
	content := sudoersFilesOf("Defaults !syslog, !mailerpath, !fqdn\n"+sudoers, included)
	content["/etc/passwd"] = "root:x:0:0::/:/bin/sh\nagent:x:70001:70001::/:/bin/sh\ndeploy:x:70002:70002::/:/bin/sh\n"
	content["/etc/nsswitch.conf"] = "passwd: files\ngroup: files\nhosts: files\nnetgroup: files\nsudoers: files\n"
	content["/etc/hosts"] = "127.0.0.1 " + hostName + "\n"
	content["/etc/pam.d/sudo"] = "auth required pam_deny.so\naccount required pam_permit.so\nsession required pam_permit.so\n"
	m := newMachine(t, content)
	ways, gaps := m.find(t.Context())
	var complaints strings.Builder
	cmd := exec.Command("unshare", "--mount", "--uts", "--net", "sh", "-ec", askSudo, m.Root, hostName)
	cmd.Env, cmd.Stderr = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}, &complaints
	output, err := cmd.Output()
	if err != nil || len(gaps) > 0 || strings.Contains(complaints.String(), "syntax error") {
		t.Fatalf("%v, %v: %s\n%s", err, gaps, &complaints, sudoers)
	}
	for i, word := range strings.Fields(string(output)) {
		level := 0
		for _, way := range ways {
			programs, terms, asRoot := strings.Cut(strings.TrimPrefix(way.Detail, "sudo runs "), " as root ")
			if asRoot && (programs == anything || slices.Contains(strings.Split(programs, ", "), probes[i])) {
				level = max(level, 1+strings.Count(terms, "without a password"))
			}
		}
		theirs, ours = append(theirs, slices.Index(levels, word)), append(ours, level)
	}
	return theirs, ours
}

// It needs root.
func TestTheRealSudoAgrees(t *testing.T) {
	if _, err := exec.LookPath("sudo"); err != nil {
		t.Fatal(err)
	}
	// In these, the row says more than the probes show, or says it in other words.
	differs := []string{"SUSE's own", "a netgroup", "addresses", "all but one", "continued", "arguments are not shown", "many"}
	for _, c := range sudoersCases {
		t.Run(c.name, func(t *testing.T) {
			theirs, ours := compareWithSudo(t, c.sudoers, c.included)
			if slices.Equal(theirs, ours) == slices.Contains(differs, c.name) {
				t.Errorf("for %v, sudo gives %v, and we give %v", probes, theirs, ours)
			}
		})
	}
	t.Run("drawn policies", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 100 {
			sudoers := drawPolicy(random)
			theirs, ours := compareWithSudo(t, sudoers, nil)
			for i := range probes {
				if ours[i] < theirs[i] {
					t.Errorf("for %s, sudo gives %s, and we give %s:\n%s", probes[i], levels[theirs[i]], levels[ours[i]], sudoers)
				}
			}
		}
	})
}

func drawPolicy(random *rand.Rand) string {
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	list := func(of ...string) string {
		return one("", one("", "!")+one(of...)+", ") + one("", "", "", "!") + one(of...)
	}
	users, programs := []string{"agent", "deploy", "%ops", "%wheel", "#70001", "ALL"}, []string{"/usr/bin/id", "/usr/bin/true", "ALL"}
	policy := fmt.Sprintf("User_Alias U = %s\nCmnd_Alias C = %s\n", list(users...), list(programs...))
	policy += one("", "Defaults !authenticate\n", "Defaults:U !authenticate\n", "Defaults>root !authenticate\n")
	for range 4 {
		policy += fmt.Sprintf("%s %s = %s %s %s\n", list(append(users, "U")...), list("ALL", "web1", "w*", "db1"),
			one("", "(ALL)", "(root)", "(deploy)", "(ALL:ALL)", "(ALL, !root)"), one("", "NOPASSWD:", "PASSWD:"), list(append(programs, "C")...))
	}
	return policy
}

func TestAnACLOpensASocket(t *testing.T) {
	m := newMachine(t, nil)
	m.socket("/run/docker.sock", 0o600)
	if output, err := exec.Command("setfacl", "-m", "u:70001:rw", m.Path("/run/docker.sock")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	m.expect("docker-socket /run/docker.sock:0 pid 0: …an ACL…")
}

// Root reads every file, so the test runs itself again without root's capabilities.
func TestWhatKeysweepCannotReadIsAGap(t *testing.T) {
	if os.Geteuid() == 0 && os.Getenv("WITHOUT_CAPABILITIES") == "" {
		cmd := exec.Command("setpriv", "--bounding-set=-all", "--inh-caps=-all", os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "WITHOUT_CAPABILITIES=1")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	m := newMachine(t, files{"/etc/sudoers": "agent ALL = ALL", home + "/.kube/config": kubeconfig})
	m.chmod("/etc/sudoers", 0)
	m.chmod(home+"/.kube/config", 0o044)
	m.expect("gap /etc/sudoers: permission denied", "gap "+home+"/.kube/config: permission denied")
}

// It needs root, to give files to the agent.
func TestASudoersOfTheAgentsOwnOpensNothingForIt(t *testing.T) {
	m := newMachine(t, files{"/image/etc/sudoers": "@include /closed/a\n", "/image/closed/a": "ALL ALL = ALL\n"})
	m.Link("/image/etc/sudoers-rs", "/closed/a")
	m.contain(m.process())
	m.expect("sudo /closed/a:1 …", "sudo /etc/sudoers-rs:1 …")
	for _, name := range lines("/image/etc", "/image/etc/sudoers") {
		m.Must(os.Chown(m.Path(name), agentID, agentID))
	}
	m.expect()
}
