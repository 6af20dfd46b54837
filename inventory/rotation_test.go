package inventory

import (
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
)

func TestASweepIsToldWhereALoginRotates(t *testing.T) {
	const login = "/home/agent/.claude/.credentials.json"
	inFile := declared.Place{Source: "login", Path: login, Name: "accessToken"}
	for name, c := range map[string]struct {
		entry entry
		place declared.Place
		want  bool
	}{
		"by its file":      {entry{Name: "claude-login", Kind: "jwt", In: []string{login}, Rotates: true}, inFile, true},
		"by its kind":      {entry{Name: "claude-login", Kind: "jwt", Rotates: true}, inFile, true},
		"by its variable":  {entry{Name: "A_TOKEN", Rotates: true}, declared.Place{Source: "env", Name: "A_TOKEN"}, true},
		"in another file":  {entry{Name: "claude-login", Kind: "jwt", In: []string{"/srv/a"}, Rotates: true}, inFile, false},
		"of another kind":  {entry{Name: "claude-login", Kind: "github-pat", In: []string{login}, Rotates: true}, inFile, false},
		"another variable": {entry{Name: "A_TOKEN", Rotates: true}, declared.Place{Source: "env", Name: "B_TOKEN"}, false},
	} {
		if got := c.entry.rotatesAt(c.place, "jwt"); got != c.want {
			t.Errorf("%s: %+v rotates at %+v: %v, want %v", name, c.entry, c.place, got, c.want)
		}
	}
}
