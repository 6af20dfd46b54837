package scan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
)

// This file shares out the room for findings, so that made-up tokens cannot bury a real one.

// A pool is room for limits.Findings. When it runs out, the sources that hold most give way.
type pool struct {
	holdings []*holding
	used     int
	// halvings says how often each source's share has been halved.
	halvings int
}

func (p *pool) share() int { return max(limits.Findings>>p.halvings, 1) }

// poolOf keeps the places that programs take their keys from apart from the rest.
func (t *tally) poolOf(h holder) *pool {
	if h.Source == SourceEnv || h.Source == SourceArgv || slices.Contains([]string{places.Config, places.Login, places.Cache}, h.Role) {
		return &t.settings
	}
	return &t.texts
}

// fit makes room for what has just been added to held, and reports whether no value was lost.
func (p *pool) fit(held *holding) (whole bool) {
	whole = p.trim(held, p.share())
	for p.used > limits.Findings && p.share() > 1 {
		p.halvings++
		for _, other := range append(slices.Clip(p.holdings), held) { // a new one is not listed yet
			whole = p.trim(other, p.share()) && whole
		}
	}
	if p.used > limits.Findings {
		whole = p.trim(held, 0) && whole
	}
	return whole
}

func (p *pool) trim(held *holding, share int) (whole bool) {
	weight := 1 + len(held.Path)/limits.FieldSize // each place repeats the path
	size, whole := held.Trim((share + weight - 1) / weight)
	p.used, held.size = p.used-held.size+size*weight, size*weight
	return whole
}

var tooManyFindings = Gap{Code: gapcode.Limit, Reason: fmt.Sprintf("more than %d findings; the sources that hold most are not listed in full", limits.Findings)}

// reserve spares the wanted values of held from trimming, while their keys have room left.
func (t *tally) reserve(held *holding) {
	for _, found := range held.Values {
		if found.Wanted != "" && !found.Reserved && t.reserved[found.Wanted] < limits.ReserveInSweep {
			t.reserved[found.Wanted]++
			found.Reserved, t.wanted[found.Value.Reveal()] = true, found.Wanted
		}
	}
}

// wanted returns the function that tells which declared or removed key a value may be, or nil if there is no such key.
func (s *sweep) wanted() func(name string, value secret.Value) string {
	if len(s.Names)+len(s.Fingerprints)+len(s.Traces) == 0 {
		return nil
	}
	names, fingerprints, earlier := map[string]bool{}, s.toldFingerprints(), map[string]string{}
	for _, name := range s.Names {
		names[name] = true
	}
	unlock := s.tally.lock()
	maps.Copy(earlier, s.tally.wanted)
	unlock()
	return func(name string, value secret.Value) string {
		if fingerprint := secret.Fingerprint(s.FingerprintKey, value); fingerprints[fingerprint] {
			return fingerprint
		}
		if names[name] {
			return name
		}
		return earlier[value.Reveal()]
	}
}
