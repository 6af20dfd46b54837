//go:build hostile

package hostile_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// ofAgent declares the agent, so that its access and its configs are read.
func ofAgent(build func(*machine)) func(*machine) {
	return func(m *machine) {
		m.declare("")
		m.Write(home+".claude/settings.json", "{}")
		build(m)
	}
}

func (m *machine) declare(keys string) {
	name := filepath.Join(m.t.TempDir(), "inventory.yaml")
	m.Must(os.WriteFile(name, fmt.Appendf(nil, "version: 1\nagents: [{name: bot, owner: us, user: agent, keys: [%s]}]\n", keys), 0o600))
	m.flags = append(m.flags, "--inventory", name)
}

var readerTrials = []trial{
	{"sudoers-aliases", ofAgent(file("/etc/sudoers", func() string {
		return counting(50_000, "Cmnd_Alias A<i> = A<j>, A<j>\n") + "Cmnd_Alias A50000 = /bin/x\nagent ALL = NOPASSWD: A0\n"
	})), "aliases"},
	{"sudoers-includes", ofAgent(file("/etc/sudoers", func() string { return fill(1<<20, "@include /etc/sudoers\n") })), "includes"},
	{"mcp-servers", ofAgent(file(".claude.json", func() string {
		return `{"mcpServers": {` + counting(50_000, `"s<i>": {"command": "npx", "args": ["mcp-remote", "https://a/<i>"]},`) + "}}"
	})), "servers"},
	{"mcp-projects", ofAgent(file(".claude.json", func() string {
		return `{"projects": {` + counting(50_000, `"/home/agent/p<i>": {"mcpServers": {"a": {"command": "x"}}},`) + "}}"
	})), "servers"},
	{"kubeconfig", ofAgent(file(".kube/config", func() string {
		return "apiVersion: v1\nkind: Config\nusers:\n" + counting(5000, "- {name: u<i>, user: {exec: {command: aws}}}\n") +
			"contexts:\n" + counting(5000, "- {name: c<i>, context: {user: u<i>}}\n")
	})), "rows"},
	{"git-includes", ofAgent(file(".gitconfig", func() string { return fill(1<<20, "[include]\npath = ~/.gitconfig\n") })), "includes"},
	{"ssh-includes", ofAgent(file(".ssh/config", func() string { return fill(1<<20, "Include ~/.ssh/*\n") })), "too many"},
	{"units", ofAgent(func(m *machine) {
		for i := range 20_000 {
			m.Write(fmt.Sprintf(home+".config/systemd/user/a%d.service", i), fmt.Sprintf("[Service]\nExecStart=claude -p\nEnvironmentFile=%%h/e%d\n", i))
		}
	}), "too many"},
	{"unit-continued", ofAgent(file(".config/systemd/user/a.service", func() string { return "[Service]\nExecStart=claude " + fill(large, "a \\\n") })), "too large"},
	{"pointer-globs", func(m *machine) {
		for i := range 50 {
			m.Link(fmt.Sprintf(home+"d/%d", i), ".")
		}
		m.Write(home+".bashrc", "source ~/d"+strings.Repeat("/*", 12)+"\n")
	}, "pattern"},
	{"pointer-braces", func(m *machine) {
		m.Write(home+strings.Repeat("a", 60), "x")
		m.Write(home+".config/systemd/user/a.service", "[Service]\nEnvironmentFile=/home/agent/"+strings.Repeat("{a,a}", 60)+"b\n")
	}, "pattern"},
	{"pointers-in-folders", file(".bashrc", func() string {
		return counting(900, "cd /"+strings.Repeat("a", 200)+"<i>; . ./"+strings.Repeat("b", 200)+"<i>\n")
	}), "too many folders"},
	{"pointers", file(".bashrc", func() string { return counting(20_000, "source /data/<i>\n") }), "paths"},
	{"sqlite-rows", database(`create table t(a); insert into t select 'row ' || value from generate_series(1, 2000000)`), ""},
	{"sqlite-deleted", database(`pragma secure_delete = off; create table t(a, b); insert into t select value, 'ghp_' || substr(hex(randomblob(18)), 1, 36) from generate_series(1, 300000);
		delete from t where a % 2`), "different values"},
	{"sqlite-noise", func(m *machine) {
		database(`create table t(a); insert into t select zeroblob(1000) from generate_series(1, 50000)`)(m)
		data, err := os.ReadFile(m.Path(home + "a.db"))
		m.Must(err)
		for page := 4096; page < len(data); page += 4096 {
			copy(data[page+8:page+4096], mint.Chars(4088, "\x01\x02\x03\x0d\x0f\x21ab"))
		}
		m.Write(home+"a.db", string(data))
	}, ""},
}

func database(statements string) func(*machine) {
	return func(m *machine) { m.Must(exec.Command("sqlite3", m.Path(home+"a.db"), statements).Run()) }
}
