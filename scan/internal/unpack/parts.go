package unpack

import (
	"io"
	"slices"
)

// parts numbers the members of a file's outermost containers, and knows which of them are wanted.
type parts struct {
	// numbered is the highest number that a container has taken so far. Several can follow one another.
	numbered int64
	// only is sorted, and counts if limited is set.
	only    []int64
	limited bool
}

// Only makes File visit just the contents whose Place had one of these Parts
// in a full reading of the same bytes. Close then knows of no fault in what was skipped.
func (u *Unpacker) Only(parts []int64) {
	u.only, u.limited = slices.Compact(slices.Sorted(slices.Values(parts))), true
	u.stopAfter(-1)
}

func (p *parts) wants(part int64) bool {
	_, found := slices.BinarySearch(p.only, part)
	return found || !p.limited
}

// wantedAfter returns the wanted parts with higher numbers.
func (p *parts) wantedAfter(part int64) []int64 {
	next, _ := slices.BinarySearch(p.only, part+1)
	return p.only[next:]
}

// mayJump reports whether the container at this place need only be read where a wanted member is.
func (p *parts) mayJump(container Place) bool { return !container.inPart && !p.wants(0) }

// stopAfter ends the reading if no later part is wanted. Some of part 0 can come last.
func (u *Unpacker) stopAfter(part int64) {
	u.stopped = u.stopped || !u.wants(0) && len(u.wantedAfter(part)) == 0
}

// numberFrom returns what the container at this place adds to the numbers of its
// members, and a function for its end, which takes the highest that it could have.
func (u *Unpacker) numberFrom(container Place) (base int64, end func(highest int64)) {
	if container.inPart {
		return 0, func(int64) {}
	}
	return u.numbered, func(highest int64) {
		u.numbered += highest
		u.stopAfter(u.numbered)
	}
}

// part returns the place of a member of the container at p.
func (p Place) part(number int64) Place {
	if !p.inPart {
		p.Part, p.inPart = number, true
	}
	return p
}

// A countingReader knows how far into a layer it is.
type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

func (in input) offset() int64 { return in.source.count - int64(in.Buffered()) }

// skip moves on by size bytes or to the end, and does not read them if they are a file's.
func (in input) skip(size int64) {
	file, ok := in.source.Reader.(*io.SectionReader)
	if !ok || size <= int64(in.Buffered()) {
		_, _ = io.CopyN(io.Discard, in, size) // as for peek
		return
	}
	in.source.count, _ = file.Seek(in.offset()+min(size, file.Size()-in.offset()), io.SeekStart) // fails only before the start
	in.Reset(in.source)
}

// Seek only goes forward from where it is, which is all that archive/tar asks.
func (in input) Seek(size int64, _ int) (int64, error) {
	in.skip(size)
	return in.offset(), nil
}
