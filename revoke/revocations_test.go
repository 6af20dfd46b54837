package revoke

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/state/ledger"
)

// logged reports whether the audit log has a step with this result, and these words in its detail.
func (b *bench) logged(result, words string) bool {
	log, err := audit.Read(b.Sweep.StateDir)
	b.Must(err)
	return slices.ContainsFunc(log.Records, func(r audit.Record) bool {
		return r.Step > 0 && r.Result == result && strings.Contains(r.Detail, words)
	})
}

func TestOnlyACheckCommandCanSkipTheOperatorsCommand(t *testing.T) {
	for name, test := range map[string]struct {
		check, want string
		noAddress   bool
	}{
		"a key of another instance":      {want: stepUnconfirmed},
		"an issuer with no address":      {want: stepUnconfirmed, noAddress: true},
		"a check_command that says dead": {want: stepRevoked, check: ", check_command: [/bin/echo, dead]"},
	} {
		t.Run(name, func(t *testing.T) {
			ran := filepath.Join(t.TempDir(), "ran")
			entry := fmt.Sprintf("action: delete, revoke_command: [/bin/sh, -c, ': >\"$0\"', %q]%s", ran, test.check)
			b, server := issued(t, "vault", entry)
			if server.Kill(b.key); test.noAddress {
				b.declare(oneAgentOf + "{name: KEY_TO_GO, " + entry + "}]}]")
			}
			run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Done, "")
			skipped := os.Remove(ran) != nil
			if lastResult(run) != test.want || skipped != (test.want == stepRevoked) || skipped != (len(run.NotRevoked) == 0) || server.Requests() > 1 {
				t.Errorf("skipped: %t, %d requests, %+v", skipped, server.Requests(), run)
			}
		})
	}
}

func TestAnIssuerThatAcceptedAKeyCanShowWhatACommandDid(t *testing.T) {
	b, server := issued(t, "github", "action: delete, revoke_command: [/bin/sh, -c, 'exit 0']")
	run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Stopped, "is not confirmed dead: it is live")
	server.Kill(b.key)
	if final := b.finalize(run.Run, Done, ""); len(final.NotRevoked) > 0 || !b.logged(stepRevoked, "an earlier attempt saw it live") {
		t.Errorf("%+v", final)
	}
}

func TestFinalizeDoesNotTrustTheLedger(t *testing.T) {
	for name, faults := range map[string]issuertest.Faults{"live": {RefuseRevokes: true}, "unknown": {Down: true}} {
		t.Run(name, func(t *testing.T) {
			b, server := issued(t, "github", "action: delete")
			run := b.apply(b.planned(Request{}, "edit "+dotenv), Done, "").Run
			markRevoked := func() {
				b.Must(b.store().Update(func(l *ledger.Ledger) { l.Refuse(b.fingerprint(secret.New(b.key)), "elsewhere", time.Now()) }))
			}
			markRevoked()
			server.SetFaults(faults)
			if final := b.finalize(run, Stopped, "is removed, not revoked"); !final.Undoable || len(final.NotRevoked) != 1 {
				t.Fatalf("%+v", final)
			}
			markRevoked()
			server.SetFaults(issuertest.Faults{})
			if b.finalize(run, Done, ""); server.Live(b.key) {
				t.Error("the only copy of a live key was destroyed")
			}
		})
	}
}

func TestAKeyThatWasNeverSeenLiveIsSaidToBeSo(t *testing.T) {
	for name, elsewhere := range map[string]bool{"github": true, "gitlab": true, "vault": true, "aws": true, "slack": false} {
		t.Run(name, func(t *testing.T) {
			b, server := issued(t, name, "action: delete")
			server.Kill(b.key)
			run := b.apply(b.planned(Request{AtIssuer: true}, "edit "+dotenv, "at-issuer "), Done, "")
			detail := run.Steps[1].Detail
			if !strings.Contains(detail, "already rejects it, so no revocation was sent") || !strings.Contains(detail, " at 127.0.0.1:") ||
				strings.Contains(detail, "would still work") != elsewhere || !b.logged(stepRevoked, detail) || b.logged(stepBegun, "") || server.Revocations() > 0 {
				t.Errorf("%+v", run.Steps[1])
			}
		})
	}
}

func TestARevocationIsOnRecordBeforeItIsSent(t *testing.T) {
	for _, next := range []string{"undo", "finalize"} {
		t.Run(next, func(t *testing.T) {
			b, server, afterCrash := newBench(t, "", nil), issuertest.New("github"), t.TempDir()
			b.key = server.Issue().Value.Reveal()
			b.write(dotenv, withKey)
			stateDir, copied := b.Sweep.StateDir, make(chan error, 1)
			b.declare(fmt.Sprintf("issuers: {github: {url: %q}}\n%s]}]", b.Serve(func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodGet { // the state as a kill at this moment would leave it
					copied <- os.CopyFS(afterCrash, os.DirFS(stateDir))
				}
				server.ServeHTTP(w, r)
			}), oneAgentOf+deleteKey))
			run := b.apply(b.planned(Request{}, "edit "+dotenv), Done, "").Run
			b.finalize(run, Done, "")
			b.Must(<-copied)
			if b.Sweep.StateDir = afterCrash; !b.logged(stepBegun, "") {
				t.Error("the audit log has no trace of it")
			}
			if next == "finalize" {
				if b.finalize(run, Done, ""); server.Revocations() != 1 || !b.logged(stepRevoked, "an earlier attempt saw it live") {
					t.Error("the earlier attempt was forgotten")
				}
				return
			}
			warned := false
			b.when("GITHUB_TOKEN of bot may no longer work", func() { warned = true })
			if b.undo(run, Undone); !warned {
				t.Error("undo gave no warning")
			}
		})
	}
}

func TestFinalizeLeavesAKeyWhoseIssuerGivesNoClearAnswer(t *testing.T) {
	b, server := issued(t, "github", "action: delete")
	run := b.apply(b.planned(Request{}, "edit "+dotenv), Done, "").Run
	server.SetFaults(issuertest.Faults{RateLimited: true})
	b.finalize(run, Stopped, "is removed, not revoked")
	for problem, request := range map[string]Request{
		`the run has no key "OTHER"`: {Finalizes: run, Leave: []string{"OTHER"}},
		"works only with --finalize": {Leave: []string{"KEY_TO_GO"}},
	} {
		if err := second(b.Plan(t.Context(), request)); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want %q", err, problem)
		}
	}
	asked := server.Requests()
	final := b.finalizeBy(b.planned(Request{Finalizes: run, Leave: []string{"KEY_TO_GO"}}, "at-issuer ", "destroy-undo "), Done, "")
	if final.Undoable || len(final.NotRevoked) != 1 || server.Requests() != asked {
		t.Errorf("%+v", final)
	}
}
