package revoke

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/display"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/places"
	"github.com/keysweep/keysweep/internal/rewrite"
	"github.com/keysweep/keysweep/internal/scrub"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/sqlite"
	"github.com/keysweep/keysweep/internal/undofile"
	"github.com/keysweep/keysweep/rules"
)

const (
	// maxRemoved bounds a file that goes whole into the undo file, and maxPatches the overwrites of one.
	maxRemoved = 16 << 20
	maxPatches = 1_000_000
)

var (
	errDatabase = errors.New("it is a SQLite database")
	errNotThere = errors.New("no place in it can be changed to take the value out")
)

// An editor works out changes to files, and makes them.
type editor struct {
	root   *rewrite.Root
	rules  *rules.Set
	values map[string]secret.Value
	// kept has, by path, the keys that are to stay there.
	kept map[string][]secret.Value
	// paths are all that may change, so that a hard link to any other is noticed.
	paths []string
}

func (p *planner) newEditor(strays []stray) (*editor, error) {
	root, err := rewrite.OpenRoot(cmp.Or(p.Sweep.Root, "/"))
	e := &editor{root: root, rules: p.rules, values: p.seen.Values, kept: map[string][]secret.Value{}}
	for _, row := range p.seen.Report.Keys {
		for _, s := range row.Sightings {
			if isFile(s) && keptHere(row, s) {
				e.kept[s.Path] = append(e.kept[s.Path], e.values[row.Fingerprint])
			}
		}
	}
	for _, s := range strays {
		if s.PID == 0 && p.leftToAPerson(s) == "" {
			e.paths = append(e.paths, s.Path)
		}
	}
	return e, err
}

// A change is what is to become of a file, in the form that undoes it.
type change struct {
	undofile.File
	// bare says that the file has nothing but the values.
	bare  bool
	notes []string
	// strandedInode is set if the file has a name that keeps the old content, and that the sweep has not seen.
	strandedInode uint64
}

// prepare works on a copy, and changes nothing.
func (e *editor) prepare(ctx context.Context, t task, open func(string) (*rewrite.File, error)) (*change, error) {
	file, err := open(t.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	first := t.copies[0]
	c := &change{File: undofile.File{Path: []byte(t.Path), Format: first.Format, Meta: file.Meta, Cache: first.Role == places.Cache}}
	head := make([]byte, 100)
	if n, _ := file.ReadAt(head, 0); t.Action != Remove && (sqlite.IsDatabase(head[:n]) || sqlite.IsLog(head[:n])) {
		return nil, errDatabase
	}
	if err := file.Obstacle(t.Action == Blank, e.paths...); err != nil {
		return nil, err
	}
	if t.Action == Blank {
		return c, e.blank(ctx, t, file, c)
	}
	if file.Links > 1 {
		c.notes = append(c.notes, "The file has other names, as hard links. This one is parted from them.")
		if errors.Is(file.Obstacle(true, e.paths...), rewrite.ErrHardLinked) {
			c.strandedInode = file.ID.Inode
		}
	}
	if c.Before, err = file.Content(maxRemoved); err != nil {
		return nil, err
	}
	// A cache or an encrypted store goes whatever it holds. Any other file goes only while it has nothing else.
	if c.Removed = t.Action == Remove; c.Removed && (c.Cache || first.Encoding == "encrypted" || strings.HasPrefix(first.row.Kind, "sealed-")) {
		return c, nil
	}
	return c, e.edit(t, c)
}

func (e *editor) scrubber(t task) *scrub.Scrubber {
	var values []secret.Value
	var names []string
	for _, s := range t.copies {
		values, names = append(values, e.values[s.row.Fingerprint]), append(names, s.Name)
	}
	scrubber := scrub.New(e.rules, values)
	scrubber.Sought = func(name string, _ secret.Value) bool { return name != "" && slices.Contains(names, name) }
	scrubber.Kept = e.kept[t.Path]
	return scrubber
}

// placeOf describes a file as the sweep read it, which a link or a pointer may have decided.
func placeOf(name, format string, aliases ...string) places.File {
	file := places.Identify(name, "")
	for _, alias := range aliases {
		if file.Path == "" {
			file = places.Identify(name, alias)
		}
	}
	file.Format = formats.Format(format)
	return file
}

func (e *editor) edit(t task, c *change) error {
	if len(c.Before) > formats.MaxSize {
		return rewrite.ErrTooLarge
	}
	edit, err := e.scrubber(t).Document(placeOf(t.Path, c.Format, t.copies[0].Aliases...), c.Before)
	switch c.bare = edit.Bare; {
	case err != nil:
		return err
	case c.Removed && !c.bare:
		return errors.New("it has more in it now than the keys to remove")
	case bytes.Equal(edit.Data, c.Before):
		return errNotThere
	case c.bare:
		return nil
	}
	c.After = edit.Data
	if len(edit.Removed) > 0 {
		c.notes = append(c.notes, "Removes "+describePlaces(edit.Removed)+".")
	}
	if len(edit.Blanked) > 0 {
		c.notes = append(c.notes, "Blanks the value at "+describePlaces(edit.Blanked)+".")
	}
	return nil
}

func describePlaces(all []scrub.Place) string {
	const listed = 8
	var words []string
	for _, place := range all[:min(len(all), listed)] {
		if words = append(words, fmt.Sprintf("line %d", place.Line)); place.Field != "" {
			words[len(words)-1] = fmt.Sprintf("%s (line %d)", place.Field, place.Line)
		}
	}
	if len(all) > listed {
		words = append(words, display.Count(len(all)-listed, "more place"))
	}
	return strings.Join(words, ", ")
}

func (e *editor) blank(ctx context.Context, t task, file *rewrite.File, c *change) error {
	patches, err := e.scrubber(t).Blanks(ctx, placeOf(t.Path, c.Format, t.copies[0].Aliases...), file, file.Size)
	switch {
	case err != nil:
		return err
	case len(patches) == 0:
		return errNotThere
	case len(patches) > maxPatches:
		return fmt.Errorf("it has the keys in more than %d places", maxPatches)
	}
	for _, patch := range patches {
		c.Patches = append(c.Patches, undofile.Patch(patch))
	}
	c.notes = append(c.notes, fmt.Sprintf("Overwrites %s; the file keeps its length.", display.Count(len(patches), "place")))
	return nil
}

// commit returns rewrite.ErrChanged if the file is no longer what the change was worked out from.
func (e *editor) commit(c *undofile.File) error {
	file, err := e.root.Open(string(c.Path))
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // each change is synced
	switch {
	case c.Removed:
		return file.Remove(c.Before)
	case c.Patches == nil:
		return file.Replace(c.Before, c.After)
	}
	var patches []rewrite.Patch
	for _, patch := range c.Patches {
		patches = append(patches, rewrite.Patch(patch))
	}
	return file.Overwrite(patches, e.paths...)
}
