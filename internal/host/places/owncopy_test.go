package places

import "testing"

func TestALogIsNeverARuntimesOwnCopy(t *testing.T) {
	const backups = "/home/a/.claude/backups/"
	for _, c := range []struct {
		name, link string
		want       bool
	}{
		{backups + ".claude.json.backup.1", "", true},
		{"/data/1", backups + "1", true},
		{backups + "history.jsonl", "", false},
		{"/home/a/run.log", backups + "1", false},
		{"/home/a/run.log.1", "/home/a/.codex/shell_snapshots/1.sh", false},
	} {
		if got := Identify(c.name, c.link).OwnCopy; got != c.want {
			t.Errorf("%s, linked from %q: OwnCopy is %t", c.name, c.link, got)
		}
	}
}
