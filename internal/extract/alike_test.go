package extract

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/mint"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/internal/sqlite"
	"github.com/keysweep/keysweep/rules"
)

// alike returns a search for values of many lengths that end in the same pattern, the first of them, and a text of that pattern.
func alike(t *testing.T) (x *Extractor, value, resembling string) {
	pattern := mint.Opaque(16)
	var values []rules.Value
	for i := range 100 {
		values = append(values, rules.NewValue(mint.Opaque(40)+strings.Repeat(pattern, 100)[i:]))
	}
	x = newExtractor(t)
	x.Known, _ = rules.NewKnown(nil, values)
	return x, values[0].Reveal(), strings.Repeat(pattern, 2000)
}

func TestTextThatResemblesManyKnownValuesIsAGap(t *testing.T) {
	x, _, text := alike(t)
	streamed, _ := x.Stream(t.Context(), places.File{}, strings.NewReader(text))
	memory, _ := x.Memory(t.Context(), strings.NewReader(text))
	database, _ := x.Database(places.File{}, func(visit func(sqlite.Cell)) error {
		visit(sqlite.Cell{Value: []byte(text)})
		return nil
	})
	for source, haul := range map[string]*Haul{
		"file": x.Document(places.File{}, []byte(text)), "large file": streamed, "memory": memory, "database": database,
		"environment": x.Environment([]string{"A=" + text}),
	} {
		if haul.Cuts()&tooAlike == 0 {
			t.Errorf("%s: the gaps are %q", source, haul.Cuts().Gaps())
		}
	}
}

func TestAnEditorAndAMaskSeePastTextThatResemblesKnownValues(t *testing.T) {
	x, value, text := alike(t)
	data := []byte(text + " " + value)
	if found := x.Known.Find(data); len(found) != 1 || found[0].Value.Reveal() != value {
		t.Errorf("%d matches", len(found))
	}
	if seen := x.Sightings(places.File{}, data); len(seen) != 1 || seen[0].Value.Reveal() != value {
		t.Errorf("%d sightings", len(seen))
	}
}

func TestManyCopiesOfKeysOfOneSortAreNoGap(t *testing.T) {
	var values []rules.Value
	var text strings.Builder
	for range 500 {
		values = append(values, rules.NewValue(mint.JWT()))
		text.WriteString(values[len(values)-1].Reveal() + "\n")
	}
	x := newExtractor(t)
	x.Known, _ = rules.NewKnown(nil, values)
	if haul := x.Document(places.File{}, []byte(text.String())); haul.Cuts() != 0 || len(haul.Values) != len(values) {
		t.Errorf("%d values, and the gaps %q", len(haul.Values), haul.Cuts().Gaps())
	}
}
