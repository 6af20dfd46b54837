package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/scan/internal/index"
	"github.com/keysweep/keysweep/scan/internal/unpack"
)

// A packedSearch searches what is packed within one file.
type packedSearch struct {
	*fileReader
	unpacker *unpack.Unpacker
	buffer   *bytes.Buffer
	excerpt  []byte
	// err is the first error of the search, as against the unpacking.
	err error
}

func (r *fileReader) newPackedSearch(buffer *bytes.Buffer) *packedSearch {
	p := &packedSearch{fileReader: r, buffer: buffer, unpacker: unpack.New(r.ctx, r.opened.Stored, r.pass.overgrown)}
	p.unpacker.Screen = p.addsNothing
	return p
}

// addsNothing searches only what has changed in a git object.
func (p *packedSearch) addsNothing(object []byte, changes [][2]int) (empty bool) {
	if p.excerpt = p.Rules.Excerpt(p.excerpt[:0], object, changes, p.Known, p.Watched); len(p.excerpt) <= len(object)*3/4 {
		_, empty, _ = p.inGit(bytes.NewReader(p.excerpt)) // after an error all of it is searched
	}
	return empty
}

func (p *packedSearch) inGit(content io.Reader) (extracted *extract.Result, empty bool, err error) {
	notes := p.notes.Load()
	extracted, err = p.ShapesAndKnown(p.ctx, content, p.buffer)
	return extracted, err == nil && extracted.IsBlank() && p.notes.Load() == notes, err
}

// end sets err, if it is nil, to the reason why not all that is packed was searched.
func (p *packedSearch) end(err *error) {
	fault := p.unpacker.Close()
	if gapcode.Of(fault) == gapcode.Damaged && p.opened.IsBeingWritten() { // a backup under way, or a log that is compressed as it goes
		fault, p.cutShort = nil, true
	}
	*err = cmp.Or(*err, fault, p.err)
}

// file searches a file that is packed as a whole. Pointers in its members are not followed.
func (p *packedSearch) file(file *places.File) *extract.Result {
	file.Role = places.RoleOfPacked(*file)
	extracted := &extract.Result{}
	if p.memo != nil {
		if only, some := p.memo.members(); some {
			p.unpacker.Only(only)
		}
	}
	p.unpacker.File(file.Name, io.NewSectionReader(p.opened, 0, p.opened.Size), func(at unpack.Place, content *bufio.Reader) {
		notes := p.notes.Load()
		if inner := p.member(at, content, nil); inner != nil {
			if inner.Pointers, inner.Users = nil, nil; p.memo != nil && (!inner.IsBlank() || p.notes.Load() != notes) {
				p.memo.noteMember(at.Part)
			}
			within := extract.Location{Encoding: at.Encoding, Packing: at.Packing}
			if len(inner.Values) > 0 {
				within.Member, within.Field = at.Member()
			}
			extracted.Include(inner, within)
		}
	})
	return extracted
}

// member searches plain content, as the given file or else as its name says. It returns nil for what is skipped.
func (p *packedSearch) member(at unpack.Place, content *bufio.Reader, as *places.File) *extract.Result {
	head, _ := content.Peek(extract.HeadSize) // the unpacker keeps its errors
	if places.IsLargeProgram(at.Size, head) {
		p.programs |= index.HasProgram
		return nil
	}
	var extracted *extract.Result
	var err error
	if at.InGit {
		var empty bool
		if extracted, empty, err = p.inGit(content); empty {
			at.NoteEmpty()
		}
	} else {
		if as == nil {
			as = new(places.Identify(at.Name, ""))
		}
		if sqlite.IsDatabase(head) || sqlite.IsLog(head) {
			extracted, err = p.packedDatabase(at, *as, content)
		} else {
			extracted, err = p.text(as, content, 0, p.buffer)
		}
	}
	p.err = cmp.Or(p.err, err)
	return extracted
}

var errLargeDatabase = gapcode.Errorf(gapcode.Limit, "a packed database of more than %d MiB, whose compressed rows were not searched", limits.PackedDatabase>>20)

// packedDatabase reads the rows of a database or its log within an archive, or its text if it is large or damaged.
func (p *packedSearch) packedDatabase(at unpack.Place, file places.File, content io.Reader) (*extract.Result, error) {
	data, _ := io.ReadAll(io.LimitReader(content, limits.PackedDatabase)) // the unpacker keeps its errors
	if len(data) < limits.PackedDatabase {
		extracted, err := p.rows(at, file, func(visit func(sqlite.Cell)) error {
			if sqlite.IsLog(data) {
				return sqlite.ReadLog(p.ctx, bytes.NewReader(data), int64(len(data)), nil, visit)
			}
			return sqlite.ReadDatabase(p.ctx, bytes.NewReader(data), int64(len(data)), visit)
		})
		if err == nil || len(extracted.Values) > 0 {
			return extracted, err
		}
	} else {
		p.err = cmp.Or(p.err, errLargeDatabase)
	}
	return p.Stream(p.ctx, file, io.MultiReader(bytes.NewReader(data), content))
}

// rows searches the cells of the database at outer, and what is packed in them.
func (p *packedSearch) rows(outer unpack.Place, file places.File, read func(visit func(sqlite.Cell)) error) (*extract.Result, error) {
	blobs := &extract.Result{}
	var cell sqlite.Cell
	searchBlob := func(at unpack.Place, content *bufio.Reader) {
		// As in a plain cell, a field called "password" holds the application's data.
		blob := places.File{Name: at.Name, Sample: file.Role != places.Login}
		if inner := p.member(at, content, &blob); inner != nil {
			var member string
			if len(inner.Values) > 0 {
				_, member = at.Member()
			}
			blobs.IncludeBlob(inner, cell, member, at.Encoding)
		}
	}
	extracted, err := p.Database(file, func(visit func(sqlite.Cell)) error {
		return read(func(next sqlite.Cell) {
			if cell = next; cell.Residue {
				p.unpacker.Carve(outer, cell.Value, searchBlob)
			} else if p.unpacker.Blob(outer, cell.Value, cell.Deleted, searchBlob) {
				return
			}
			visit(cell)
		})
	})
	extracted.Include(blobs, extract.Location{})
	return extracted, err
}

// database searches a SQLite file, or its write-ahead log.
func (p *packedSearch) database(file places.File, isLog bool) (*extract.Result, error) {
	return p.rows(unpack.Place{}, file, func(visit func(sqlite.Cell)) error {
		if !isLog {
			return sqlite.ReadDatabase(p.ctx, p.opened, p.opened.Size, visit)
		}
		p.note() // the names of its columns are in another file
		var main io.ReaderAt
		if db, err := p.view.Open(strings.TrimSuffix(p.opened.Path, "-wal")); err == nil {
			defer db.Close()
			main = db
		}
		return sqlite.ReadLog(p.ctx, p.opened, p.opened.Size, main, visit)
	})
}
