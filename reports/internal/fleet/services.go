package fleet

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// OtherService stands for those that neither a key's kind nor its name tells.
const OtherService = "other"

// vague words say what a secret is, and not whose.
var vague = strings.Fields(`access admin api auth authorization basic bearer client credential credentials generic http id jwt key keys login
	new old pass passwd password pat private prod production pwd refresh registry sealed secret secrets service staging store test token url user`)

var spelledOut = map[string]string{"dd": "datadog", "gh": "github", "gl": "gitlab", "hf": "huggingface", "pg": "postgres", "pgpassword": "postgres", "db": "database"}

// Service guesses what a key opens: from its kind, or else its name, or else the tool whose file it is in.
func Service(row *inventory.Row) string {
	vendor, _, _ := strings.Cut(row.Kind, "-")
	words := []string{vendor}
	if classify.IsEnvName(row.Name) || row.Action != "" {
		words = append(words, classify.Words(row.Name)...)
	}
	if len(row.Sightings) > 0 && row.Sightings[0].Source == scan.SourceLogin {
		words = append(words, strings.ToLower(row.Sightings[0].Tool))
	}
	for _, word := range words {
		if long := spelledOut[word]; long != "" {
			return long
		} else if len(word) > 1 && !slices.Contains(vague, word) {
			return word
		}
	}
	return OtherService
}
