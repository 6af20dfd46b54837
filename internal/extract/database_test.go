package extract

import (
	"testing"

	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/rules"
)

func TestIdentifiersInARuntimesDatabaseAreNoKeys(t *testing.T) {
	set, err := rules.New()
	if err != nil {
		t.Fatal(err)
	}
	const openClaw, gcloud = "/home/a/.openclaw/state/openclaw.sqlite", "/home/a/.config/gcloud/credentials.db"
	const cursor = "/home/a/.config/Cursor/User/globalStorage/state.vscdb"
	for _, c := range []struct{ what, file, table, column, template string }{
		{"a hash as a row's key", openClaw, "workspaces", "workspace_key", "<HEX|decoy><HEX|decoy>"},
		{"a random id as one", openClaw, "lanes", "handoff_key", "<OPAQUE|decoy>"},
		{"one in JSON", openClaw, "meta", "value_json", `{"providerKey": "<HEX|decoy>", "results": [{"key": "tool:<OPAQUE|decoy>:17"}]}`},
		{"a secret's hash", openClaw, "events", "payload", `{"headers": {"X-API-Key": "fp:<HEX|decoy>"}}`},
		{"a labelled id in any database", gcloud, "sources", "source_key", "shared-store:<HEX|decoy>"},
		{"code in a transcript", openClaw, "transcript_events", "event_json", `{"password": "hunter"}`},
		{"a vendor's key as a row's key", openClaw, "workspaces", "workspace_key", "<GH>"},
		{"a vendor's key that only its name shows", openClaw, "settings", "datadog_key", "<HEX>"},
		{"a name that speaks of a login", openClaw, "settings", "acmeAuth/modelKey", "<OPAQUE>"},
		{"a runtime's store of logins", cursor, "ItemTable", "acme.extension", `{"modelKey": "<OPAQUE>"}`},
		{"a name that says so", openClaw, "hooks", "signing_key", "<HEX>"},
		{"a login", openClaw, "auth_profile_store", "json", `{"profiles": {"a": {"key": "<HEX>"}}}`},
		{"a table of logins", openClaw, "mcp_oauth_stores", "acme_key", "<HEX>"},
		{"variables and headers", openClaw, "servers", "json", `{"DD_KEY": "<HEX>", "headers": {"x-acme-key": "<OPAQUE>"}}`},
		{"another tool's login", gcloud, "accounts", "acme_key", "<HEX>"},
	} {
		text, want := fixture.Fill(c.template)
		result, err := (&Extractor{Rules: set}).Database(places.Identify(c.file, ""), func(visit func(sqlite.Cell)) error {
			visit(sqlite.Cell{Table: c.table, Column: c.column, Value: []byte(text)})
			return nil
		})
		if err != nil || len(result.Values) != len(want) {
			t.Errorf("%s: %s has %d keys (%v), want %d", c.what, c.template, len(result.Values), err, len(want))
		}
	}
}
