package inventory

import (
	"cmp"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state/ledger"
)

// This file tells a sweep what to look for, besides what the rules find.

// guide adds the declared names, fingerprints, places and accounts.
func (inv *declarations) guide(guide *declared.Guide) {
	for _, a := range inv.Agents {
		if reader := cmp.Or(a.User, a.Unit); reader != "" {
			guide.Readers = append(guide.Readers, reader)
		}
		guide.Agents = append(guide.Agents, declared.KnownAgent{Name: a.Name, User: a.User, Unit: a.Unit, Forbidden: a.ForbidPrograms})
		if a.Doppler != nil {
			guide.DopplerScopes = append(guide.DopplerScopes, a.Doppler.name())
		}
	}
	for _, s := range inv.Skip {
		guide.Skip = append(guide.Skip, s.Path)
	}
	for _, e := range inv.entries() {
		// A field's name, such as "url", is too common to make a key of whatever it holds.
		if classify.IsEnvName(e.Name) {
			guide.Names = append(guide.Names, e.Name)
		}
		guide.Fingerprints = append(guide.Fingerprints, e.Fingerprint...)
		for _, glob := range e.In {
			if !strings.HasPrefix(glob, "/**") { // that would be the whole disk
				guide.Globs = append(guide.Globs, glob)
			}
		}
	}
}

// guideByHistory has a sweep look for what the history knows.
func guideByHistory(history *ledger.Ledger, root string, guide *declared.Guide) {
	for _, k := range history.Keys {
		if k.Trace != "" {
			guide.Traces = append(guide.Traces, k.Trace)
		} else {
			guide.Fingerprints = append(guide.Fingerprints, k.Fingerprint)
		}
		if k.Guessable {
			guide.Guessable = append(guide.Guessable, k.Fingerprint)
		}
		if classify.IsEnvName(k.Name) {
			guide.Names = append(guide.Names, k.Name)
		}
		if k.Root == root {
			guide.Revisit = append(guide.Revisit, k.Paths...)
		}
	}
	for _, name := range history.Names {
		if classify.IsEnvName(name.Name) {
			guide.Names = append(guide.Names, name.Name)
		}
	}
}
