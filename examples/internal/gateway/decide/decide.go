// Package decide is the part of the gateway that says yes or no. It holds no
// service key and reaches no service: a yes is only a permit. Start with Decide.
package decide

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/gateway/journal"
	"github.com/keysweep/keysweep/examples/internal/gateway/permit"
)

// ErrUnknownAgent is the answer to a token that no agent has.
var ErrUnknownAgent = errors.New("the caller is not a known agent")

// A Denial is a no from the policy. Any other error means that nothing could be decided, so nothing runs either.
type Denial struct {
	Reason string
	// Request is the id under which the call waits, if an approval can lift the denial.
	Request string
}

func (d *Denial) Error() string { return d.Reason }

func deny(format string, args ...any) error { return &Denial{Reason: fmt.Sprintf(format, args...)} }

// A Decider is safe for concurrent use once its fields are set.
type Decider struct {
	// Policy is called for each decision, so that a change counts from the next call.
	Policy func() (*Policy, error)
	// Requester is VerifyRequester, unless the gateway is broken on purpose.
	Requester func(wrapper ed25519.PublicKey, claim, agent string, now time.Time) (string, error)
	ReadOnly  map[string]bool
	PermitKey ed25519.PrivateKey
	Log       string

	approvals approvals
}

// A Request is a call, with the agent's token and the requester's signed claim.
type Request struct {
	Token, Claim string
	permit.Call
}

// An Entry is a line of the decision log.
type Entry struct {
	Time      time.Time `json:"time"`
	Decision  string    `json:"decision"`
	Agent     string    `json:"agent,omitempty"`
	Requester string    `json:"requester,omitempty"`
	Approver  string    `json:"approver,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Call      string    `json:"call,omitempty"`
	Permit    string    `json:"permit,omitempty"`
	Reason    string    `json:"reason,omitempty"`
}

// VerifyRequester returns the person behind a call, or "" if there is none.
func VerifyRequester(wrapper ed25519.PublicKey, claim, agent string, now time.Time) (string, error) {
	if claim == "" {
		return "", nil
	}
	return identity.Verify(wrapper, claim, agent, now)
}

// Admit checks a token alone, for requests that call no tool.
func (d *Decider) Admit(token string, now time.Time) error {
	if _, _, err := d.identify(token); err != nil {
		return d.record(Entry{}, err, now)
	}
	return nil
}

// Decide returns a permit for the call, or the reason why there is none.
func (d *Decider) Decide(r Request, now time.Time) (string, error) {
	var text string
	entry := Entry{Decision: "allowed", Tool: r.Tool, Call: r.Digest()}
	err := d.judge(r, &entry, now)
	if err == nil {
		text, entry.Permit, err = permit.Issue(d.PermitKey, r.Call, now)
	}
	if err := d.record(entry, err, now); err != nil {
		return "", err
	}
	return text, nil
}

// judge returns nil if the call may run. It notes in entry whom it has identified.
func (d *Decider) judge(r Request, entry *Entry, now time.Time) error {
	policy, name, err := d.identify(r.Token)
	if err != nil {
		return err
	}
	entry.Agent = name
	agent, readOnly := policy.Agents[name], d.ReadOnly[r.Tool]
	if entry.Requester, err = d.Requester(agent.wrapperKey(), r.Claim, name, now); err != nil {
		return deny("the requester's identity %v", err)
	}
	role, known := policy.roleOf(entry.Requester)
	switch {
	case !agent.permit(r.Tool, readOnly):
		return deny("%s may not use %s for anyone", name, r.Tool)
	case entry.Requester == "" && readOnly:
		return nil
	case entry.Requester == "":
		return deny("with no human requester, only reads are allowed")
	case !known:
		return deny("%s has no role", entry.Requester)
	case role.permit(r.Tool, readOnly):
		return nil
	}
	// Only the role stands in the way, which is the one thing that an approval can lift.
	wish := wish{name, entry.Requester, r.Call}
	if approver := d.approvals.take(wish, now); policy.mayApprove(approver, r.Tool) {
		entry.Approver = approver
		return nil
	}
	return &Denial{fmt.Sprintf("%s may not use %s", entry.Requester, r.Tool), d.approvals.ask(wish, now)}
}

func (d *Decider) identify(token string) (policy *Policy, agent string, err error) {
	if policy, err = d.Policy(); err != nil {
		return nil, "", fmt.Errorf("the policy cannot be read: %w", err)
	}
	agent, known := policy.agentWith(token)
	if !known {
		return nil, "", ErrUnknownAgent
	}
	return policy, agent, nil
}

// record logs a decision and passes its refusal on. What cannot be logged is refused too.
func (d *Decider) record(entry Entry, refusal error, now time.Time) error {
	entry.Time = now.UTC().Truncate(time.Second)
	if refusal != nil {
		entry.Decision, entry.Reason = "denied", refusal.Error()
	}
	if err := journal.Append(d.Log, entry); err != nil {
		return fmt.Errorf("the decision cannot be logged: %w", err)
	}
	return refusal
}
