package alert

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

type post struct {
	slackMessage
	at time.Time
}

// answering returns a webhook that gives these statuses in turn and then 200, and the posts that it has had.
func answering(t *testing.T, retryAfter string, statuses ...int) (*Webhook, chan post) {
	h, posts := fixture.New(t), make(chan post, 100)
	webhook, err := NewWebhook(secret.New(h.Serve(func(w http.ResponseWriter, r *http.Request) {
		got, turn := post{at: time.Now()}, len(posts)
		if err := json.NewDecoder(r.Body).Decode(&got.slackMessage); err != nil {
			t.Error(err)
		}
		if posts <- got; turn < len(statuses) {
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(statuses[turn])
		}
	})))
	h.Must(err)
	return webhook, posts
}

func TestARefusedMessageDoesNotHoldBackTheRest(t *testing.T) {
	t.Parallel()
	webhook, posts := answering(t, "", http.StatusBadRequest)
	tracker := Tracker{Outbox: []string{"headline\n- a path", "next"}}
	err := webhook.Flush(t.Context(), &tracker)
	if err == nil || !strings.Contains(err.Error(), "only the first line") || len(tracker.Outbox) != 0 || len(posts) != 3 {
		t.Fatalf("got %v after %d posts, and %q is left", err, len(posts), tracker.Outbox)
	}
	<-posts
	if standIn := <-posts; !strings.HasPrefix(standIn.Text, "headline\n") || strings.Contains(standIn.Text, "a path") || standIn.Blocks != nil {
		t.Errorf("got %+v", standIn)
	}
	if next := <-posts; next.Text != "next" {
		t.Errorf("got %+v", next)
	}
}

func TestAWebhookThatRefusesEverythingLosesNothing(t *testing.T) {
	t.Parallel()
	for _, statuses := range [][]int{{400, 400}, {403}, {404}, {410}, {500}} {
		webhook, posts := answering(t, "", statuses...)
		tracker := Tracker{Outbox: []string{"a\n- a path", "b"}}
		if err := webhook.Flush(t.Context(), &tracker); err == nil || len(posts) != len(statuses) || !slices.Equal(tracker.Outbox, []string{"a\n- a path", "b"}) {
			t.Errorf("%d: got %v after %d posts, and %q is left", statuses, err, len(posts), tracker.Outbox)
		}
	}
}

func TestMessagesGoAtTheRateThatSlackAllows(t *testing.T) {
	t.Parallel()
	webhook, posts := answering(t, "2", http.StatusTooManyRequests)
	if err := webhook.Flush(t.Context(), &Tracker{Outbox: []string{"a", "b"}}); err != nil || len(posts) != 3 {
		t.Fatalf("got %v after %d posts", err, len(posts))
	}
	limited, again, next := <-posts, <-posts, <-posts
	if again.Text != "a" || again.at.Sub(limited.at) < 2*time.Second || next.at.Sub(again.at) < time.Second {
		t.Errorf("got %v, %v, %v", limited, again, next)
	}
}

func TestAfterASignalOneMessageGoesAndNoneIsWaitedFor(t *testing.T) {
	webhook, posts := answering(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tracker := Tracker{Outbox: []string{"a", "b"}}
	if err := webhook.Flush(ctx, &tracker); err == nil || len(posts) != 1 || len(tracker.Outbox) != 1 {
		t.Errorf("got %v after %d posts, and %q is left", err, len(posts), tracker.Outbox)
	}
}

func TestALongRateLimitIsNeitherWaitedOutNorBroken(t *testing.T) {
	webhook, posts := answering(t, "600", http.StatusTooManyRequests)
	tracker := Tracker{Outbox: []string{"a"}}
	for range 2 {
		if err := webhook.Flush(t.Context(), &tracker); err == nil || len(posts) != 1 || len(tracker.Outbox) != 1 {
			t.Errorf("got %v after %d posts", err, len(posts))
		}
	}
}

func TestABurstAfterAFlushGoesAsOneMessage(t *testing.T) {
	t.Parallel()
	webhook, posts := answering(t, "")
	for _, outbox := range [][]string{{"a"}, {"b", "c", "d"}} {
		tracker := Tracker{Outbox: outbox}
		if err := webhook.Flush(t.Context(), &tracker); err != nil || len(posts) != 1 || len(tracker.Outbox) != 0 {
			t.Fatalf("got %v after %d posts, and %q is left", err, len(posts), tracker.Outbox)
		}
		if got := <-posts; got.Text != strings.Join(outbox, "\n") {
			t.Errorf("got %+v", got)
		}
	}
}
