package sqlite

// maxRecordHeaderSize is the most SQLite writes: three bytes for each of 32768
// columns, and the size.
const maxRecordHeaderSize = 98307

// A field is a column's place in a payload.
type field struct {
	serialType   uint64
	offset, size int
}

func (f field) isText() bool   { return f.serialType >= 13 && f.serialType%2 == 1 }
func (f field) hasBytes() bool { return f.serialType >= 12 && f.size > 0 }
func (f field) end() int       { return f.offset + f.size }

func textType(size int) uint64 { return uint64(13 + 2*size) }

var numberSizes = [...]int{0, 1, 2, 3, 4, 6, 8, 8, 0, 0}

// parseField reads the serial type at b[at:]. The field's offset is left unset.
func parseField(b []byte, at int) (f field, next int, ok bool) {
	f.serialType, next, ok = varint(b, at)
	switch {
	case f.serialType < uint64(len(numberSizes)):
		f.size = numberSizes[f.serialType]
	case f.serialType >= 12 && (f.serialType-12)/2 <= maxPayloadSize:
		f.size = int((f.serialType - 12) / 2)
	default:
		ok = false
	}
	return f, next, ok
}

// parseRecordHeader appends the fields of the record that b starts, and returns
// the record's size.
func parseRecordHeader(fields []field, b []byte, maxHeaderSize int) (_ []field, size int, ok bool) {
	headerSize, at, ok := varint(b, 0)
	if !ok || headerSize <= uint64(at) || headerSize > uint64(min(len(b), maxHeaderSize)) {
		return nil, 0, false
	}
	size = int(headerSize)
	for b = b[:size]; at < len(b); {
		var f field
		if f, at, ok = parseField(b, at); !ok || f.size > maxPayloadSize-size {
			return nil, 0, false
		}
		f.offset = size
		size += f.size
		fields = append(fields, f)
	}
	return fields, size, true
}

// integer returns the value of a number field that is known not to be negative.
func integer(f field, b []byte) uint64 {
	var n uint64
	if f.serialType == 9 {
		n = 1
	}
	for _, c := range b {
		n = n<<8 | uint64(c)
	}
	return n
}
