package scan

import (
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan/internal/index"
	"github.com/keysweep/keysweep/scan/internal/unpack"
)

// A pass is one way of searching files. It changes only while no worker is busy.
//
// Discovery uses the rules, and watches for the values that are known by then. A second look
// lists the copies of known values. It goes only to the files in which discovery has found
// or spotted something, and to those that were read before a value turned up.
type pass struct {
	extract.Extractor
	// watched is for files alone, as processes and caches get a second look in any case.
	watched *rules.Known
	// search is what the index records of a file in which this pass finds nothing.
	search index.Search
	// covering has the searches that have looked for all the known values, and told those that were told of all that is declared.
	covering, told index.Searches
	exemptions     []exemption
	// configsOnly leaves all other files waiting.
	configsOnly bool
	// overgrown is how far archives have grown past their own allowances.
	overgrown *unpack.Reserve
}

func (p *pass) discovers() bool { return p.Known == nil }

// isSecondLook is false for the one reading of installed code.
func (p *pass) isSecondLook() bool { return !p.discovers() && !p.KnownOnly }

// passesOver reports whether a file in which an earlier search found nothing can be left unread.
// For a new value alone, a second look costs less than discovery.
func (p *pass) passesOver(earlier index.Entry, changed int64) bool {
	if p.discovers() {
		return p.isDiscovered(earlier)
	}
	return p.isEnough(earlier.Search, changed)
}

// isDiscovered reports whether discovery would still find nothing where an earlier search has found nothing.
func (p *pass) isDiscovered(earlier index.Entry) bool {
	return p.told.Has(earlier.Search) || earlier.Search != index.None && !earlier.Has(index.HasSettings)
}

// labelAfter returns what the index may say of something in which this pass has found
// nothing. A second look has not used the rules, so it needs an earlier search that has.
func (p *pass) labelAfter(earlier index.Entry) index.Search {
	if p.isSecondLook() && !p.isDiscovered(earlier) {
		return index.None
	}
	return p.search
}

func (s *sweep) newPass() *pass {
	sought := func(name string, value secret.Value) bool {
		return slices.Contains(s.Names, name) || len(s.Fingerprints) > 0 && classify.IsDistinctive(value.Reveal()) &&
			slices.Contains(s.Fingerprints, secret.Fingerprint(s.FingerprintKey, value))
	}
	return &pass{Extractor: extract.Extractor{Rules: s.rules, Sought: sought, Wanted: s.wanted()}, overgrown: new(unpack.Reserve)}
}

// watchKnownValues has discovery watch for all that has been found so far.
func (s *sweep) watchKnownValues() {
	if known := s.known(); known != s.pass.watched {
		s.pass.watched = known
		s.beginSearch(known)
	}
}

// searchForKnown starts a second look, or with knownOnly the search of installed code.
func (s *sweep) searchForKnown(known *rules.Known, knownOnly bool) {
	s.pass, s.course = s.newPass(), newCourse(true)
	s.pass.Known, s.pass.KnownOnly = known, knownOnly
	s.beginSearch(known)
}

func (s *sweep) beginSearch(known *rules.Known) {
	values, declared := index.NewNeedles(needlesOf(known)), s.needlesOfDiscovery()
	s.pass.search = s.index.Begin(index.NewNeedles(slices.Concat(values, declared)))
	s.pass.covering, s.pass.told, s.pass.exemptions = s.index.Covering(values), s.index.Covering(declared), s.exemptionsFrom(values)
}

// readWhatWaits reads the likely places' other files, now that their configs have given their values.
func (s *sweep) readWhatWaits() {
	s.pass.configsOnly = false
	s.watchKnownValues()
	s.revisit(&s.waiting)
	if s.ctx.Err() != nil {
		for t, name := range s.waiting.unlisted {
			s.noteUnread(*t, name)
		}
	}
	s.waiting = backlog{}
	s.visitAndFollow(s.tally.takePending())
}

// lookAgain goes back to the files that may have a known value which is not listed yet.
func (s *sweep) lookAgain() {
	var due []*backlog
	for search := range s.searched {
		if !s.pass.isEnough(index.Search(search), s.searched[search].lastChanged) {
			due = append(due, &s.searched[search])
		}
	}
	s.revisit(due...)
}
