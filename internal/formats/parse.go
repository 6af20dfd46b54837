package formats

import (
	"fmt"
	"iter"
	"strings"
)

const (
	// MaxSize is the size of the largest file that is parsed.
	MaxSize = 4 << 20
	// maxTreeSize is for the parsers that need a hundred bytes for each that they read.
	maxTreeSize = 512 << 10
	maxNesting  = 200
)

type visitor = func(Entry)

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
func Parse(format Format, data []byte, visit func(Entry)) error {
	read := readers[format]
	if read == nil {
		return fmt.Errorf("no such format: %q", format)
	}
	if len(data) > MaxSize || len(data) > maxTreeSize && (format == YAML || format == Shell) {
		return fmt.Errorf("too large to parse as %s", format)
	}
	text := string(data)
	if !strings.HasPrefix(text, binaryPlist) {
		text = lineEnds.Replace(text)
	}
	if !read(text, visit) {
		return fmt.Errorf("not valid %s", format)
	}
	return nil
}

// numberedLines yields each line that is not blank, without the space round it.
func numberedLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if line = strings.TrimSpace(line); line != "" && !yield(number, line) {
				return
			}
		}
	}
}

// A lineCounter turns offsets, given in rising order, into line numbers.
type lineCounter struct {
	text           string
	offset, passed int
}

func (c *lineCounter) at(offset int) int {
	if offset > c.offset {
		c.passed += strings.Count(c.text[c.offset:offset], "\n")
		c.offset = offset
	}
	return c.passed + 1
}

// survives reports false if parse, a library's, panics on its input.
func survives(parse func() error) (ok bool) {
	defer func() { _ = recover() }()
	return parse() == nil
}
