// Package issuer asks the service that issued a key whether it is live, and
// revokes it there. Start at Of, Client.Check and Client.Revoke.
//
// A key goes only to its issuer's fixed address or to the Site that replaces
// it. An answer can echo the key, so nothing is quoted from one but the
// owner's name, which is vetted.
package issuer

import (
	"context"
	"maps"
	"regexp"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/issuer/vendors"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/lazy"
)

// A Credential is a key as a sweep found it.
type Credential struct {
	Kind  string
	Value secret.Value
	// ID and Session are the key id and session token of an AWS secret; see Pair.
	ID, Session secret.Value
}

// A Site is where an issuer runs. It must come from the inventory alone.
type Site = declared.Site

// A Client is safe for concurrent use. The zero value uses the fixed addresses.
type Client struct {
	// Sites replaces fixed addresses, by issuer name.
	Sites map[string]Site
	// Wait is how long Revoke polls for the refusal. Zero means 30 seconds.
	Wait time.Duration
	// Sending, if set, is given Revoke's first answer just before the request
	// to revoke. An error from it holds that request back.
	Sending func(before Answer) error
}

// A State is what an issuer was seen to make of a key.
type State string

// The states. A refusal that does not prove death is Unknown.
const (
	Live    State = "live"
	Dead    State = "dead"
	Unknown State = "unknown"
)

// An Answer is safe to print.
type Answer struct {
	State State
	// Owner says whose key it is, for a person. It may be empty.
	Owner string
	Why   string
	// From is the host that answered Live or Dead.
	From string
}

// A service is one issuer's part. Each has a file of its own.
type service struct {
	name, title string
	// address is empty for an issuer that is always self-hosted.
	address string
	// elsewhere is where else its keys can be from, if it has more than one instance.
	elsewhere string
	// shape takes all of a value that can only be this issuer's.
	shape func() *regexp.Regexp
	// plainShape is for values that say nothing by themselves, so the kind must.
	plainShape func() *regexp.Regexp

	check func(context.Context, *inquiry) Answer
	// revoke makes one request, and returns nil if the issuer accepted it.
	revoke func(context.Context, *inquiry) error
	// terms gives the side effects of revoke, or why it cannot be used.
	terms func(Credential, Site) (effects []string, obstacle string)
}

var services = []*service{&doppler, &vault, &slack, &github, &gitlab, &aws, &openai, &anthropic}

// Names lists the issuers that have a service. Package vendors has the others.
func Names() []string {
	names := make([]string, len(services))
	for i, s := range services {
		names[i] = s.name
	}
	return names
}

// Of returns the name of the key's issuer, or "". The value must have that
// issuer's shape, and the kind must not name another vendor.
func Of(c Credential) string {
	if s := serviceOf(c); s != nil {
		return s.name
	} else if v := vendors.Identify(c.Value, c.Kind, ""); v != nil {
		return v.Vendor.Name
	}
	return ""
}

// Doubt says why a key that was never seen live may work though it is refused, or returns "".
func Doubt(c Credential) string {
	if s := serviceOf(c); s != nil && s.elsewhere != "" {
		return "a key from " + s.elsewhere + " would be rejected there too, and would still work"
	}
	return ""
}

func serviceOf(c Credential) *service {
	generic := classify.IsGenericKind(c.Kind)
	has := func(shape func() *regexp.Regexp) bool { return shape != nil && shape().MatchString(c.Value.Reveal()) }
	for _, s := range services {
		named := strings.HasPrefix(c.Kind, s.name+"-") || generic && s == &aws && awsID().MatchString(c.ID.Reveal())
		if has(s.shape) && (named || generic) || has(s.plainShape) && named {
			return s
		}
	}
	return nil
}

func whole(pattern string) func() *regexp.Regexp { return lazy.Regexp(`^(?:` + pattern + `)$`) }

func (c Credential) hasPrefix(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(c.Value.Reveal(), prefix) {
			return true
		}
	}
	return false
}

// Check makes at most one request. It changes nothing at the issuer, except that
// the use is logged, and is counted against a Vault token that has a limit.
//
// These answers count as dead. A vaguer one counts only straight after our own revocation was accepted.
//
//	Doppler    /v3/me                       401 that says invalid, expired or revoked
//	Vault      lookup-self                  403 "invalid token"
//	Slack      auth.test                    token_revoked, token_expired or account_inactive
//	GitHub     /user                        401 "Bad credentials"
//	GitLab     personal_access_tokens/self  401 from an instance that the inventory names
//	AWS        GetCallerIdentity            InvalidClientTokenId, for a long-term key
//	OpenAI     /v1/models                   401 invalid_api_key
//	Anthropic  /v1/models                   401 authentication_error
//
// OpenBao says "permission denied" both to a dead token and to one that may not look itself up. Its token
// is dead only if we revoked it and it can no longer do what it could: look itself up, or revoke itself.
func (c Client) Check(ctx context.Context, key Credential) Answer {
	q, err := c.open(key)
	if err != nil {
		return unknown(err.Error())
	}
	return q.check(ctx, q)
}

// NewClient returns a Client for the addresses that an inventory gives.
func NewClient(settings declared.Settings) Client {
	sites := map[string]Site{}
	maps.Copy(sites, settings.Issuers)
	if settings.DopplerHost != "" {
		sites["doppler"] = Site{URL: settings.DopplerHost}
	}
	return Client{Sites: sites}
}
