package access

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestForbiddenPrograms(t *testing.T) {
	with := func(name string, mode os.FileMode, more ...func(*machine)) func(*machine) {
		return func(m *machine) {
			m.Forbidden = lines("kubectl", "/opt/terraform")
			m.program(name, mode)
			for _, prepare := range more {
				prepare(m)
			}
		}
	}
	tell(t, []story{
		{name: "the system's PATH", prepare: with("/usr/bin/kubectl", 0o755, func(m *machine) { m.Link("/bin", "usr/bin") }),
			want: lines("forbidden-program /usr/bin/kubectl:0 pid 0: may run kubectl, which is on the system's PATH")},
		{name: "/etc/environment", files: files{"/etc/environment": "PATH=\"/opt/k:/bin\"\n"}, prepare: with("/opt/k/kubectl", 0o755), want: lines("forbidden-program /opt/k/kubectl:0 …")},
		{name: "not on its own PATH", env: lines("PATH=/opt/bin"), prepare: with("/usr/bin/kubectl", 0o755)},
		{name: "the working folder", env: lines("PATH=/bin:"), prepare: with("/srv/app/kubectl", 0o755), want: lines("forbidden-program /srv/app/kubectl:0 pid 100: …its PATH")},
		{name: "not for it to run", prepare: with("/usr/bin/kubectl", 0o754)},
		{name: "a folder", prepare: with("/usr/bin/kubectl/x", 0o755)},
		{name: "by path", prepare: with("/opt/terraform", 0o755), want: lines("forbidden-program /opt/terraform:0 …")},
		{name: "a link", prepare: with("/opt/v1", 0o755, func(m *machine) { m.Link("/usr/bin/kubectl", "/opt/v1") }), want: lines("forbidden-program /usr/bin/kubectl:0 …")},
		{name: "a link out of the root", prepare: with("/opt/v1", 0o755, func(m *machine) { m.Link("/usr/bin/kubectl", m.Path("/opt/v1")) })},
		{name: "in its container", env: lines("PATH=/bin"), prepare: with("/image/bin/kubectl", 0o755, func(m *machine) { m.contain(m.Processes[0]) }),
			want: lines("forbidden-program /bin/kubectl:0 pid 100: …")},
		{name: "outside its container", env: lines("PATH=/bin"), prepare: with("/bin/kubectl", 0o755, func(m *machine) {
			m.Write("/image/app", "")
			m.contain(m.Processes[0])
		})},
	})
}

func TestFilesThatTheAgentChooses(t *testing.T) {
	const config = home + "/.kube/config"
	tell(t, []story{
		{name: "a link to a closed folder", files: files{"/closed/config": kubeconfig}, prepare: func(m *machine) { m.Link(config, "/closed/config") }},
		{name: "another's file", files: files{config: kubeconfig}, prepare: func(m *machine) { m.chmod(config, 0o600) }},
		{name: "a link to an open file", files: files{"/srv/config": kubeconfig}, prepare: func(m *machine) { m.Link(config, "/srv/config") }, want: lines("kube-exec " + config + ":5 …")},
		{name: "a pipe", prepare: func(m *machine) { m.Must(unix.Mkfifo(m.Path(config), 0o666)) }},
		{name: "too large", files: files{config: ""}, prepare: func(m *machine) { m.Must(os.Truncate(m.Path(config), 1<<30)) }, want: lines("gap " + config + ": too large…")},
		{name: "too deep", prepare: func(m *machine) { m.process().Cwd = strings.Repeat("/a", 100) }, want: lines("gap /a/…: too deep…")},
		{name: "a key for a name", prepare: func(m *machine) {
			m.keys = lines(mint.GitHub())
			m.Write("/srv/"+m.keys[0], "users: [{user: {exec: {command: aws}}}]")
			m.chmod("/srv/"+m.keys[0], 0o644)
			m.process("KUBECONFIG=/srv/" + m.keys[0])
		}, want: lines("kube-exec /srv/…*:1 …")},
		{name: "many processes, one row", files: files{config: kubeconfig, "/image" + config: kubeconfig}, prepare: func(m *machine) {
			m.process("KUBECONFIG=" + config)
			m.contain(m.process("HOME=" + home))
		}, want: lines("kube-exec " + config + ":5 pid 0: …")},
	})
}

func TestAFloodOfOneKindHidesNoOther(t *testing.T) {
	m := newMachine(t, files{
		home + "/.kube/config": "users:\n" + strings.Repeat("- user: {exec: {command: a}}\n", 2*limits.AccessRows),
		home + "/.gitconfig":   "[credential]\nhelper = cache\n",
	})
	ways, gaps := m.find(t.Context())
	if len(ways) != limits.AccessRows+1 || ways[limits.AccessRows].Kind != declared.AccessCredentialHelper || len(gaps) != 1 {
		t.Errorf("got %d ways and %v", len(ways), gaps)
	}
}

func TestASearchThatIsCutShortIsAGap(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, gaps := newMachine(t, nil).find(ctx); len(gaps) != 1 {
		t.Errorf("got %v", gaps)
	}
}

func BenchmarkFind(b *testing.B) {
	m := newMachine(b, files{
		"/etc/sudoers": sudoersCases[0].sudoers, "/etc/sudoers.d/README": strings.Repeat("# About this folder\n", 20), "/etc/ssh/ssh_config": "Host *\n  SendEnv LANG\n",
		home + "/.gitconfig": "[user]\nname = Agent\n", home + "/.kube/config": kubeconfig, home + "/.claude/settings.json": `{"model": "a"}`, "/srv/app/.git/config": "[core]\nbare = false\n",
	})
	m.Forbidden = lines("kubectl", "terraform")
	m.socket("/run/docker.sock", 0o660)
	for i := range 5 {
		m.giveGroup(m.process("PATH=/usr/local/bin:/usr/bin:/bin", "HOME="+home, fmt.Sprint("N=", i)), 70010)
	}
	m.find(b.Context())
	root, err := hostfs.New(m.Root)
	m.Must(err)
	defer func() { _ = root.Close() }()
	for b.Loop() {
		Find(b.Context(), root, nil, hostName, m.Subject)
	}
}
