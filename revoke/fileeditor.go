package revoke

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke/internal/editor"
	"github.com/keysweep/keysweep/revoke/internal/safewrite"
	"github.com/keysweep/keysweep/revoke/internal/undofile"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

const (
	// maxRemoved bounds a file that goes whole into the undo file, and maxPatches the overwrites of one.
	maxRemoved = 16 << 20
	maxPatches = 1_000_000
)

var (
	errDatabase = errors.New("it is a SQLite database")
	errNotThere = errors.New("the value is in no place that can be edited")
	errByHand   = errors.New("every place where it has the key must be changed by hand")
)

// A fileEditor works out changes to files, and makes them.
type fileEditor struct {
	root   *safewrite.Root
	files  *hostfs.FS
	rules  *rules.Set
	values map[string]secret.Value
	// kept has, by path, the keys that are to stay there.
	kept map[string][]secret.Value
	// paths are all that may change, so that a hard link to any other is noticed.
	paths []string
	// lists reports whether a key's entry lists its file under "in".
	lists func(placeToClear) bool
}

func (p *planner) newEditor(toClear []placeToClear) (*fileEditor, error) {
	files, err := hostfs.New(cmp.Or(p.Sweep.Root, "/"))
	if err != nil {
		return nil, err
	}
	root, err := safewrite.OpenRoot(cmp.Or(p.Sweep.Root, "/"))
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	e := &fileEditor{root: root, files: files, rules: p.rules, values: p.seen.Values, kept: map[string][]secret.Value{}}
	e.lists = func(s placeToClear) bool {
		return slices.ContainsFunc(p.removalsFor(s.row), func(d inventory.Declaration) bool { return p.lists(d, s) })
	}
	for _, row := range p.seen.Report.Keys {
		for _, s := range row.Sightings {
			if isFile(s) && keptHere(row, s) {
				e.kept[s.Path] = append(e.kept[s.Path], e.values[row.Fingerprint])
			}
		}
	}
	for _, s := range toClear {
		if s.PID == 0 && p.leftToAPerson(e, s) == "" && p.notTheAgents(s) == "" {
			e.paths = append(e.paths, s.Path)
		}
	}
	return e, nil
}

// close has nothing to report, as each change is synced.
func (e *fileEditor) close() { _, _ = e.root.Close(), e.files.Close() }

func (e *fileEditor) isInstalledCode(name string) bool {
	return places.IsInstalledCode(name, func(name string) bool {
		_, _, err := e.files.Stat(name)
		return err == nil
	})
}

// A change is what is to become of a file, in the form that undoes it.
type change struct {
	undofile.File
	// bare says that the file has nothing but the values.
	bare   bool
	places []editor.Place
	notes  []string
	// strandedInode is set if the file has a name that keeps the old content, and that the sweep has not seen.
	strandedInode uint64
}

// prepare works on a copy, and changes nothing.
func (e *fileEditor) prepare(ctx context.Context, t task, open func(string) (*safewrite.File, error)) (*change, error) {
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
		c.notes = append(c.notes, "The file has other hard links. This edit separates it from them, so they keep the old content.")
		if errors.Is(file.Obstacle(true, e.paths...), safewrite.ErrHardLinked) {
			c.strandedInode = file.ID.Inode
		}
	}
	if c.Before, err = file.Content(maxRemoved); err != nil {
		return nil, err
	}
	// A cache or an encrypted store goes whatever it holds. Any other file goes only while it has nothing else.
	if c.Removed = t.Action == Remove; c.Removed && (c.Cache || isDopplerCache(first.Sighting.Sighting)) {
		return c, nil
	} else if c.Removed && isSealed(first) {
		return c, editor.RefuseBinary(placeOf(first.Sighting.Sighting), c.Before)
	}
	return c, e.edit(t, c)
}

func isSealed(s placeToClear) bool {
	return s.Encoding == "encrypted" || s.row.Kind == scan.KindSealedStore
}

func (e *fileEditor) keysOf(t task) (keys []editor.Key) {
	for _, copies := range groupBy(t.copies, func(s placeToClear) string { return s.row.Fingerprint }) {
		key := editor.Key{Value: e.values[copies[0].row.Fingerprint], Listed: e.lists(copies[0])}
		key.Shaped = e.hasShape(copies[0].row.Kind, key.Value)
		for _, s := range copies {
			key.Names = append(key.Names, s.Name)
		}
		keys = append(keys, key)
	}
	return keys
}

func (e *fileEditor) keyEditor(t task) *editor.Editor {
	keyEditor := editor.New(e.rules, e.keysOf(t))
	keyEditor.Kept, keyEditor.UsedElsewhere = e.kept[t.Path], e.usedElsewhere(t.copies[0].Sighting.Sighting)
	return keyEditor
}

// hasShape does not go by a kind such as "registry-login", which any password gets in a tool's file.
func (e *fileEditor) hasShape(kind string, value secret.Value) bool {
	if places.IsKindOfPlace(kind) {
		return slices.ContainsFunc(e.rules.Find([]byte(value.Reveal())), func(m rules.Match) bool { return !classify.IsGenericKind(m.Kind) })
	}
	return !classify.IsGenericKind(kind)
}

// placeOf describes a file as the sweep read it, which a link or a pointer may have decided.
func placeOf(s scan.Sighting) places.File {
	file := places.Identify(s.Path, "")
	for _, alias := range s.Aliases {
		if file.Path == "" {
			file = places.Identify(s.Path, alias)
		}
	}
	file.Format, file.Tool, file.Role = formats.Format(s.Format), cmp.Or(s.Tool, file.Tool), cmp.Or(s.Role, file.Role)
	return file
}

func (e *fileEditor) edit(t task, c *change) error {
	if len(c.Before) > formats.MaxSize {
		return safewrite.ErrTooLarge
	}
	edit, err := e.keyEditor(t).Document(placeOf(t.copies[0].Sighting.Sighting), c.Before)
	if err == nil {
		edit.Data, err = e.withoutServers(t, edit.Data)
	}
	switch c.bare, c.places = edit.Bare, edit.Places; {
	case err != nil:
		return err
	case c.Removed && !c.bare:
		return errors.New("it now contains more than the keys to remove")
	case bytes.Equal(edit.Data, c.Before):
		return c.whyUnchanged()
	case !c.bare:
		c.After, c.notes = edit.Data, append(c.notes, e.describeWays(t, c.places, false)...)
	}
	return nil
}

func (c *change) whyUnchanged() error {
	if len(c.places) > 0 {
		return errByHand
	}
	return errNotThere
}

func (e *fileEditor) blank(ctx context.Context, t task, file *safewrite.File, c *change) (err error) {
	var patches []editor.Patch
	patches, c.places, err = e.keyEditor(t).Blanks(ctx, placeOf(t.copies[0].Sighting.Sighting), file, file.Size)
	switch {
	case err != nil:
		return err
	case len(patches) == 0:
		return c.whyUnchanged()
	case len(patches) > maxPatches:
		return fmt.Errorf("it has the keys in more than %d places", maxPatches)
	}
	for _, patch := range patches {
		c.Patches = append(c.Patches, undofile.Patch(patch))
	}
	c.notes = append(c.notes, e.describeWays(t, c.places, false)...)
	return nil
}

// commit returns safewrite.ErrChanged if the file is no longer what the change was worked out from.
func (e *fileEditor) commit(c *undofile.File) error {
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
	var patches []safewrite.Patch
	for _, patch := range c.Patches {
		patches = append(patches, safewrite.Patch(patch))
	}
	return file.Overwrite(patches, e.paths...)
}
