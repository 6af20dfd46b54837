package kube

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/keysweep/keysweep/internal/formats/keypair"
	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	requestTimeout = 15 * time.Second
	largestAnswer  = 8 << 20
)

// A client speaks to one API server as one identity.
type client struct {
	base *url.URL
	http *http.Client
	// token is empty when a certificate is used.
	token secret.Value
}

// newClient uses value as a token if chain is nil, and else as the chain's key.
func newClient(c Cluster, value secret.Value, chain keypair.Chain) (*client, error) {
	base, err := outbound.ParseURL(c.URL)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the cluster's address %w", err)
	case base.User != nil:
		return nil, errors.New("the cluster's address must not contain a user name or password")
	case chain != nil && base.Scheme != "https":
		return nil, errors.New("a client certificate needs an https:// address")
	}
	config, err := outbound.Trusting(c.CAFile)
	if err != nil {
		return nil, fmt.Errorf("the cluster's CA file %w", err)
	}
	made := &client{base: base}
	if chain == nil {
		made.token = value
	} else if err := present(config, value, chain); err != nil {
		return nil, err
	}
	transport := outbound.NewTransport(config)
	transport.DisableKeepAlives = false // the requests are many, and safe to repeat
	made.http = outbound.NewClient(transport)
	return made, nil
}

func present(config *tls.Config, value secret.Value, chain keypair.Chain) error {
	key, err := keypair.Key(value)
	if err != nil {
		return err
	}
	own := &tls.Certificate{PrivateKey: key}
	for _, certificate := range chain {
		own.Certificate = append(own.Certificate, certificate.Raw)
	}
	// Left to itself, Go sends no certificate to a server that names other issuers.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return own, nil }
	return nil
}

// A status is an answer that is no success. Its body is never read.
type status int

func (s status) Error() string {
	switch {
	case s == http.StatusUnauthorized:
		return "the server does not accept the credential (HTTP 401)"
	case s < http.StatusBadRequest:
		return fmt.Sprintf("the answer is a redirect (HTTP %d), which is never followed", int(s))
	}
	return fmt.Sprintf("the server answered HTTP %d", int(s))
}

var errStrange = errors.New("the response does not look like one from Kubernetes")

// final reports whether, after err, further requests would be in vain.
func final(err error) bool {
	s, answered := errors.AsType[status](err)
	return err != nil && !errors.Is(err, errStrange) && (!answered || s == http.StatusUnauthorized)
}

// call posts body as JSON, or gets if that is nil. Its errors quote nothing that the server sent.
func (c *client) call(ctx context.Context, path, query string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	address, method := c.base.JoinPath(path), http.MethodGet
	address.RawQuery = query
	var data []byte
	if body != nil {
		method = http.MethodPost
		data, _ = json.Marshal(body) // only strings and maps
	}
	request, _ := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(data)) // the address has been parsed
	request.Header = http.Header{"User-Agent": {"keysweep"}, "Accept": {"application/json"}, "Content-Type": {"application/json"}}
	if token := c.token.Reveal(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return harmless(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return status(response.StatusCode)
	}
	data, err = io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch {
	case err != nil:
		return harmless(err)
	case len(data) > largestAnswer:
		return errors.New("the answer is too large")
	case json.Unmarshal(data, answer) != nil:
		return errStrange
	}
	return nil
}

// harmless passes on little, since net/http quotes what it cannot parse.
func harmless(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("keysweep was stopped")
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the request timed out")
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return failed.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the server's certificate is not trusted")
	}
	return errors.New("the connection broke")
}
