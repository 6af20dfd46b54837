package issuer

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
	"strings"
	"time"
)

const (
	requestTimeout = 15 * time.Second
	largestAnswer  = 1 << 20
)

type headers map[string]string

// A reply has a status, or else lost says why none came.
type reply struct {
	status int
	header http.Header
	body   []byte
	lost   string
}

// is reports whether the reply has this status and a JSON body that fits into.
func (r reply) is(status int, into any) bool {
	return r.status == status && json.Unmarshal(r.body, into) == nil
}

func (q *inquiry) bearer() headers { return headers{"Authorization": "Bearer " + q.key.Value.Reveal()} }

// call sends one request to a path below the issuer's address. A body goes as JSON.
func (q *inquiry) call(ctx context.Context, method, path string, extra headers, body any) reply {
	path, query, _ := strings.Cut(path, "?")
	address := q.base.JoinPath(path)
	address.RawQuery = query
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // only strings, lists and maps
	}
	request := newRequest(method, address, data)
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, text := range extra {
		request.Header.Set(name, text)
	}
	return q.send(ctx, request)
}

func newRequest(method string, address *url.URL, body []byte) *http.Request {
	request, _ := http.NewRequest(method, address.String(), bytes.NewReader(body)) // the address has been parsed
	request.Header.Set("User-Agent", "keysweep")
	return request
}

func (q *inquiry) send(ctx context.Context, request *http.Request) reply {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := q.http.Do(request.WithContext(ctx))
	if err != nil {
		return reply{lost: harmlessCause(err)}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch {
	case err != nil:
		return reply{lost: harmlessCause(err)}
	case len(body) > largestAnswer:
		return reply{lost: "the response was too large"}
	}
	return reply{status: response.StatusCode, header: response.Header, body: body}
}

// harmlessCause passes on little, since net/http quotes what it cannot parse.
func harmlessCause(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "keysweep was stopped"
	case errors.Is(err, context.DeadlineExceeded):
		return "the request timed out"
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return failed.Err.Error()
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted"
	}
	return "the connection broke"
}

// A refusal is an answer to a revocation which shows that it was not carried out.
type refusal string

func (r refusal) Error() string { return string(r) }

// failure describes a reply by its status alone.
func (q *inquiry) failure(r reply) error {
	switch {
	case r.lost != "":
		return fmt.Errorf("no answer came from %s (%s)", q.title, r.lost)
	case r.status >= http.StatusInternalServerError:
		return fmt.Errorf("%s is failing (HTTP %d)", q.title, r.status)
	case r.status == http.StatusTooManyRequests:
		return refusal(q.title + " is rate-limiting requests (HTTP 429)")
	case r.status >= http.StatusBadRequest:
		return refusal(fmt.Sprintf("%s, or a proxy on the way, refused the request (HTTP %d) without saying that the key is dead", q.title, r.status))
	case r.status >= http.StatusMultipleChoices:
		return refusal(fmt.Sprintf("the answer is a redirect (HTTP %d), which is never followed; check the address of %s", r.status, q.title))
	}
	return fmt.Errorf("the answer (HTTP %d) does not look like one from %s; check its address, and any proxy on the way", r.status, q.title)
}

// expect returns nil if the reply has this status.
func (q *inquiry) expect(status int, r reply) error {
	if r.status == status {
		return nil
	}
	return q.failure(r)
}
