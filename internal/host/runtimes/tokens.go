package runtimes

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/keysweep/keysweep/internal/text/lazy"
)

// An OwnToken is one that a runtime makes for its own processes, and that opens nothing beyond
// them. A sweep passes over it, unless it has a vendor's shape, is declared, is in the ledger,
// or is also found as another secret.
type OwnToken struct {
	// Name is what it is called, in any letter case.
	Name string
	// Form matches all of it.
	Form func() *regexp.Regexp
	// In is a glob for the end of its file's path. It may also be in the runtime's memory.
	In string
	// Anywhere is for a variable that only this runtime has. Its children inherit that, and may print it.
	Anywhere bool
}

var (
	hex32 = lazy.Regexp(`^[0-9a-f]{32}$`)
	hex64 = lazy.Regexp(`^[0-9a-f]{64}$`)
	uuid  = lazy.Regexp(`^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
)

// A Sighting is a named value in a file, or else in the memory of a process that is known by a Program.
type Sighting struct{ Name, Value, Path, InMemoryOf string }

// IsOwnToken reports whether a profile has a token that fits.
func IsOwnToken(s Sighting) bool {
	return slices.ContainsFunc(all, func(p *Profile) bool {
		return slices.ContainsFunc(p.OwnTokens, func(token OwnToken) bool {
			return token.isAt(s, s.InMemoryOf != "" && s.InMemoryOf == p.Program()) && token.Form().MatchString(s.Value)
		})
	})
}

func (token OwnToken) isAt(s Sighting, inOwnMemory bool) bool {
	named := strings.EqualFold(token.Name, s.Name)
	if inOwnMemory { // where the start of a name may be overwritten, or run together with other text
		return named || s.Name != "" && strings.HasSuffix(token.Name, s.Name) || token.Anywhere && strings.HasSuffix(s.Name, token.Name)
	}
	return named && (token.Anywhere || token.In != "" && doublestar.MatchUnvalidated("/**/"+token.In, s.Path))
}

// A Need is a key that the runtime makes for itself and must keep. Unlike an OwnToken it lasts, so it is reported.
type Need struct {
	// Field is where its files have it, or the Bare name of a file that has nothing else.
	// Reason what "keysweep init" says of it.
	Field, Reason string
}
