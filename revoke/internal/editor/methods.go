package editor

import (
	"regexp"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// This file decides what becomes of each occurrence of a key.

// A Method is what is done at one place.
type Method int

// The methods. The first three leave the place to a person.
const (
	Unsure       Method = iota // nothing says just where the value is written
	InAnother                  // it is a part of a credential that stays
	MayBeChecked               // a server may take its password from here
	Overwritten                // in a record
	OutOfAddress
	TakenOut
	Replaced // by filler
)

// ByHand reports whether the place stays as it is.
func (w Method) ByHand() bool { return w <= MayBeChecked }

// methodOf returns what becomes of a value whose entry stays.
//
// Filler also stands in for a secret in a URL's path, in PostgreSQL's "dbname=… password=…" form and
// in an address inside base64, and wherever a sweep would take the rest of the address for a key.
// An address is taken for a client's unless it has no host or listens on 0.0.0.0. A value inside
// base64 is changed and encoded again. The variables of a launchd plist or a supervisord program
// count as a unit's.
func (d *document) methodOf(s extract.Sighting) (Method, []origin.Change) {
	key := d.keys[s.Value.Reveal()]
	_, _, cutIsEncoded := s.Cut.Decoded()
	switch {
	case !s.Place.Known():
		return Unsure, nil
	case d.found.covered.overlaps(s.Extent()):
		return InAnother, nil
	case d.file.IsRecord():
		return d.overwrite(s, Overwritten)
	case !key.Shaped && (!s.Sure || d.brokenScript):
		return Unsure, nil
	case s.Cut.Known() && !cutIsEncoded && !d.inPlace && !d.fillsAddresses:
		var deletions []origin.Change
		for _, span := range s.Cut.Spans {
			deletions = append(deletions, origin.Change{Span: span})
		}
		return OutOfAddress, deletions
	case s.InAddress, key.Shaped, key.Listed, d.file.Role == places.Backup, d.inPlace && s.Parsed && d.removable[s.At]:
		return d.overwrite(s, Replaced)
	}
	return MayBeChecked, nil
}

func (d *document) overwrite(s extract.Sighting, method Method) (Method, []origin.Change) {
	least, text := classify.FillerSize, classify.NewFiller
	if method == Overwritten {
		least, text = 0, classify.Blank
	}
	changes := s.Place.Overwrite(least, text)
	if changes == nil {
		return Unsure, nil
	}
	return method, changes
}

// isToolsOwn is false for a store that any program may keep its secret in.
func (d *document) isToolsOwn() bool {
	return d.file.Tool != "" && d.file.Bare != "*" && (d.file.Role == places.Config || d.file.Role == places.Login || d.file.Role == places.Cache)
}

// mayLose reports whether the file is one that only hands such an entry to a client. In any other, it may be what keeps a server closed.
func (d *document) mayLose(a atom) bool {
	switch {
	case d.file.IsRecord(), d.file.Role == places.Backup:
		return false
	case d.isToolsOwn(), d.file.Format == formats.Dotenv, d.file.IsStartUp():
		return true
	}
	return a.entry.Variable && extract.Launches(d.file)
}

// removableEntries returns where the values are whose entries are to go.
func (d *document) removableEntries() map[origin.Span]bool {
	names := map[origin.Span]string{}
	for _, s := range d.found.targets {
		if s.Parsed {
			names[s.At] = s.Name
		}
	}
	used, removable := VariablesUsedIn(string(d.text)), map[origin.Span]bool{}
	for _, a := range d.atoms {
		name, sighted := names[a.At]
		if sighted && a.Item != (origin.Span{}) && d.mayLose(a) && d.isOnlyTheSecret(a) && !d.found.covered.overlaps(a.Item) && !used[name] &&
			(!a.entry.Variable || d.UsedElsewhere == nil || !d.UsedElsewhere(name)) {
			removable[a.At] = true
		}
	}
	return removable
}

// reference is a variable as a shell, systemd, supervisord or an agent's config expands it.
var reference = regexp.MustCompile(`(?:\$\{?[!#]?(?:env:)?|%\(ENV_|\{env:|\bprintenv +)(\w+)`)

// VariablesUsedIn returns the names that a text expands, outside its lines of comment.
func VariablesUsedIn(text string) map[string]bool {
	used := map[string]bool{}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, parts := range reference.FindAllStringSubmatch(line, -1) {
			used[parts[1]] = true
		}
	}
	return used
}
