package unpack

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"sync"
)

// The format is at https://git-scm.com/docs/gitformat-pack.
const (
	packHeaderSize        = 12
	offsetDelta, refDelta = 6, 7
)

var (
	packKinds = [8]string{1: "commit", 2: gitTree, 3: "blob", 4: "tag"}
	errPack   = errors.New("not a pack's entry")
)

func isPack(head []byte) bool {
	return len(head) >= packHeaderSize && (hasPrefix(head, "PACK\x00\x00\x00\x02") || hasPrefix(head, "PACK\x00\x00\x00\x03"))
}

func isBundle(head []byte) bool {
	return hasPrefix(head, "# v2 git bundle\n") || hasPrefix(head, "# v3 git bundle\n")
}

// bundle reads the lines that name its branches, and then its pack.
func (u *Unpacker) bundle(in input, at Place) remainder {
	const blankLine = "\n\n"
	lines := &upTo{raw: in.Reader, mark: blankLine, isEnd: func(head []byte, _ int64) bool { return isPack(head[len(blankLine):]) }}
	u.text(lines, at.unnamed())
	if drain(lines); !lines.found {
		return nothing
	}
	if discard(in.Reader, len(blankLine)); in.file != nil {
		in.file = from(in.file, lines.count+int64(len(blankLine)))
	}
	return u.pack(in, at)
}

// A pack is read twice, with no use of its index, which may be missing or
// wrong: in order for its whole objects, and then from each of those to its deltas.
type pack struct {
	*Unpacker
	file *io.SectionReader
	at   Place
	// firstPart is added to an entry's offset to give its Part.
	firstPart int64
	entries   []packEntry
	// byBaseID has the deltas that name their base by its id, until that is found.
	byBaseID map[string][]int32
	hash     func() crypto.Hash
	// seeker is for single entries, while another cursor goes through them all.
	seeker *cursor
	// delta and spare are buffers, kept from one object to the next.
	delta, spare []byte
	// changes are those of the last delta.
	changes changeList
}

// A packEntry links to others by their indexes. No delta on another entry has the index 0.
type packEntry struct {
	offset int64
	// base is -1 unless it is a delta that gives its base's offset.
	base, firstDelta, nextDelta int32
	// descendants counts the deltas that lead back to it by offsets.
	descendants int32
	kind        byte
	resolved    bool
	// empty says that it is known to hold nothing.
	empty bool
}

// entryMemory is for a packEntry as their list grows, and idMemory for a key of byBaseID.
const entryMemory, idMemory = 48, 128

func (u *Unpacker) pack(in input, at Place) remainder {
	defer u.releaseTo(u.held)
	count := binary.BigEndian.Uint32(peek(in.Reader, packHeaderSize)[8:])
	name := at.Name
	at.Name, at.InGit = "/", true
	p := &pack{Unpacker: u, file: u.seekable(in), at: at, byBaseID: map[string][]int32{}}
	p.hash, p.seeker = sync.OnceValue(func() crypto.Hash { return p.hashOfTrailer(name) }), p.newCursor(4<<10)
	base, end := u.numberFrom(at)
	defer end(p.file.Size())
	if p.firstPart = base; u.mayJump(at) && p.readWanted() {
		return nothing
	}
	c := p.newCursor(pageSize)
	c.seek(packHeaderSize)
	for count > 0 && p.readEntry(c) {
		count--
	}
	p.resolveDeltas(count == 0)
	u.text(c.raw, at)
	return nothing
}

func (p *pack) placeAt(offset int64) Place { return p.at.part(p.firstPart + offset) }

// readWanted reads only the wanted entries and those that they are made from. It
// does nothing if one names its base by its id, which only a full reading can find.
func (p *pack) readWanted() bool {
	needed := map[int64]bool{}
	for _, part := range p.wantedAfter(p.firstPart) {
		for offset := part - p.firstPart; packHeaderSize <= offset && offset < p.file.Size() && !needed[offset]; {
			p.seeker.seek(offset)
			header, err := p.seeker.header()
			if err != nil || header.kind == refDelta {
				return false
			}
			needed[offset] = true
			offset -= header.distance
		}
	}
	c := p.newCursor(4 << 10)
	for _, offset := range slices.Sorted(maps.Keys(needed)) {
		c.seek(offset)
		p.readEntry(c)
	}
	p.resolveDeltas(false)
	return true
}

// hashOfTrailer tells which hash the repository uses, which nothing else in a pack does.
func (p *pack) hashOfTrailer(name string) crypto.Hash {
	h, trailer := crypto.SHA256.New(), make([]byte, crypto.SHA256.Size())
	body := max(p.file.Size()-int64(len(trailer)), 0)
	_, _ = p.file.ReadAt(trailer, body) // the file notes its own errors
	// Git names a pack for its trailer, which saves hashing all of it.
	for _, hash := range []crypto.Hash{crypto.SHA1, crypto.SHA256} {
		if path.Base(name) == fmt.Sprintf("pack-%x.pack", trailer[len(trailer)-hash.Size():]) {
			return hash
		}
	}
	if _, _ = io.Copy(h, io.NewSectionReader(p.file, 0, body)); bytes.Equal(h.Sum(nil), trailer) {
		return crypto.SHA256
	}
	return crypto.SHA1
}

// readEntry lists the next entry, and visits it if it is whole. It reports whether another can follow.
func (p *pack) readEntry(c *cursor) bool {
	offset, index := c.offset(), int32(len(p.entries))
	header, content := c.next()
	entry := packEntry{offset: offset, base: -1, kind: header.kind}
	if content.failed || !p.hold(entryMemory) {
		return false
	}
	switch header.kind {
	case offsetDelta:
		base, found := slices.BinarySearchFunc(p.entries, offset-header.distance, func(e packEntry, offset int64) int { return cmp.Compare(e.offset, offset) })
		if !found {
			p.gitFault(errPack)
			break
		}
		entry.base, entry.nextDelta, p.entries[base].firstDelta = int32(base), p.entries[base].firstDelta, index
	case refDelta:
		if !p.hold(idMemory) {
			return false
		}
		p.byBaseID[header.baseID] = append(p.byBaseID[header.baseID], index)
	default:
		entry.resolved = true
		entry.empty = p.object(offset, packKinds[header.kind], header.size, content, func() []byte { return p.idAt(offset) })
	}
	p.entries = append(p.entries, entry)
	drain(content)
	return !content.failed && p.spend(layerCost)
}

// object reads the object of the entry at offset, and reports whether it was noted as empty.
func (p *pack) object(offset int64, kind string, size int64, content io.Reader, id func() []byte) (empty bool) {
	at := p.placeAt(offset)
	at.empty = &empty
	p.gitObject(kind, size, content, id, at)
	return empty
}

// idAt returns the id of a whole object.
func (p *pack) idAt(offset int64) []byte {
	header, content := p.open(offset)
	return objectID(p.hash(), packKinds[header.kind], header.size, content)
}

func (p *pack) open(offset int64) (entryHeader, *flow) {
	p.seeker.seek(offset)
	return p.seeker.next()
}

// A cursor reads entries, one after another.
type cursor struct {
	p       *pack
	section *io.SectionReader
	raw     *bufio.Reader
	inflater
}

func (p *pack) newCursor(bufferSize int) *cursor {
	return &cursor{p: p, section: from(p.file, 0), raw: bufio.NewReaderSize(nil, bufferSize)}
}

func (c *cursor) seek(offset int64) {
	_, _ = c.section.Seek(offset, io.SeekStart) // fails only before the start
	c.raw.Reset(c.section)
}

func (c *cursor) offset() int64 {
	read, _ := c.section.Seek(0, io.SeekCurrent) // as in seek
	return read - int64(c.raw.Buffered())
}

type entryHeader struct {
	kind byte
	size int64
	// distance or baseID leads to the base of a delta.
	distance int64
	baseID   string
}

// next gives content that has failed already if there is no header.
func (c *cursor) next() (entryHeader, *flow) {
	header, err := c.header()
	if err != nil {
		c.p.gitFault(err)
		return entryHeader{}, &flow{ended: true, failed: true}
	}
	return header, c.p.flow(c.open(c.raw), c.p.gitFault)
}

func (c *cursor) header() (h entryHeader, err error) {
	const more, longestNumber = 0x80, 8
	b, err := c.raw.ReadByte()
	h.kind, h.size = b>>4&7, int64(b&0x0f)
	for i := 0; err == nil && b&more != 0; i++ {
		if i == longestNumber {
			return h, errPack
		}
		b, err = c.raw.ReadByte()
		h.size |= int64(b&^more) << (4 + 7*i)
	}
	switch {
	case err != nil:
	case h.kind == offsetDelta:
		h.distance, b = -1, more
		for i := 0; err == nil && b&more != 0; i++ {
			if i == longestNumber {
				return h, errPack
			}
			b, err = c.raw.ReadByte()
			h.distance = (h.distance+1)<<7 | int64(b&^more)
		}
	case h.kind == refDelta:
		id := make([]byte, c.p.hash().Size())
		_, err = io.ReadFull(c.raw, id)
		h.baseID = string(id)
	case packKinds[h.kind] == "":
		err = errPack
	}
	return h, err
}
