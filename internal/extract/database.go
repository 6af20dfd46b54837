package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/rules"
)

// maxLoginCell is the size past which a cell of a login store is a chat, which some keep beside their tokens.
const maxLoginCell = 16 << 10

// unusedSpace is the field of what is in no row.
const unusedSpace = "(unused space)"

// Database reads the cells that read gives it.
func (x *Extractor) Database(file places.File, read func(visit func(sqlite.Cell)) error) (*Result, error) {
	r := x.newReading(file)
	residue, runtime := &Result{}, runtimes.Titled(file.Tool)
	r.ofRecords = runtime.Name != "" && (file.Role != places.Login || runtime.RecordTables != "")
	err := read(func(cell sqlite.Cell) {
		var known []rules.Match
		if r.Known != nil {
			if known = r.Known.Find(cell.Value); len(known) == 0 {
				return
			}
		}
		if r.KnownOnly {
			for _, m := range known {
				r.add(m, Location{Field: formats.Field(entryOf(cell).Path), Encoding: m.Encoding})
			}
			return
		}
		if r.Watch(cell.Value); !cell.Residue {
			// Elsewhere a column called "password" holds the application's data.
			r.file.Sample = file.Role != places.Login || len(cell.Value) > maxLoginCell || runtime.IsRecordTable(cell.Table)
			r.value(entryOf(cell))
			return
		}
		for _, m := range append(r.Rules.Find(cell.Value), known...) {
			residue.add(m.Value, m.Kind, x.wanted(m.Name, m.Value), Location{Field: unusedSpace, Name: m.Name, Encoding: m.Encoding})
		}
	})
	// Nothing marks the end of a value in unused space, so one that overlaps a whole value is a bad copy of it.
	for _, found := range residue.Values {
		value := found.Value.Reveal()
		if !slices.ContainsFunc(r.result.Values, func(whole *FoundValue) bool {
			other := whole.Value.Reveal()
			return other != value && (strings.Contains(other, value) || strings.Contains(value, other))
		}) {
			r.result.add(found.Value, found.Kind, found.Wanted, found.Locations[0])
		}
	}
	if errors.Is(err, sqlite.ErrLargeSchema) {
		r.result.cut(tooLarge)
		err = nil
	}
	r.result.Pointers = nil
	r.result.cuts.Store(uint32((r.result.Cuts() | residue.Cuts()) &^ tooManyPointers))
	return r.result, err
}

// IncludeBlob adds what was packed in a cell, or in a member of it.
func (r *Result) IncludeBlob(inner *Result, cell sqlite.Cell, member, encoding string) {
	field := unusedSpace
	if !cell.Residue {
		cell.Value = nil
		field = formats.Field(withShortNames(entryOf(cell)).Path)
	}
	for _, found := range inner.Values {
		for i := range found.Locations {
			found.Locations[i].Line = 0 // a database has no lines
		}
	}
	r.Include(inner, Location{Field: strings.TrimSpace(field + " " + member), Encoding: encoding})
}

func entryOf(cell sqlite.Cell) formats.Entry {
	e := formats.Entry{Name: cell.Column, Value: string(cell.Value), Path: []string{cell.Table, cell.Column}}
	if cell.Key != "" && (cell.Column == "" || strings.EqualFold(cell.Column, "value")) {
		e.Name, e.Path[1] = cell.Key, cell.Key
	}
	if cell.Deleted {
		e.Path[0] = "(deleted row)"
	}
	e.Path = slices.DeleteFunc(e.Path, func(step string) bool { return step == "" })
	return e
}
