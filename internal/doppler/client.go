// Package doppler reads, deletes and restores secrets through Doppler's
// API, and works out whom a delete would reach. Start at New.
//
// Every call is bounded in time and in the size of what it reads. None asks for
// dynamic secrets, and no error quotes an answer, a value or the token.
package doppler

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	defaultHost = "https://api.doppler.com"
	// callTimeout bounds one exported call, with its retries and waits.
	callTimeout = 5 * time.Minute
)

// Outcomes that a caller may want to tell apart, with errors.Is.
var (
	ErrChanged     = errors.New("the secret now has a different value, so it was left alone")
	ErrStillListed = errors.New("the config still lists it")
	ErrHidden      = errors.New("the secret is restricted, so its value cannot be read")
)

// A Scope is one config of one project.
type Scope = declared.Scope

func queryOf(s Scope) url.Values { return url.Values{"project": {s.Project}, "config": {s.Config}} }

// A Client talks to Doppler with one token. It is safe for concurrent use.
type Client struct {
	host  *url.URL
	token secret.Value
	http  *http.Client
}

// New makes no request. An empty apiHost means https://api.doppler.com.
func New(apiHost string, token secret.Value) (*Client, error) {
	host, err := outbound.ParseURL(cmp.Or(apiHost, defaultHost))
	if err != nil {
		return nil, fmt.Errorf("the address of Doppler's API %w", err)
	}
	text := strings.TrimSpace(token.Reveal())
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the Doppler token is empty or contains spaces; give only the token")
	}
	return &Client{host, secret.New(text), outbound.NewClient(outbound.NewTransport(nil))}, nil
}
