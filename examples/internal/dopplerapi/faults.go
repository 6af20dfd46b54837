package dopplerapi

import (
	"net/http"
	"slices"
	"strconv"
)

type faults struct {
	down       bool
	limited    int
	retryAfter int
	lost       int
	ignored    int
	// retryReads and retryWrites are how many of each are still to be turned away.
	retryReads, retryWrites int
}

// A Request is the record of one request.
type Request struct {
	Method, Path    string
	Project, Config string
	// Dynamic says that it asked for dynamic secrets, which makes Doppler issue new credentials.
	Dynamic bool
}

// Requests returns every request so far, in order, refused ones included.
func (a *API) Requests() []Request {
	defer a.lock()()
	return slices.Clone(a.requests)
}

// SetDown makes every request get a 503 that is not JSON, or ends that.
func (a *API) SetDown(down bool) {
	defer a.lock()()
	a.faults.down = down
}

// RateLimit answers the next n requests with 429 and a retry-after.
func (a *API) RateLimit(n, retryAfterSeconds int) {
	defer a.lock()()
	a.faults.limited, a.faults.retryAfter = n, retryAfterSeconds
}

// LoseAnswers applies the next n writes, and then drops the connection.
func (a *API) LoseAnswers(n int) {
	defer a.lock()()
	a.faults.lost = n
}

// IgnoreWrites answers the next n writes with 200, and applies none of them.
func (a *API) IgnoreWrites(n int) {
	defer a.lock()()
	a.faults.ignored = n
}

// AskForRetries turns the next reads and writes away with a 400 that is marked as retryable.
func (a *API) AskForRetries(reads, writes int) {
	defer a.lock()()
	a.faults.retryReads, a.faults.retryWrites = reads, writes
}

// answer records a call, and routes it unless a fault takes it.
func (a *API) answer(in call) reply {
	defer a.lock()()
	a.requests = append(a.requests, Request{in.method, in.path, in.at.Project, in.at.Config, in.query.Get("include_dynamic_secrets") == "true"})
	switch {
	case a.faults.down:
		return reply{status: http.StatusServiceUnavailable, header: map[string]string{"Content-Type": "text/html"}, body: []byte("<h1>Service Unavailable</h1>\n")}
	case spend(&a.faults.limited):
		out := refuse(http.StatusTooManyRequests, "Too many requests")
		out.header["Retry-After"] = strconv.Itoa(a.faults.retryAfter)
		return out
	case !in.writes() && spend(&a.faults.retryReads), in.writes() && spend(&a.faults.retryWrites):
		return asJSON(http.StatusBadRequest, object{"success": false, "messages": []string{"Try again"}, "data": object{"isRetryable": true}})
	case in.writes() && spend(&a.faults.ignored):
		return succeed(object{"secrets": object{}})
	}
	out := a.route(in)
	out.lost = in.writes() && spend(&a.faults.lost)
	return out
}

func spend(left *int) bool {
	if *left <= 0 {
		return false
	}
	*left--
	return true
}
