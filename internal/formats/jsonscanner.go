package formats

import (
	"errors"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A jsonScanner reads the tokens of JSON5, from a text that is at hand or that comes from a source.
type jsonScanner struct {
	// text is what is at hand, and at is the place in it. dropped counts the bytes before it, and droppedLines their lines.
	text                      string
	at, dropped, droppedLines int
	lines                     LineCounter[string]

	source  io.Reader
	buffer  []byte
	afterCR bool
	// readErr is why the source has ended.
	readErr error

	broken bool
	// limit is one that has been passed, if any.
	limit error
}

func scannerOf(text string) jsonScanner {
	return jsonScanner{text: text, lines: LineCounter[string]{Text: text}}
}

func (s *jsonScanner) offset() int { return s.dropped + s.at }

func (s *jsonScanner) line() int { return s.droppedLines + s.lines.At(s.at) }

// more drops what has been read and adds to the rest. It reports false at the end of the source.
func (s *jsonScanner) more() bool {
	if s.source == nil || s.readErr != nil {
		return false
	}
	const leastRead = 64 << 10
	// Doubling keeps it cheap to scan a long token again from its start.
	if size := max(leastRead, len(s.text)-s.at); size > len(s.buffer) {
		s.buffer = make([]byte, size)
	}
	n, err := io.ReadFull(s.source, s.buffer[:max(leastRead, len(s.text)-s.at)])
	if s.readErr = err; errors.Is(err, io.ErrUnexpectedEOF) {
		s.readErr = io.EOF
	}
	if n == 0 {
		return false
	}
	added := string(s.buffer[:n])
	if s.afterCR {
		added = strings.TrimPrefix(added, "\n")
	}
	if s.afterCR = s.buffer[n-1] == '\r'; strings.Contains(added, "\r") {
		added = lineEnds.Replace(added)
	}
	drop := max(s.at-limits.LooseLine, 0) // a loose reading needs the name that comes before a fault
	s.droppedLines += s.lines.At(drop) - 1
	s.text, s.at, s.dropped = s.text[drop:]+added, s.at-drop, s.dropped+drop
	s.lines = LineCounter[string]{Text: s.text}
	return true
}

// has reports whether that many bytes are left, and brings them to hand.
func (s *jsonScanner) has(size int) bool {
	for len(s.text)-s.at < size {
		if !s.more() {
			return false
		}
	}
	return true
}

// peek passes over space and comments, and returns the next byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	for s.at < len(s.text) || s.has(1) {
		switch next := s.text[s.at]; {
		case next == ' ' || next == '\n' || next == '\t':
			s.at++
		case next != '/' || !s.skipComment():
			return next
		}
	}
	return 0
}

func (s *jsonScanner) accept(b byte) bool {
	if s.peek() != b {
		return false
	}
	s.at++
	return true
}

// skipComment reports whether one has started here.
func (s *jsonScanner) skipComment() bool {
	if !s.has(2) || s.text[s.at+1] != '/' && s.text[s.at+1] != '*' {
		return false
	}
	end := "\n"
	if s.text[s.at+1] == '*' {
		end = "*/"
	}
	for s.at += 2; s.has(len(end)); s.at = len(s.text) - len(end) + 1 {
		if i := strings.Index(s.text[s.at:], end); i >= 0 {
			s.at += i + len(end)
			return true
		}
	}
	s.at = len(s.text)
	return true
}

// scalar reads a string, or a number or a word as it is written. One that is too long is given as empty.
func (s *jsonScanner) scalar() string {
	first := s.peek()
	for {
		rest := s.text[s.at:]
		switch size := scalarSize(rest); {
		case size > 0:
			if s.at += size; s.source != nil { // or each value that is kept would keep the text round it
				return strings.Clone(jsonScalar(origin.Text{String: rest[:size]}).String)
			}
			return jsonScalar(origin.Text{String: rest[:size]}).String
		case size < 0 && len(rest) > limits.ParseSize:
			s.limit, s.broken = ErrTooLarge, !isQuote(first) || !s.skipString()
			return ""
		case size == 0 || !s.more():
			s.broken = true
			return ""
		}
	}
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// scalarSize is 0 if text starts with no scalar, and negative if it ends within one.
func scalarSize(text string) int {
	if text == "" || !isQuote(text[0]) {
		return strings.IndexAny(text, " \t\n,:]}{[\"'/\x00")
	}
	if end := closingQuote(text, true); end >= 0 {
		return end + 1
	}
	return -1
}

// skipString reports whether the string that starts here has an end.
func (s *jsonScanner) skipString() bool {
	quote, escaped := s.text[s.at], false
	for s.at++; s.has(1); {
		next := s.text[s.at]
		if s.at++; next == quote && !escaped {
			return true
		}
		escaped = next == '\\' && !escaped
	}
	return false
}

func jsonScalar(written origin.Text) origin.Text {
	if written.String == "" || !isQuote(written.String[0]) {
		return written
	}
	return unescape(inside(written, 1), jsonEscapes)
}
