package doppler

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"
)

var (
	errNoAnswer  = errors.New("no answer came from Doppler")
	errMalformed = errors.New("the answer does not look like one from Doppler's API; check the API's address, and any proxy on the way")
	errOversized = fmt.Errorf("the answer is larger than %d MiB; check the API's address, and any proxy on the way", largestAnswer>>20)
)

// noAnswer passes on only causes that are known to be harmless: net/http quotes what it cannot parse.
func noAnswer(err error) error {
	cause := "the connection broke"
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		cause = failed.Err.Error()
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		cause = "its certificate is not trusted"
	} else if errors.Is(err, context.DeadlineExceeded) {
		cause = "it took more than " + requestTimeout.String()
	}
	return fmt.Errorf("%w (%s); check the network and try again", errNoAnswer, cause)
}

// A statusError is an HTTP status other than success.
type statusError int

func (status statusError) Error() string {
	what, advice := "Doppler refused the request", "check the project's and config's names, and that the token has access to them"
	switch {
	case status == http.StatusUnauthorized:
		what, advice = "Doppler does not accept the token", "it may have expired or been revoked, so use another"
	case status == http.StatusForbidden:
		what, advice = "the token is not allowed to do that", "use one that can read and write this config"
	case status == http.StatusNotFound:
		what = "the config does not exist, or this token cannot see it"
	case status == http.StatusTooManyRequests:
		what, advice = "Doppler kept rate-limiting requests", "try again in a few minutes"
	case status >= http.StatusInternalServerError:
		what, advice = "Doppler is failing", "try again later"
	case status < http.StatusBadRequest:
		what, advice = "the answer is a redirect, which is never followed", "check the API's address"
	}
	return fmt.Sprintf("%s (HTTP %d); %s", what, int(status), advice)
}

// A retryable is a failure for which Doppler asks for another try. Its status says nothing of the token or the config.
type retryable struct {
	status int
	after  time.Duration
}

func (r retryable) Error() string {
	return fmt.Sprintf("Doppler cannot do that just now (HTTP %d); try again later", r.status)
}

func failureOf(status int, body []byte) error {
	var failure struct {
		Data struct {
			IsRetryable         bool
			IsRetryableAfterSec *float64
		}
	}
	_ = json.Unmarshal(body, &failure) // a proxy's page asks for nothing
	switch asked := failure.Data; {
	case status == http.StatusTooManyRequests:
	case asked.IsRetryableAfterSec != nil:
		return retryable{status, time.Duration(min(*asked.IsRetryableAfterSec, longestWait.Seconds()) * float64(time.Second))}
	case asked.IsRetryable:
		return retryable{status: status}
	}
	return statusError(status)
}

func hasStatus(err error, statuses ...statusError) bool {
	status, ok := errors.AsType[statusError](err)
	return ok && slices.Contains(statuses, status)
}

// isTransient reports a fault that may pass, and behind which a write may have been applied.
func isTransient(err error) bool {
	status, _ := errors.AsType[statusError](err)
	_, asked := errors.AsType[retryable](err)
	return asked || status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || errors.Is(err, errNoAnswer)
}

// isDenied reports that the token cannot see a config, which says nothing of whether it exists.
func isDenied(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound)
}

// isRejected reports a write that Doppler turned down for what it asked, as when its condition fails.
func isRejected(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusPreconditionFailed, http.StatusUnprocessableEntity)
}

// unconfirmed is for a read that fails after a write was sent.
func unconfirmed(err error) error {
	return fmt.Errorf("the change may have been made, and is safe to repeat, but reading back failed: %w", err)
}
