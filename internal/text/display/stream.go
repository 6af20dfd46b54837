package display

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"strings"
)

// A JSONStream writes a document that is too large to build first, with each value on a line.
type JSONStream struct {
	out *bufio.Writer
	// closers are the brackets that are still owed.
	closers []byte
	filled  bool
	err     error
}

// NewJSONStream starts a document. Finish returns its first error.
func NewJSONStream(w io.Writer) *JSONStream { return &JSONStream{out: bufio.NewWriterSize(w, 64<<10)} }

// Open starts an object or a list. name is one of ours, and empty inside a list.
func (s *JSONStream) Open(name string, bracket byte) {
	s.begin(name)
	s.write(string(bracket))
	s.closers, s.filled = append(s.closers, map[byte]byte{'{': '}', '[': ']'}[bracket]), false
}

// Put writes a value in what is open.
func (s *JSONStream) Put(name string, value any) {
	data, err := json.Marshal(value)
	s.err = cmp.Or(s.err, err)
	s.begin(name)
	s.write(EscapeJSON(string(data)))
}

// Close ends what was opened last.
func (s *JSONStream) Close() {
	last := len(s.closers) - 1
	if s.filled {
		s.write("\n" + strings.Repeat("  ", last))
	}
	s.write(string(s.closers[last]))
	s.closers, s.filled = s.closers[:last], true
}

// Finish closes all that is open.
func (s *JSONStream) Finish() error {
	for len(s.closers) > 0 {
		s.Close()
	}
	s.write("\n")
	return cmp.Or(s.err, s.out.Flush())
}

func (s *JSONStream) begin(name string) {
	if s.filled {
		s.write(",")
	}
	if s.filled = true; len(s.closers) > 0 {
		s.write("\n" + strings.Repeat("  ", len(s.closers)))
	}
	if name != "" {
		s.write(`"` + name + `": `)
	}
}

// write leaves its error to Flush.
func (s *JSONStream) write(text string) { _, _ = s.out.WriteString(text) }
