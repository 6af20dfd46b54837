package issuer

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/keysweep/keysweep/internal/outbound"
)

// An inquiry is the exchange with one issuer about one key.
type inquiry struct {
	*service
	key  Credential
	site Site
	base *url.URL
	http *http.Client

	// seenLive and accepted are what Revoke has learnt so far: that the key
	// worked from here a moment ago, and that the issuer agreed to revoke it.
	seenLive, accepted bool
	// A check sets hindered if its answer was Unknown for a reason that does not
	// hold up a revocation, and unprovable if no later check will know better.
	hindered, unprovable bool
}

var errNoIssuer = errors.New("keysweep cannot ask the issuer of this kind of key")

func (c Client) open(key Credential) (*inquiry, error) {
	s := serviceOf(key)
	if s == nil {
		return nil, errNoIssuer
	}
	site := c.Sites[s.name]
	base, err := s.locate(site)
	if err != nil {
		return nil, err
	}
	config, err := outbound.Trusting(site.CAFile)
	if err != nil {
		return nil, fmt.Errorf("issuers.%s.ca_file in the inventory %w", s.name, err)
	}
	return &inquiry{service: s, key: key, site: site, base: base, http: outbound.NewClient(outbound.NewTransport(config))}, nil
}

func (s *service) locate(site Site) (*url.URL, error) {
	address := cmp.Or(site.URL, s.address)
	if address == "" {
		return nil, fmt.Errorf("%s has no fixed address: set issuers.%s.url in the inventory", s.title, s.name)
	}
	base, err := outbound.ParseURL(address)
	if err == nil && base.User != nil {
		// It would be sent as a second credential, and its refusal taken for the key's.
		err = errors.New("must not contain a user name or password")
	}
	if err != nil {
		return nil, fmt.Errorf("the inventory's address for %s %w", s.title, err)
	}
	return base, nil
}

// justRevoked lets a refusal count that would otherwise have other explanations.
func (q *inquiry) justRevoked() bool { return q.seenLive && q.accepted }

func (q *inquiry) live(owner ...string) Answer {
	return Answer{State: Live, Owner: ownerName(q.key, owner), Why: q.title + " accepts it", From: q.base.Host}
}

// dead names the host, since a key does not say which instance issued it.
func (q *inquiry) dead(as string) Answer {
	return Answer{State: Dead, Why: fmt.Sprintf("%s at %s refuses it as %s", q.title, q.base.Host, as), From: q.base.Host}
}

func unknown(why string) Answer { return Answer{State: Unknown, Why: why} }

// unclear is the answer for a reply that the issuer's own file makes nothing of.
func (q *inquiry) unclear(r reply) Answer { return unknown(q.failure(r).Error()) }
