// Package property runs the property tests from one seed, so that every run draws the same cases.
// The flag -rapid.seed=0 draws new ones.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// The library has set its defaults by now, and the command line is read later.
func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // a number
	}
	// A saved failure would leave made-up tokens in the repository.
	_ = flag.Set("rapid.nofailfile", "true")
}

// Check fails t if holds fails for a case that it draws.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds) //nolint:forbidigo // the one caller
}

// Run is Check in a subtest.
func Run(t *testing.T, name string, holds func(*rapid.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { Check(t, holds) })
}
