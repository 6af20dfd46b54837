package sqlite

// maxOverflowPointer tells overflow pages from others by their first byte: a
// pointer below it starts with neither a b-tree page's kind nor text.
const maxOverflowPointer = indexInterior << 24

// A payload is a run of bytes that starts in memory and goes on in overflow pages.
type payload struct {
	local []byte
	pages []slot
	size  int64 // of what is at hand, which may be less than a cell claims
}

// followOverflow takes the pages of c's chain, as far as it makes sense.
func (r *reader) followOverflow(c pageCell, from slot, deleted bool) payload {
	p := payload{local: c.local, size: int64(len(c.local))}
	if len(c.local) == c.size {
		return p
	}
	perPage := r.usable - pointerSize
	var pointer [pointerSize]byte
	for page, missing := c.overflow, c.size-len(c.local); missing > 0; missing -= perPage {
		s, ok := r.resolve(page, from)
		if !ok {
			break
		}
		state := r.state(s)
		if state.inTree || state.trunk || state.taken && r.rereads == 0 {
			break
		}
		if !r.read(s, 0, pointer[:]) {
			break
		}
		page = be32(pointer[:])
		// A deleted row's pages may have been used for something else since.
		last := missing <= perPage
		if deleted && (page >= maxOverflowPointer || last != (page == 0)) {
			break
		}
		if state.taken {
			r.rereads--
		}
		r.mark(s).taken = true
		p.pages = append(p.pages, s)
		p.size += int64(min(missing, perPage))
		if last && !state.taken && s < r.count() {
			r.readTail(s, missing, deleted)
		}
	}
	return p
}

// readTail delivers what follows the used bytes of a chain's last page.
func (r *reader) readTail(s slot, used int, deleted bool) {
	content := r.slice(payload{pages: []slot{s}}, 0, r.usable-pointerSize)
	if len(content) <= used {
		return
	}
	// The page may since have ended a longer value, which must not be cut here.
	if deleted && !isZero(content[used:]) {
		used = 0
	}
	r.emitResidue(content[used:], "")
}

// slice returns size bytes of p from offset. They last until the next call.
func (r *reader) slice(p payload, offset int64, size int) []byte {
	local := int64(len(p.local))
	if end := offset + int64(size); end <= local {
		return p.local[offset:end:end]
	}
	if cap(r.value) < size {
		r.value = make([]byte, min(max(size, 2*cap(r.value)), maxPieceSize))
	}
	out := r.value[:size]
	done := copy(out, p.local[min(offset, local):])
	perPage := int64(r.usable - pointerSize)
	for done < size {
		at := offset + int64(done) - local
		n := min(size-done, int(perPage-at%perPage))
		if !r.read(p.pages[at/perPage], pointerSize+int(at%perPage), out[done:done+n]) {
			break
		}
		done += n
	}
	return out[:done]
}
