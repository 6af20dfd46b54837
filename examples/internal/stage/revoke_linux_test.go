package stage_test

import (
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/revoke"
)

const (
	asOperator = " -i " + stage.Inventory + " --doppler-token-file " + stage.DopplerTokenFile
	revokeAll  = "bin/keysweep revoke --yes --settle 0" + asOperator
	verify     = "bin/keysweep verify -i " + stage.Inventory
	project    = "infra-agent"
)

func exits(t *testing.T, s *stage.Stage, code int, command string, says ...string) {
	t.Helper()
	result, err := s.Run(t.Context(), strings.Fields(command)...)
	must(t, err)
	for _, want := range append(says, "") {
		if result.Code != code || !strings.Contains(result.Output, want) {
			t.Fatalf("%s: want exit code %d and %q, got %d:\n%s", command, code, want, result.Code, result.Output)
		}
	}
}

func ends(t *testing.T, s *stage.Stage, command string, status revoke.Status) (outcome revoke.Outcome) {
	t.Helper()
	result, err := s.Report(t.Context(), &outcome, strings.Fields(command)...)
	if must(t, err); outcome.Status != status || (result.Code == 0) != (status == revoke.Done || status == revoke.Undone) {
		t.Fatalf("%s: want %s, got exit code %d:\n%s", command, status, result.Code, result.Output)
	}
	return outcome
}

func undo(id string) string {
	return "bin/keysweep undo " + id + " --yes --identity " + stage.UndoKeyFile + asOperator
}

// holdings has the agent's secrets and each file, but for the cache that the agent writes at each start.
func holdings(t *testing.T, s *stage.Stage) map[string]string {
	held := s.Doppler.Computed(project, "prd")
	must(t, filepath.WalkDir(s.Path(stage.Root), func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); !strings.HasPrefix(filepath.Base(name), ".secrets-") {
			held[name] = string(data)
		}
		return err
	}))
	return held
}

func isAsBefore(t *testing.T, s *stage.Stage, before map[string]string) {
	t.Helper()
	if !maps.Equal(before, holdings(t, s)) {
		t.Error("the machine or Doppler is not as it was")
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	s := stagetest.Start(t)
	before := holdings(t, s)
	exits(t, s, 1, "bin/keysweep revoke"+asOperator, "no terminal", "nothing was changed")
	exits(t, s, 2, "bin/keysweep revoke --yes -i "+stage.Inventory, "no Doppler token")
	exits(t, s, 0, "bin/keysweep plan -o blind.json -i "+stage.Inventory, "BY HAND", "This config was not read")
	exits(t, s, 1, revokeAll+" blind.json", "TICKETS_TOKEN, which is not in the plan")
	exits(t, s, 2, revokeAll+" blind.json --only GITHUB_TOKEN", "cannot change a saved plan")
	run(t, s, "bin/switch stale-key")
	exits(t, s, 1, revokeAll, "the gateway reported success, but the answer contains an error", "nothing was changed")
	run(t, s, "bin/switch off")

	exits(t, s, 0, "bin/keysweep plan -o plan.json"+asOperator)
	s.Doppler.Set(project, "prd", "TICKETS_TOKEN", mint.Opaque(32))
	exits(t, s, 1, revokeAll+" plan.json", "holds another value now")
	s.Doppler.Set(project, "prd", "TICKETS_TOKEN", s.Keys["TICKETS_TOKEN"])
	s.Doppler.Set("gateway", "prd", "TICKETS_TOKEN", "${infra-agent.prd.TICKETS_TOKEN}")
	exits(t, s, 1, revokeAll+" plan.json", "would break the gateway")
	s.Doppler.Set("gateway", "prd", "TICKETS_TOKEN", s.Keys["TICKETS_TOKEN"])
	edit(t, s, stage.Inventory, "undo_to:", "#")
	exits(t, s, 2, revokeAll, "--no-undo")
	edit(t, s, stage.Inventory, "{name: DOPPLER_TOKEN, action: keep, reason: loads its config,", "{name: DOPPLER_TOKEN, action: delete,")
	exits(t, s, 1, revokeAll, "keeps ANTHROPIC_API_KEY, which it gets only from Doppler")
	isAsBefore(t, s, before)
}

func TestDopplersOwnWays(t *testing.T) {
	s := stagetest.Start(t)
	edit(t, s, stage.Inventory, "      - {name: GITHUB_TOKEN", "      - {name: UNFETCHED, action: delete}\n      - {name: GITHUB_TOKEN")
	s.Keys["UNFETCHED"] = mint.Opaque(32)
	s.Doppler.Set(project, "prd", "UNFETCHED", s.Keys["UNFETCHED"])
	s.Doppler.Set(project, "prd", "TICKETS_URL", "https://bot:${TICKETS_TOKEN}@tickets.example")
	s.Doppler.Set(project, "prd", "ANOTHER_NAME", s.Keys["GITHUB_TOKEN"])
	s.Doppler.AddConfig(project, "prd_canary")
	must(t, os.WriteFile(s.Path(stage.Root+"/home/agent/note"), []byte("remember "+s.Keys["UNFETCHED"]), 0o600))
	s.Doppler.Set(project, "prd", "WRAPPED", base64.StdEncoding.EncodeToString([]byte("bot:"+s.Keys["TICKETS_TOKEN"])))
	before := holdings(t, s)
	exits(t, s, 0, "bin/keysweep plan -o plan.json"+asOperator, "1. Delete TICKETS_URL", "Delete ANOTHER_NAME", "Delete WRAPPED", "infra-agent/prd_canary", "Overwrite UNFETCHED in /home/agent/note")

	s.Doppler.RateLimit(1, 1)
	s.Doppler.LoseAnswers(1)
	done := ends(t, s, revokeAll+" plan.json", revoke.Done)
	must(t, s.CheckNoKeyIn(strings.ReplaceAll(strings.Join(slices.Collect(maps.Values(s.Doppler.Computed(project, "prd_canary"))), " "), s.Keys["ANTHROPIC_API_KEY"], "")))
	exits(t, s, 0, verify)
	s.Doppler.Set(project, "prd", "UNFETCHED", s.Keys["UNFETCHED"])
	exits(t, s, 1, revokeAll+" plan.json", "has UNFETCHED again")
	ends(t, s, undo(done.Run), revoke.Undone)
	isAsBefore(t, s, before)

	s.Doppler.IgnoreWrites(100)
	exits(t, s, 1, revokeAll, "still lists it", "keysweep undo")
	isAsBefore(t, s, before)
}

func TestInheritedAndRestrictedSecrets(t *testing.T) {
	s := stagetest.Start(t)
	s.Doppler.AddConfig("shared", "prd")
	s.Doppler.Set("shared", "prd", "GITHUB_TOKEN", s.Keys["GITHUB_TOKEN"])
	s.Doppler.Inherit(project, "prd", "shared", "prd")
	s.Doppler.SetRestricted(project, "prd", "TICKETS_TOKEN", s.Keys["TICKETS_TOKEN"])
	exits(t, s, 0, "bin/keysweep plan"+asOperator, "inherits this secret from shared/prd", "The secret is restricted")
	exits(t, s, 1, revokeAll+" --only GITHUB_TOKEN")
	done := ends(t, s, revokeAll+" --only TICKETS_TOKEN", revoke.Done)
	if _, left := s.Doppler.Computed(project, "prd")["TICKETS_TOKEN"]; left || s.Doppler.Computed("shared", "prd")["GITHUB_TOKEN"] == "" {
		t.Error("the wrong secret was deleted")
	}
	exits(t, s, 1, undo(done.Run), "no undo file has a record of this step")
}

func TestAProbeThatFailsAfterwardsRollsBackOnlyIfPlanned(t *testing.T) {
	s := stagetest.Start(t)
	edit(t, s, stage.Inventory, "[bin/restart]", "[./restart-and-break]")
	must(t, os.WriteFile(s.Path("restart-and-break"), []byte("#!/bin/sh\nbin/restart && bin/switch outage\n"), 0o700))
	before := holdings(t, s)
	ends(t, s, revokeAll+" --rollback-on-failure --no-undo", revoke.RolledBack)
	isAsBefore(t, s, before)
	run(t, s, "bin/switch off")
	stopped := ends(t, s, revokeAll, revoke.Stopped)
	exits(t, s, 0, verify)
	ends(t, s, undo(stopped.Run), revoke.Undone)
	isAsBefore(t, s, before)
}
