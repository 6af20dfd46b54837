package issuer

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

// vault serves OpenBao too, whose tokens start with "s." and "b.", as Vault's once did.
var vault = service{
	name: "vault", title: "Vault", elsewhere: "another instance",
	// What follows a dot is a namespace's id.
	shape:      whole(`(?:hv[sb]\.[\w-]{24,}|b\.AAAA[\w-]{60,})(?:\.[A-Za-z0-9]{5,})?`),
	plainShape: whole(`s\.[A-Za-z0-9]{24}(?:\.[A-Za-z0-9]{5,})?`),
	check:      checkVault, revoke: revokeVault, terms: vaultTerms,
}

func vaultHeaders(q *inquiry) headers {
	// A Vault Proxy can insist on the second.
	sent := headers{"X-Vault-Token": q.key.Value.Reveal(), "X-Vault-Request": "true"}
	if q.site.Namespace != "" {
		sent["X-Vault-Namespace"] = q.site.Namespace
	}
	return sent
}

const vaultDenial = "permission denied"

func vaultSays(r reply, status int, words string) bool {
	var body struct{ Errors []string }
	return r.is(status, &body) && slices.ContainsFunc(body.Errors, func(message string) bool { return strings.Contains(message, words) })
}

func revokeSelf(ctx context.Context, q *inquiry) reply {
	return q.call(ctx, http.MethodPost, "v1/auth/token/revoke-self", vaultHeaders(q), nil)
}

func checkVault(ctx context.Context, q *inquiry) Answer {
	var body struct {
		Data struct {
			Type        string
			Policies    []string
			DisplayName string `json:"display_name"`
			Uses        int    `json:"num_uses"`
		}
	}
	r := q.call(ctx, http.MethodGet, "v1/auth/token/lookup-self", vaultHeaders(q), nil)
	denied := vaultSays(r, http.StatusForbidden, vaultDenial)
	switch {
	case r.is(http.StatusOK, &body) && (body.Data.Type != "" || len(body.Data.Policies) > 0):
		answer := q.live(body.Data.DisplayName)
		if body.Data.Uses != 0 {
			answer.Why += "; the token has a limited number of uses, and this check used one"
		}
		return answer
	case vaultSays(r, http.StatusForbidden, "invalid token"), denied && q.justRevoked():
		return q.dead("invalid")
	// A token that may not look itself up has one right that is known, as it has just used it.
	case denied && q.accepted && vaultSays(revokeSelf(ctx, q), http.StatusForbidden, vaultDenial):
		return q.dead("invalid")
	case denied:
		q.hindered = true // a policy can allow revoke-self and not lookup-self
		return unknown("the server denies the lookup, which proves nothing: Vault does so for a live token that lacks the default policy or is bound to other addresses, and OpenBao for a dead one")
	case vaultSays(r, http.StatusServiceUnavailable, "sealed"):
		return unknown("Vault is sealed")
	}
	return q.unclear(r)
}

func revokeVault(ctx context.Context, q *inquiry) error {
	r := revokeSelf(ctx, q)
	if r.status == http.StatusForbidden && !q.seenLive {
		return refusal("Vault does not let this token revoke itself (HTTP 403); OpenBao gives the same answer for a dead token, so look it up with an administrator's token")
	}
	if r.status == http.StatusForbidden {
		return refusal("Vault does not let this token revoke itself (HTTP 403)")
	}
	return q.expect(http.StatusNoContent, r)
}

func vaultTerms(key Credential, _ Site) (effects []string, obstacle string) {
	if key.hasPrefix("hvb.", "b.") {
		return nil, "a Vault batch token cannot be revoked"
	}
	return []string{"its child tokens and the dynamic secrets leased to any of them are revoked too; orphan tokens that it made stay live", noWayBack}, ""
}
