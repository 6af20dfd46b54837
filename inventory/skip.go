package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A skip is a path that the operator has decided not to have read.
type skip struct {
	position
	Path, Reason string
}

// A SkippedPath is an item of the inventory's skip list. A key there would be missed.
type SkippedPath struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// ReadableBy names the agents' accounts that can read it.
	ReadableBy []string `json:"readable_by"`
}

func (s *skip) validate(found *problems) {
	switch s.Path = path.Clean(s.Path); {
	case !path.IsAbs(s.Path):
		found.add(s.of("path"), `this needs "path:", starting with "/"`)
	case s.Path == "/":
		found.add(s.of("path"), "this would skip the whole machine")
	case strings.Contains(s.Path, "*"):
		found.add(s.of("path"), `this takes a plain path, not a pattern; everything under a folder is skipped with it`)
	}
	if s.Reason == "" {
		found.add(s.position, `this is skipped without a reason; add "reason:"`)
	}
}

func (d *differ) skippedPaths(readers map[string][]string) []SkippedPath {
	skipped := []SkippedPath{}
	for _, s := range d.Skip {
		skipped = append(skipped, SkippedPath{display.WithoutRandomRuns(s.Path), display.WithoutRandomRuns(s.Reason), append([]string{}, readers[s.Path]...)})
	}
	return skipped
}

// skipsCopyOf reports whether a key that was never seen to go was last in a file that is now skipped.
func (inv *declarations) skipsCopyOf(k *ledger.Key) bool {
	return (k.Removed.IsZero() || !k.Back.IsZero()) && slices.ContainsFunc(k.Paths, func(name string) bool {
		return slices.ContainsFunc(inv.Skip, func(s *skip) bool { return places.Within(name, s.Path) })
	})
}
