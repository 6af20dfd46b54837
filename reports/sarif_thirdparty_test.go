//go:build thirdparty

package reports

import (
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestSARIFIsValid(t *testing.T) {
	name := os.Getenv("KEYSWEEP_SARIF_SCHEMA")
	if name == "" {
		t.Fatal("KEYSWEEP_SARIF_SCHEMA must name OASIS's sarif-schema-2.1.0.json, as it does in .ci/run")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(name)
	must(t, err)
	fleets := []*Fleet{sampleFleet(t), fleetOf(migrated(t, "clean", "bot"))}
	for _, hostile := range hostileTexts {
		fleets = append(fleets, hostileFleet(t, hostile))
	}
	for _, f := range fleets {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(render(t, f, "sarif")))
		must(t, err)
		must(t, schema.Validate(log))
	}
}
