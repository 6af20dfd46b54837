// Package gateway proves that agents reach their services through the gateway,
// and that it refuses whom it should. Start with Checker.Check.
//
// No outcome quotes what a gateway or a command has sent, which may hold a key.
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// A Checker makes probes.
type Checker struct {
	Gateway declared.Gateway
	// Lookup gives what ${NAME} stands for in an agent's identity. Its error is shown.
	Lookup func(agent, name string) (secret.Value, error)
	// Unattended skips the denial probes that are not marked harmless.
	Unattended bool
	// Debug, if set, gets the exchange line by line. No line has a value from a header or a body.
	Debug func(line string)
}

// A call is one probe of one agent's.
type call struct {
	declared.Probe
	agent declared.Agent
	// anonymous leaves out all identity, and sessionOnly the call itself.
	anonymous, sessionOnly bool
	// listOnly ends it once the tools are listed.
	listOnly bool
}

// Check makes the agents' probes one after another, and then the calls with no identity.
func (c Checker) Check(ctx context.Context, agents []declared.Agent) []inventory.Probe {
	outcomes := []inventory.Probe{}
	var repeats []call
	var made []madeCall
	for _, agent := range agents {
		first := len(made)
		for _, probe := range agent.Probes {
			k := call{Probe: probe, agent: agent}
			if k.Expect.Denied && c.Unattended && !k.Harmless {
				outcomes = append(outcomes, k.outcome(inventory.Skipped, `denial probes run unattended only if marked "harmless: true"`))
				continue
			}
			outcome, a := c.probe(ctx, k)
			made = append(made, madeCall{k, len(outcomes), c.denialIn(a), a.offered})
			if outcomes = append(outcomes, outcome); outcome.Result == inventory.Pass && !k.Expect.Denied && !k.Command.Given() {
				k.anonymous, k.sessionOnly = true, !k.Harmless && !a.readOnly && k.Method != http.MethodGet && k.Method != http.MethodHead
				repeats = c.addRepeat(repeats, k)
			}
		}
		c.doubtDenials(made[first:], outcomes)
	}
	c.doubtHiddenTools(made, outcomes)
	for _, k := range repeats {
		outcomes = append(outcomes, c.repeat(ctx, k))
	}
	return outcomes
}

// door is the same for calls that meet the same check of identity.
func (c Checker) door(k call) string {
	address, _ := c.address(k.Probe)
	if k.Method != "" {
		return address.Host
	}
	return fmt.Sprint(address)
}

// addRepeat keeps one call for each address, and prefers one that can be made.
func (c Checker) addRepeat(repeats []call, k call) []call {
	i := slices.IndexFunc(repeats, func(other call) bool { return c.door(other) == c.door(k) })
	if i < 0 {
		return append(repeats, k)
	}
	if repeats[i].sessionOnly && !k.sessionOnly {
		repeats[i] = k
	}
	return repeats
}

// repeat makes a call again with no identity. It keeps only the Host header. A redirect, a login page or a demand for a client
// certificate counts as a refusal here.
func (c Checker) repeat(ctx context.Context, k call) inventory.Probe {
	switch {
	case c.Gateway.AllowAnonymous != "":
		return k.outcome(inventory.Skipped, "allowed: "+c.Gateway.AllowAnonymous)
	case c.overStdio(k.Probe) && len(k.agent.Identity.Env)+len(k.Override.Env) == 0:
		return k.outcome(inventory.Skipped, `the gateway is a command with no "env", so there is no identity to leave out of the call`)
	case k.sessionOnly && k.Tool == "":
		return k.outcome(inventory.Unproved, markHarmless)
	}
	k.Expect = declared.Expectation{Denied: true}
	outcome, a := c.probe(ctx, k)
	if k.sessionOnly && outcome.Result == inventory.Fail && !a.atDoor {
		outcome.Result, outcome.Reason, outcome.Cause = inventory.Unproved, "", "the gateway opens a session for a caller with no identity, and "+markHarmless
	}
	return outcome
}

const (
	markHarmless = `no passing probe is known to be safe to repeat without an identity; mark one "harmless: true"`
	interrupted  = "keysweep was interrupted, or its --timeout passed"
)

func (c Checker) probe(ctx context.Context, k call) (inventory.Probe, *answer) {
	if ctx.Err() != nil {
		outcome := k.outcome(inventory.Fail, "not run: "+interrupted)
		outcome.Reason = ReasonTimeout
		return outcome, &answer{atDoor: true}
	}
	started := time.Now()
	a := c.ask(ctx, k)
	latency := cmp.Or(a.came, time.Now()).Sub(started)
	var verdict finding
	if k.Expect.Denied {
		verdict = c.judgeDenial(ctx, k, a)
	} else {
		verdict = c.judgeContent(k, a)
	}
	outcome := k.outcome(inventory.Pass, verdict.cause)
	if outcome.LatencyMS, outcome.Reason = latency.Milliseconds(), verdict.reason; verdict.failed() {
		outcome.Result = inventory.Fail
	}
	return outcome, a
}

func (k call) outcome(result inventory.ProbeResult, cause string) inventory.Probe {
	// A cause can name a path or a variable of the inventory's, where a key may have been pasted.
	return inventory.Probe{Agent: k.agent.Name, Name: k.Name, Anonymous: k.anonymous, Result: result, Cause: display.WithoutRandomRuns(cause)}
}

// ask makes one call, within its time.
func (c Checker) ask(outer context.Context, k call) *answer {
	ctx, cancel := context.WithTimeout(outer, k.Timeout)
	defer cancel()
	var a *answer
	who, err := c.identify(ctx, k)
	switch {
	case err != nil:
		return &answer{broken: identityFault(err), atDoor: true}
	case k.Command.Given():
		a = c.askCommand(ctx, k, who)
	case k.Method != "":
		a = c.askHTTP(ctx, k, who)
	default:
		a = c.askTool(ctx, k, who)
	}
	a.mask = who.mask
	who.trace.structure(a)
	if a.late && outer.Err() != nil {
		a.broken = finding{ReasonTimeout, interrupted}
	} else if a.late {
		a.broken = finding{ReasonTimeout, fmt.Sprintf("no answer within %s", k.Timeout)}
	}
	return a
}

// Verdict sums outcomes up, together with the verdict so far.
func Verdict(soFar inventory.Verdict, outcomes []inventory.Probe) inventory.Verdict {
	for _, outcome := range outcomes {
		if outcome.Result == inventory.Fail {
			return inventory.Findings
		}
		if outcome.Result == inventory.Unproved && soFar == inventory.Clean {
			soFar = inventory.Incomplete
		}
	}
	return soFar
}
