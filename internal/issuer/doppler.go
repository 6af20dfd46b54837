package issuer

import (
	"context"
	"net/http"
	"regexp"
	"slices"
)

var doppler = service{
	name: "doppler", title: "Doppler", address: "https://api.doppler.com",
	shape: whole(`dp\.(?:ct|pt|sa|said|scim|audit|st(?:\.[a-z0-9_-]{2,35})?)\.[A-Za-z0-9]{40,44}`),
	check: checkDoppler, revoke: revokeDoppler, terms: dopplerTerms,
}

// Doppler has no error codes, and can also turn a token down for where it is used.
var dopplerDeath = regexp.MustCompile(`(?i)^invalid (?:\w+ ){0,3}token\.?$|token (?:has |is |was |been )*(?:expired|revoked)`)

func checkDoppler(ctx context.Context, q *inquiry) Answer {
	var body struct {
		Name, Type string
		Workplace  struct{ Name string }
		Success    *bool
		Messages   []string
	}
	r := q.call(ctx, http.MethodGet, "v3/me", q.bearer(), nil)
	refused := r.is(http.StatusUnauthorized, &body) && body.Success != nil && !*body.Success && len(body.Messages) > 0
	switch {
	case r.is(http.StatusOK, &body) && body.Type != "":
		return q.live(body.Name, body.Workplace.Name)
	case refused && !q.seenLive && q.key.hasPrefix("dp.scim.", "dp.audit."):
		q.hindered, q.unprovable = true, true
		return unknown("Doppler rejects it, but may also reject a live SCIM or audit token, which is meant for another API")
	case refused && (q.justRevoked() || slices.ContainsFunc(body.Messages, dopplerDeath.MatchString)):
		return q.dead("invalid")
	}
	// Revoking does not sign in, so a holder who uses up the token's rate limit cannot hold it off.
	q.hindered = refused || r.status == http.StatusTooManyRequests || r.status == http.StatusForbidden
	return q.unclear(r)
}

func revokeDoppler(ctx context.Context, q *inquiry) error {
	path := "v3/auth/revoke"
	if q.key.hasPrefix("dp.ct.") {
		path = "v3/auth/cli/revoke"
	}
	r := q.call(ctx, http.MethodPost, path, nil, map[string]string{"token": q.key.Value.Reveal()})
	var body struct{ Success bool }
	if r.status == http.StatusNoContent || r.is(http.StatusOK, &body) && body.Success {
		return nil
	}
	return q.failure(r)
}

func dopplerTerms(key Credential, _ Site) (effects []string, obstacle string) {
	effect := "whatever uses this token can no longer reach Doppler; the secrets that it has read stay valid, and it still opens its fallback files"
	if key.hasPrefix("dp.scim.", "dp.audit.") {
		effect = "whatever uses this token can no longer reach Doppler, which may have no way to show that it is dead"
	}
	return []string{effect, noWayBack}, ""
}
