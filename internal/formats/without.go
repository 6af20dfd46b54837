package formats

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

// maxParts bounds the readings for one mapping. TOML can spread one over many tables and dotted keys.
const maxParts = 100

// Without returns JSON, YAML or TOML without the mapping at path. It leaves what
// the syntax needs, so the caller must read the result to know that all of it has gone.
func Without(format Format, data []byte, path []string) []byte {
	for range maxParts {
		plain := withPlainLineEnds(data)
		var part Site
		first := func(e Entry) {
			if part.cut == fixed && e.Item.Start < e.Item.End && IsWithin(e.Path, path) {
				part = e.Site
			}
		}
		if parse(format, []byte(plain.String), visitor{entry: func(Entry) {}, mapping: first, withSites: true}) != nil || part.cut == fixed {
			break
		}
		changes := part.changes(plain.String)
		for i := range changes {
			changes[i].Span = sourceOf(plain, changes[i].Span)
		}
		if data = origin.Apply(data, changes); slices.ContainsFunc(path, IsPosition) { // the next item now has that position
			break
		}
	}
	return data
}

// tableSite is that of a TOML table's header, whose key starts at an offset, with the blank line before it.
func tableSite(text string, key int) Site {
	start := lineStart(text, key)
	if strings.HasSuffix(text[:start], "\n\n") {
		start--
	}
	return Site{Item: origin.Span{Start: start, End: lineEnd(text, key)}, cut: spaced}
}
