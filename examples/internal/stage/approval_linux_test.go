package stage_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/revoke"
)

func approved(t *testing.T, s *stage.Stage, name, flags string) {
	t.Helper()
	exits(t, s, 0, "bin/keysweep plan --key oncall.key -o "+name+" "+flags+asOperator)
	exits(t, s, 0, "bin/keysweep approve "+name+" --key security.key --yes", "STEPS")
}

func logHas(t *testing.T, s *stage.Stage, want ...string) {
	t.Helper()
	var log struct{ Entries []audit.Entry }
	_, err := s.Report(t.Context(), &log, "bin/keysweep", "log")
	must(t, err)
	var got []string
	for _, entry := range log.Entries {
		got = append(got, entry.Command+" "+entry.State)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the log has %q, want %q", got, want)
	}
}

func TestWhatAnApprovalDoesNotCover(t *testing.T) {
	s := stagetest.Start(t)
	must(t, s.RequireApproval())
	before := holdings(t, s)
	exits(t, s, 1, revokeAll, "--yes does not count", "nothing was changed")
	exits(t, s, 0, "bin/keysweep plan -o unsigned.json"+asOperator, "cannot be approved because it is not signed")
	exits(t, s, 1, "bin/keysweep approve unsigned.json --key security.key --yes", "has no requester")

	approved(t, s, "plan.json", "")
	exits(t, s, 1, "bin/keysweep approve plan.json --key security.key", "no terminal")
	exits(t, s, 1, revokeAll+" plan.json --no-undo", `approved with the inventory's "undo_to"`)
	whole, err := os.ReadFile(s.Path("plan.json"))
	must(t, err)
	must(t, os.WriteFile(s.Path("plan.json"), append(bytes.Clone(whole), '\n'), 0o600))
	exits(t, s, 1, revokeAll+" plan.json", "has been changed since oncall signed it")
	must(t, os.WriteFile(s.Path("plan.json"), whole, 0o600))
	edit(t, s, stage.Inventory, "{name: security,", "{name: security, agents: [another],")
	exits(t, s, 1, revokeAll+" plan.json", "another inventory", "security is not allowed to approve for infra-agent")
	isAsBefore(t, s, before)
}

func TestTheLogFollowsAPlanFromRequestToUndo(t *testing.T) {
	s := stagetest.Start(t)
	must(t, s.RequireApproval())
	before := holdings(t, s)
	approved(t, s, "idle.json", "--only GITHUB_TOKEN")
	approved(t, s, "plan.json", "")
	logHas(t, s, "revoke approved but never run", "revoke approved but never run")
	s.Doppler.IgnoreWrites(100)
	failed := ends(t, s, revokeAll+" plan.json", revoke.Stopped)
	logHas(t, s, "revoke approved but never run", "revoke ran and failed")
	s.Doppler.IgnoreWrites(0)
	done := ends(t, s, revokeAll+" plan.json", revoke.Done)
	exits(t, s, 1, revokeAll+" plan.json", "has already been used by run "+failed.Run)
	exits(t, s, 1, "bin/keysweep finalize "+done.Run+" --yes --identity "+stage.UndoKeyFile+asOperator, "requires approval")
	ends(t, s, undo(done.Run), revoke.Undone)
	isAsBefore(t, s, before)
	exits(t, s, 1, revokeAll+" plan.json", "has already been used")
	logHas(t, s, "revoke approved but never run", "revoke ran", "revoke refused", "finalize refused", "undo ran", "revoke refused")
	exits(t, s, 0, "bin/keysweep log "+done.Run, "requested by oncall; approved by security", "step 1: failed", "step 1: done", "step 1: restored")

	exits(t, s, 0, "bin/keysweep log --check", "The log is intact")
	name := filepath.Join(stage.StateDir, "audit.jsonl")
	records, err := os.ReadFile(s.Path(name))
	must(t, err)
	must(t, s.CheckNoKeyIn(string(records)))
	must(t, os.WriteFile(s.Path(name), []byte(strings.Replace(string(records), `"failed"`, `"done"`, 1)), 0o600))
	exits(t, s, 1, "bin/keysweep log --check", "CHANGED: line ")
}

func TestTheLogCallsAPlanApprovedOnlyOnceItCouldRun(t *testing.T) {
	s := stagetest.Start(t)
	must(t, s.RequireApproval())
	laptop, third, stranger := mint.SSHKey(), mint.SSHKey(), mint.SSHKey()
	for name, key := range map[string]string{"laptop.key": laptop.Private, "third.key": third.Private, "stranger.key": stranger.Private} {
		must(t, os.WriteFile(s.Path(name), []byte(key), 0o600))
	}
	edit(t, s, stage.Inventory, "  people:\n", "  required: 2\n  people:\n    - {name: third, key: "+third.Public+"}\n    - {name: oncall, key: "+laptop.Public+"}\n")
	exits(t, s, 0, "bin/keysweep plan --key oncall.key -o plan.json"+asOperator)
	signer, err := ssh.ParsePrivateKey([]byte(stranger.Private))
	must(t, err)
	notListed := "the key " + ssh.FingerprintSHA256(signer.PublicKey()) + " is by someone who is not listed"
	for _, try := range [][2]string{{"laptop", "cannot approve their own plan"}, {"stranger", notListed}, {"security", "has 1 approval, and needs 2"}} {
		exits(t, s, 0, "bin/keysweep approve plan.json --yes --key "+try[0]+".key", "cannot be run yet", try[1])
		logHas(t, s, "revoke requested")
	}
	exits(t, s, 1, revokeAll+" plan.json", notListed)
	exits(t, s, 0, "bin/keysweep approve plan.json --yes --key third.key")
	logHas(t, s, "revoke approved but never run", "revoke refused")
}

func lastRefusalHas(t *testing.T, s *stage.Stage, want ...string) {
	t.Helper()
	log, err := audit.Read(s.Path(stage.StateDir))
	must(t, err)
	var got []string
	last := log.Records[len(log.Records)-1]
	for _, reason := range last.Reasons {
		got = append(got, reason.Code)
	}
	if last.Result != audit.Refused || !slices.Equal(got, want) {
		t.Errorf("the last record is %+v, want a refusal with %q", last, want)
	}
}

func TestDamagedFilesAreNamedAndEachRefusalIsLogged(t *testing.T) {
	s := stagetest.Start(t)
	must(t, s.RequireApproval())
	before := holdings(t, s)
	approved(t, s, "plan.json", "")
	const approveAgain = "bin/keysweep approve plan.json --key security.key --yes"
	whole, err := os.ReadFile(s.Path("plan.json"))
	must(t, err)

	must(t, os.WriteFile(s.Path("plan.json"), whole[:len(whole)/2], 0o600))
	exits(t, s, 1, revokeAll+" plan.json", "has been changed since its requester signed it")
	lastRefusalHas(t, s, "changed", "changed")
	must(t, os.WriteFile(s.Path("plan.json"), []byte(`{"schema": "keysweep.plan/1"}`), 0o600))
	exits(t, s, 1, revokeAll+" plan.json", "it lacks its")
	lastRefusalHas(t, s, "changed", "missing-field")
	must(t, os.WriteFile(s.Path("plan.json"), bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")), 0o600))
	exits(t, s, 1, approveAgain, "the requester's signature does not match the plan")
	must(t, os.WriteFile(s.Path("plan.json"), whole, 0o600))

	approvals, err := filepath.Glob(s.Path("plan.json.approval-*"))
	must(t, err)
	must(t, os.Truncate(approvals[0], 100))
	unreadable := filepath.Base(approvals[0]) + `" is not a valid plan signature`
	exits(t, s, 1, revokeAll+" plan.json", unreadable)
	lastRefusalHas(t, s, "too-few", "bad-signature")
	exits(t, s, 0, approveAgain, unreadable)

	s.Doppler.Set(stage.GatewayProject, stage.Config, "GITHUB_TOKEN", s.Keys["GITHUB_TOKEN"])
	exits(t, s, 1, "bin/keysweep plan --at-issuer --key oncall.key -o shared.json"+asOperator, "the gateway uses the same value")
	lastRefusalHas(t, s, "cannot-begin")
	isAsBefore(t, s, before)
}

func TestAReportSaysWhoApprovedARemoval(t *testing.T) {
	s := stagetest.Start(t)
	must(t, s.RequireApproval())
	approved(t, s, "plan.json", "")
	done := ends(t, s, revokeAll+" plan.json", revoke.Done)
	exits(t, s, 0, verify+" --format html", "first seen", "removal (run "+done.Run+", done), requested by oncall, approved by security", "Z  removed")
}
