package revoke

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
)

// issued returns a bench whose key is live at a stand-in, in a dotenv file under the entry's name KEY_TO_GO.
func issued(t *testing.T, name, entry string) (*bench, *issuertest.Server) {
	b, server := newBench(t, "", nil), issuertest.New(name)
	key, url := server.Issue(), b.Serve(server.ServeHTTP)
	b.key, b.issuerWait = key.Value.Reveal(), 50*time.Millisecond
	site := fmt.Sprintf("issuers: {%s: {url: %q}}\n", name, url)
	text, variable := "A=1\nKEY_TO_GO=<KEY>\n", "KEY_TO_GO"
	switch name {
	case "doppler":
		site = fmt.Sprintf("doppler: {api_host: %q}\n", url)
	case "aws":
		text, variable = "AWS_ACCESS_KEY_ID="+key.ID.Reveal()+"\nAWS_SECRET_ACCESS_KEY=<KEY>\n", "AWS_SECRET_ACCESS_KEY"
	}
	b.write(dotenv, text)
	b.declare(site + "gateway: {allow_anonymous: a stand-in}\n" + oneAgentOf + "{name: " + variable + ", " + entry + "}], probes: [{name: p, http: {url: " + b.Serve(answerOK) + "}, expect: {contains: fine}}]}]")
	return b, server
}

func (b *bench) finalize(run string, status Status, cause string) *Outcome {
	b.t.Helper()
	plan, err := b.Plan(b.t.Context(), Request{Finalizes: run})
	b.Must(err)
	return b.finalizeBy(plan, status, cause)
}

func (b *bench) finalizeBy(plan *Plan, status Status, cause string) *Outcome {
	b.t.Helper()
	outcome, err := b.Finalize(b.t.Context(), plan, []age.Identity{b.identity}, func() bool { return true })
	return b.ends(outcome, err, status, cause)
}

func lastResult(outcome *Outcome) string { return outcome.Steps[len(outcome.Steps)-1].Result }

func TestEachIssuerRevokesDuringARunOrAfterIt(t *testing.T) {
	for _, name := range issuer.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			byHand := name == "openai" || name == "anthropic"
			b, server := issued(t, name, "action: delete")
			run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Done, "")
			if server.Live(b.key) != byHand || (len(run.NotRevoked) == 1) != byHand || (lastResult(run) == stepRevoked) == byHand {
				t.Errorf("%+v", run)
			}

			b, server = issued(t, name, "action: delete")
			run = b.apply(b.planned(Request{}, "edit "+dotenv), Done, "")
			if server.Requests() > 0 {
				t.Error("the issuer was asked, unbidden")
			}
			if final := b.finalize(run.Run, Done, ""); server.Live(b.key) != byHand || final.Undoable {
				t.Errorf("%+v", final)
			}
		})
	}
}

func TestAKeyThatStillWorksIsNotCalledRevoked(t *testing.T) {
	b, server := issued(t, "github", "action: delete")
	server.SetFaults(issuertest.Faults{IgnoreRevokes: true})
	run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Stopped, "is removed, not revoked")
	b.finalize(run.Run, Stopped, "is removed, not revoked")
	if len(undofile.Paths(filepath.Join(b.Sweep.StateDir, "runs", run.Run))) == 0 {
		t.Fatal("the only copy of a live key was destroyed")
	}
	server.SetFaults(issuertest.Faults{})
	if final := b.finalize(run.Run, Done, ""); len(final.NotRevoked) > 0 {
		t.Errorf("%+v", final)
	}
}

func TestNothingIsRevokedWhileACopyRemains(t *testing.T) {
	b, server := issued(t, "github", "action: delete")
	plan := b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer ")
	b.write("/home/agent/note", "<KEY>")
	if b.apply(plan, Stopped, "no key was revoked"); server.Revocations() > 0 {
		t.Error("it was revoked")
	}
}

func TestAMovedKeyIsRevokedOnlyIfTheGatewayHasAnother(t *testing.T) {
	b, _ := issued(t, "github", "action: move, probe: p")
	if refusal, _ := errors.AsType[Refusal](second(b.Plan(t.Context(), Request{AtIssuer: true}))); !strings.Contains(string(refusal), "cannot check that the gateway uses a different value") {
		t.Errorf("got %q", refusal)
	}
	b, server := issued(t, "github", "action: move, probe: p, gateway_fingerprint: \"0123456789abcdef\"")
	if b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Done, ""); server.Live(b.key) {
		t.Error("it was not revoked")
	}
	b.key = mint.GitHub()
	b.write(dotenv, withKey)
	b.declare(oneAgentOf + fmt.Sprintf("{name: GITHUB_TOKEN, action: delete, gateway_fingerprint: %q}]}]", b.fingerprint(secret.New(b.key))))
	if err := second(b.Plan(t.Context(), Request{AtIssuer: true})); err == nil || !strings.Contains(err.Error(), "the gateway uses the same value") {
		t.Errorf("got %v", err)
	}
}

func TestTheOperatorsCommandGetsTheValueOnStandardInput(t *testing.T) {
	for check, want := range map[string]string{"": stepUnconfirmed, `, check_command: [/bin/sh, -c, 'test -s "$0" && echo dead || echo live', GOT]`: stepRevoked} {
		b, got := newBench(t, "", nil), filepath.Join(t.TempDir(), "got")
		b.key = mint.Opaque(32)
		b.write(dotenv, "A=1\nNOTION_API_TOKEN=<KEY>\n")
		b.declare(oneAgentOf + strings.ReplaceAll(`{name: NOTION_API_TOKEN, action: delete, revoke_command: [/bin/sh, -c, 'read -r v; echo "$v"; echo "$KEYSWEEP_KEY_NAME $v" >"$0"', GOT]`+check+"}]}]", "GOT", got))
		run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Done, "")
		if input, _ := os.ReadFile(got); string(input) != "NOTION_API_TOKEN "+b.key+"\n" || lastResult(run) != want || (len(run.NotRevoked) == 0) != (want == stepRevoked) {
			t.Errorf("want %s, got %+v", want, run)
		}
	}
}
