// Package scan sweeps a machine: it reads files, logins and live processes,
// and returns where each credential was seen and what could not be read.
// Start with Sweep. A sweep makes no network call, and changes nothing outside the state folder.
package scan

import (
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/rules"
)

// Options say what to sweep. The zero value is this whole machine, as "keysweep scan" reads it.
type Options struct {
	// StateDir has the fingerprint key and the ledger, and is made on first use. No sweep reads it for keys.
	// If it is empty, it is the folder that the keysweep command uses for this account.
	StateDir string
	// FingerprintKey, if set, is used in place of the state folder's. It has 32 bytes.
	FingerprintKey []byte

	// Root stands in for "/". No path leads out of it, our own environment is
	// not read, and the processes are those of its proc folder, if any.
	Root string
	// Paths, if any, are all that is read, and no process is.
	Paths []string
	// ProcessTree, if not zero, makes that live process and its descendants the ones to read.
	ProcessTree int
	// SkipMemory leaves out the memory of processes. Such a sweep cannot show that a key is gone.
	SkipMemory bool
	// Deep looks for unknown keys in installed code too, and reads the database tables and container images that no agent can read.
	Deep bool
	// Changes, if set, narrows the sweep to what has changed since another.
	Changes *Changes

	// Rules are added to the built-in ones.
	Rules []rules.Rule

	// Own are the secrets that the caller was given, such as the operator's Doppler token. They are
	// not reported in OwnFiles, nor in this process, its pipeline or the processes that started it.
	Own      []rules.Value
	OwnFiles []string

	// Visited, if set, is told of each likely folder that is read and each file that is looked for by name, one at a time.
	// A path in a container starts with /proc/PID/root, as it does in Changes.
	Visited func(path string, folder bool)
	// Found, if set, is given each value at the end. In no other way does one leave a sweep.
	Found func(fingerprint string, value rules.Value)
	// Progress, if set, is called now and then, never twice at once, with what has been read so far.
	Progress func(files int, bytes int64)

	withGuide //nolint:unused // declared.GuideOf reads it
}

type withGuide = declared.WithGuide //nolint:unused // as above

// Changes are all that a quick look reads. It follows only a file's pointers to single files.
type Changes struct {
	// Paths may be gone by now.
	Paths []string
	// From has the offset at which a file's new part starts, where that is not zero.
	From map[string]int64
	PIDs []int
}
