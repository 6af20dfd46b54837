package scan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/keypair"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/scan/internal/expiry"
)

// maxLookedUp bounds the times that files are parsed again for an expiry, which only informs.
const maxLookedUp = 500

// noteExpiries finds when each key ends, where it or its file says so.
func (s *sweep) noteExpiries() {
	unlock := s.tally.lock()
	holdings := slices.SortedFunc(maps.Values(s.tally.holdings), compareHoldings)
	unlock()
	lives, lookedUp := map[string]expiry.Expiry{}, 0
	for _, held := range holdings {
		for _, found := range held.Values {
			if lives[found.Value.Reveal()].Source != "" || s.ctx.Err() != nil {
				continue
			}
			life := expiry.Of(found.Value, "", "", nil)
			if life.Source == "" && held.key.path != "" && found.Locations[0].Packing == "" && (held.Role == places.Login || keypair.IsPEM(found.Value)) && lookedUp < maxLookedUp {
				life, lookedUp = s.expiryInFile(held.holder, found), lookedUp+1
			}
			if life.Source != "" {
				lives[found.Value.Reveal()] = life
			}
		}
	}
	defer s.tally.lock()()
	s.tally.lives = lives
}

func (s *sweep) expiryInFile(h holder, found *extract.FoundValue) expiry.Expiry {
	v := cmp.Or(s.views[h.key.view], s.host)
	texts := [][]byte{nil}
	if keypair.IsPEM(found.Value) {
		texts = keypair.TextsBeside(v.FS, h.key.path)
	} else {
		texts[0], _ = v.ReadFile(h.key.path, expiry.MaxText) // then the expiry stays unknown
	}
	for _, text := range texts {
		if life := expiry.Of(found.Value, formats.Format(h.Format), found.Locations[0].Field, text); life.Source != "" {
			return life
		}
	}
	return expiry.Expiry{}
}
