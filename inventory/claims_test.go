package inventory

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/scan"
)

func TestEachClaimHasItsOwnStatus(t *testing.T) {
	const keeps, overdue = "{name: A_KEY, action: keep, reason: r, kind: jwt", ", expires: 2027-06-29"
	both := func(first, second string) string {
		return "agents: [{name: bot, user: agent, keys: [" + first + "}]}, {name: ci, user: deploy, keys: [" + second + "}]}]\n"
	}
	homes := []scan.Sighting{dotenv("A_KEY"), file("/home/deploy/.env", "config", "A_KEY")}
	for name, test := range map[string]struct {
		declared string
		stray    []scan.Sighting
		want     string
	}{
		"both in order":                        {both(keeps, keeps), nil, "bot expected, ci expected"},
		"one is overdue":                       {both(keeps, keeps+overdue), nil, "bot expected, ci expired overdue"},
		"one has a stray copy":                 {both(keeps+overdue, keeps), []scan.Sighting{file("/home/agent/.bash_history", "history", "")}, "bot misplaced overdue, ci expected"},
		"a copy that is neither's":             {both(keeps, keeps), []scan.Sighting{file("/var/log/x", "log", "")}, "bot misplaced, ci misplaced"},
		"one pins another value":               {both(keeps+", fingerprint: #2", keeps), nil, "bot mismatched, ci expected"},
		"one deletes it":                       {both(keeps, "{name: A_KEY, action: delete"), nil, "bot pending, ci pending"},
		"one deletes it, and one pins another": {both(keeps+", fingerprint: #2", "{name: A_KEY, action: delete"), nil, "bot mismatched, ci pending"},
		"nobody declares it":                   {bot(""), nil, ""},
	} {
		var claims []string
		for _, row := range diff(t, test.declared, scan.Result{Keys: []scan.Key{key(1, "jwt", append(test.stray, homes...)...)}}, "").Keys {
			for _, c := range row.Claims {
				claims = append(claims, c.Agent+" "+string(c.Status)+map[bool]string{true: " overdue"}[c.Overdue])
			}
		}
		if got := strings.Join(claims, ", "); got != test.want {
			t.Errorf("%s: %q, want %q", name, got, test.want)
		}
	}
}
