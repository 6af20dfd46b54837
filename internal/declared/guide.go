package declared

import "github.com/keysweep/keysweep/internal/state/ledger"

// A Guide is what a sweep must know of the inventory and the ledger for its diff to be right.
type Guide struct {
	// Globs are read in a whole sweep besides the usual places.
	Globs []string
	// Names and Fingerprints are looked for even where no rule sees a credential.
	Names, Fingerprints []string
	// Guessable has those of the Fingerprints that are known to stand for no random value.
	Guessable []string
	// Traces are those of an earlier sweep's keys, and Revisit the files that held them.
	Traces, Revisit []string
	// ToRemove are keys to remove that are known from elsewhere, and may not be in the ledger yet.
	ToRemove []ledger.Key
	// Readers are the accounts for which a sighting's ReadableBy is worked out, each
	// as a name, a numeric id, or a unit ("a.service") that runs as it.
	Readers []string
	// Agents are told apart from the others that a whole sweep finds, and their access is looked for too.
	Agents []KnownAgent
	// LikelyPlacesOnly leaves out the rest of the disk, for a caller that wants a kept key and gives no verdict.
	LikelyPlacesOnly bool
	// Rotates, if set, reports whether a value of that kind in that place is the present one of a kept login that rotates.
	Rotates func(place Place, kind string) bool
	// Skip has the paths that are not to be read.
	Skip []string
	// DopplerScopes are "project/config" pairs to try on Doppler's caches.
	DopplerScopes []string
}

// A Place is where a value was seen. It has no Path in a process.
type Place struct {
	Source, Path, Name, Field string
	Aliases                   []string
}

// A KnownAgent is what a sweep is told of a declared agent. User and Unit may be empty.
type KnownAgent struct {
	Name, User, Unit string
	// Forbidden has the programs that it must not be able to run.
	Forbidden []string
}
