package sqlite

const trunkHeaderSize = 8

// readLeftovers delivers the pages that no tree and no row accounts for. Freed
// overflow pages are joined, so that text across their boundaries is whole.
func (r *reader) readLeftovers() {
	buf := r.newPage()
	for s := range r.slots() {
		if state := r.state(s); !state.taken && !state.trunk {
			if next, ok := r.successor(s); ok {
				r.mark(next).continues = true
			}
		}
	}
	// A trunk's link is a guess, so it gets only a chain that has no other head.
	for s := range r.slots() {
		if r.state(s).trunk {
			if next, ok := r.successor(s); ok && !r.state(next).continues {
				r.readLeftover(s, buf)
			}
		}
	}
	for s := range r.slots() {
		if state := r.state(s); !state.taken && !state.continues && !state.trunk {
			r.readLeftover(s, buf)
		}
	}
	// What remains are other trunks, and chains that have no head because they loop.
	for s := range r.slots() {
		if !r.state(s).taken {
			r.readLeftover(s, buf)
		}
	}
}

// successor returns the leftover overflow page that s points to. A trunk has
// lost its pointer, but a chain is freed in order, so its first leaf stands in.
func (r *reader) successor(s slot) (slot, bool) {
	var head [trunkHeaderSize + pointerSize]byte
	if !r.read(s, 0, head[:]) {
		return 0, false
	}
	page := be32(head[:])
	if r.state(s).trunk {
		if leaves := be32(head[pointerSize:]); leaves == 0 {
			return 0, false
		}
		page = be32(head[trunkHeaderSize:])
	}
	next, ok := r.resolve(page, s)
	if !ok || next == s || next >= r.count() || r.state(next).taken || r.state(next).trunk {
		return 0, false
	}
	return next, r.read(next, 0, head[:pointerSize]) && be32(head[:]) < maxOverflowPointer
}

// readLeftover delivers s, and the chain that it starts.
func (r *reader) readLeftover(s slot, buf []byte) {
	if !r.read(s, 0, buf) {
		return
	}
	r.mark(s).taken = true
	p := payload{local: buf}
	for next, ok := r.successor(s); ok; next, ok = r.successor(next) {
		r.mark(next).taken = true
		p.pages = append(p.pages, next)
	}
	if len(p.pages) == 0 && isZero(buf) {
		return
	}
	if len(p.pages) == 0 || r.state(s).trunk {
		// It may have been a leaf, whose rows outlive its header.
		p.local = r.carve(treePage{slot: s, data: buf, kind: tableLeaf}, 0, len(buf), r.schema.tables[r.state(s).table])
	}
	p.size = int64(len(p.local)) + int64(len(p.pages))*int64(r.usable-pointerSize)
	r.emitRaw(p, 0, Cell{})
}

// readReserved delivers the bytes at the end of each page that SQLite leaves alone.
func (r *reader) readReserved() {
	buf := make([]byte, r.pageSize-r.usable)
	if len(buf) == 0 {
		return
	}
	for s := range r.slots() {
		if r.read(s, r.usable, buf) {
			r.emitResidue(buf, "")
		}
	}
}

func isZero(b []byte) bool {
	for _, c := range b {
		if c != 0 {
			return false
		}
	}
	return true
}
