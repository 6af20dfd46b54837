package doppler

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	requestTimeout = 20 * time.Second
	largestAnswer  = 16 << 20

	// attempts is how often a read is tried, or a write that was seen not to have happened.
	attempts   = 3
	firstPause = 250 * time.Millisecond

	// Doppler counts requests by the minute, so a longer wait is not its ordinary limit.
	longestWait = 90 * time.Second
	usualWait   = 10 * time.Second
	mostWaits   = 5
)

// get reads into answer, and tries again after a fault that may pass.
func (c *Client) get(ctx context.Context, path string, query url.Values, answer any) error {
	for attempt := 1; ; attempt++ {
		data, err := c.send(ctx, http.MethodGet, path, query, nil)
		if err == nil {
			return decode(data, answer)
		}
		if !isTransient(err) || attempt == attempts {
			return err
		}
		if err := pause(ctx, firstPause*time.Duration(attempt)); err != nil {
			return err
		}
	}
}

// post writes once. Whatever it returns, only reading back tells what happened.
func (c *Client) post(ctx context.Context, path string, query url.Values, body map[string]any) error {
	data, _ := json.Marshal(body) // only strings, lists and maps
	_, err := c.send(ctx, http.MethodPost, path, query, data)
	return err
}

func decode(data []byte, answer any) error {
	var verdict struct{ Success *bool }
	// The parser's own error can quote its input.
	if json.Unmarshal(data, &verdict) != nil || verdict.Success != nil && !*verdict.Success || json.Unmarshal(data, answer) != nil {
		return errMalformed
	}
	return nil
}

// send waits out the rate limit. That is safe for a write too: a 429 was not acted on.
// After any other request to try again it only waits, as a write must be read back first.
func (c *Client) send(ctx context.Context, method, path string, query url.Values, body []byte) ([]byte, error) {
	address := c.host.JoinPath(path)
	address.RawQuery = query.Encode()
	for waits := 0; ; waits++ {
		data, header, err := c.exchange(ctx, method, address.String(), body)
		if ctx.Err() != nil {
			return nil, stopped(ctx)
		}
		if asked, ok := errors.AsType[retryable](err); ok {
			return nil, cmp.Or(pause(ctx, asked.after), err)
		}
		if !hasStatus(err, http.StatusTooManyRequests) {
			return data, err
		}
		wait := retryAfter(header)
		if deadline, ok := ctx.Deadline(); waits == mostWaits || wait > longestWait || ok && wait > time.Until(deadline) {
			return nil, err
		}
		if err := pause(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (c *Client) exchange(ctx context.Context, method, address string, body []byte) ([]byte, http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, nil, noAnswer(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token.Reveal())
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "keysweep")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, noAnswer(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch {
	case response.StatusCode/100 != 2:
		return nil, response.Header, failureOf(response.StatusCode, data)
	case err != nil:
		return nil, nil, noAnswer(err)
	case len(data) > largestAnswer:
		return nil, nil, errOversized
	}
	return data, response.Header, nil
}

func retryAfter(header http.Header) time.Duration {
	seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 32)
	if err != nil {
		return usualWait
	}
	return time.Duration(seconds) * time.Second
}

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return stopped(ctx)
	case <-time.After(wait):
		return nil
	}
}

func stopped(ctx context.Context) error {
	return fmt.Errorf("stopped waiting for Doppler: %w", ctx.Err())
}
