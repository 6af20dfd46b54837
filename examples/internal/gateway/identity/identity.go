// Package identity is how an agent's wrapper tells the gateway who is asking.
// The wrapper is the trusted code between people and the agent, such as a chat
// front end. The agent passes its claims on, and cannot make one.
package identity

import (
	"crypto/ed25519"
	"errors"
	"time"

	"github.com/keysweep/keysweep/examples/internal/gateway/signed"
)

// Header carries a signed Claim. A call without it has no human requester.
const Header = "X-Requester"

// Lifetime bounds how long an agent can go on using a person's name.
const Lifetime = 2 * time.Minute

// A Claim says that a person is asking an agent for something.
type Claim struct {
	Person string `json:"person"`
	Agent  string `json:"agent"`
	// Thread is where the person asked, if in Slack. The button to approve a denied call goes there.
	Thread Thread `json:"thread,omitzero"`
}

// A Thread is one in Slack.
type Thread struct {
	Channel string `json:"channel"`
	TS      string `json:"ts"`
}

// Sign is the wrapper's part.
func Sign(key ed25519.PrivateKey, claim Claim, now time.Time) (string, error) {
	return signed.Seal(key, claim, now.Add(Lifetime))
}

// Verify returns the person of a claim that was made for this agent. Its error completes "the identity ...".
func Verify(key ed25519.PublicKey, text, agent string, now time.Time) (string, error) {
	claim, err := signed.Open[Claim](key, text, now)
	if err != nil {
		return "", err
	}
	if claim.Person == "" || claim.Agent != agent {
		return "", errors.New("was signed for something else")
	}
	return claim.Person, nil
}
