package stage_test

import (
	"testing"

	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/revoke"
)

func declare(t *testing.T, s *stage.Stage, entry string) {
	edit(t, s, stage.Inventory, "      - {name: GITHUB_TOKEN", "      - "+entry+"\n      - {name: GITHUB_TOKEN")
}

func TestDopplerKeepsWhatOnlyResemblesAKey(t *testing.T) {
	s := stagetest.Start(t)
	declare(t, s, "{name: PINNED_TOKEN, action: delete, fingerprint: 0123456789abcdef}")
	declare(t, s, "{name: DB_PASSWORD, action: delete}")
	staying := map[string]string{"PINNED_TOKEN": mint.Opaque(32), "POSTGRES_PASSWORD": "hunter2", "SHOP_URL": "postgres://shop:hunter2@db.internal/shop"}
	for name, value := range staying {
		s.Doppler.Set(project, "prd", name, value)
	}
	s.Doppler.Set(project, "prd", "DB_PASSWORD", "hunter2")
	run(t, s, "bin/restart") // the agent now has them in its cache and its environment
	exits(t, s, 0, "bin/keysweep plan"+asOperator, "Delete DB_PASSWORD", "PINNED_TOKEN in Doppler config infra-agent/prd is left alone",
		"SHOP_URL in Doppler config infra-agent/prd has the same guessable value as DB_PASSWORD")
	ends(t, s, revokeAll, revoke.Done)
	after := s.Doppler.Computed(project, "prd")
	for name, value := range staying {
		if after[name] != value {
			t.Errorf("%s was deleted", name)
		}
	}
	if _, left := after["DB_PASSWORD"]; left {
		t.Error("DB_PASSWORD was not deleted")
	}
}

func TestARestrictedSecretOfAPinnedEntryIsLeftToAPerson(t *testing.T) {
	s := stagetest.Start(t)
	declare(t, s, "{name: PINNED_TOKEN, action: delete, fingerprint: 0123456789abcdef}")
	s.Doppler.SetRestricted(project, "prd", "PINNED_TOKEN", mint.Opaque(32))
	exits(t, s, 1, revokeAll+" --only PINNED_TOKEN", "cannot be compared with the entry's fingerprint", "some steps must be done by hand")
	if _, left := s.Doppler.Computed(project, "prd")["PINNED_TOKEN"]; !left {
		t.Error("it was deleted")
	}
}

func TestARunGoesOnWhenDopplerAsksForARetry(t *testing.T) {
	s := stagetest.Start(t)
	s.Doppler.AskForRetries(1, 1)
	ends(t, s, revokeAll, revoke.Done)
	if _, left := s.Doppler.Computed(project, "prd")["TICKETS_TOKEN"]; left {
		t.Error("TICKETS_TOKEN was not deleted")
	}
}
