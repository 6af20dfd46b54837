package issuer

import (
	"context"
	"net/http"
	"strings"
)

var github = service{
	name: "github", title: "GitHub", address: "https://api.github.com", elsewhere: "another instance",
	shape: whole(`gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{82,}|ghs_\d+_[\w-]+\.[\w-]+\.[\w-]+`),
	check: checkGitHub, revoke: revokeGitHub, terms: githubTerms,
}

func isEnterpriseServer(site Site) bool {
	return strings.HasSuffix(strings.TrimRight(site.URL, "/"), "/api/v3")
}

func checkGitHub(ctx context.Context, q *inquiry) Answer {
	if q.key.hasPrefix("ghr_") {
		q.hindered, q.unprovable = true, true
		return unknown("GitHub's API refuses every refresh token, live or dead")
	}
	path := "user"
	if q.key.hasPrefix("ghs_") { // an installation is no user
		path = "installation/repositories?per_page=1"
	}
	var body struct {
		Login, Message string
		Count          *int `json:"total_count"`
		Repositories   []struct{ Owner struct{ Login string } }
	}
	r := q.call(ctx, http.MethodGet, path, q.bearer(), nil)
	switch {
	case r.is(http.StatusOK, &body) && (body.Login != "" || body.Count != nil):
		if len(body.Repositories) > 0 {
			return q.live("an app's installation", body.Repositories[0].Owner.Login)
		}
		return q.live(body.Login)
	case r.is(http.StatusUnauthorized, &body) && (body.Message == "Bad credentials" || body.Message != "" && q.justRevoked()):
		return q.dead("bad credentials")
	case r.status == http.StatusForbidden, r.status == http.StatusTooManyRequests:
		// Revoking does not sign in, so a holder who uses up the token's rate limit cannot hold it off.
		q.hindered = true
		return unknown("GitHub refused the request, but also does that for a live token that is over its rate limit or is used from a disallowed address")
	}
	return q.unclear(r)
}

func revokeGitHub(ctx context.Context, q *inquiry) error {
	if q.key.hasPrefix("ghs_") {
		return q.expect(http.StatusNoContent, q.call(ctx, http.MethodDelete, "installation/token", q.bearer(), nil))
	}
	var login headers // github.com refuses a caller who has one, and Enterprise Server one who has none
	if isEnterpriseServer(q.site) {
		login = q.bearer()
	}
	r := q.call(ctx, http.MethodPost, "credentials/revoke", login, map[string][]string{"credentials": {q.key.Value.Reveal()}})
	if r.status == http.StatusUnprocessableEntity {
		return refusal("GitHub rejected the request as invalid, or its limit of 60 requests an hour was reached (HTTP 422)")
	}
	return q.expect(http.StatusAccepted, r)
}

func githubTerms(key Credential, site Site) (effects []string, obstacle string) {
	const (
		signIn     = "the owner has to sign in to the app again wherever this token is used"
		notified   = "GitHub notifies the token's owner"
		deployKeys = "the deploy keys that were made with this token are deleted too, and whatever uses one loses its repository"
	)
	switch {
	case key.hasPrefix("ghs_"):
		return []string{"the app stays installed, and its private key can make new tokens", noWayBack}, ""
	case key.hasPrefix("ghp_", "github_pat_"):
		return []string{notified, deployKeys, noWayBack}, ""
	case isEnterpriseServer(site):
		return nil, "GitHub Enterprise Server revokes only personal and installation tokens on request"
	case key.hasPrefix("ghr_"):
		return []string{notified, "GitHub cannot show that a refresh token is dead, so it will not be reported as revoked", noWayBack}, ""
	case key.hasPrefix("gho_"):
		return []string{notified, signIn, deployKeys, noWayBack}, ""
	}
	return []string{notified, signIn, noWayBack}, ""
}
