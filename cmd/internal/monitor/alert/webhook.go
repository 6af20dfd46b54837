package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	sendTimeout = 10 * time.Second
	// Slack takes a message a second, and does not promise to show those of a burst.
	sendInterval = time.Second
	// patience is for how long a flush tries a message again, as a fleet's jobs all post in the same second.
	patience = 30 * time.Second
)

// A Webhook is an address that takes Slack's incoming-webhook JSON. The address is a secret, and is in no error.
type Webhook struct {
	address   secret.Value
	notBefore time.Time
	caughtUp  bool // the last flush left nothing
}

// A refusal is the HTTP status of an answer that is no success. The body is not read, as it can quote the address.
type refusal int

func (r refusal) Error() string {
	return fmt.Sprintf("the webhook answered %d %s", int(r), http.StatusText(int(r)))
}

// NewWebhook checks an address.
func NewWebhook(address secret.Value) (*Webhook, error) {
	text := strings.TrimSpace(address.Reveal())
	if _, err := outbound.ParseURL(text); err != nil {
		return nil, fmt.Errorf("the webhook %w", err)
	}
	return &Webhook{address: secret.New(text)}, nil
}

// UntilTurn returns what is left of the usual pause after the last message.
func (w *Webhook) UntilTurn() time.Duration { return min(time.Until(w.notBefore), sendInterval) }

// Flush sends the tracker's messages in order. What fails stays for the next time.
// The end of ctx ends only the waiting: a signal that ends a sweep does not end the alert about it.
//
// verify sends kept messages first on its next run. watch tries again after 5 seconds and then at longer
// intervals, and joins the messages of a burst if they fit in 3,000 bytes. It heeds a Retry-After of up to
// an hour, which the next verify knows nothing of.
func (w *Webhook) Flush(ctx context.Context, t *Tracker) (warning error) {
	giveUp := time.Now().Add(patience)
	defer func() { w.caughtUp = len(t.Outbox) == 0 }()
	// A burst goes as one message, or the pauses would put a watch ever further behind. If that fails, they go singly.
	if burst := strings.Join(t.Outbox, "\n"); w.caughtUp && len(t.Outbox) > 1 && len(pack(burst, longestSection)) == 1 {
		if w.send(ctx, payload(burst), giveUp) == nil {
			t.Outbox = nil
		}
	}
	for ; len(t.Outbox) > 0; t.Outbox = t.Outbox[1:] {
		err := w.send(ctx, payload(t.Outbox[0]), giveUp)
		// Such a message would be refused for ever, and hold back the rest. If its headline is too, the webhook is at fault.
		if errors.Is(err, refusal(http.StatusBadRequest)) || errors.Is(err, refusal(http.StatusRequestEntityTooLarge)) {
			warning = fmt.Errorf("only the first line of an alert was sent: %w", err)
			err = w.send(ctx, headlinePayload(t.Outbox[0]), giveUp)
		}
		if err != nil {
			return fmt.Errorf("the alert was not sent, and will be tried again: %w", err)
		}
	}
	return warning
}

// send posts at the rate that the webhook allows, but waits out no rate limit that ends after giveUp.
func (w *Webhook) send(ctx context.Context, body []byte, giveUp time.Time) error {
	const limited = refusal(http.StatusTooManyRequests)
	if time.Until(w.notBefore) > sendInterval && w.notBefore.After(giveUp) {
		return limited
	}
	for {
		if pause := time.Until(w.notBefore); pause > 0 {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if err := w.post(context.WithoutCancel(ctx), body); !errors.Is(err, limited) || w.notBefore.After(giveUp) {
			return err
		}
	}
}

func (w *Webhook) post(ctx context.Context, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.Reveal(), bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook's URL is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := outbound.NewClient(outbound.NewTransport(nil)).Do(request)
	if err != nil {
		return outbound.Cause(err)
	}
	defer response.Body.Close()
	w.notBefore = time.Now().Add(pauseAfter(response))
	if response.StatusCode/100 != 2 {
		return refusal(response.StatusCode)
	}
	return nil
}

func pauseAfter(response *http.Response) time.Duration {
	if response.StatusCode != http.StatusTooManyRequests {
		return sendInterval
	}
	const usual, longest = 5, 3600 // one wild answer must not silence a watch for good
	seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
	if err != nil {
		seconds = usual
	}
	return time.Duration(min(max(seconds, 1), longest)) * time.Second
}
