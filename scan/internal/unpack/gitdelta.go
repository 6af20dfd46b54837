package unpack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// resolveDeltas visits each object that a delta makes. complete says that all of the pack's entries are there.
func (p *pack) resolveDeltas(complete bool) {
	for _, e := range slices.Backward(p.entries) {
		if e.base >= 0 {
			p.entries[e.base].descendants += e.descendants + 1
		}
	}
	for i, e := range p.entries {
		// A tree's deltas matter only to tell that no base is missing.
		if kind := packKinds[e.kind]; kind != "" && (kind != gitTree || len(p.byBaseID) > 0) && !p.stopped {
			p.resolveFrom(int32(i), kind)
		}
	}
	if complete && len(p.byBaseID) > 0 {
		p.fail(gapcode.Errorf(gapcode.Unsupported, "git objects that are stored as changes to objects in another file"))
	}
	// What those add is still there to be read.
	for _, e := range p.entries {
		if !e.resolved && len(p.byBaseID) > 0 && p.spend(layerCost) {
			_, content := p.open(e.offset)
			p.text(content, p.placeAt(e.offset))
		}
	}
}

// deltasOn returns the deltas on an object, with the one that leads to the most last. Its
// base is let go before that one is followed, so that few are in memory however long a chain is.
func (p *pack) deltasOn(index int32, id func() []byte) (deltas []int32) {
	for next := p.entries[index].firstDelta; next != 0; next = p.entries[next].nextDelta {
		deltas = append(deltas, next)
	}
	if len(p.byBaseID) > 0 {
		key := string(id())
		deltas = append(deltas, p.byBaseID[key]...)
		delete(p.byBaseID, key)
	}
	slices.SortFunc(deltas, func(a, b int32) int { return cmp.Compare(p.entries[a].descendants, p.entries[b].descendants) })
	return deltas
}

// A base is an object with the deltas that are still to be applied to it.
type base struct {
	content []byte
	deltas  []int32
	empty   bool
}

func (p *pack) resolveFrom(root int32, kind string) {
	offset := p.entries[root].offset
	deltas := p.deltasOn(root, func() []byte { return p.idAt(offset) })
	if len(deltas) == 0 {
		return
	}
	content, ok := p.load(offset, nil)
	if !ok {
		return
	}
	for stack := []base{{content, deltas, p.entries[root].empty}}; len(stack) > 0 && !p.stopped; {
		top := &stack[len(stack)-1]
		index, baseEmpty := top.deltas[0], top.empty
		object, ok := p.apply(index, top.content)
		if top.deltas = top.deltas[1:]; len(top.deltas) == 0 {
			p.recycle(top.content)
			stack = slices.Delete(stack, len(stack)-1, len(stack))
		}
		if !ok {
			continue
		}
		size := int64(len(object))
		id := sync.OnceValue(func() []byte { return objectID(p.hash(), kind, size, bytes.NewReader(object)) })
		empty := baseEmpty && p.passesScreen(object) || p.object(p.entries[index].offset, kind, size, bytes.NewReader(object), id)
		if deltas := p.deltasOn(index, id); len(deltas) > 0 {
			stack = append(stack, base{object, deltas, empty})
		} else {
			p.recycle(object)
		}
	}
}

// allocate returns room for size bytes, in old if that has enough. Both count as held.
func (p *pack) allocate(size int64, old []byte) ([]byte, bool) {
	if size <= int64(cap(old)) {
		return old[:size], true
	}
	p.held -= int64(cap(old))
	room := size + size/8 // the next version of a file is mostly a little longer
	if !p.hold(room) {
		return nil, false
	}
	return make([]byte, size, room), true
}

func (p *pack) recycle(buffer []byte) {
	p.held -= int64(cap(p.spare))
	p.spare = buffer
}

// load reads all of an entry. If it cannot, it gives a buffer that is still held.
func (p *pack) load(offset int64, old []byte) (data []byte, ok bool) {
	header, content := p.open(offset)
	if data, ok = p.allocate(header.size, old); !ok || !p.spend(header.size) {
		return data, false
	}
	if _, err := io.ReadFull(content, data); err != nil {
		if !content.failed {
			p.gitFault(errPack)
		}
		return data, false
	}
	return data, true
}

// apply makes the object that a delta stands for.
func (p *pack) apply(index int32, source []byte) (object []byte, ok bool) {
	if p.delta, ok = p.load(p.entries[index].offset, p.delta); !ok {
		return nil, false
	}
	sizes := bytes.NewReader(p.delta)
	sourceSize, _ := binary.ReadUvarint(sizes) // after an error here there is one on the next line, or the size is wrong
	size, err := binary.ReadUvarint(sizes)
	if err != nil || sourceSize != uint64(len(source)) || size > math.MaxInt64/2 {
		p.gitFault(errPack)
		return nil, false
	}
	object, ok = p.allocate(int64(size), p.spare)
	if p.spare = nil; !ok || !p.spend(int64(size)) {
		return nil, false
	}
	if !patch(object, source, p.delta[len(p.delta)-sizes.Len():], &p.changes) {
		p.gitFault(errPack)
		p.recycle(object)
		return nil, false
	}
	p.entries[index].resolved = true
	return object, true
}

// patch reports whether the instructions, which copy from source or insert their own bytes, exactly fill object.
func patch(object, source, instructions []byte, changes *changeList) bool {
	const copies, defaultCopy = 0x80, 0x10000
	// copiedTo is where in source the last copy ended.
	var filled, copiedTo int
	*changes = (*changes)[:0]
	for len(instructions) > 0 {
		op := instructions[0]
		instructions = instructions[1:]
		var piece []byte
		if op&copies == 0 {
			if op == 0 || int(op) > len(instructions) {
				return false
			}
			piece, instructions = instructions[:op], instructions[op:]
			changes.add(filled, filled+len(piece))
		} else {
			// Each of the low bits says that one byte follows: four of an offset, and three of a size.
			var numbers uint64
			for bit := range 7 {
				if op>>bit&1 == 0 {
					continue
				}
				if len(instructions) == 0 {
					return false
				}
				numbers, instructions = numbers|uint64(instructions[0])<<(8*bit), instructions[1:]
			}
			offset, size := numbers&math.MaxUint32, cmp.Or(numbers>>32, defaultCopy)
			if offset+size > uint64(len(source)) {
				return false
			}
			if int(offset) != copiedTo {
				changes.add(filled, filled)
			}
			piece, copiedTo = source[offset:offset+size], int(offset+size)
		}
		if len(piece) > len(object)-filled {
			return false
		}
		filled += copy(object[filled:], piece)
	}
	if copiedTo != len(source) {
		changes.add(filled, filled)
	}
	return filled == len(object)
}
