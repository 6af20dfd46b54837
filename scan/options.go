// Package scan sweeps a machine: it reads files, logins and live processes,
// and returns where each credential was seen and what could not be read.
// Start with Sweep. A sweep changes nothing and makes no network call.
package scan

import "github.com/keysweep/keysweep/rules"

// Options say what to sweep. With only FingerprintKey set, that is this whole machine.
type Options struct {
	// FingerprintKey is the 32-byte key of the fingerprints.
	FingerprintKey []byte

	// Root stands in for "/". No path leads out of it, our own environment is
	// not read, and the processes are those of its proc folder, if any.
	Root string
	// Paths, if any, are all that is read, and no process is.
	Paths []string
	// ProcessTree, if not zero, makes that live process and its descendants the ones to read.
	ProcessTree int
	// StateDir is a folder of this machine that is passed over.
	StateDir string

	// Rules are added to the built-in ones.
	Rules []rules.Rule
	// Globs are read in a whole sweep besides the usual places.
	Globs []string
	// Names and Fingerprints are looked for even where no rule sees a credential.
	Names, Fingerprints []string
	// Readers are the accounts for which Sighting.ReadableBy is worked out, each
	// as a name, a numeric id, or a unit ("a.service") that runs as it.
	Readers []string
	// DopplerScopes are "project/config" pairs to try on Doppler's caches.
	DopplerScopes []string

	// OperatorToken is the Doppler token that the caller was given. It is not
	// reported in OperatorTokenFile, in this process, its pipeline or those that started it.
	OperatorToken     rules.Value
	OperatorTokenFile string

	// Progress, if set, is called now and then, never twice at once, with what has been read so far.
	Progress func(files int, bytes int64)
}
