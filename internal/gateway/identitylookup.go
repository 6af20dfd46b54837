package gateway

import (
	"fmt"
	"os"
	"slices"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/inventory"
)

// KeptOrEnvironment returns a Checker's Lookup. rows are those of a sweep, if
// there was one, and values has their values by fingerprint.
func KeptOrEnvironment(rows []inventory.Row, values map[string]secret.Value) func(agent, name string) (secret.Value, error) {
	return func(agent, name string) (secret.Value, error) {
		var kept, doubted []inventory.Row
		for _, row := range rows {
			wanted := inventory.Declaration{Agent: agent, Name: name, Action: declared.Keep}
			switch {
			case (row.Agent != agent || row.Name != name) && !slices.Contains(row.AlsoDeclared, wanted) || row.Action != declared.Keep || len(row.Sightings) == 0:
			case row.Status == inventory.Mismatched:
				doubted = append(doubted, row)
			default:
				kept = append(kept, row)
			}
		}
		// While a key is rotated, the one in its file is the one that the agent will start with.
		inFile := func(row inventory.Row) bool {
			return slices.ContainsFunc(row.Sightings, func(s inventory.Sighting) bool { return s.Path != "" && !s.Misplaced })
		}
		switch own := os.Getenv(name); {
		case len(kept) > 0:
			return values[kept[max(0, slices.IndexFunc(kept, inFile))].Fingerprint], nil
		case len(doubted) > 0:
			return secret.Value{}, fmt.Errorf(`the value of ${%s} on this machine does not match the inventory, so it was not sent; see "keysweep scan"`, name)
		case own != "":
			return secret.New(own), nil
		}
		return secret.Value{}, fmt.Errorf("${%s} has no value: it is neither one of this agent's kept keys on this machine, nor a variable in keysweep's environment", name)
	}
}
