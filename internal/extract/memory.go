package extract

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/naming"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/rules"
)

// Memory searches a process's memory, with the rules and for the Known values at once.
func (x *Extractor) Memory(ctx context.Context, memory io.Reader) (*Haul, error) {
	// The zero byte marks it as binary, so that it has no lines.
	return x.stream(ctx, places.File{}, io.MultiReader(strings.NewReader("\x00"), memory), func(data []byte) []rules.Match {
		return append(x.Known.FindInBinary(data), slices.DeleteFunc(x.Rules.Find(data), doubtfulInMemory)...)
	})
}

// doubtfulInMemory keeps, of the secrets that only a name tells, the variables
// and the Authorization headers. A heap is full of code and of scraps that happen to adjoin.
func doubtfulInMemory(m rules.Match) bool {
	const shortest = 16
	if !Generic(m.Kind) {
		return false
	}
	named := naming.EnvStyle(m.Name) && strings.Contains(m.Name, "_") && naming.Classify(m.Name) > naming.Hint || strings.EqualFold(m.Name, "Authorization")
	return !named || len(m.Value.Reveal()) < shortest || !looks.Unguessable(m.Value.Reveal())
}
