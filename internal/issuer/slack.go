package issuer

import (
	"context"
	"net/http"
)

var slack = service{
	name: "slack", title: "Slack", address: "https://slack.com",
	// Refresh tokens, browser sessions and webhooks cannot be asked about this way.
	shape: whole(`(?:(?:xoxe\.)?xox[bp]|xox[aos]|xapp)-\d[A-Za-z0-9-]{20,}`),
	check: checkSlack, revoke: revokeSlack, terms: slackTerms,
}

// Slack's failures are HTTP 200 too.
type slackReply struct {
	OK, Revoked       bool
	Error, User, Team string
	App               string `json:"app_name"`
}

func callSlack(ctx context.Context, q *inquiry, method string) (slackReply, reply) {
	var body slackReply
	r := q.call(ctx, http.MethodPost, "api/"+method, q.bearer(), nil)
	if !r.is(http.StatusOK, &body) {
		return slackReply{}, r
	}
	return body, r
}

func checkSlack(ctx context.Context, q *inquiry) Answer {
	body, r := callSlack(ctx, q, "auth.test")
	switch {
	case body.OK:
		return q.live(body.User, body.App, body.Team)
	case body.Error == "token_revoked", body.Error == "invalid_auth" && q.justRevoked():
		return q.dead("revoked")
	case body.Error == "token_expired":
		return q.dead("expired")
	case body.Error == "account_inactive":
		return q.dead("belonging to a deactivated account")
	case body.Error == "invalid_auth":
		return unknown("Slack rejects it, but gives the same answer for a live token that is used from an address which its app does not allow")
	case body.Error != "":
		return unknown("Slack refused the request without saying that the token is dead")
	}
	return q.unclear(r)
}

func revokeSlack(ctx context.Context, q *inquiry) error {
	body, r := callSlack(ctx, q, "auth.revoke")
	switch {
	case body.OK && body.Revoked:
		return nil
	case body.OK, body.Error != "" && body.Error != "internal_error" && body.Error != "fatal_error": // these two can follow a success
		return refusal("Slack declined to revoke it")
	}
	return q.failure(r)
}

func slackTerms(key Credential, _ Site) (effects []string, obstacle string) {
	switch {
	case key.hasPrefix("xapp-"):
		effects = []string{"the app can open no Socket Mode connection with it; Slack may decline to revoke an app-level token this way"}
	case key.hasPrefix("xoxb-", "xoxe.xoxb-"):
		effects = []string{"the bot user is deactivated and leaves its channels; the app stays installed, and a new token takes another install"}
	default:
		effects = []string{"the app can no longer act as this user until they authorize it again"}
	}
	if key.hasPrefix("xoxe.") {
		effects = append(effects, "its refresh token may still get a new one")
	}
	return append(effects, noWayBack), ""
}
