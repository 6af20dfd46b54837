package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
)

// address returns where a probe goes.
func (c Checker) address(p declared.Probe) (*url.URL, error) {
	base, _ := url.Parse(c.Gateway.URL) // the inventory has checked both
	address, _ := base.Parse(p.URL)
	if address.Host == "" {
		return address, errors.New(`the inventory has no "url" under "gateway:"`)
	}
	return address, nil
}

// An identityTransport adds the identity to each request of one probe, and lets none go to another origin.
type identityTransport struct {
	// ctx ends the requests that the SDK makes on contexts of its own.
	ctx       context.Context
	origin    *url.URL
	who       caller
	recorder  *recorder
	transport http.RoundTripper
	// plain says that the one request is not MCP.
	plain                 bool
	begun, askedToCertify atomic.Bool
}

func (c Checker) newIdentityTransport(ctx context.Context, k call, who caller, t *recorder) (*identityTransport, error) {
	address, err := c.address(k.Probe)
	if err != nil {
		return nil, err
	}
	transport := &identityTransport{ctx: ctx, origin: address, who: who, recorder: t, plain: k.Tool == ""}
	config := &tls.Config{GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		if transport.askedToCertify.Store(true); who.certificate == nil {
			return &tls.Certificate{}, nil
		}
		return who.certificate, nil
	}}
	if name := c.Gateway.CAFile; name != "" {
		if config.RootCAs, err = loadCAs(name); err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
	}
	transport.transport = outbound.NewTransport(config)
	return transport, nil
}

func (c *identityTransport) RoundTrip(original *http.Request) (*http.Response, error) {
	request := original.Clone(c.ctx)
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // it is in memory
		request.Body, request.GetBody = io.NopCloser(bytes.NewReader(body)), nil
	}
	// Only a request's own status counts, not that of a notification or a reply sent meanwhile.
	var turn int
	if first := !c.begun.Swap(true); first || isRequest(body) {
		turn = c.recorder.begin()
	}
	streamTurn := turn
	if request.Method == http.MethodGet {
		streamTurn = anyTurn
	}
	if request.URL.Scheme != c.origin.Scheme || !strings.EqualFold(request.URL.Host, c.origin.Host) {
		c.recorder.note(turn, func(r *record) {
			r.broken = finding{reasonRedirect, "the gateway asked for calls to go to another origin; keysweep sent nothing there"}
		})
		return nil, errors.New("another origin")
	}
	if maps.Copy(request.Header, c.who.headers); request.Header.Get("Host") != "" {
		request.Host = request.Header.Get("Host")
	}
	response, err := c.who.trace.roundTrip(c.transport, request, body)
	if err != nil {
		c.recorder.note(turn, func(r *record) { r.broken, r.turnedAway = c.connectionFault(err) })
		return nil, err
	}
	c.recorder.note(turn, func(r *record) { r.status = response.StatusCode })
	response.Body = c.recorder.reader(streamTurn, response.Body)
	if !c.plain && response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return response, nil
	}
	// The SDK drops the bodies that say most.
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// connectionFault has words of its own, since an error can quote what the other side sent.
func (c *identityTransport) connectionFault(err error) (fault finding, turnedAway bool) {
	operation, _ := errors.AsType[*net.OpError](err)
	alert := operation != nil && operation.Op == "remote error"
	switch {
	case c.ctx.Err() != nil:
		return finding{ReasonTimeout, "no answer in time"}, false
	case is[x509.UnknownAuthorityError](err):
		return finding{reasonTLS, `the gateway's certificate is signed by an unknown authority; give the CA certificate in "ca_file"`}, false
	case is[x509.HostnameError](err):
		return finding{reasonTLS, "the gateway's certificate is not valid for the name " + c.origin.Hostname()}, false
	case is[*tls.CertificateVerificationError](err):
		return finding{reasonTLS, "the gateway's certificate has expired, or is not valid for this use"}, false
	// Under TLS 1.3 the refusal comes after the handshake, and a reset can overtake it.
	case c.askedToCertify.Load() && c.who.certificate == nil && (alert || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)):
		return finding{reasonTLS, "the gateway requires a client certificate"}, true
	case c.askedToCertify.Load() && alert:
		return finding{reasonTLS, "the gateway refused the client certificate"}, true
	case alert || is[tls.RecordHeaderError](err):
		return finding{reasonTLS, "the TLS handshake failed with " + c.origin.Host}, false
	case is[*net.DNSError](err):
		return finding{reasonUnreachable, "the name " + c.origin.Hostname() + ", or the proxy's name, does not resolve"}, false
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return finding{reasonUnreachable, fmt.Sprintf("%s: %v", c.origin.Host, errno)}, false
	}
	return finding{reasonUnreachable, c.origin.Host + " gave no HTTP answer"}, false
}

func is[T error](err error) bool { return errors.As(err, new(T)) }

func (c Checker) askHTTP(ctx context.Context, k call, who caller) *answer {
	t := &recorder{limit: c.Gateway.MaxResponse, trace: who.trace}
	transport, err := c.newIdentityTransport(ctx, k, who, t)
	var request *http.Request
	if err == nil {
		request, err = http.NewRequestWithContext(ctx, k.Method, transport.origin.String(), bytes.NewReader(k.Body))
	}
	if err != nil {
		return &answer{broken: finding{reasonSetup, outbound.Cause(err).Error()}}
	}
	if k.JSON {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := transport.RoundTrip(request)
	a := t.answer()
	if a.late = err != nil && ctx.Err() != nil; err == nil {
		defer response.Body.Close()
		a.delivered = a.status/100 == 2
	}
	return a
}
