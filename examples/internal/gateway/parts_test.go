package gateway

import (
	"encoding/json"
	"go/build"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/gateway/decide"
	"github.com/keysweep/keysweep/examples/internal/gateway/execute"
	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/examples/internal/upstream"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestNeitherPartCanDoTheOthersJob(t *testing.T) {
	for part, forbidden := range map[string][]string{
		"decide":  {"execute", "dopplerfetch", "loopback", "upstream", "net", "http", "exec"},
		"execute": {"decide", "identity", "signed", "ed25519"},
	} {
		found, err := build.ImportDir(part, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range found.Imports {
			if slices.Contains(forbidden, path.Base(name)) {
				t.Errorf("%s imports %s", part, name)
			}
		}
	}
}

func TestKeysAreFetchedForEachPermittedCallAndNoOther(t *testing.T) {
	r := newRig(t)
	r.call(r.as("alice"), "deploy", release, approvable)
	if n := len(r.doppler.Requests()); n != 0 {
		t.Errorf("deciding took %d requests to Doppler", n)
	}
	r.call(r.as("alice"), "list_tickets", nil, ran)
	r.doppler.Set("gateway", "prd", upstream.TicketsKey, mint.Opaque(32))
	r.call(r.as("alice"), "list_tickets", nil, "the tool failed.*invalid API key")

	deletion := `{"secrets": {"` + upstream.TicketsKey + `": null}}`
	_, err := loopback.Send(t.Context(), http.MethodPost, r.Serve(r.doppler.ServeHTTP)+"/v3/configs/config/secrets?project=gateway&config=prd", r.doppler.OperatorToken(), []byte(deletion))
	r.Must(err)
	r.call(r.as("alice"), "list_tickets", nil, "the tool failed: the gateway has no key")
	r.call(r.as("alice"), "query_metrics", up, ran)
	r.doppler.SetDown(true)
	r.call(r.as("alice"), "query_metrics", up, "the tool failed")
}

func entries[T any](r *rig, name string) (all []T) {
	for line := range strings.Lines(r.read(name)) {
		var entry T
		r.Must(json.Unmarshal([]byte(line), &entry))
		all = append(all, entry)
	}
	return all
}

func TestThePermitLinksTwoLogsThatHoldNoKey(t *testing.T) {
	r, pasted := newRig(t), mint.GitHub()
	arguments := object{"service": "checkout", "version": pasted}
	id := r.call(r.as("alice"), "deploy", arguments, approvable)
	r.approve(id, "lena", "Approved")
	r.call(r.as("alice"), "deploy", arguments, ran)

	decisions, executions := entries[decide.Entry](r, "decisions"), entries[execute.Entry](r, "executions")
	if len(decisions) != 3 || len(executions) != 1 {
		t.Fatalf("the logs are %+v and %+v", decisions, executions)
	}
	denied, approved, allowed, executed := decisions[0], decisions[1], decisions[2], executions[0]
	if denied.Decision != "denied" || denied.Permit != "" || approved.Decision != "approved" || approved.Call != denied.Call {
		t.Errorf("before the call: %+v, %+v", denied, approved)
	}
	if allowed.Agent != "bot" || allowed.Requester != "alice" || allowed.Approver != "lena" ||
		allowed.Permit == "" || executed.Permit != allowed.Permit || executed.Status != http.StatusOK {
		t.Errorf("the call: %+v, %+v", allowed, executed)
	}
	for _, value := range []string{pasted, r.client.Token, r.keys[upstream.DeployKey]} {
		if fixture.Leaked(r.read("decisions")+r.read("executions"), value) {
			t.Error("a log has a key in it")
		}
	}
}

func TestACallThatCannotBeLoggedDoesNotRun(t *testing.T) {
	r := newRig(t)
	r.Must(os.Mkdir(r.Path("decisions"), 0o700))
	r.call(r.as("alice"), "list_tickets", nil, "cannot decide")
	r.wantCalls(upstream.ListTickets, 0)
}
