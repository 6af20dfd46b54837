package scan

import (
	"github.com/keysweep/keysweep/rules"
)

// known prepares a search for all that has been found so far, in this sweep or an earlier one.
func (s *sweep) known() *rules.Known {
	known, _ := rules.NewKnown(s.FingerprintKey, s.tally.values(), s.Traces...) // newSweep has checked the traces
	return known
}
