package cli

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// testdata/state-1 is a state folder of version 1. Each later release must read it whole.
func TestASavedStateFolderStillFindsItsKeys(t *testing.T) {
	m := newMachine(t, "")
	saved := map[string]map[string]any{}
	for _, name := range []string{"fingerprint.key", "ledger.json", "alerts.json"} {
		data, err := os.ReadFile("testdata/state-1/" + name)
		m.Must(err)
		m.Must(os.WriteFile(m.file("state/"+name), data, 0o600))
		if strings.HasSuffix(name, ".json") {
			var document map[string]any
			m.Must(json.Unmarshal(data, &document))
			saved[name] = document
		}
	}
	same := func(loaded, want any) {
		if !fixture.KeepsAll(loaded, want) {
			t.Errorf("a field was lost: %+v", loaded)
		}
	}
	store, err := ledger.Open(m.file("state"), nil)
	m.Must(err)
	history, err := store.Load()
	m.Must(err)
	same(history, saved["ledger.json"]["ledger"])
	const job = "usual /mnt/image"
	alerts := alert.Store{Dir: m.file("state"), Job: job}
	m.Must(alerts.Open())
	same(alerts.Tracker(), saved["alerts.json"]["jobs"].(map[string]any)[job])
	m.Must(alerts.Save(alerts.Tracker()))
	alerts.Close()

	m.Write("/tmp/note", fmt.Sprintf("%x", sha256.Sum256([]byte("one"))))
	m.Write(dotenv, "DB_PASSWORD=hunter")
	m.has(m.run(1, "scan"), "2 reappeared", "A_TOKEN", "DB_PASSWORD")
}
