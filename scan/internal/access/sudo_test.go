package access

import (
	"fmt"
	"strings"
	"testing"
)

const (
	free     = " as root without a password"
	asked    = " as root with a password"
	anything = "any command"
	unsure   = ", if the rule applies…"
)

// sudoersCases are also put to the real sudo. Each want is what follows "sudo runs ".
var sudoersCases = []struct {
	name, sudoers string
	included      files
	want          []string
}{
	{"Debian's own", "Defaults\tenv_reset\nDefaults secure_path=\"/usr/sbin:/usr/bin\"\n#Defaults:%sudo env_keep += \"A\"\nroot\tALL=(ALL:ALL) ALL\n%sudo ALL=(ALL:ALL) ALL\n@includedir /etc/sudoers.d", nil, nil},
	{"Red Hat's own", "Defaults   !visiblepw\nDefaults    env_keep += \"MAIL PS1\"\nDefaults    secure_path = /sbin:/bin\n%wheel ALL=(ALL) ALL\n## Read drop-ins\n#includedir /etc/sudoers.d", nil, nil},
	{"SUSE's own", "Defaults targetpw\nALL ALL=(ALL) ALL", nil, nil},
	{"by name", "agent ALL=(ALL) NOPASSWD:ALL", nil, lines(anything + free)},
	{"in other letters", "Agent ALL = ALL", nil, lines(anything + asked)},
	{"quoted and escaped", "\"agent\" ALL = /usr/bin/id\nag\\x65nt ALL = /usr/bin/true", nil, lines("id"+asked, "true"+asked)},
	{"by id", "#70001 ALL = ALL # all of it\n#70002 ALL = NOPASSWD: ALL", nil, lines(anything + asked)},
	{"by group", "%ops ALL = ALL", nil, lines(anything + asked + ", for group ops")},
	{"by primary group's id", "%#70001 ALL = ALL", nil, lines(anything + asked + ", for group #70001")},
	{"commented out", "# agent ALL = ALL\n#agent ALL = ALL\n #include other", files{"other": "agent ALL = ALL"}, nil},
	{"a comment is not continued", "# note \\\nagent ALL = ALL", nil, lines(anything + asked)},
	{"continued", "deploy, \\\n  agent ALL = \\ \n NOPASSWD: /usr/bin/id -u \\\n -n, \\\n /usr/bin/true", nil, lines("id, true" + free)},
	{"all but it", "ALL, !agent ALL = ALL", nil, nil},
	{"only a negation", "!deploy ALL = ALL", nil, nil},
	{"negated, then named", "!agent, %ops ALL = ALL", nil, lines(anything + asked + "…")},
	{"negated twice", "!!agent ALL = ALL", nil, lines(anything + asked)},
	{"aliases", "User_Alias A = deploy : B = A, %ops\nHost_Alias H = db, web*\nCmnd_Alias C = /usr/bin/id, D\nCmd_Alias D = /usr/bin/true\nB H = NOPASSWD: C", nil, lines("id, true" + free)},
	{"an alias defined later", "A ALL = ALL\nUser_Alias A = agent", nil, lines(anything + asked)},
	{"a negated alias that negates", "User_Alias A = ALL, !agent\n!A ALL = ALL", nil, lines(anything + asked)},
	{"aliases in a loop", "User_Alias A = agent, B\nUser_Alias B = A\nCmnd_Alias C = C, /usr/bin/id\nB ALL = C", nil, lines("id" + asked)},
	{"an unknown alias is a name", "AGENT ALL = ALL", nil, lines(anything + asked)},
	{"another host", "agent db1, web1.example.org = ALL\nagent ALL, !web1 = ALL", nil, nil},
	{"several hosts", "agent db1 = NOPASSWD: ALL : WEB1.example.com = /usr/bin/id", nil, lines("id" + asked)},
	{"tags carry on, but not past a colon", "agent ALL = NOPASSWD:SETENV: /usr/bin/id, /usr/bin/true : ALL = /usr/bin/uname", nil, lines("id, true"+free, "uname"+asked)},
	{"a tag is undone", "agent ALL = NOPASSWD: /usr/bin/id, PASSWD : /usr/bin/true", nil, lines("id"+free, "true"+asked)},
	{"the last asks", "agent ALL = NOPASSWD: ALL\nagent ALL = (ALL) ALL", nil, lines(anything + asked)},
	{"the last denies", "agent ALL = (ALL) NOPASSWD: ALL\nagent ALL = (ALL) !ALL", nil, nil},
	{"denied only as root", "agent ALL = (ALL) NOPASSWD: ALL\nagent ALL = (deploy) !ALL", nil, lines(anything + free)},
	{"denied before", "agent ALL = !ALL\nagent ALL = /usr/bin/id", nil, lines("id" + asked)},
	{"all but one", "agent ALL = ALL, !/usr/bin/id", nil, lines(anything + asked)},
	{"denied by folder", "agent ALL = /usr/bin/id, !/usr/bin/, /usr/bin/true, !/usr/bin/t*", nil, nil},
	{"denied with some arguments", "agent ALL = /usr/bin/id, !/usr/bin/id -u", nil, lines("id" + asked)},
	{"arguments are not shown", "agent ALL = /usr/bin/id --key=<GH> a\\,b\\:c, /usr/bin/true \"\"", nil, lines("id, true" + asked)},
	{"patterns", "agent ALL = ^/usr/bin/(id|true)$ ^-[a-z]{1,2}$, /usr/sbin/, sudoedit /etc/motd", nil, lines("^/usr/bin/(id|true)$, /usr/sbin/, sudoedit" + asked)},
	{"many", "agent ALL = /a, /b, /c, /d, /e, /usr/bin/id", nil, lines("a, b, c, d and 2 other programs" + asked)},
	{"options", "agent ALL = (root : ops) CWD=* TIMEOUT=1h NOPASSWD: /usr/bin/id", nil, lines("id" + free)},
	{"a digest", "agent ALL = /usr/bin/id, sha224:" + strings.Repeat("0", 56) + " !/usr/bin/id", nil, lines("id" + asked)},
	{"as others", "agent ALL = (deploy) /usr/bin/id, (:wheel) /usr/bin/true, (ALL, !root) /usr/bin/uname", nil, lines("id, true, uname as another user or group with a password")},
	{"a runas alias", "Runas_Alias R = #0\nagent ALL = (R) ALL", nil, lines(anything + asked)},
	{"no authentication", "agent ALL = ALL\nDefaults:%ops !lecture, !authenticate", nil, lines(anything + free)},
	{"no authentication for others", "Defaults:deploy !authenticate\nDefaults@db1 !authenticate\nDefaults>deploy !authenticate\nagent ALL = ALL", nil, lines(anything + asked)},
	{"authentication again", "Defaults !authenticate\nDefaults:agent authenticate\nagent ALL = ALL", nil, lines(anything + asked)},
	{"a tag beats a default", "Defaults !authenticate\nagent ALL = PASSWD: ALL", nil, lines(anything + asked)},
	{"no authentication for a command", "Defaults!/usr/bin/id !authenticate\nDefaults authenticate\nagent ALL = /usr/bin/id, /usr/bin/true", nil, lines("id"+free, "true"+asked)},
	{"an exempt group", "Defaults exempt_group=ops\nagent ALL = PASSWD: ALL", nil, lines(anything + free)},
	{"a netgroup", "+bots ALL = ALL", nil, lines(anything + asked + unsure)},
	{"addresses", "agent 192.0.2.0/24, 2001:db8::/32 = ALL", nil, lines(anything + asked + unsure)},
	{"a netgroup takes nothing away", "agent ALL = ALL\n+bots ALL = !ALL", nil, lines(anything + asked)},
	{"nor does a dated rule", "agent ALL = ALL\nagent ALL = NOTAFTER=20200101000000Z !ALL", nil, lines(anything + asked)},
	{"includes", "@include \"a b\"\n#include /etc/for.%h", files{"a b": "agent ALL = /usr/bin/id", "for.web1": "agent ALL = /usr/bin/true"}, lines("id"+asked, "true"+asked)},
	{"a folder, in order", "#includedir /etc/sudoers.d/", files{"sudoers.d/10": "agent ALL = NOPASSWD: ALL", "sudoers.d/9": "agent ALL = ALL"}, lines(anything + asked)},
	{"names that sudo skips", "@includedir sudoers.d", files{"sudoers.d/a.conf": "agent ALL = ALL", "sudoers.d/a~": "agent ALL = ALL", "sudoers.d/sub/a": "agent ALL = ALL"}, nil},
}

func sudoersFilesOf(sudoers string, included files) files {
	all := files{"/etc/sudoers": sudoers + "\n"}
	for name, text := range included {
		all["/etc/"+name] = text + "\n"
	}
	return all
}

func TestSudoers(t *testing.T) {
	var stories []story
	for _, c := range sudoersCases {
		s := story{name: c.name, files: sudoersFilesOf(c.sudoers, c.included)}
		for _, want := range c.want {
			s.want = append(s.want, "sudo /etc/… pid 0: sudo runs "+want)
		}
		stories = append(stories, s)
	}
	tell(t, stories)
}

func TestSudoAndTheRestOfTheMachine(t *testing.T) {
	const forWheel, unit = "\n%wheel ALL = ALL\n", "/etc/systemd/system/bot@.service"
	doubling := "User_Alias A0 = deploy\n"
	for i := range 40 {
		doubling += fmt.Sprintf("User_Alias A%d = A%d, A%[2]d\n", i+1, i)
	}
	tell(t, []story{
		{name: "a process keeps a group", files: files{"/etc/sudoers": forWheel}, prepare: func(m *machine) { m.giveGroup(m.process(), 70011) }, want: lines("sudo /etc/sudoers:2 …wheel")},
		{name: "a container's group is another", files: files{"/etc/sudoers": forWheel, "/image/etc/sudoers": "#70001 ALL = /bin/id"}, prepare: func(m *machine) {
			p := m.process()
			m.giveGroup(p, 70011)
			m.contain(p)
		}, want: lines("sudo /etc/sudoers:1 pid 100: sudo runs id…")},
		{name: "a unit gives a group", files: files{"/etc/sudoers": forWheel, unit: "[Service]\nSupplementaryGroups=adm wheel\n"},
			prepare: func(m *machine) { m.Unit = "bot@1.service" }, want: lines("sudo …wheel")},
		{name: "a drop-in takes it away", files: files{"/etc/sudoers": forWheel, unit: "[Service]\nSupplementaryGroups=wheel\n", unit + ".d/a.conf": "[Service]\nSupplementaryGroups=\n"},
			prepare: func(m *machine) { m.Unit = "bot@1.service" }},
		{name: "only root reads it", files: files{"/etc/sudoers": "agent ALL = ALL"}, prepare: func(m *machine) { m.chmod("/etc/sudoers", 0o440) }, want: lines("sudo …")},
		{name: "a file that sudo refuses denies nothing", files: files{"/etc/sudoers": "agent ALL = ALL\n@include open", "/etc/open": "agent ALL = !ALL"},
			prepare: func(m *machine) { m.chmod("/etc/open", 0o666) }, want: lines("sudo /etc/sudoers:1 …")},
		{name: "a bad line", files: files{"/etc/sudoers": "agent ALL = ALL\nagent ALL = !ALL (<GH>\n"}, want: lines("sudo /etc/sudoers:1 …", "gap /etc/sudoers: line 2 is not understood as sudoers")},
		{name: "an include loop", files: files{"/etc/sudoers": "@include sudoers\n@include ./sudoers\n"}, want: lines("gap /etc/sudoers: includes loop…")},
		{name: "aliases that double", files: files{"/etc/sudoers": doubling + "A40 ALL = ALL\n"}, want: lines("gap /etc/sudoers: too many…")},
		{name: "SSSD is only listed", files: files{"/etc/sudoers": "", "/etc/nsswitch.conf": "passwd: files sss\nsudoers: files sss\n"}},
		{name: "SSSD is set up", files: files{"/etc/sudoers": "", "/etc/nsswitch.conf": "sudoers: files sss\n", "/etc/sssd/sssd.conf": ""}, want: lines("gap /etc/nsswitch.conf: …")},
		{name: "an account from LDAP", files: files{"/etc/sudoers": "", "/etc/nsswitch.conf": "passwd: files ldap\n"},
			prepare: func(m *machine) { m.Account.Name = "" }, want: lines("gap /etc/nsswitch.conf: …")},
		{name: "doas", files: files{"/etc/doas.conf": "permit :wheel\npermit setenv { A=<GH> } :ops as root # why\npermit nopass \\\n 70001 as deploy cmd /bin/id args <GH>\n"}, want: lines(
			"sudo /etc/doas.conf:2 pid 0: doas runs any command as root with a password, for group ops",
			"sudo /etc/doas.conf:3 pid 0: doas runs id as another user or group without a password")},
		{name: "doas denies last", files: files{"/etc/doas.conf": "permit nopass agent\ndeny :ops\n"}},
		{name: "doas denies one command", files: files{"/etc/doas.conf": "permit agent\ndeny agent cmd id\nallow agent\n"}, want: lines("sudo …any command…", "gap /etc/doas.conf: line 3…")},
	})
}

func FuzzSudoers(f *testing.F) {
	for _, c := range sudoersCases {
		f.Add(c.sudoers)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := &policy{aliases: map[string][]member{}}
		// Whatever comes before it, a last rule for everything stands.
		p.parse(text+"\n\nALL ALL = (ALL) NOPASSWD: ALL\n", origin{}, func(string, bool) {})
		in := &tree{names: []string{"agent"}, hostName: hostName, idsOfGroups: map[string]uint32{}}
		grants, whole := p.grants(in)
		if !whole {
			return
		}
		if len(grants) == 0 {
			t.Fatal("no grant")
		}
		if last := grants[len(grants)-1]; last.command.name != "ALL" || last.password || !last.sure || !last.asRoot {
			t.Errorf("got %+v", last)
		}
	})
}
