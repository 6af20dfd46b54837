package sqlite

import (
	"bytes"
	"iter"
)

const (
	maxPieceSize = 16 << 20
	pieceOverlap = 64 << 10
)

// pieces yields p's bytes from start to end, in overlapping pieces if they are many.
func (r *reader) pieces(p payload, start, end int64, overlap int64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for ; start < end; start += maxPieceSize - overlap {
			piece := r.slice(p, start, int(min(end-start, maxPieceSize)))
			if r.err != nil || !yield(piece) || end-start <= maxPieceSize {
				return
			}
		}
	}
}

// textOverlap is the overlap in stored bytes that is pieceOverlap once converted.
func (r *reader) textOverlap() int64 {
	if r.encoding.wide() {
		return 2 * pieceOverlap
	}
	return pieceOverlap
}

func (r *reader) emitValue(p payload, f field, cell Cell) {
	overlap := int64(pieceOverlap)
	if f.isText() {
		overlap = r.textOverlap()
	}
	for piece := range r.pieces(p, int64(f.offset), int64(f.end()), overlap) {
		if cell.Value = piece; f.isText() {
			cell.Value = r.encoding.toUTF8(piece, &r.converted)
		}
		r.visit(cell)
		// What passes for a deleted BLOB may be UTF-16 text behind a chance header.
		if cell.Deleted && r.encoding.wide() && (!f.isText() || r.encoding.mayHide(piece)) {
			r.emitResidue(piece, cell.Table)
		}
	}
}

// emitRaw delivers p from offset on as residue, with the names in cell.
func (r *reader) emitRaw(p payload, offset int64, cell Cell) {
	cell.Deleted, cell.Residue = true, true
	emit := func(b []byte) {
		if cell.Value = bytes.Trim(b, "\x00"); len(cell.Value) > 0 {
			r.visit(cell)
		}
	}
	for piece := range r.pieces(p, offset, p.size, r.textOverlap()) {
		emit(piece)
		// Residue may be a BLOB, or text that starts at an odd or an even byte.
		if r.encoding.wide() && len(cell.Value) > 0 {
			emit(r.encoding.toUTF8(piece, &r.converted))
			emit(r.encoding.toUTF8(piece[1:], &r.converted))
		}
	}
}

func (r *reader) emitResidue(b []byte, table string) {
	r.emitRaw(payload{local: b, size: int64(len(b))}, 0, Cell{Table: table})
}
