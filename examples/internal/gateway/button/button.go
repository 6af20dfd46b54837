// Package button is the gateway's Slack app. It posts a button under a denied
// call, and tells who pressed it. It reads no message: an agent can write any
// text in a thread, or be told to, but only a person can press a button.
package button

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/slack-go/slack"

	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/internal/outbound"
)

const (
	approveAction = "approve"
	maxRequest    = 1 << 20
	// remembered outlasts the five minutes, either side of its timestamp, in which a signature is good.
	remembered = 11 * time.Minute
)

// An App is safe for concurrent use.
type App struct {
	client        *slack.Client
	signingSecret string

	mu   sync.Mutex
	seen map[string]time.Time
}

// New returns the app of a bot token, at an API whose address ends in a slash.
func New(apiURL, botToken, signingSecret string) *App {
	client := slack.New(botToken, slack.OptionAPIURL(apiURL), slack.OptionHTTPClient(outbound.NewClient(outbound.NewTransport(nil))))
	return &App{client: client, signingSecret: signingSecret, seen: map[string]time.Time{}}
}

// Ask posts a question with a button that approves request.
func (a *App) Ask(ctx context.Context, in identity.Thread, question, request string) error {
	return a.post(ctx, in, question, slack.NewActionBlock("buttons", slack.NewButtonBlockElement(approveAction, request, plain("Approve "+request))))
}

// Say posts a message.
func (a *App) Say(ctx context.Context, in identity.Thread, text string) error {
	return a.post(ctx, in, text)
}

func (a *App) post(ctx context.Context, in identity.Thread, text string, more ...slack.Block) error {
	blocks := append([]slack.Block{slack.NewSectionBlock(plain(text), nil, nil)}, more...)
	_, _, err := a.client.PostMessageContext(ctx, in.Channel, slack.MsgOptionTS(in.TS), slack.MsgOptionBlocks(blocks...))
	return err
}

// plain keeps a call's arguments from mentioning, linking or hiding anything.
func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text), false, false)
}

// A Press is one that Slack vouches for.
type Press struct {
	// User is Slack's id of the person, and Request the denied call's.
	User, Request string
	identity.Thread
}

// Why a request is no Press.
var (
	ErrForged   = errors.New("the request has no valid and recent signature of Slack's")
	ErrReplayed = errors.New("the request is a replay")
	ErrNoPress  = errors.New("the request is no press of an approval button")
)

// Receive checks a request from Slack. It accepts each one once.
func (a *App) Receive(r *http.Request) (Press, error) {
	verifier, err := slack.NewSecretsVerifier(r.Header, a.signingSecret)
	if err != nil {
		return Press{}, ErrForged
	}
	body, err := io.ReadAll(io.TeeReader(io.LimitReader(r.Body, maxRequest), &verifier))
	if err != nil || verifier.Ensure() != nil {
		return Press{}, ErrForged
	}
	// By what was signed, as one signature has many spellings in hex.
	if !a.isNew(r.Header.Get("X-Slack-Request-Timestamp") + ":" + string(body)) {
		return Press{}, ErrReplayed
	}
	var callback slack.InteractionCallback
	form, err := url.ParseQuery(string(body))
	if err != nil || json.Unmarshal([]byte(form.Get("payload")), &callback) != nil || callback.Type != slack.InteractionTypeBlockActions {
		return Press{}, ErrNoPress
	}
	actions := callback.ActionCallback.BlockActions
	if len(actions) != 1 || actions[0].ActionID != approveAction {
		return Press{}, ErrNoPress
	}
	return Press{callback.User.ID, actions[0].Value, identity.Thread{Channel: callback.Container.ChannelID, TS: callback.Container.ThreadTs}}, nil
}

func (a *App) isNew(signed string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.seen, func(_ string, when time.Time) bool { return time.Since(when) > remembered })
	_, again := a.seen[signed]
	if !again {
		a.seen[signed] = time.Now()
	}
	return !again
}
