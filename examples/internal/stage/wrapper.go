package stage

import (
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/keysweep/keysweep/examples/internal/agent"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/examples/internal/slackapi"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// This file is the agent's wrapper. A real one learns the person's name from a
// chat service; this one believes its command line. Its key is not on the agent's machine.

const (
	agentName    = "infra-agent"
	channel      = "C0OPS"
	callPatience = time.Minute
)

func (l Layout) signClaim(person string, thread identity.Thread) (string, error) {
	text, err := os.ReadFile(l.Path(wrapperKey))
	if err != nil {
		return "", err
	}
	seed, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(seed) != ed25519.SeedSize {
		return "", errors.New(wrapperKey + " is damaged")
	}
	return signWith(seed, person, thread)
}

func signWith(seed []byte, person string, thread identity.Thread) (string, error) {
	return identity.Sign(ed25519.NewKeyFromSeed(seed), identity.Claim{Person: person, Agent: agentName, Thread: thread}, time.Now())
}

func sign(l Layout, args []string) (err error) {
	var claim string
	switch {
	case len(args) == 1:
		claim, err = l.signClaim(args[0], identity.Thread{})
	case len(args) == 2 && args[1] == "forged":
		claim, err = signWith(mint.Bytes(ed25519.SeedSize), args[0], identity.Thread{})
	default:
		return errUsage
	}
	if err == nil {
		fmt.Printf("%s: %s\n", identity.Header, claim)
	}
	return err
}

func ask(l Layout, args []string) error { return show(l.ask(args)) }

// ask starts a thread, as a person's message does.
func (l Layout) ask(args []string) (answer string, err error) {
	if len(args) < 2 {
		return "", errUsage
	}
	task := agent.Task{Tool: args[1]}
	if task.Arguments, err = parseArguments(args[2:]); err != nil {
		return "", err
	}
	if args[0] != "nobody" {
		thread := identity.Thread{Channel: channel, TS: fmt.Sprintf("%.6f", float64(time.Now().UnixMicro())/1e6)}
		if task.Claim, err = l.signClaim(args[0], thread); err != nil {
			return "", err
		}
	}
	body, err := json.Marshal(task)
	if err != nil {
		return "", err
	}
	return post(l.AgentURL+agent.TaskPath, body)
}

// approve presses a button in Slack: the agent and its wrapper have no part in it.
func approve(l Layout, args []string) error {
	if len(args) != 2 {
		return errUsage
	}
	press := url.Values{"user": {"U0" + strings.ToUpper(args[0])}, "value": {args[1]}}
	reply, err := post(l.SlackURL+slackapi.PressPath+"?"+press.Encode(), nil)
	if err == nil && !strings.Contains(reply, ": Approved by ") {
		return errors.New(reply)
	}
	return show(reply, err)
}

func inSlack(l Layout, args []string) error {
	paths := map[string]string{"": slackapi.ThreadsPath, "replay": slackapi.ReplayPath}
	if path, known := paths[strings.Join(args, " ")]; known {
		return show(post(l.SlackURL+path, nil))
	}
	return errUsage
}

// parseArguments takes a value for JSON if it can be, and else for a string.
func parseArguments(pairs []string) (map[string]any, error) {
	arguments := map[string]any{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errUsage
		}
		if arguments[name] = value; json.Valid([]byte(value)) {
			arguments[name] = json.RawMessage(value)
		}
	}
	return arguments, nil
}

func post(url string, body []byte) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), callPatience)
	defer cancel()
	answer, err := loopback.Send(ctx, http.MethodPost, url, "", body)
	if err == nil && !answer.OK() {
		err = errors.New(strings.TrimSpace(answer.Body))
	}
	return strings.TrimSpace(answer.Body), err
}

func show(text string, err error) error {
	if err == nil {
		fmt.Println(text)
	}
	return err
}
