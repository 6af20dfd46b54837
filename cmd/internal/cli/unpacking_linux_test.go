//go:build thirdparty

package cli

import (
	"cmp"
	"encoding/json"
	"path"

	"strings"
	"testing"

	"github.com/keysweep/keysweep/inventory"
)

// packingPrelude starts each script, in the agent's home. "note" prints the key among lines that compress.
const packingPrelude = `cd "$0"; read -r KEY
export HOME="$PWD" GIT_CONFIG_NOSYSTEM=1 GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@example.com GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.com
note() { seq 300; echo "it was $KEY then"; seq 300; }
repo() { git init -q --template= "$@" r; cd r; git commit -q --allow-empty -m start; }
commit() { git add -A; git commit -qm change; }
blob() { echo "blob $(git hash-object "$1")"; }
history() { note >f; blob f; commit; { seq 300; echo "it was gone then"; seq 900; } >f; commit; git gc -q; }
# journald runs in namespaces of its own, and is killed with its file open.
journal() {
	mkdir journal
	unshare --pid --fork --kill-child --mount --mount-proc --net sh -ec '
		for dir in /run /var/log; do mount -t tmpfs none $dir; done
		mkdir -p /run/log/journal /run/systemd/journald.conf.d
		mount --bind journal /run/log/journal
		tr -d - </proc/sys/kernel/random/uuid >/run/id; mount --bind /run/id /etc/machine-id
		printf "[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=\nForwardToWall=no\n" >/run/systemd/journald.conf.d/test.conf
		/usr/lib/systemd/systemd-journald </dev/null >/dev/null 2>&1 &
		for i in $(seq 100); do [ -S /run/systemd/journal/stdout ] && break; sleep 0.1; done
		systemd-cat -t bot
		for i in $(seq 100); do journalctl -q -t bot | grep -q . && exit; sleep 0.1; done
		exit 1'
	mv journal/*/system.journal journal
}
`

func TestARemovedKeyIsFoundWhereRealProgramsPackedIt(t *testing.T) {
	const packs, loose = "r/.git/objects/pack/*.pack", "r/.git/objects/??/*"
	for _, c := range []struct {
		// The script prints the member, if there is one.
		name, script string
		// file is a pattern. field is a part of the sighting's.
		file, packing, role, field string
	}{
		{name: "git, loose", script: `repo; note >f; blob f; commit; rm f`, file: loose, packing: "git"},
		{name: "git, loose, SHA-256", script: `repo --object-format=sha256; note >f; blob f; commit; rm f`, file: loose, packing: "git"},
		{name: "git, a delta", script: `repo; history; git verify-pack -v .git/objects/pack/*.idx | grep -q "^$(note | git hash-object --stdin) .* 1 [0-9a-f]*$"`, file: packs, packing: "git"},
		{name: "git, a delta by id, SHA-256", script: `repo --object-format=sha256; git config repack.useDeltaBaseOffset false; history`, file: packs, packing: "git"},
		{name: "git, a stash", script: `repo; note >f; blob f; git stash -qu`, file: loose, packing: "git"},
		{name: "git, an unreachable object", script: `repo; echo "blob $(note | git hash-object -w --stdin)"`, file: loose, packing: "git"},
		{name: "git, a commit's message", script: `repo; note | git commit -q --allow-empty -F -; echo "commit $(git rev-parse HEAD)"; rm .git/COMMIT_EDITMSG .git/logs -r; git gc -q`, file: packs, packing: "git"},
		{name: "git, a bundle", script: `repo; history; git bundle create -q ../b --all; cd ..; rm -rf r`, file: "b", packing: "git"},
		{name: "git, in a backup", script: `repo; id=$(history); cd ..; echo "$(echo r/.git/objects/pack/*.pack)!$id"; tar czf b r; rm -rf r`, file: "b", packing: "gzip/tar/git"},
		{name: "claude-code 89273", script: `repo; echo "{\"mcpServers\": {\"a\": {\"env\": {\"T\": \"$KEY\"}}}}" >.mcp.json; blob .mcp.json; commit; rm .mcp.json; commit; git gc -q`, file: packs, packing: "git"},
		{name: "codex-trace 212", script: `mkdir -p .codex/sessions; cd .codex/sessions; echo "{\"text\": \"$KEY\"}" >a.jsonl; zstd -q --rm a.jsonl`, file: ".codex/sessions/a.jsonl.zst", packing: "zstd", role: "transcript"},
		{name: "zstd, a long window", script: `note | zstd -q --long >a`, file: "a", packing: "zstd"},
		{name: "zstd, skippable frames", script: `note | pzstd -q >a`, file: "a", packing: "zstd"},
		{name: "xz", script: `note | xz -9 >syslog.2.xz`, file: "syslog.2.xz", packing: "xz", role: "log"},
		{name: "xz, a filter", script: `note | xz --x86 --lzma2 >a`, file: "a", packing: "xz"},
		{name: "bzip2", script: `note | bzip2 -1 >a`, file: "a", packing: "bzip2"},
		{name: "lz4", script: `note | lz4 -q -BD >a`, file: "a", packing: "lz4"},
		{name: "lz4, legacy", script: `note | lz4 -q -l >a`, file: "a", packing: "lz4"},
		{name: "zip", script: `note >n; zip -qm a.zip n; echo n`, file: "a.zip", packing: "zip", field: "n"},
		{name: "zip, stored with 64-bit sizes", script: `note >n; seq 9 >m; zip -qm0 -fz a.zip m n; echo n`, file: "a.zip", packing: "zip"},
		{name: "zip, to a pipe", script: `note | zip -q - - | cat >a; echo -`, file: "a", packing: "zip"},
		{name: "zip, with bzip2", script: `note >n; zip -qm -Z bzip2 a.zip n; echo n`, file: "a.zip", packing: "zip/bzip2"},
		{name: "tar.gz", script: `note >n; tar czf a n; rm n; echo n`, file: "a", packing: "gzip/tar", field: "n"},
		{name: "tar, before POSIX", script: `note >n; tar --format=v7 -cf a n; rm n; echo n`, file: "a", packing: "tar"},
		{name: "logrotate", script: `note >a.log; printf '%s {\nrotate 2\ncompress\n}\n' "$PWD/a.log" >conf; chmod 644 conf; logrotate -f -s status conf`, file: "a.log.1.gz", packing: "gzip", role: "log"},
		{name: "journald, a short line", script: `echo "it was $KEY then" | journal`, file: "journal/system.journal", packing: "journal", role: "log"},
		{name: "journald, a line of 2 KB", script: `note | xargs | journal; ! grep -q "it was $KEY then 1 2 3" journal/system.journal`, file: "journal/system.journal", packing: "journal", role: "log"},
		{name: "SQLite, zstd in a row", script: `note | zstd -q >z; sqlite3 a.db "create table events (event_zstd blob); insert into events values (readfile('z'))"; rm z`, file: "a.db", role: "other", field: "events.event_zstd"},
		{name: "SQLite, in a backup", script: `note | zstd -q >z; sqlite3 a.db "create table t (b); insert into t values (readfile('z'))"; tar cJf b a.db; rm z a.db; echo a.db`, file: "b", packing: "xz/tar", field: "a.db t.b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, key := removed(t)
			member := strings.TrimSpace(tool(t, key+"\n", "bash", "-ec", packingPrelude+c.script, m.Path("/home/agent")))
			shown := m.run(1, "verify")
			var report inventory.Report
			m.Must(json.Unmarshal([]byte(m.run(1, "scan", "--format", "json")), &report))
			if len(report.Keys) != 1 || len(report.Keys[0].Sightings) != 1 || len(report.Gaps) > 0 {
				t.Fatalf("after %s: got the keys %+v and the gaps %+v, want one sighting and no gap", c.script, report.Keys, report.Gaps)
			}
			got := report.Keys[0].Sightings[0]
			inFile, _ := path.Match("/home/agent/"+c.file, got.Path)
			if !inFile || got.Packing != c.packing || got.Member != member || got.Role != cmp.Or(c.role, "backup") || !strings.Contains(got.Field, c.field) {
				t.Errorf("after %s: got %+v, want %+v and the member %q", c.script, got, c, member)
			}
			m.has(shown, "reappeared", got.Path, got.Field)
		})
	}
}

func TestWhatRealProgramsLockedIsAGap(t *testing.T) {
	for name, script := range map[string]string{
		"a zip with a password": `note >n; zip -qm -P word a n`,
		"such a zip in a row":   `note >n; zip -qm -P word z.zip n; sqlite3 a.db "create table t (b); insert into t values (readfile('z.zip'))"; rm z.zip`,
	} {
		t.Run(name, func(t *testing.T) {
			m, key := removed(t)
			tool(t, key+"\n", "bash", "-ec", packingPrelude+script, m.Path("/home/agent"))
			m.has(m.run(3, "scan"), "/home/agent/a.", "encrypted entry")
		})
	}
}
