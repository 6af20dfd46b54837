//go:build thirdparty

package revoke

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/scan"
)

// These tests run the commands of the steps by hand as they are printed, and have the real programs say what is left. They need root.

// ownedBench has the agent's home at the same path inside the root and outside, and gives it to the account nobody.
type ownedBench struct {
	*bench
	home string
}

func newOwnedBench(t *testing.T) ownedBench {
	home, err := os.MkdirTemp("", "home")
	b := ownedBench{newBench(t, deleteKey, nil), home}
	b.Must(err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	b.Write("/etc/passwd", "nobody:x:65534:65534::/nonexistent:/bin/sh\n")
	b.Write(dotenv, "") // commands start in its home
	b.output("chown", "nobody", home)
	return b
}

// asNobody runs a script in the home, with the key in $KEY.
func (b ownedBench) asNobody(script string, args ...string) string {
	b.t.Helper()
	return b.output("runuser", append([]string{
		"-u", "nobody", "--", "env", "-C", b.home, "KEY=" + b.key, "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com",
		"bash", "-ec", script, "bash",
	}, args...)...)
}

// follow plans on a copy of the home in the root, and runs the step's command on the home itself.
func (b ownedBench) follow(sightings ...scan.Sighting) {
	b.t.Helper()
	b.output("cp", "-a", b.home, b.Path(b.home))
	command := b.commandFor(sightings...)
	if !strings.Contains(command, "runuser -u nobody -- ") {
		b.t.Fatalf("got %s, want it run as nobody", command)
	}
	b.output("env", "OPERATORS_TOKEN=set", "bash", "-ec", command)
}

func (b *bench) commandFor(sightings ...scan.Sighting) string {
	b.t.Helper()
	steps := b.stepsFor(sightings...)
	if len(steps) != 1 {
		b.t.Fatalf("%+v: got %+v, want one step", sightings, steps)
	}
	// Both a plan and a run's outcome must show the command whole.
	shown := display.Escape(display.WithoutRandomRuns(strings.Join(steps[0].Notes, " ")))
	b.noLeak(shown)
	_, command, _ := strings.Cut(shown, "Run this as root")
	_, command, _ = strings.Cut(command, ": ")
	return command
}

// objectsWithKey asks git for every object, reachable or not.
func (b ownedBench) objectsWithKey(repository string) []string {
	found := b.asNobody(`export GIT_DIR=$1; git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' |
		while read -r type id; do if git --no-replace-objects cat-file "$type" "$id" | grep -qF "$KEY"; then echo "$type $id"; fi; done`, repository)
	return strings.FieldsFunc(found, func(r rune) bool { return r == '\n' })
}

func TestTheGitCommandRemovesTheObjects(t *testing.T) {
	const (
		start   = `git init -qb main app; cd app; echo code >main.py; git add .; git commit -qm first; `
		commit  = `echo "$KEY" >'-a "b" $(c).env'; git add .; git commit -qm second; `
		history = commit + `git rm -q -- ./-a*; echo more >>main.py; git commit -qam third; `
		// A signature would be lost in an export, so its commit's id shows whether there was one.
		signed   = `git reset -q $(git cat-file commit HEAD | sed 's/^committer.*/&\ngpgsig made-up/' | git hash-object -wt commit --stdin); git rev-parse HEAD >../head; `
		sameHead = `test "$(git -C app rev-parse HEAD)" = "$(cat head)"`
		subjects = `test "$(git -C app log --format=%s main | xargs)" = "third second first"`
		hostile  = "-x '$(touch pwned)' \"*\"\n\x1b é"
	)
	for name, test := range map[string]struct{ setUp, repository, kept string }{
		"in history":            {start + history, "app/.git", subjects + `; test -z "$(git -C app status --porcelain)"`},
		"in a pack, with a tag": {start + history + `git tag -am note v1 HEAD~; git branch side HEAD~; git gc -q`, "app/.git", subjects + `; git -C app rev-parse v1 side`},
		"at the tip, with work in progress": {
			start + commit + `echo staged >>main.py; git add main.py; echo edited >>main.py; echo clean >./-a*`, "app/.git",
			`cd app; git show :main.py | grep staged; grep edited main.py; grep clean ./-a*`,
		},
		"in two versions":         {start + commit + `echo more >>./-a*; git commit -qam third`, "app/.git", subjects},
		"in an older stash":       {start + signed + `echo "$KEY" >new; git stash -qu; echo x >>main.py; git stash -q`, "app/.git", sameHead},
		"in the latest stash":     {start + signed + `echo "$KEY" >>main.py; git stash -q`, "app/.git", sameHead},
		"in the reflog":           {start + signed + commit + `git reset -q --hard HEAD~`, "app/.git", sameHead},
		"unreachable":             {start + signed + `echo "$KEY" | git hash-object -w --stdin; git gc -q --cruft`, "app/.git", sameHead},
		"staged, with no commit":  {`git init -q app; cd app; echo "$KEY" >a; git add a`, "app/.git", `test -f app/a`},
		"in a commit's message":   {start + `git commit -q --allow-empty -m "use $KEY"; git commit -q --allow-empty -m third`, "app/.git", `test "$(git -C app rev-list --count --all)" = 3`},
		"in a tag's message":      {start + `git tag -am "use $KEY" v1`, "app/.git", `git -C app rev-parse v1`},
		"on a detached head":      {start + `git checkout -q --detach; ` + history, "app/.git", `test "$(git -C app rev-list --count HEAD)" = 3`},
		"in a linked work tree":   {start + `git worktree add -q ../other; cd ../other; ` + commit, "app/.git", `test "$(git -C other rev-list --count HEAD)" = 2`},
		"in a detached work tree": {start + `git worktree add -q --detach ../other; cd ../other; ` + commit, "app/.git", `test "$(git -C other rev-list --count HEAD)" = 2`},
		"in a clone":              {start + history + `git clone -q --no-local . ../clone`, "clone/.git", `git -C clone rev-parse origin/main; git -C clone symbolic-ref refs/remotes/origin/HEAD`},
		"in a shallow clone":      {start + commit + `git clone -q --depth 1 "file://$PWD" ../clone`, "clone/.git", `git -C clone show HEAD:main.py`},
		"in a bare repository":    {start + history + `git clone -q --bare --no-local . ../bare.git`, "bare.git", `git -C bare.git show main:main.py`},
		"in a submodule": {
			start + commit + `git init -q ../top; cd ../top; git -c protocol.file.allow=always submodule -q add ../app lib`, "top/.git/modules/lib", `git -C top/lib show HEAD:main.py`,
		},
		"with SHA-256 ids":     {`export GIT_DEFAULT_HASH=sha256; ` + start + history, "app/.git", subjects},
		"under a hostile name": {start + history + `cd ..; mv app "./$1"`, hostile + "/.git", `test -z "$(find . -name pwned)"`},
		"with a hook, which must not run": {
			start + history + `printf '#!/bin/sh\necho "$(id -un)$OPERATORS_TOKEN" >%s/hook' "$PWD" >.git/hooks/reference-transaction; chmod +x .git/hooks/ref*`, "app/.git",
			`test ! -e app/hook`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newOwnedBench(t)
			b.asNobody(test.setUp, hostile)
			repository := filepath.Join(b.home, test.repository)
			var sightings []scan.Sighting
			for _, object := range b.objectsWithKey(repository) {
				sightings = append(sightings, packedIn(repository+"/objects/pack/p.pack", "git", object))
			}
			b.follow(sightings...)
			if left := b.objectsWithKey(repository); len(left) > 0 {
				t.Errorf("after %s: the key is still in %q, want it in no object", test.setUp, left)
			}
			b.asNobody(`git --git-dir="$1" fsck --no-progress; `+test.kept, repository)
		})
	}
}

func TestTheArchiveCommandsRemoveOnlyWhatTheySay(t *testing.T) {
	tools := map[string]struct{ pack, unpack string }{
		"tar": {`tar --no-unquote -cf "../$1" -- *`, `tar -xOf "./$1"`},
		"zip": {`zip -q0 -nw "../$1" -- ./*`, `unzip -p ./-a*`},
	}
	for packing, tool := range tools {
		for name, member := range map[string]string{
			"plain": "a.env", "an option": "--help", "a wildcard": "*", "a class": "[n-p]*", "shell text": `'$(touch pwned)' "x";`, "a backslash": `a\tb`, "a new line": "a\nb", "a list": "@other",
		} {
			t.Run(packing+"/"+name, func(t *testing.T) {
				b, archive := newOwnedBench(t), "-a $(touch pwned) b."+packing
				b.asNobody(`mkdir in; cd in; echo stays >other; echo "$KEY" >"./$2"; `+tool.pack, archive, member)
				b.follow(packedIn(b.home+"/"+archive, packing, member))
				raw, err := os.ReadFile(b.home + "/" + archive)
				b.Must(err)
				if got := b.asNobody(tool.unpack+`; find . -name pwned`, archive); got != "stays\n" || strings.Contains(string(raw), b.key) {
					t.Errorf("without %q: got %d bytes of content, want only the other member, and the key in none of the archive's bytes", member, len(got))
				}
			})
		}
	}
	t.Run("a compressed file", func(t *testing.T) {
		b := newOwnedBench(t)
		b.asNobody(`echo "$KEY" | gzip >'*.gz'; echo stays | gzip >other.gz`)
		b.follow(packedIn(b.home+"/*.gz", "gzip", ""))
		if got := b.asNobody("ls"); got != "other.gz\n" {
			t.Errorf("without *.gz: got %q, want other.gz alone", got)
		}
	})
	t.Run("an owner with no account", func(t *testing.T) {
		b := newOwnedBench(t)
		b.asNobody(`echo "$KEY" | gzip >a.gz`)
		b.output("cp", "-a", b.home, b.Path(b.home))
		b.Write("/etc/passwd", "")
		command := b.commandFor(packedIn(b.home+"/a.gz", "gzip", ""))
		if got := b.output("bash", "-ec", command) + b.asNobody("ls"); got != "" || !strings.Contains(command, "--reuid=65534") {
			t.Errorf("%s: got %q, want nothing left, and the owner's id", command, got)
		}
	})
}

// Field case: NemoClaw 429. This journald has namespaces, a /run, an /etc and a /var/log of its own.
func TestTheJournalCommandRemovesTheEntries(t *testing.T) {
	b := newBench(t, deleteKey, map[string]string{dotenv: "", "/etc/machine-id": machineID + "\n", "/etc/systemd/journald.conf": "[Journal]\nStorage=persistent\nReadKMsg=no\nAudit=\n"})
	const journal = "/var/log/journal/" + machineID + "/system.journal"
	b.Path(journal)
	script := fmt.Sprintf(`mount -t tmpfs none /run; mount --bind "$1/var/log" /var/log; mount --bind "$1/etc" /etc; mkdir -p /run/systemd/journal
		/lib/systemd/systemd-journald 2>/dev/null &
		until [ -S /run/systemd/journal/io.systemd.journal ]; do kill -0 $!; sleep 0.05; done; journalctl --flush
		echo "short $KEY" | systemd-cat; printf 'long %%2000s\n' "$KEY" | systemd-cat
		until [ "$(journalctl -a | grep -cF "$KEY")" = 2 ]; do kill -0 $!; sleep 0.05; done
		{ %s; } >/dev/null 2>&1
		journalctl -a | grep -cF "$KEY" || true; grep -rlF "$KEY" /var/log /run || true`, b.commandFor(packedIn(journal, "journal", "")))
	if got := b.output("env", "KEY="+b.key, "unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "bash", "-ec", script, "bash", b.Root); got != "0\n" {
		t.Errorf("entries and files that still have the key: got %q, want 0 and none", got)
	}
}
