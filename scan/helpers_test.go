package scan

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

var testKey = mint.Bytes(secret.KeySize)

func fingerprintOf(value string) string { return secret.Fingerprint(testKey, secret.New(value)) }

// A swept is a result with the means to question it.
type swept struct {
	*Result
	t testing.TB
}

// sweepHost is the only caller of Sweep in these tests, so that each is confined to its host.
func sweepHost(t testing.TB, h *fixture.Host, adjust ...func(*Options)) swept {
	t.Helper()
	options := Options{FingerprintKey: testKey, SkipMemory: true}
	for _, f := range adjust {
		f(&options)
	}
	options.Root = h.Root
	result, err := Sweep(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, gap := range result.Gaps {
		if !slices.Contains(gapcode.All, gap.Code) {
			t.Errorf("the gap %+v has the code %q, want one of %q", gap, gap.Code, gapcode.All)
		}
	}
	return swept{result, t}
}

func (s swept) key(value string) Key {
	for _, key := range s.Keys {
		if key.Fingerprint == fingerprintOf(value) {
			return key
		}
	}
	return Key{}
}

// at returns the one sighting of a value in a file.
func (s swept) at(value, name string) Sighting {
	s.t.Helper()
	found := slices.DeleteFunc(slices.Clone(s.key(value).Sightings), func(seen Sighting) bool { return seen.Path != name })
	if len(found) != 1 {
		s.t.Errorf("%d sightings in %s of a value of %d bytes, want 1: %+v", len(found), name, len(value), found)
		return Sighting{}
	}
	return found[0]
}

// only checks that the sweep found these values and no others, and leaked none.
func (s swept) only(values ...string) {
	s.t.Helper()
	text, _ := json.Marshal(s.Result)
	var wanted []string
	for i, value := range values {
		if wanted = append(wanted, fingerprintOf(value)); s.key(value).Fingerprint == "" {
			s.t.Errorf("missed value %d, of %d bytes", i, len(value))
		}
		if fixture.Leaked(string(text), value) {
			s.t.Errorf("leaked value %d", i)
		}
	}
	for _, key := range s.Keys {
		if !slices.Contains(wanted, key.Fingerprint) {
			seen := key.Sightings[0]
			s.t.Errorf("false alarm: %v at %s:%d %s %s", key.Kinds, seen.Path, seen.Line, seen.Field, seen.Name)
		}
	}
}

func (s swept) noGaps() {
	s.t.Helper()
	if len(s.Gaps) > 0 {
		s.t.Errorf("gaps: %+v", s.Gaps)
	}
}

func (s swept) skipped(what string) int {
	for _, skip := range s.Coverage.Skipped {
		if skip.What == what {
			return skip.Count
		}
	}
	return 0
}

// A planting is a file and a template for it. A relative name is in the agent's home.
type planting struct{ name, template string }

func (p planting) path() string {
	if p.name[0] == '/' {
		return p.name
	}
	return "/home/agent/" + p.name
}

// checkPlantings sweeps one host with all the files, and wants each key once, in its file.
func checkPlantings(t *testing.T, plantings []planting, adjust ...func(*Options)) swept {
	t.Helper()
	h := fixture.New(t)
	var all []string
	where := map[string]string{}
	for _, p := range plantings {
		for _, value := range h.Plant(p.path(), p.template) {
			all, where[value] = append(all, value), p.path()
		}
	}
	result := sweepHost(t, h, adjust...)
	for _, value := range all {
		result.at(value, where[value])
	}
	result.only(all...)
	result.noGaps()
	return result
}

// likely shows what is read before the rest of the disk.
func likely(o *Options) { declared.GuideOf(o).LikelyPlacesOnly = true }
