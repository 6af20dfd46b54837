package gateway

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keysweep/keysweep/examples/internal/agent"
	"github.com/keysweep/keysweep/examples/internal/slackapi"
	"github.com/keysweep/keysweep/examples/internal/upstream"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestAnApprovalIsForOnePersonsExactCallOnce(t *testing.T) {
	r := newRig(t)
	id := r.call(r.as("alice"), "deploy", release, approvable)
	r.approve(id, "lena", "Approved by lena: alice may make that call of deploy once")
	if asked := r.slack.Messages()[0]; !strings.Contains(asked.Text, `alice asked bot to call deploy {"service":"checkout","version":"v42"}`) || asked.Thread != thread.TS {
		t.Errorf("the button came with %+v, want the whole call in alice's thread", asked)
	}
	r.call(r.as("alice"), "deploy", object{"service": "checkout", "version": "v43"}, approvable)
	r.call(r.as("victor"), "deploy", release, approvable)
	r.wantCalls(upstream.Deploy, 0)

	r.call(r.as("alice"), "deploy", json.RawMessage(`{"version": "v42", "service": "checkout"}`), `"deployed"`)
	r.call(r.as("alice"), "deploy", release, approvable)
	r.approve(id, "lena", "no such request")
	r.wantCalls(upstream.Deploy, 1)
}

func TestCallsMadeAtOnceShareNoApproval(t *testing.T) {
	r := newRig(t)
	task := agent.Task{Claim: r.as("alice"), Tool: "deploy", Arguments: release}
	id := r.call(task.Claim, task.Tool, task.Arguments, approvable)
	r.approve(id, "lena", "Approved")
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { _, _ = r.client.Call(t.Context(), task) })
	}
	calls.Wait()
	r.wantCalls(upstream.Deploy, 1)
}

func TestOnlyAnotherPersonWithTheRightCanApprove(t *testing.T) {
	r := newRig(t)
	id := r.call(r.as("lena"), "deploy", release, approvable)
	r.approve(id, "lena", "their own request")
	r.approve(id, "alice", "alice may not approve deploy")
	r.approve(id, "mallory", "not in the policy")
	r.call(r.as("lena"), "deploy", release, approvable)
	r.wantCalls(upstream.Deploy, 0)

	r.approve(id, "leo", "Approved")
	r.call(r.as("lena"), "deploy", release, `"deployed"`)
}

func TestAnApprovalDoesNotOutlastAChangeOfPolicy(t *testing.T) {
	r := newRig(t)
	id := r.call(r.as("alice"), "deploy", release, approvable)
	r.approve(id, "lena", "Approved")
	r.editPolicy("allow: [deploy, close_ticket]", "allow: []")
	r.call(r.as("alice"), "deploy", release, "Access denied: bot may not")
	r.editPolicy("lena: lead", "lena: viewer")
	r.call(r.as("alice"), "deploy", release, approvable)
	r.wantCalls(upstream.Deploy, 0)
}

func TestOnlyAFreshPressThatSlackSignedCounts(t *testing.T) {
	r := newRig(t)
	id := r.call(r.as("alice"), "deploy", release, approvable)
	genuine, secret := r.press("lena", id), r.slack.SigningSecret
	altered := r.press("alice", id)
	altered.Body = genuine.Body
	r.send("an unsigned press", slackapi.Interaction{Body: genuine.Body}, http.StatusUnauthorized)
	r.send("a press under another secret", slackapi.Sign(mint.Hex(32), genuine.Body, time.Now()), http.StatusUnauthorized)
	r.send("an altered press", altered, http.StatusUnauthorized)
	r.send("an old press", slackapi.Sign(secret, genuine.Body, time.Now().Add(-6*time.Minute)), http.StatusUnauthorized)
	message := `{"type":"event_callback","event":{"type":"message","user":"U0lena","text":"approve ` + id + `"}}`
	r.send("a message", slackapi.Sign(secret, message, time.Now()), http.StatusBadRequest)
	r.call(r.as("alice"), "deploy", release, approvable)
	r.wantCalls(upstream.Deploy, 0)

	r.send("the press", genuine, http.StatusOK)
	r.send("its replay", genuine, http.StatusConflict)
	genuine.Signature = "v0=" + strings.ToUpper(genuine.Signature[3:])
	r.send("its replay in capitals", genuine, http.StatusConflict)
	r.call(r.as("alice"), "deploy", release, `"deployed"`)
}

func TestACallThatCannotBeShownWholeGetsNoButton(t *testing.T) {
	r := newRig(t)
	r.call(r.as("alice"), "deploy", object{"service": strings.Repeat("a", 4000)}, "could not be posted")
	if posted := r.slack.Messages(); len(posted) != 0 {
		t.Errorf("%d messages were posted, want none", len(posted))
	}
}
