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
	"github.com/keysweep/keysweep/examples/internal/gateway"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// This file is the agent's wrapper. A real one learns the person's name from a
// chat service; this one believes its command line. Its key is not on the agent's machine.

const agentName = "infra-agent"

func (l Layout) signClaim(person, approves string) (string, error) {
	text, err := os.ReadFile(l.Path(wrapperKey))
	if err != nil {
		return "", err
	}
	seed, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(seed) != ed25519.SeedSize {
		return "", errors.New(wrapperKey + " is damaged")
	}
	return signWith(seed, person, approves)
}

func signWith(seed []byte, person, approves string) (string, error) {
	return identity.Sign(ed25519.NewKeyFromSeed(seed), identity.Claim{Person: person, Agent: agentName, Approves: approves}, time.Now())
}

func sign(l Layout, args []string) (err error) {
	var claim string
	switch {
	case len(args) == 1:
		claim, err = l.signClaim(args[0], "")
	case len(args) == 2 && args[1] == "forged":
		claim, err = signWith(mint.Bytes(ed25519.SeedSize), args[0], "")
	default:
		return errUsage
	}
	if err == nil {
		fmt.Printf("%s: %s\n", identity.Header, claim)
	}
	return err
}

func ask(l Layout, args []string) (err error) {
	if len(args) < 2 {
		return errUsage
	}
	task := agent.Task{Tool: args[1]}
	if task.Arguments, err = parseArguments(args[2:]); err != nil {
		return err
	}
	if args[0] != "nobody" {
		if task.Claim, err = l.signClaim(args[0], ""); err != nil {
			return err
		}
	}
	body, err := json.Marshal(task)
	if err != nil {
		return err
	}
	return post(l.AgentURL+agent.TaskPath, body)
}

// approve goes straight to the gateway: the agent has no part in it.
func approve(l Layout, args []string) error {
	if len(args) != 2 {
		return errUsage
	}
	claim, err := l.signClaim(args[0], args[1])
	if err != nil {
		return err
	}
	return post(l.GatewayURL+gateway.ApprovalPath+url.PathEscape(args[1]), []byte(claim))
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

func post(url string, body []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	answer, err := loopback.Send(ctx, http.MethodPost, url, "", body)
	if err != nil {
		return err
	}
	if !answer.OK() {
		return errors.New(strings.TrimSpace(answer.Body))
	}
	fmt.Println(strings.TrimSpace(answer.Body))
	return nil
}
