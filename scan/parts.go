package scan

import (
	"io"
	"slices"
	"sync"

	"github.com/keysweep/keysweep/scan/internal/index"
)

// This file lets the reading of a large file leave out the parts in which nothing was found before.

// smallestInParts is the size below which a file costs little to read whole.
const smallestInParts = 64 << 10

// A partsMemo has the parts of one file as the index knew them, and as this reading finds them.
type partsMemo struct {
	*sweep
	file   *io.SectionReader
	before index.Parts
	// unchanged says that before is of the same bytes, and relied that some of those were left unread for that.
	unchanged, relied bool
	// changed is the file's ctime. exempted says that a part was passed over without having been searched for everything.
	changed  int64
	exempted bool
	// flags are those of the file's entry before.
	flags index.Flags

	mu    sync.Mutex
	after index.Parts
	// labels has the search that each chunk of after gets, if this one finds nothing in it.
	labels []index.Search
}

// spares reports whether a part of the same bytes as before needs no search.
func (m *partsMemo) spares(earlier index.Search) bool {
	exempt := m.unchanged && !m.pass.covering.Has(earlier) && m.pass.isEnough(earlier, m.changed)
	m.exempted = m.exempted || exempt
	return exempt || m.pass.covering.Has(earlier)
}

// Passes implements extract.ChunkMemo, as do the next three.
func (m *partsMemo) Passes(number int) (lines int, ok bool) {
	if !m.unchanged || number >= len(m.before.Chunks)-1 || !m.spares(m.before.Chunks[number].Search) {
		return 0, false
	}
	m.relied = true
	m.addChunk(m.before.Chunks[number], index.None)
	return int(m.before.Chunks[number].Lines), true
}

func (m *partsMemo) From(offset int64) io.Reader {
	return io.NewSectionReader(m.file, offset, max(m.file.Size()-offset, 0))
}

func (m *partsMemo) Recognises(number int, text []byte, lines int) bool {
	chunk, earlier := index.Chunk{Digest: m.index.DigestOf(text), Lines: int32(lines)}, index.None
	if number < len(m.before.Chunks) && chunk.Digest == m.before.Chunks[number].Digest && (m.unchanged || chunk.Digest != index.Digest{}) {
		earlier = m.before.Chunks[number].Search
	}
	if m.spares(earlier) {
		chunk.Search = earlier
	}
	m.addChunk(chunk, m.pass.labelAfter(index.Entry{Search: earlier})) // a chunk has no settings
	return chunk.Search != index.None
}

func (m *partsMemo) Blank(number int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.after.Chunks[number].Search = m.labels[number]
}

func (m *partsMemo) addChunk(chunk index.Chunk, label index.Search) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.after.Chunks, m.labels = append(m.after.Chunks, chunk), append(m.labels, label)
}

// members returns the only members of a packed file that need a search, or false for all.
func (m *partsMemo) members() ([]int64, bool) {
	var earlier index.Entry
	if m.unchanged {
		earlier = index.Entry{Search: m.before.Search, Flags: m.flags}
	}
	if m.after.Search = m.pass.labelAfter(earlier); m.pass.isDiscovered(earlier) && m.spares(earlier.Search) {
		m.after.Search, m.relied = earlier.Search, true
	}
	if m.relied || m.pass.isSecondLook() {
		m.after.Members = slices.Clone(m.before.Members)
	}
	return m.before.Members, m.relied
}

func (m *partsMemo) noteMember(part int64) { m.after.Members = append(m.after.Members, part) }

// outcome returns what is worth keeping of the reading, or nil. A packed file with nothing in it has its entry.
func (m *partsMemo) outcome(inFull, blank bool) *index.Parts {
	if !inFull || len(m.after.Chunks) == 0 && (m.after.Search == index.None || blank) {
		return nil
	}
	return &index.Parts{File: m.after.File, Chunks: m.after.Chunks, Members: slices.Compact(slices.Sorted(slices.Values(m.after.Members))), Search: m.after.Search}
}
