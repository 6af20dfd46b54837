package doppler

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// These tests run on a simulated clock and open no socket. Those against the
// stand-in for Doppler are in examples/internal/dopplerapi.

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// read reads a config through a transport, and says how much simulated time that took.
func read(ctx context.Context, t *testing.T, through transport) (time.Duration, error) {
	client, err := New("http://127.0.0.1", secret.New(mint.Doppler("pt")))
	if err != nil {
		t.Fatal(err)
	}
	client.http.Transport = through
	start := time.Now()
	_, err = client.Secrets(ctx, Scope{Project: "bot", Config: "prd"})
	return time.Since(start), err
}

func limited(times int, retryAfter string) transport {
	return func(*http.Request) (*http.Response, error) {
		response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Retry-After": {retryAfter}}, Body: io.NopCloser(strings.NewReader(`{"secrets": {}}`))}
		if times--; times >= 0 {
			response.StatusCode = http.StatusTooManyRequests
		}
		return response, nil
	}
}

func TestRetryAfterIsHonouredWithinABound(t *testing.T) {
	for _, c := range []struct {
		times      int
		retryAfter string
		waited     time.Duration
		fails      bool
	}{
		{2, "37", 74 * time.Second, false},
		{1, "", usualWait, false},
		{1, "-5", usualWait, false},
		{1, "3600", 0, true},
		{100, "1", mostWaits * time.Second, true},
		{100, "90", 270 * time.Second, true}, // a fourth wait would outlast the call
	} {
		synctest.Test(t, func(t *testing.T) {
			waited, err := read(t.Context(), t, limited(c.times, c.retryAfter))
			if waited != c.waited || hasStatus(err, http.StatusTooManyRequests) != c.fails {
				t.Errorf("%+v: waited %v: %v", c, waited, err)
			}
		})
	}
}

func TestAFailureThatAsksForARetryGetsOne(t *testing.T) {
	for name, c := range map[string]struct {
		status, failures int
		data             string
		waited           time.Duration
		fails            bool
	}{
		"at once":       {400, 1, `{"isRetryable": true}`, firstPause, false},
		"after a wait":  {409, 1, `{"isRetryableAfterSec": 7}`, 7*time.Second + firstPause, false},
		"a wild wait":   {400, 1, `{"isRetryableAfterSec": 1e30}`, longestWait + firstPause, false},
		"for ever":      {404, 100, `{"isRetryable": true}`, 3 * firstPause, true},
		"no such asked": {409, 1, `{"isRetryable": false}`, 0, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			waited, err := read(t.Context(), t, func(*http.Request) (*http.Response, error) {
				status, body := http.StatusOK, `{"secrets": {}}`
				if c.failures--; c.failures >= 0 {
					status, body = c.status, `{"success": false, "messages": ["busy"], "data": `+c.data+`}`
				}
				return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))}, nil
			})
			if waited != c.waited || (err != nil) != c.fails || isDenied(err) {
				t.Errorf("%s: waited %v and got %v; want %v, failure %t, and no denial", name, waited, err, c.waited, c.fails)
			}
		})
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if waited, err := read(ctx, t, limited(1, "60")); waited != time.Second || !errors.Is(err, context.Canceled) {
			t.Errorf("waited %v: %v", waited, err)
		}
	})
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waited, err := read(t.Context(), t, func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		})
		if waited/requestTimeout != attempts || !errors.Is(err, errNoAnswer) || !strings.Contains(err.Error(), "took more than") {
			t.Errorf("waited %v: %v", waited, err)
		}
	})
}

func TestNewChecksItsArgumentsWithoutQuotingThem(t *testing.T) {
	token := mint.Doppler("pt")
	for _, c := range [][2]string{{"http://doppler.example/" + token, token}, {token, token}, {"", ""}, {"", "Bearer " + token}, {"", token + "\n" + token}} {
		if _, err := New(c[0], secret.New(c[1])); err == nil || strings.Contains(err.Error(), token) {
			t.Errorf("%q: got %v", c, err)
		}
	}
	if client, err := New("", secret.New(token+"\n")); err != nil || client.host.String() != "https://api.doppler.com" || client.token.Reveal() != token {
		t.Errorf("got %+v, %v", client, err)
	}
}
