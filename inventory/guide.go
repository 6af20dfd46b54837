package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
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
	if rotating := slices.DeleteFunc(inv.entries(), func(e *entry) bool { return !e.Rotates }); len(rotating) > 0 {
		guide.Rotates = func(place declared.Place, kind string) bool {
			return slices.ContainsFunc(rotating, func(e *entry) bool { return e.rotatesAt(place, kind) })
		}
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

func (e *entry) rotatesAt(place declared.Place, kind string) bool {
	s := scan.Sighting{Source: scan.Source(place.Source), Path: place.Path, Name: place.Name, Field: place.Field, Aliases: place.Aliases}
	if classify.IsEnvName(e.Name) && calls(s, e.Name) {
		return true
	}
	ofItsKind := e.Kind == kind || isGeneric(e.Kind) && isGeneric(kind)
	return (e.Kind == "" || ofItsKind) && e.hasInItsFile(s) || len(e.In) == 0 && s.Source == scan.SourceLogin && ofItsKind && !isGeneric(kind)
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
