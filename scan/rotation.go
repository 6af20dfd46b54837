package scan

import (
	"maps"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan/internal/index"
)

// The new value of a login that rotates cannot be in a file that is older than it, so an unchanged one is not read
// for its sake. The index never says that such a file has been searched for it: each sweep decides anew.

// An exemption has the searches that are enough for a file that was last changed before a time.
type exemption struct {
	before int64
	enough index.Searches
}

// isEnough reports whether an earlier search of a file with that ctime can stand in for this pass.
func (p *pass) isEnough(earlier index.Search, changed int64) bool {
	return p.covering.Has(earlier) || slices.ContainsFunc(p.exemptions, func(e exemption) bool { return changed < e.before && e.enough.Has(earlier) })
}

func (s *sweep) exemptionsFrom(needles index.Needles) (exemptions []exemption) {
	births, needed := s.birthsOfRotated(), slices.Clone(needles)
	// The older a file is, the more values it is exempt from.
	for _, born := range slices.Backward(slices.Sorted(maps.Keys(births))) {
		known, _ := rules.NewKnown(s.FingerprintKey, births[born]) // only a trace can be malformed
		needed = slices.DeleteFunc(needed, index.NewNeedles(needlesOf(known)).Has)
		exemptions = append(exemptions, exemption{born, s.index.Covering(needed)})
	}
	return exemptions
}

// birthsOfRotated returns the present values of the logins that rotate, and the
// earlier ones that are left only in memory, by the time after which they were made.
func (s *sweep) birthsOfRotated() map[int64][]rules.Value {
	if s.Rotates == nil {
		return nil
	}
	defer s.tally.lock()()
	written, outsideMemory := map[string]time.Time{}, map[string]bool{}
	for _, held := range s.tally.holdings {
		for _, found := range held.Values {
			value, at := found.Value.Reveal(), found.Locations[0]
			outsideMemory[value] = outsideMemory[value] || held.Source != SourceMemory
			place := declared.Place{Source: string(held.Source), Path: held.Path, Aliases: s.tally.aliases[held.key], Name: at.Name, Field: at.Field}
			if held.Source != SourceMemory && s.Rotates(place, found.Kind) {
				written[value] = slices.MaxFunc([]time.Time{written[value], held.written()}, time.Time.Compare)
			}
		}
	}
	births, told := map[int64][]rules.Value{}, s.toldFingerprints()
	for value := range outsideMemory {
		fingerprint := secret.Fingerprint(s.FingerprintKey, secret.New(value))
		if at, rotates := written[value]; !told[fingerprint] && (rotates || !outsideMemory[value]) {
			if born := s.index.BornAfter(needle(fingerprint, asWord), at); !born.IsZero() {
				births[born.UnixNano()] = append(births[born.UnixNano()], secret.New(value))
			}
		}
	}
	return births
}

// written is when a file was last changed, or a process was started.
func (h holder) written() time.Time {
	if h.key.path != "" {
		return h.changed
	}
	return h.Started
}
