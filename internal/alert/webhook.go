package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/outbound"
	"github.com/keysweep/keysweep/internal/secret"
)

const sendTimeout = 10 * time.Second

// A Webhook is an address that takes Slack's incoming-webhook JSON. The address is a secret, and is in no error.
type Webhook struct{ address secret.Value }

// NewWebhook checks an address.
func NewWebhook(address secret.Value) (*Webhook, error) {
	text := strings.TrimSpace(address.Reveal())
	if _, err := outbound.Parse(text); err != nil {
		return nil, fmt.Errorf("the webhook %w", err)
	}
	return &Webhook{secret.New(text)}, nil
}

// Flush sends the tracker's messages in order. What fails stays for the next time.
func (w *Webhook) Flush(ctx context.Context, t *Tracker) error {
	for ; len(t.Outbox) > 0; t.Outbox = t.Outbox[1:] {
		if err := w.send(ctx, t.Outbox[0]); err != nil {
			return fmt.Errorf("the alert was not sent, and will be tried again: %w", err)
		}
	}
	return nil
}

func (w *Webhook) send(ctx context.Context, message string) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.Reveal(), bytes.NewReader(payload(message)))
	if err != nil {
		return errors.New("the webhook's address is not usable")
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := outbound.NewClient(outbound.NewTransport(nil)).Do(request)
	if err != nil {
		return outbound.Cause(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
