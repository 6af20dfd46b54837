package editor

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// An Edit is what a file is to become.
type Edit struct {
	// Data is the new content. It equals the input if no place can be changed.
	Data []byte
	// Places are all the occurrences of the keys, in order.
	Places []Place
	// Bare says that the file is a tool's, and was nothing but the values, so that it can go as a whole. Data is then empty.
	Bare bool
}

// A Place is one occurrence of a key, by its line in the file as it was, and what becomes of it.
type Place struct {
	Method Method
	Line   int
	Value  secret.Value
}

// Format keeps the file's other credentials out of anything printed.
func (e Edit) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "edit of %v", e.Places) }

// A document is a text as it was before any edit.
type document struct {
	*Editor
	// file has the format that the text is read in, and named only what its name and place say.
	file, named places.File
	text        []byte
	found       findings
	// parses says that all of text is in its format, and that atoms are its values.
	parses, brokenScript bool
	atoms                []atom
	// removable has the values whose entries may go, unless the edit is inPlace.
	removable map[origin.Span]bool
	inPlace   bool
	// fillsAddresses is set once an address without its secret has been taken for a key itself.
	fillsAddresses bool
}

// Document returns what a file of up to formats.MaxSize is to become. file is what the sweep took it for.
func (s *Editor) Document(file places.File, data []byte) (Edit, error) {
	if len(data) > formats.MaxSize {
		return Edit{}, refusal("it is too large to be edited as a whole")
	}
	return s.edit(file, data, false)
}

func (s *Editor) edit(file places.File, data []byte, inPlace bool) (Edit, error) {
	d, encode, err := s.open(file, data)
	switch {
	case err != nil:
		return Edit{}, err
	case len(d.found.targets) == 0:
		return Edit{Data: data}, nil
	case !inPlace && d.isToolsOwn() && d.isBare():
		edit := Edit{Data: []byte{}, Bare: true}
		for _, sighting := range d.found.targets {
			edit.Places = append(edit.Places, Place{TakenOut, sighting.Line, sighting.Value})
		}
		return edit, nil
	}
	d.inPlace, d.removable = inPlace, d.removableEntries()
	edit, err := d.checked()
	if errors.Is(err, errLooksLikeAKey) {
		d.fillsAddresses = true
		edit, err = d.checked()
	}
	if err != nil && len(d.removable) > 0 && !inPlace {
		d.removable = nil
		edit, err = d.checked()
	}
	if err != nil {
		return Edit{}, err
	}
	edit.Data = encode(edit.Data)
	return edit, nil
}

// open also returns how to write the text as the file has it.
func (s *Editor) open(file places.File, data []byte) (*document, func([]byte) []byte, error) {
	text, encode, err := decode(data)
	if err != nil {
		return nil, nil, refusal("%v", err)
	}
	if err := refuseUnlessText(file, text); err != nil {
		return nil, nil, err
	}
	d := &document{Editor: s, file: file, named: file, text: text, found: s.inDocument(file, text)}
	d.file.Format = extract.FormatOf(file, text)
	// ">>" adds plain text to a file of any encoding.
	isNarrow := func(raw extract.Sighting) bool { return bytes.IndexByte(data[raw.At.Start:raw.At.End], 0) < 0 }
	switch {
	case formats.IsUTF16(data) && slices.ContainsFunc(s.inText(data).targets, isNarrow):
		return nil, nil, refusal("it is part UTF-16 and part plain text")
	case len(d.found.targets) == 0 && file.Sealed && len(d.found.others) == 0 && len(text) > 0:
		return nil, nil, refusal("it is encrypted")
	case len(d.found.targets) == 0:
		return d, encode, nil
	}
	entries, err := entriesOf(d.file.Format, text)
	if errors.Is(err, errTooIntricate) {
		return nil, nil, refusal("%v", err)
	}
	if refused := s.refuseIfOnlyParsed(d.file); refused != nil && errors.Is(err, formats.ErrTooLarge) {
		return nil, nil, refused
	}
	if d.parses = err == nil; d.parses {
		d.atoms = atomsOf(entries)
	}
	d.brokenScript = d.file.Format == formats.Shell && (!d.parses || formats.Faults(formats.Shell, text) > 0)
	if slices.ContainsFunc(d.atoms, isSopsMAC) {
		return nil, nil, refusal("sops keeps a checksum of its values")
	}
	return d, encode, nil
}

func isSopsMAC(a atom) bool {
	return (a.entry.Name == "mac" || a.entry.Name == "sops_mac") && strings.HasPrefix(a.value, "ENC[")
}

// checked makes the edit, and reads the result.
func (d *document) checked() (Edit, error) {
	var wanted []origin.Span
	if !d.inPlace {
		wanted = slices.Collect(maps.Keys(d.removable))
	}
	rest, moved := formats.Remove(d.file.Format, d.text, wanted)
	changes, all := d.changes(d.found.targets, moved)
	text := origin.Apply(rest, changes)
	// A format that was told by the first line holds even if that line has gone.
	left := d.inDocument(d.file, text)
	if extract.FormatOf(d.named, text) != d.file.Format { // the next sweep has to see the other credentials all the same
		left.others = d.inDocument(d.named, text).others
	}
	if err := checkFindings(d.text, d.found, left, all); err != nil {
		return Edit{}, err
	}
	if err := checkJSONLines(rest, text); err != nil {
		return Edit{}, err
	}
	if err := d.checkEntries(text, moved); err != nil {
		return Edit{}, err
	}
	// A YAML alias has no place of its own, and changes with its anchor.
	remaining := countByValue(left.targets)
	all = slices.DeleteFunc(all, func(place Place) bool { return place.Method.ByHand() && remaining[place.Value.Reveal()] == 0 })
	return Edit{Data: text, Places: all}, nil
}

// changes returns, in order, what is to be changed once the entries have gone, and the place of each of targets.
func (d *document) changes(targets []extract.Sighting, moved func(int) (int, bool)) (changes []origin.Change, all []Place) {
	var reached int
	var way Method
	for _, s := range targets {
		var own []origin.Change
		if _, stays := moved(s.Extent().Start); !stays {
			way = TakenOut
		} else if !s.Place.Known() {
			way = Unsure
		} else if s.Extent().Start >= reached { // a value within a longer one shares its fate
			way, own = d.methodOf(s)
			reached = s.Extent().End
		}
		for _, c := range own {
			start, _ := moved(c.Start)
			c.Span = spanOf(start, start+c.End-c.Start)
			if n := len(changes); n > 0 { // a cut reaches past its value, and must not overlap the change before it
				c.Start = max(c.Start, changes[n-1].End)
				c.End = max(c.End, c.Start)
			}
			changes = append(changes, c)
		}
		all = append(all, Place{way, s.Line, s.Value})
	}
	return changes, all
}
