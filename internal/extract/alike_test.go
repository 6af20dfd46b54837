package extract

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

// The values have many lengths and end in the same pattern, of which the text is made.
func TestTextThatResemblesManyKnownValuesIsAGap(t *testing.T) {
	pattern := mint.Opaque(16)
	var values []rules.Value
	for i := range 200 {
		values = append(values, rules.NewValue(mint.Opaque(40)+strings.Repeat(pattern, 500)[i:]))
	}
	x, text := newExtractor(t), strings.Repeat(pattern, 2000)
	x.Known, _ = rules.NewKnown(nil, values)
	if cuts := x.Document(places.File{}, []byte(text)).Cuts(); cuts != 0 {
		t.Errorf("the shared allowance was not used: %q", cuts.Gaps())
	}
	x.Document(places.File{}, []byte(strings.Repeat(text, 100))) // uses it up

	streamed, _ := x.Stream(t.Context(), places.File{}, strings.NewReader(text))
	memory, _ := x.Memory(t.Context(), strings.NewReader(text))
	database, _ := x.Database(places.File{}, func(visit func(sqlite.Cell)) error {
		visit(sqlite.Cell{Value: []byte(text)})
		return nil
	})
	for source, result := range map[string]*Result{
		"file": x.Document(places.File{}, []byte(text)), "large file": streamed, "memory": memory, "database": database,
		"environment": x.Environment([]string{"A=" + text}),
	} {
		if result.Cuts()&tooAlike == 0 {
			t.Errorf("%s: the gaps are %q", source, result.Cuts().Gaps())
		}
	}

	// A mask and an editor have no gap to report.
	value := values[0].Reveal()
	data := []byte(text + " " + value)
	if found := x.Known.Find(data); len(found) != 1 || found[0].Value.Reveal() != value {
		t.Errorf("%d matches", len(found))
	}
	if seen := x.Sightings(places.File{}, data); len(seen) != 1 || seen[0].Value.Reveal() != value {
		t.Errorf("%d sightings", len(seen))
	}
}
