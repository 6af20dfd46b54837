package places

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// MatchesAny reports whether any of an inventory's globs takes in any of the paths.
func MatchesAny(globs []string, paths ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// A plain path that names a folder stands for all under it.
		return slices.ContainsFunc(paths, func(name string) bool {
			return name != "" && (Within(name, glob) || doublestar.MatchUnvalidated(glob, name))
		})
	})
}
