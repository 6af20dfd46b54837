package logaudit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
)

// The window is known only once the last line is read, and a permit's two lines can be anywhere.
// So each call is kept as 16 bytes, on disk once there are many, and gone through again.

// A record has no text from the logs.
type record struct {
	// permit is a hash, or 0 for none.
	permit uint64
	at     uint32
	// subject is its place in subjects.
	subject uint32
}

const (
	recordSize = 16
	// With these the buffers take 8 MiB, and a part of 10 GB of logs has about 30,000 permits.
	spoolParts = 1024
	blockSize  = 8 << 10
)

// A spool deals records into parts. Those of one permit are in the same part.
type spool struct {
	dir   string
	parts [spoolParts]part
	count uint64
	// file has no name, so that it goes with the process.
	file   *os.File
	blocks uint32
	err    error
}

type part struct {
	written []uint32
	tail    []byte
}

func (s *spool) add(r record) {
	s.count++
	p := &s.parts[r.permit%spoolParts]
	if r.permit == 0 {
		p = &s.parts[s.count%spoolParts]
	}
	order := binary.LittleEndian
	if p.tail = order.AppendUint32(order.AppendUint32(order.AppendUint64(p.tail, r.permit), r.at), r.subject); len(p.tail) == blockSize {
		if s.err == nil {
			s.err = s.write(p.tail)
		}
		p.written, p.tail, s.blocks = append(p.written, s.blocks), p.tail[:0], s.blocks+1
	}
}

func (s *spool) write(block []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, ".audit-*"); err == nil {
			err = os.Remove(s.file.Name())
		}
	}
	if err == nil {
		_, err = s.file.Write(block)
	}
	if err != nil {
		return fmt.Errorf("the audit needs %d bytes of the state folder's disk for each line while it runs: %w", recordSize, err)
	}
	return nil
}

// replay visits every record, and calls endOfPart after each part.
func (s *spool) replay(visit func(record), endOfPart func()) error {
	visitAll := func(block []byte) {
		for order := binary.LittleEndian; len(block) > 0; block = block[recordSize:] {
			visit(record{order.Uint64(block), order.Uint32(block[8:]), order.Uint32(block[12:])})
		}
	}
	block := make([]byte, blockSize)
	for i := 0; i < spoolParts && s.err == nil; i++ {
		for _, number := range s.parts[i].written {
			if _, err := s.file.ReadAt(block, int64(number)*blockSize); err != nil {
				return errors.Join(errors.New("the audit's working file cannot be read back"), err)
			}
			visitAll(block)
		}
		visitAll(s.parts[i].tail)
		endOfPart()
	}
	return s.err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
}
