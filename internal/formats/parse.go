package formats

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// A visitor takes entries. A sweep has no use for their sites, and is spared the work on them.
type visitor struct {
	entry     func(Entry)
	withSites bool
	limit     *error
	// mapping, if set, gets each mapping of a tree before what is in it.
	mapping func(Entry)
	// scalar, if set, returns the source of a tree's value.
	scalar func(*node) origin.Tracer
}

// text returns what is written at an offset, to be decoded.
func (v visitor) text(written string, at int) origin.Text {
	if !v.withSites {
		return origin.Text{String: written}
	}
	return origin.Text{String: written, Source: origin.Offset(at)}
}

// A reader reports whether all of text was in its format.
type reader func(text string, visit visitor) bool

var readers = map[Format]reader{
	Dotenv: readDotenv, Shell: readShell, Fish: readFish, History: readHistory,
	Crontab: crontabReader(false), CronDir: crontabReader(true),
	JSON: readJSON, YAML: readYAML, TOML: readTOML, INI: readINI, HCL: readHCL,
	Unit: readUnit, Plist: readPlist, Netrc: readNetrc, Pgpass: readPgpass, Loose: readLoose,
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Parse calls visit with each entry of data. After an error, visit has had the
// entries that could be read. No error quotes data, as those of libraries do.
// The entries' sites mean nothing.
func Parse(format Format, data []byte, visit func(Entry)) error {
	return parse(format, data, visitor{entry: visit})
}

// Locate is Parse with the Site of each entry and word. Those of a binary file are empty.
func Locate(format Format, data []byte, visit func(Entry)) error {
	located := visitor{entry: visit, withSites: true}
	if bytes.IndexByte(data, '\r') >= 0 {
		located = located.within(withPlainLineEnds(data))
	}
	return parse(format, data, located)
}

func withPlainLineEnds(data []byte) origin.Text {
	return origin.Text{String: string(data), Source: origin.Offset(0)}.Replace("\r\n", "\n").Replace("\r", "\n")
}

func parse(format Format, data []byte, visit visitor) error {
	read := readers[format]
	if read == nil {
		return fmt.Errorf("no such format: %q", format)
	}
	if tooLarge(format, data) {
		return fmt.Errorf("%w as %s", ErrTooLarge, format)
	}
	text := string(data)
	if !strings.HasPrefix(text, binaryPlist) {
		text = lineEnds.Replace(text)
	}
	visit.limit = new(error)
	if !read(text, visit) && *visit.limit == nil {
		return notValid(format)
	}
	return *visit.limit
}

func notValid(format Format) error { return gapcode.Errorf(gapcode.Damaged, "not valid %s", format) }

// A linePlace is a line's number, and the span of what it says.
type linePlace struct {
	number int
	origin.Span
}

// numberedLines yields each line that is not blank, without the space round it.
func numberedLines(text string) iter.Seq2[linePlace, string] {
	return func(yield func(linePlace, string) bool) {
		number, at := 0, 0
		for whole := range strings.Lines(text) {
			number++
			if line, span := trimmed(whole, at); line != "" && !yield(linePlace{number, span}, line) {
				return
			}
			at += len(whole)
		}
	}
}

// trimmed returns text, which starts at offset at, without the space round it, and the span of that.
func trimmed(text string, at int) (string, origin.Span) {
	inner := strings.TrimSpace(text)
	if !strings.HasPrefix(text, inner) {
		at += len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	}
	return inner, origin.Span{Start: at, End: at + len(inner)}
}

// A LineCounter turns offsets in Text into line numbers, quickly when each is near the last.
type LineCounter[T string | []byte] struct {
	Text           T
	offset, passed int
}

// At counts from 1, and takes an offset past the end for the end.
func (c *LineCounter[T]) At(offset int) int {
	if offset = min(offset, len(c.Text)); offset >= c.offset {
		c.passed += countLineEnds(c.Text[c.offset:offset])
	} else {
		c.passed -= countLineEnds(c.Text[offset:c.offset])
	}
	c.offset = offset
	return c.passed + 1
}

func countLineEnds[T string | []byte](text T) int {
	if data, ok := any(text).([]byte); ok {
		return bytes.Count(data, []byte("\n"))
	}
	return strings.Count(string(text), "\n")
}

// survives reports false if parse, a library's, panics on its input.
func survives(parse func() error) (ok bool) {
	defer func() { _ = recover() }()
	return parse() == nil
}
