package issuer

import (
	"context"
	"net/http"
	"strconv"
	"strings"
)

var gitlab = service{
	name: "gitlab", title: "GitLab", address: "https://gitlab.com", elsewhere: "another instance",
	// Personal, project and group access tokens. No other kind can look itself up.
	shape: whole(`glpat-[\w-]{20,}(?:\.[0-9a-z]+){0,2}`),
	check: checkGitLab, revoke: revokeGitLab, terms: gitlabTerms,
}

func callGitLab(ctx context.Context, q *inquiry, method string) reply {
	path := "personal_access_tokens/self"
	if !strings.HasSuffix(strings.TrimRight(q.base.Path, "/"), "/api/v4") {
		path = "api/v4/" + path
	}
	return q.call(ctx, method, path, headers{"PRIVATE-TOKEN": q.key.Value.Reveal()}, nil)
}

func checkGitLab(ctx context.Context, q *inquiry) Answer {
	var body struct {
		Active               bool
		Name, Message, Error string
		Description          string `json:"error_description"`
		User                 int    `json:"user_id"`
	}
	r := callGitLab(ctx, q, http.MethodGet)
	refused := r.is(http.StatusUnauthorized, &body) && (body.Message == "401 Unauthorized" || body.Error == "invalid_token")
	switch {
	case r.is(http.StatusOK, &body) && body.Active:
		return q.live(body.Name, "user "+strconv.Itoa(body.User))
	case refused && strings.Contains(body.Description, "impersonation"):
		return unknown("GitLab rejects it only while impersonation is turned off, so it could work again")
	case refused && (q.site.URL != "" || q.seenLive):
		return q.dead("unauthorized")
	case refused:
		return unknown("gitlab.com rejects it, but it may belong to another GitLab instance: set issuers.gitlab.url in the inventory, even if that is https://gitlab.com")
	}
	return q.unclear(r)
}

func revokeGitLab(ctx context.Context, q *inquiry) error {
	return q.expect(http.StatusNoContent, callGitLab(ctx, q, http.MethodDelete))
}

func gitlabTerms(Credential, Site) (effects []string, obstacle string) {
	return []string{"whatever uses this token loses GitLab's API, Git and registries; other tokens that it made stay live", noWayBack}, ""
}
