// Package slackapi stands in for Slack: it keeps the threads that an app posts
// to, and sends the app a signed request when a person presses one of its buttons.
package slackapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"github.com/keysweep/keysweep/internal/outbound"
)

// APIPath is Slack's. The others are what people do: each takes a form, and answers with what the app then posted.
const (
	APIPath = "/api/"
	// PressPath takes a "user" and the "value" of a button.
	PressPath = "/press"
	// ReplayPath sends the last press again, byte for byte.
	ReplayPath = "/replay"
	// ThreadsPath lists all messages.
	ThreadsPath = "/threads"
)

// A Workspace has one app.
type Workspace struct {
	BotToken, SigningSecret string
	// AppURL returns where presses go.
	AppURL func() string

	mu       sync.Mutex
	messages []Message
	last     Interaction
}

// A Message was posted by the app.
type Message struct {
	Channel, Thread, Text string
	// Button is nil if it has none.
	Button *slack.ButtonBlockElement
}

// An Interaction is a request from Slack to the app.
type Interaction struct{ Body, Timestamp, Signature string }

// Sign signs a body as Slack does.
func Sign(secret, body string, at time.Time) Interaction {
	timestamp, mac := strconv.FormatInt(at.Unix(), 10), hmac.New(sha256.New, []byte(secret))
	_, _ = fmt.Fprintf(mac, "v0:%s:%s", timestamp, body)
	return Interaction{body, timestamp, fmt.Sprintf("v0=%x", mac.Sum(nil))}
}

// Send returns the app's status.
func (i Interaction) Send(appURL string) (int, error) {
	request, err := http.NewRequest(http.MethodPost, appURL, strings.NewReader(i.Body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("X-Slack-Request-Timestamp", i.Timestamp)
	request.Header.Set("X-Slack-Signature", i.Signature)
	response, err := outbound.NewClient(outbound.NewTransport(nil)).Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// Messages returns all that were posted, oldest first.
func (s *Workspace) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.messages[:len(s.messages):len(s.messages)]
}

// Press returns the body of the request for a press, or false if no message has such a button.
func (s *Workspace) Press(user, value string) (body string, shown bool) {
	type object = map[string]any
	for _, m := range s.Messages() {
		if m.Button != nil && m.Button.Value == value {
			payload, _ := json.Marshal(object{ // it has only strings
				"type": slack.InteractionTypeBlockActions, "user": object{"id": user}, "channel": object{"id": m.Channel},
				"container": object{"type": "message", "channel_id": m.Channel, "thread_ts": m.Thread},
				"actions": []object{{
					"type": "button", "block_id": "buttons", "action_id": m.Button.ActionID, "value": value,
					"action_ts": fmt.Sprintf("%.6f", float64(time.Now().UnixMicro())/1e6),
				}},
			})
			return url.Values{"payload": {string(payload)}}.Encode(), true
		}
	}
	return "", false
}

func (s *Workspace) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case APIPath + "chat.postMessage":
		w.Header().Set("Content-Type", "application/json")
		problem := s.post(r)
		_ = json.NewEncoder(w).Encode(map[string]any{"ok": problem == "", "error": problem})
	case PressPath:
		body, shown := s.Press(r.FormValue("user"), r.FormValue("value"))
		if !shown {
			http.Error(w, "no thread has a button for that request", http.StatusNotFound)
			return
		}
		s.deliver(w, Sign(s.SigningSecret, body, time.Now()))
	case ReplayPath:
		s.mu.Lock()
		last := s.last
		s.mu.Unlock()
		s.deliver(w, last)
	case ThreadsPath:
		list(w, s.Messages())
	default:
		http.NotFound(w, r)
	}
}

// post returns Slack's word for what is wrong, if anything.
func (s *Workspace) post(r *http.Request) string {
	const longestSection = 3000
	if r.FormValue("token") != s.BotToken && r.Header.Get("Authorization") != "Bearer "+s.BotToken {
		return "invalid_auth"
	}
	m := Message{Channel: r.FormValue("channel"), Thread: r.FormValue("thread_ts")}
	var blocks slack.Blocks
	if json.Unmarshal([]byte(r.FormValue("blocks")), &blocks) != nil {
		return "invalid_blocks"
	}
	for _, block := range blocks.BlockSet {
		switch block := block.(type) {
		case *slack.SectionBlock:
			m.Text = block.Text.Text
		case *slack.ActionBlock:
			m.Button, _ = block.Elements.ElementSet[0].(*slack.ButtonBlockElement)
		}
	}
	if len(m.Text) > longestSection {
		return "invalid_blocks"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, m)
	return ""
}

func (s *Workspace) deliver(w http.ResponseWriter, press Interaction) {
	s.mu.Lock()
	before := len(s.messages)
	s.last = press
	s.mu.Unlock()
	switch status, err := press.Send(s.AppURL()); {
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadGateway)
	case status != http.StatusOK:
		http.Error(w, fmt.Sprintf("the gateway refused Slack's request with %d %s", status, http.StatusText(status)), http.StatusBadGateway)
	default:
		list(w, s.Messages()[before:])
	}
}

func list(w io.Writer, messages []Message) {
	for _, m := range messages {
		button := ""
		if m.Button != nil {
			button = " [" + m.Button.Text.Text + "]"
		}
		_, _ = fmt.Fprintf(w, "gateway, in thread %s: %s%s\n", m.Thread, m.Text, button)
	}
}
