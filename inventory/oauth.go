package inventory

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
)

// oauth is an agent's identity as OAuth client credentials.
type oauth struct {
	position
	TokenURL, ClientID, ClientSecret string
	Scopes                           []string
	Audience, Resource, CAFile       string
}

var onlyReference = regexp.MustCompile(`^\$\{[^{}]+\}$`)

func (o *oauth) validate(a *agent, found *problems) {
	if o == nil {
		return
	}
	if o.TokenURL == "" || o.ClientID == "" {
		found.add(o.position, `"oauth" needs "token_url", "client_id" and "client_secret"`)
	} else if err := checkURL(o.TokenURL); err != nil {
		found.add(o.of("token_url"), `"token_url" %v`, err)
	}
	if !onlyReference.MatchString(o.ClientSecret) {
		found.add(o.of("client_secret"), `"client_secret" must name a kept key or a variable, as in "${CLIENT_SECRET}", and never be the secret itself`)
	}
	for name := range a.Headers {
		if strings.EqualFold(name, "Authorization") {
			found.add(a.of("headers"), `"oauth" sets the Authorization header; remove it from "headers"`)
		}
	}
}

func (o *oauth) settings() *declared.OAuth {
	if o == nil {
		return nil
	}
	return &declared.OAuth{
		TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: o.ClientSecret,
		Scopes: o.Scopes, Audience: o.Audience, Resource: o.Resource, CAFile: o.beside(o.CAFile),
	}
}
