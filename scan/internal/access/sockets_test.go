package access

import (
	"os"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/limits"
)

func TestEngines(t *testing.T) {
	const socket = "/run/docker.sock"
	with := func(name string, mode os.FileMode) func(*machine) {
		return func(m *machine) { m.socket(name, mode) }
	}
	stories := []story{
		{name: "not in the group", prepare: with(socket, 0o660)},
		{name: "readable only", prepare: with(socket, 0o664)},
		{name: "no socket", prepare: func(m *machine) { m.program(socket, 0o666) }},
		{name: "in the group", prepare: func(m *machine) {
			m.socket(socket, 0o660)
			m.Link("/var/run", "/run")
			m.Account.Groups = append(m.Account.Groups, m.filesGroup())
		}, want: lines("docker-socket /run/docker.sock:0 pid 0: controls Docker through its socket, as it is in group docker")},
		{name: "a process keeps the group", prepare: func(m *machine) {
			m.socket(socket, 0o660)
			m.giveGroup(m.process(), m.filesGroup())
		}, want: lines("docker-socket …a running process has group docker")},
		{name: "named", env: lines("DOCKER_HOST=unix:///srv/d.sock"), prepare: with("/srv/d.sock", 0o666), want: lines("docker-socket /srv/d.sock:0 pid 100: …anyone…")},
		{name: "in a closed folder", env: lines("DOCKER_HOST=unix:///closed/d.sock"), prepare: with("/closed/d.sock", 0o666)},
		{name: "over the network", env: lines("DOCKER_HOST=tcp://me:pass/word@build:2375/x", "CONTAINER_HOST=ssh://core@pod/run/p.sock"),
			want: lines("docker-socket ssh://pod:0 …", "docker-socket tcp://build:2375:0 …DOCKER_HOST names it")},
		{name: "a context", files: files{home + "/.docker/contexts/meta/a/meta.json": `{"Endpoints": {"docker": {"Host": "tcp://build:2376"}}}`}, want: lines("docker-socket tcp://build:2376:0 …")},
		{name: "mounted under another name", prepare: func(m *machine) {
			m.socket(socket, 0o660)
			m.Must(os.Link(m.Path(socket), m.Path("/image/engine")))
			p := m.process()
			m.contain(p, "/", "/engine")
			m.giveGroup(p, m.filesGroup())
		}, want: lines("docker-socket /engine:0 pid 100: …")},
		{name: "mounted deep down", prepare: func(m *machine) {
			m.socket(socket, 0o666)
			m.Write("/image/mnt/a/b/c/other", "")
			m.Must(os.Link(m.Path(socket), m.Path("/image/mnt/a/b/c/engine")))
			m.contain(m.process(), "/", "/mnt/a/b/c/other", "/mnt/a/b/c/engine")
		}, want: lines("docker-socket /mnt/a/b/c/engine:0 pid 100: …", "docker-socket /run/docker.sock:0 pid 0: …")},
		{name: "mounted with the machine's root, and its many mounts", prepare: func(m *machine) {
			m.socket(socket, 0o666)
			m.Write("/image/host/run/other", "")
			m.Must(os.Link(m.Path(socket), m.Path("/image/host"+socket)))
			m.contain(m.process(), append(lines("/", "/host"), slices.Repeat(lines("/host/var/lib/kubelet/pods/a"), limits.AccessLookups)...)...)
		}, want: lines("docker-socket /host/run/docker.sock:0 pid 100: …", "docker-socket /run/docker.sock:0 pid 0: …")},
		{name: "root", files: files{"/etc/sudoers": "ALL ALL = ALL"}, prepare: func(m *machine) {
			m.socket(socket, 0o666)
			m.Account.UID = 0
			m.process()
		}, want: lines("root /:0 pid 0: …")},
		{name: "root in a container", prepare: func(m *machine) {
			m.socket("/image"+socket, 0o600)
			p := m.process()
			p.UID = 0
			m.contain(p)
		}, want: lines("root /:0 pid 100: …", "docker-socket /run/docker.sock:0 pid 100: …it is root")},
	}
	for _, name := range lines("/run/user/70001/docker.sock", "/run/user/70001/podman/podman.sock", home+"/.docker/desktop/docker.sock",
		"/run/containerd/containerd.sock", "/run/crio/crio.sock", "/var/snap/lxd/common/lxd/unix.socket", "/var/lib/incus/unix.socket") {
		stories = append(stories, story{name: name, prepare: with(name, 0o666), want: lines("docker-socket " + name + ":0 pid 0: …")})
	}
	tell(t, stories)
}

func TestSSHAgents(t *testing.T) {
	with := func(name string) func(*machine) { return func(m *machine) { m.socket(name, 0o666) } }
	tell(t, []story{
		{name: "gone", env: lines("SSH_AUTH_SOCK=/tmp/ssh-abc/agent.1")},
		{name: "another's", env: lines("SSH_AUTH_SOCK=/srv/s"), prepare: func(m *machine) { m.socket("/srv/s", 0o600) }},
		{name: "another's, in the usual place", prepare: with("/tmp/ssh-abc/agent.1")},
		{name: "through a link", env: lines("SSH_AUTH_SOCK=/srv/link"), prepare: func(m *machine) {
			m.socket("/tmp/ssh-abc/agent.1", 0o666)
			m.Link("/srv/link", "/tmp/ssh-abc/agent.1")
		}, want: lines("ssh-agent /tmp/ssh-*/agent.*:0 pid 100: …SSH_AUTH_SOCK names it")},
		{name: "in a container", env: lines("SSH_AUTH_SOCK=/ssh-agent"), prepare: func(m *machine) {
			m.socket("/image/ssh-agent", 0o666)
			m.contain(m.Processes[0])
		}, want: lines("ssh-agent /ssh-agent:0 pid 100: …")},
		{name: "IdentityAgent", files: files{home + "/.ssh/config": "Include conf.d/* config\n", home + "/.ssh/conf.d/a": "Host x\n  identityagent = \"~/my agent\"\n"},
			prepare: with(home + "/my agent"), want: lines("ssh-agent /home/agent/my agent:0 …IdentityAgent names it")},
		{name: "IdentityAgent from a variable", files: files{"/etc/ssh/ssh_config": "IdentityAgent ${DIR}/%u\nIdentityAgent none\n"}, env: lines("DIR=/srv"),
			prepare: with("/srv/agent"), want: lines("ssh-agent /srv/agent:0 pid 100: …")},
	})
}

func TestSSHAgentsThatItOwns(t *testing.T) {
	m := newMachine(t, nil)
	m.Account.UID = uint32(os.Geteuid())
	m.process("XDG_RUNTIME_DIR=/run/mine")
	for _, name := range lines("/tmp/ssh-abc/agent.1", "/tmp/ssh-def/agent.2", home+"/.ssh/agent/s.a.agent.b", "/run/mine/gcr/ssh", "/run/mine/gnupg/S.gpg-agent.ssh") {
		m.socket(name, 0o600)
	}
	check := func(want ...string) {
		t.Helper()
		ways, _ := m.find(t.Context())
		var got []string
		for _, way := range ways {
			if way.Kind == declared.AccessSSHAgent {
				got = append(got, way.Path)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(home+"/.ssh/agent/*", "/run/mine/gcr/ssh", "/tmp/ssh-*/agent.*")
	m.Plant(home+"/.gnupg/sshcontrol", "# keys\n<HEX>00000000 0\n")
	check(home+"/.ssh/agent/*", "/run/mine/gcr/ssh", "/run/mine/gnupg/S.gpg-agent.ssh", "/tmp/ssh-*/agent.*")
}
