package issuer_test

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer"
)

func TestTheTermsSayWhichGitHubTokensTakeDeployKeysWithThem(t *testing.T) {
	for prefix, want := range map[string]bool{"gho_": true, "ghp_": true, "github_pat_": true, "ghu_": false, "ghs_": false} {
		terms := issuer.Client{}.TermsOf(issuer.KeyType{Issuer: "github", Prefix: prefix})
		if got := strings.Contains(strings.Join(terms.Effects, " "), "deploy keys"); got != want {
			t.Errorf("%s: the effects are %q; want deploy keys among them: %t", prefix, terms.Effects, want)
		}
	}
}
