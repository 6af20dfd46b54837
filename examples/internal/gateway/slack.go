package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/keysweep/keysweep/examples/internal/gateway/button"
	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/identity"
	"github.com/keysweep/keysweep/examples/internal/gateway/permit"
	"github.com/keysweep/keysweep/examples/internal/gateway/signed"
)

// offerApproval puts a button in the requester's thread, if an approval can lift the denial. It returns more words for the caller.
func (f front) offerApproval(ctx context.Context, refused error, claimText string, call permit.Call) string {
	denial, ok := errors.AsType[*decide.Denial](refused)
	if !ok || denial.Request == "" {
		return ""
	}
	claim, _ := signed.Peek[identity.Claim](claimText) // the deciding part has checked it
	if claim.Thread.TS == "" {
		return ""
	}
	// The approver sees the whole call. If Slack refuses one that is too long for that, there is no button.
	question := fmt.Sprintf("%s asked %s to call %s %s. Someone else can allow that once.", claim.Person, claim.Agent, call.Tool, call.Arguments)
	if f.slack.Ask(ctx, claim.Thread, question, denial.Request) != nil {
		return "; the button to approve it could not be posted"
	}
	return "; another person can approve request " + denial.Request + " with the button in the thread"
}

// press is the only way to approve. Slack wants a 200 for any genuine press, so the outcome goes to the thread.
func (f front) press(w http.ResponseWriter, r *http.Request) {
	press, err := f.slack.Receive(r)
	if err != nil {
		statuses := map[error]int{button.ErrForged: http.StatusUnauthorized, button.ErrReplayed: http.StatusConflict, button.ErrNoPress: http.StatusBadRequest}
		http.Error(w, err.Error(), statuses[err])
		return
	}
	outcome, err := f.decider.Approve(press.Request, press.User, f.now())
	if outcome = "Approved by " + outcome; err != nil {
		_, outcome = refusal(err)
	}
	_ = f.slack.Say(r.Context(), press.Thread, outcome) // the decision stands, and is in the log
}
