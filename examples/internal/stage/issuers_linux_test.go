package stage_test

import (
	"os"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke"
)

func TestAnOnlineScanAsksEachIssuer(t *testing.T) {
	s := stagetest.Start(t)
	exits(t, s, 1, "bin/keysweep scan -i "+stage.Inventory)
	if n := s.Issuers["github"].Requests(); n > 0 {
		t.Fatalf("a plain scan made %d requests", n)
	}
	s.Issuers["github"].Kill(s.Keys["GITHUB_TOKEN"])
	s.Issuers["anthropic"].SetFaults(issuertest.Faults{Down: true})
	var report inventory.Report
	_, err := s.Report(t.Context(), &report, strings.Fields("bin/keysweep scan --online -i "+stage.Inventory)...)
	must(t, err)
	want := map[string]string{"GITHUB_TOKEN": "dead", "SLACK_BOT_TOKEN": "live", "DOPPLER_TOKEN": "live"}
	for _, row := range report.Keys {
		state, known := want[row.Name]
		if !known {
			state = "unknown"
		}
		if row.Online.State != state || state == "live" && row.Online.Owner == "" {
			t.Errorf("%s: %+v", row.Name, row.Online)
		}
	}
}

func TestAValueThatTheGatewayUsesIsNeverRevoked(t *testing.T) {
	s := stagetest.Start(t)
	before, github := holdings(t, s), s.Issuers["github"]
	s.Doppler.Set(stage.GatewayProject, stage.Config, "CLONE_URL", "https://bot:"+s.Keys["GITHUB_TOKEN"]+"@git.example")
	exits(t, s, 1, revokeAll+" --at-issuer", "the gateway uses the same value, as CLONE_URL")
	isAsBefore(t, s, before)

	run := ends(t, s, revokeAll, revoke.Done).Run
	finalize := "bin/keysweep finalize " + run + " --yes --identity " + stage.UndoKeyFile + asOperator
	exits(t, s, 1, finalize, "the gateway uses the same value")
	logHas(t, s, "revoke refused", "revoke ran", "finalize refused")
	exits(t, s, 0, "bin/keysweep scan -i "+stage.Inventory, "removed, not revoked")
	s.Doppler.Set(stage.GatewayProject, stage.Config, "CLONE_URL", "https://git.example")
	exits(t, s, 0, "bin/switch outage")
	exits(t, s, 1, finalize, "the probe metrics of infra-agent failed")
	if github.Revocations() > 0 {
		t.Fatal("it was revoked")
	}
	exits(t, s, 0, "bin/switch off")
	exits(t, s, 0, finalize, "revoked   Revoke GITHUB_TOKEN", "may still work: METRICS_API_KEY, TICKETS_TOKEN.")
	exits(t, s, 2, undo(run), "has been finalized")
}

func TestAReferenceInTheGatewaysConfigIsNoValueToCompare(t *testing.T) {
	s := stagetest.Start(t)
	const plan = "bin/keysweep plan --at-issuer --only GITHUB_TOKEN" + asOperator
	for _, reference := range []string{"${vault.prd.GITHUB_TOKEN}", "vault:secret/data/gateway#github"} {
		s.Doppler.Set(stage.GatewayProject, stage.Config, "GITHUB_TOKEN", reference)
		exits(t, s, 1, plan, "only refers to a value that is kept elsewhere")
	}
	edit(t, s, stage.Inventory, "action: delete", `action: delete, gateway_fingerprint: "0123456789abcdef"`)
	exits(t, s, 0, plan, "only if it was made with this machine's fingerprint key")
}

func TestAKillDuringARevocationLeavesARecord(t *testing.T) {
	s := stagetest.Start(t)
	// The stand-in plays another instance, which has never known the key.
	s.Issuers["github"].Kill(s.Keys["GITHUB_TOKEN"])
	edit(t, s, stage.Inventory, "action: delete", "action: delete, revoke_command: [/bin/sh, -c, 'kill -9 $PPID']")
	exits(t, s, 1, "bin/keysweep scan --online -i "+stage.Inventory, "0 dead")
	run := ends(t, s, revokeAll, revoke.Done).Run
	result, err := s.Run(t.Context(), strings.Fields("bin/keysweep finalize "+run+" --yes --identity "+stage.UndoKeyFile+asOperator)...)
	if must(t, err); result.Code == 0 {
		t.Fatalf("it was not killed:\n%s", result.Output)
	}
	logHas(t, s, "revoke ran", "finalize cut short")
	exits(t, s, 0, "bin/keysweep log "+run, "begun: Revoke GITHUB_TOKEN")
	exits(t, s, 0, undo(run), "GITHUB_TOKEN of infra-agent may no longer work")
}

func TestFinalizeUnderApprovalSaysWhatToRunNext(t *testing.T) {
	s := stagetest.Start(t)
	must(t, s.RequireApproval())
	approved(t, s, "plan.json", "")
	exits(t, s, 0, revokeAll+" plan.json", "To make it final:       keysweep plan ", " --finalize ")
	runs, err := os.ReadDir(s.Path(stage.StateDir + "/runs"))
	must(t, err)
	run, finalize := runs[0].Name(), "bin/keysweep finalize --yes --identity "+stage.UndoKeyFile+asOperator+" "
	plan := " --finalize " + run + " --key SSHKEY -o PLAN"
	exits(t, s, 1, finalize+run, plan)

	s.Issuers["github"].SetFaults(issuertest.Faults{Down: true})
	approved(t, s, "final.json", "--finalize "+run)
	exits(t, s, 1, finalize+"final.json", plan+" --leave NAME")
	exits(t, s, 2, finalize+"final.json --leave GITHUB_TOKEN", "cannot change a saved plan")
	approved(t, s, "leave.json", "--finalize "+run+" --leave GITHUB_TOKEN")
	exits(t, s, 0, finalize+"leave.json", "Do not revoke GITHUB_TOKEN; it stays removed, not revoked", "may still work: GITHUB_TOKEN, METRICS_API_KEY, TICKETS_TOKEN.")
	exits(t, s, 2, undo(run), "has been finalized")
}
