//go:build thirdparty

package expiry_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/scan/internal/expiry"
)

func TestGcloudsDatabase(t *testing.T) {
	name, dated, undated, proof := filepath.Join(t.TempDir(), "tokens.db"), mint.Opaque(60), mint.Opaque(60), mint.Opaque(60)
	create := exec.CommandContext(t.Context(), "sqlite3", "-init", os.DevNull, name)
	create.Stdin = strings.NewReader(fmt.Sprintf(`
		CREATE TABLE access_tokens (account_id TEXT PRIMARY KEY, access_token TEXT, token_expiry TIMESTAMP, rapt_token TEXT, id_token TEXT);
		INSERT INTO access_tokens VALUES ('a@example.com', '%s', '2031-03-04 05:06:07.25', '%s', NULL), ('b@example.com', '%s', NULL, NULL, NULL);`,
		dated, proof, undated))
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	data := must(os.ReadFile(name))
	extracted := must(extractor().Database(places.Identify("/home/agent/.config/gcloud/access_tokens.db", ""), func(visit func(sqlite.Cell)) error {
		return sqlite.ReadDatabase(t.Context(), bytes.NewReader(data), int64(len(data)), visit)
	}))
	if len(extracted.Values) != 3 {
		t.Fatalf("found %d values", len(extracted.Values))
	}
	wanted := map[string]expiry.Expiry{dated: {Expires: end, Source: "login file"}}
	for _, found := range extracted.Values {
		if got := expiry.Of(found.Value, "", found.Locations[0].Field, data); got != wanted[found.Value.Reveal()] {
			t.Errorf("%s: got %v", found.Locations[0].Field, got)
		}
	}
}
