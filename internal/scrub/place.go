package scrub

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/secret"
)

// A Place is one occurrence of a key, and what becomes of it.
type Place struct {
	Way Way
	// Line is of the file as it was. Field is empty unless it shows no value.
	Line  int
	Field string
	Value secret.Value
}

// shown drops the fields that have a credential in them, as a map's key can be one.
func (d *document) shown(all []Place) []Place {
	values := countByValue(slices.Concat(d.found.targets, d.found.others))
	safe := map[string]string{}
	for i, place := range all {
		field, seen := safe[place.Field]
		if !seen {
			inField := d.inText([]byte(place.Field))
			shows := len(inField.targets)+len(inField.others) > 0
			for step := range strings.SplitSeq(place.Field, ".") {
				shows = shows || values[step] > 0
			}
			for value := range d.keys {
				shows = shows || strings.Contains(place.Field, value)
			}
			if !shows {
				field = looks.WithoutRandomRuns(place.Field)
			}
			safe[place.Field] = field
		}
		all[i].Field = field
	}
	return all
}
