package editor

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A Patch overwrites Old, which is at Offset, with New, which has the same length.
type Patch struct {
	Offset   int64
	Old, New []byte
}

// Format keeps the value out of anything printed.
func (p Patch) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "patch of %d bytes at offset %d", len(p.Old), p.Offset)
}

// MarshalText keeps the value out of what an encoder writes.
func (p Patch) MarshalText() ([]byte, error) { return fmt.Append(nil, p), nil }

// Blanks returns the overwrites that take the values out of the first size bytes of a text, in order
// and apart, and the places of the values. They can be applied while a program appends.
// Memory grows with their number, and not with size. With an error there are none.
func (s *Editor) Blanks(ctx context.Context, file places.File, r io.ReaderAt, size int64) ([]Patch, []Place, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if size > formats.MaxSize {
		if err := s.refuseIfOnlyParsed(file); err != nil {
			return nil, nil, err
		}
		return s.blanksInChunks(ctx, file, r, size, extract.ChunkSize)
	}
	// A sweep parses a file of this size, and finds short values that way.
	data := make([]byte, size)
	if err := readAt(r, data, 0); err != nil {
		return nil, nil, err
	}
	edit, err := s.edit(file, data, true)
	if err != nil {
		return nil, nil, err
	}
	if len(edit.Data) != len(data) {
		return nil, nil, errOtherLength
	}
	return appendPatches(nil, 0, data, edit.Data), edit.Places, nil
}

// refuseIfOnlyParsed is for a file that is too large for the editor to parse. A sweep
// parses JSON of any size, and so finds guessable values that a search as text would leave.
func (s *Editor) refuseIfOnlyParsed(file places.File) error {
	for value := range s.keys {
		if file.Format == formats.JSON && !file.IsRecord() && !classify.IsDistinctive(value) {
			return refusal("it is too large to be edited as a whole, and a short value cannot be told from other text in it")
		}
	}
	return nil
}

var errOtherLength = refusal("it can be changed only in place, and the replacement has a different length from the value")

func readAt(r io.ReaderAt, buffer []byte, offset int64) error {
	if _, err := io.ReadFull(io.NewSectionReader(r, offset, int64(len(buffer))), buffer); err != nil {
		return fmt.Errorf("reading from offset %d: %w", offset, err)
	}
	return nil
}

// blanksInChunks reads each chunk together with what is round it, and takes the values that start within it.
func (s *Editor) blanksInChunks(ctx context.Context, file places.File, r io.ReaderAt, size, chunkSize int64) (patches []Patch, all []Place, err error) {
	const mostBytesPerChar = 8 // as in \\u00e9
	overlap := int64(limits.Overlap)
	for value := range s.keys {
		overlap = max(overlap, int64(mostBytesPerChar*len(value)))
	}
	buffer, linesBefore := make([]byte, overlap+chunkSize+overlap), 0
	for start := int64(0); start < size; start += chunkSize {
		from := max(start-overlap, 0)
		window := buffer[:min(start+chunkSize+overlap, size)-from]
		if err := cmp.Or(ctx.Err(), readAt(r, window, from)); err != nil {
			return nil, nil, err
		}
		if start == 0 && formats.IsUTF16(window) {
			return nil, nil, refusal("it is in UTF-16, and too large to be edited as a whole")
		} else if start == 0 {
			if err := refuseUnlessText(file, window); err != nil {
				return nil, nil, err
			}
		}
		own := spanOf(int(start-from), int(min(start+chunkSize, size)-from))
		edit, err := s.blankChunk(file, window, own)
		if err != nil {
			return nil, nil, fmt.Errorf("%w (past offset %d)", err, start)
		}
		patches = appendPatches(patches, from, window, edit.Data)
		for _, place := range edit.Places {
			place.Line += linesBefore
			all = append(all, place)
		}
		linesBefore += bytes.Count(window[:min(max(start+chunkSize-overlap, 0)-from, int64(len(window)))], []byte("\n"))
	}
	return patches, all, nil
}

func (s *Editor) blankChunk(file places.File, window []byte, own origin.Span) (Edit, error) {
	d := &document{Editor: s, file: file, text: window, found: s.inText(window), inPlace: true, brokenScript: file.Format == formats.Shell}
	targets := d.found.startingIn(own)
	if len(targets) == 0 {
		return Edit{Data: window}, nil
	}
	if err := refuseIfBinary(file, window); err != nil {
		return Edit{}, err
	}
	// One that starts in the chunk before may be a longer value round the first of these.
	earlier := d.found.startingIn(spanOf(0, own.Start))
	reaching := slices.DeleteFunc(earlier, func(s extract.Sighting) bool { return s.Extent().End <= own.Start })
	changes, all := d.changes(append(reaching, targets...), unmoved)
	if slices.ContainsFunc(changes, func(c origin.Change) bool { return len(c.Text) != c.End-c.Start }) {
		return Edit{}, errOtherLength
	}
	text, all := origin.Apply(window, changes), all[len(reaching):]
	if err := cmp.Or(checkFindings(window, d.found.near(own), s.inText(text).near(own), all), checkJSONLines(window, text)); err != nil {
		return Edit{}, err
	}
	for _, s := range reaching { // that chunk has its patch
		copy(text[s.Extent().Start:s.Extent().End], window[s.Extent().Start:])
	}
	return Edit{Data: text, Places: all}, nil
}

func unmoved(at int) (int, bool) { return at, true }

// appendPatches adds the differences of two texts that start at offset.
func appendPatches(patches []Patch, offset int64, old, blanked []byte) []Patch {
	// A value can have a few bytes in common with its blank.
	const bridged = 2
	const block = 256
	for at := 0; at < len(old); at++ {
		for at%block == 0 && at+block < len(old) && bytes.Equal(old[at:at+block], blanked[at:at+block]) {
			at += block
		}
		if old[at] == blanked[at] {
			continue
		}
		from := at
		if n := len(patches) - 1; n >= 0 {
			from = int(patches[n].Offset-offset) + len(patches[n].Old)
		}
		if len(patches) == 0 || from < 0 || from > at || at-from > bridged {
			patches, from = append(patches, Patch{Offset: offset + int64(at)}), at
		}
		last := &patches[len(patches)-1]
		last.Old, last.New = append(last.Old, old[from:at+1]...), append(last.New, blanked[from:at+1]...)
	}
	return patches
}
