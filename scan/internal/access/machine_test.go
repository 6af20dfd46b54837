package access

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

const (
	agentID  = 70001
	hostName = "web1.example.com"
	home     = "/home/agent"
)

type files = map[string]string

// A machine has an agent that owns none of its files and is in the group "ops".
// The files belong to the group "docker", which the agent is not in.
type machine struct {
	*fixture.Host
	Subject
	t testing.TB
	// keys were planted, and must not be in any result.
	keys []string
}

func newMachine(t testing.TB, content files) *machine {
	m := &machine{Host: fixture.New(t), t: t}
	m.Account = hostfs.Account{Name: "agent", Home: home, UID: agentID, Groups: []uint32{agentID, 70010}}
	m.ProcDir = m.Path("/proc")
	m.Write("/etc/group", fmt.Sprintf("agent:x:70001:\nops:x:70010:agent\nwheel:x:70011:deploy\ndocker:x:%d:\n", m.filesGroup()))
	for name, template := range content {
		m.keys = append(m.keys, m.Plant(name, template)...)
	}
	m.Must(filepath.WalkDir(m.Root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			return os.Chmod(name, 0o644) // whatever the umask
		}
		return err
	}))
	return m
}

func (m *machine) filesGroup() uint32 {
	root, err := hostfs.New(m.Root)
	m.Must(err)
	defer func() { _ = root.Close() }()
	_, info, err := root.Stat("/")
	m.Must(err)
	return info.GID
}

func (m *machine) chmod(name string, mode os.FileMode) { m.Must(os.Chmod(m.Path(name), mode)) }

func (m *machine) program(name string, mode os.FileMode) {
	m.Write(name, "")
	m.chmod(name, mode)
}

// socket makes one that nothing listens on. It is bound elsewhere, as an address must be short.
func (m *machine) socket(name string, mode os.FileMode) {
	short, err := os.MkdirTemp("", "s")
	m.Must(err)
	listener, err := net.Listen("unix", short+"/s")
	m.Must(err)
	m.Must(os.Rename(short+"/s", m.Path(name)))
	m.Must(listener.Close())
	m.Must(os.Remove(short))
	m.chmod(name, mode)
}

func (m *machine) process(env ...string) *procs.Process {
	p := &procs.Process{PID: 100 + len(m.Processes), UID: m.Account.UID, Cwd: "/srv/app", Env: env}
	m.Processes = append(m.Processes, p)
	return p
}

// contain gives p the folder /image for its root.
func (m *machine) contain(p *procs.Process, mounts ...string) {
	p.Container, p.View = "0123456789ab", &procs.View{ID: "image", Root: m.Path("/image"), Mounts: mounts}
}

func (m *machine) giveGroup(p *procs.Process, id uint32) {
	m.Write(fmt.Sprintf("/proc/%d/status", p.PID), fmt.Sprintf("Name:\tnode\nGid:\t70001\t70001\t70001\t70001\nGroups:\t%d \n", id))
}

// find opens every folder to all, but for those named "closed".
func (m *machine) find(ctx context.Context) ([]Access, []Gap) {
	m.Must(filepath.WalkDir(m.Root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "closed" {
			return os.Chmod(name, 0o700)
		}
		return os.Chmod(name, 0o755)
	}))
	root, err := hostfs.New(m.Root)
	m.Must(err)
	defer func() { _ = root.Close() }()
	return Find(ctx, root, nil, hostName, m.Subject)
}

// expect takes a line for each way and then each gap. A "…" in one stands for any text.
func (m *machine) expect(want ...string) {
	m.t.Helper()
	ways, gaps := m.find(m.t.Context())
	var got []string
	for _, way := range ways {
		got = append(got, fmt.Sprintf("%s %s:%d pid %d: %s", way.Kind, way.Path, way.Line, way.PID, way.Detail))
	}
	for _, gap := range gaps {
		got = append(got, fmt.Sprintf("gap %s: %s", gap.Path, gap.Reason))
	}
	same := len(got) == len(want)
	for i := 0; same && i < len(got); i++ {
		same = fits(got[i], want[i])
	}
	text := strings.Join(got, "\n")
	if !same {
		m.t.Errorf("got:\n%s\nwant:\n%s", text, strings.Join(want, "\n"))
	}
	for _, key := range m.keys {
		if fixture.Leaked(text, key) {
			m.t.Errorf("a key is in the result:\n%s", text)
		}
	}
}

func fits(text, pattern string) bool {
	start, rest, open := strings.Cut(pattern, "…")
	text, ok := strings.CutPrefix(text, start)
	if !ok || !open {
		return ok && text == ""
	}
	for at := range len(text) + 1 {
		if fits(text[at:], rest) {
			return true
		}
	}
	return false
}

// A story is a machine and what is to be found on it.
type story struct {
	name  string
	files files
	// env makes a process.
	env     []string
	prepare func(*machine)
	want    []string
}

// tell runs each story as it is, and with its files as a Windows editor saves them.
func tell(t *testing.T, stories []story) {
	for _, s := range stories {
		for _, style := range []struct{ name, mark, lineEnd string }{{"plain", "", "\n"}, {"BOM and CRLF", "\ufeff", "\r\n"}} {
			t.Run(s.name+"/"+style.name, func(t *testing.T) {
				content := files{}
				for name, text := range s.files {
					content[name] = style.mark + strings.ReplaceAll(text, "\n", style.lineEnd)
				}
				m := newMachine(t, content)
				if s.env != nil {
					m.process(s.env...)
				}
				if s.prepare != nil {
					s.prepare(m)
				}
				m.expect(s.want...)
			})
		}
	}
}

func lines(all ...string) []string { return all }
