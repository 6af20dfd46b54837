package alert

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

func keyAt(status inventory.Status, path string) Run {
	run := sweep(row("a", file(path)))
	run.Report.Keys[0].Status = status
	return run
}

func TestOnlyAnotherFileIsNews(t *testing.T) {
	for name, test := range map[string]struct {
		from, to string
		news     bool
	}{
		"compressed":         {from: "/l/app.log", to: "/l/app.log.1.gz"},
		"dated":              {from: "/l/syslog", to: "/l/syslog-20270101.zst"},
		"before its ending":  {from: "/l/app.log", to: "/l/app-2027-01-01.log.gz"},
		"a journal archived": {from: "/j/system.journal", to: "/j/system@0a-01-02.journal"},
		"git repacked":       {from: "/r/.git/objects/ab/cd", to: "/r/.git/objects/pack/pack-1.pack"},
		"another log":        {from: "/l/app.log.1.gz", to: "/l/other.log.1.gz", news: true},
		"another folder":     {from: "/l/1/app.log", to: "/l/2/app.log", news: true},
	} {
		var tracker Tracker
		tracker.Update(keyAt(inventory.Reappeared, test.from), "")
		if change := tracker.Update(keyAt(inventory.Reappeared, test.to), ""); change.Empty() == test.news {
			t.Errorf("%s: %s to %s: got %q, want news: %t", name, test.from, test.to, change.Message(), test.news)
		}
	}
}

func TestAKeyThatMayStillBeHereHasNotRecovered(t *testing.T) {
	for name, test := range map[string]struct {
		after Run
		want  string
	}{
		"revoked":                  {keyAt(inventory.Revoked, "/app.log.1.gz"), "revoked at its issuer, and still here"},
		"ignored":                  {sweep(inventory.Row{Status: inventory.Ignored, Fingerprint: "a"}), "ignored, and still here"},
		"in a file that is broken": {withGap(scan.Gap{Path: "/app.log.1.gz", Code: gapcode.Damaged}), "1 new, 0 resolved"},
	} {
		var tracker Tracker
		tracker.Update(keyAt(inventory.Pending, "/app.log"), "")
		if got := tracker.Update(test.after, "").Message(); !strings.Contains(got, test.want) || strings.Contains(got, "recovered") {
			t.Errorf("%s: got %q, want %q and no recovery", name, got, test.want)
		}
	}
}
