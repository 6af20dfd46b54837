package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
)

func credentialsOf(o *declared.OAuth) map[string]string {
	if o == nil {
		return nil
	}
	return map[string]string{"id": o.ClientID, "secret": o.ClientSecret}
}

// replacesToken reports whether the probe sends an Authorization header of its own, or none, in place of the agent's token.
func (k call) replacesToken() bool {
	for name := range k.Override.Headers {
		if strings.EqualFold(name, "Authorization") {
			return k.agent.OAuth != nil
		}
	}
	return false
}

// addToken gets a token for the agent's client credentials, if it has any.
func (c Checker) addToken(ctx context.Context, k call, who *caller) error {
	o, credentials := k.agent.OAuth, map[string]string{}
	if o == nil || k.replacesToken() {
		return nil
	}
	if err := c.fill(k.agent, credentialsOf(o), func(name, value string) { credentials[name] = value }); err != nil {
		return err
	}
	trust, err := outbound.Trusting(o.CAFile)
	if err != nil {
		return fmt.Errorf(`the "ca_file" of "oauth" %w`, err)
	}
	config := clientcredentials.Config{TokenURL: o.TokenURL, ClientID: credentials["id"], ClientSecret: credentials["secret"], Scopes: o.Scopes, EndpointParams: url.Values{}}
	for name, value := range map[string]string{"audience": o.Audience, "resource": o.Resource} {
		if value != "" {
			config.EndpointParams.Set(name, value)
		}
	}
	who.trace.printf("asking token_url for a token")
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, outbound.NewClient(tracedTransport{outbound.NewTransport(trust), who.trace})))
	if err != nil {
		return tokenFault(ctx, err)
	}
	who.mask.note(token.AccessToken)
	// Only the SDK's streamable transport takes an OAuth handler.
	if k.Tool != "" && !c.Gateway.SSE {
		who.token = token
	} else {
		who.headers.Set("Authorization", "Bearer "+token.AccessToken)
	}
	return nil
}

// A pinnedToken is the SDK's OAuth handler. The SDK's own would send the secret to an address that
// the gateway names, and make a denied call a second time.
type pinnedToken struct{ token *oauth2.Token }

func (who caller) oauthHandler() auth.OAuthHandler {
	if who.token == nil {
		return nil
	}
	return pinnedToken{who.token}
}

func (p pinnedToken) TokenSource(context.Context) (oauth2.TokenSource, error) {
	return oauth2.StaticTokenSource(p.token), nil
}

func (pinnedToken) Authorize(_ context.Context, _ *http.Request, response *http.Response) error {
	return errors.Join(errors.New("the token was refused"), response.Body.Close())
}

// A tokenError is a failure to get a token.
type tokenError struct{ finding }

func (e tokenError) Error() string { return e.cause }

func identityFault(err error) finding {
	if failure, ok := errors.AsType[tokenError](err); ok {
		return failure.finding
	}
	return finding{reasonSetup, err.Error()}
}

// standardErrors are those of RFC 6749 and RFC 8707. Any other is not quoted.
var standardErrors = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope", "invalid_target"}

func tokenFault(ctx context.Context, err error) tokenError {
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case ctx.Err() != nil:
		return tokenError{finding{ReasonTimeout, `"token_url" gave no answer in time`}}
	case is[*tls.CertificateVerificationError](err):
		return tokenError{finding{reasonTLS, `the certificate of "token_url" is not trusted; give its CA certificate in the "ca_file" of "oauth"`}}
	case is[*url.Error](err):
		return tokenError{finding{reasonUnreachable, `"token_url" gave no HTTP answer`}}
	case !refused:
		return tokenError{finding{reasonProtocol, `the answer of "token_url" has no token`}}
	}
	a := &answer{status: refusal.Response.StatusCode}
	cause := `"token_url" gave no token: ` + a.httpStatus()
	if slices.Contains(standardErrors, refusal.ErrorCode) {
		cause += ", " + refusal.ErrorCode
	}
	if reason := a.fault().reason; reason == reasonOutage || reason == reasonRedirect {
		return tokenError{finding{reason, cause}}
	}
	return tokenError{finding{reasonIdentity, cause}}
}
