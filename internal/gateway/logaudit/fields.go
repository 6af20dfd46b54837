package logaudit

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A picker takes the values of a few fields from a line of JSON, and skips the rest.
// A dotted path names a nested field, an item of a list, or a field with dots in its name.
type picker struct {
	paths map[string]*pathStep
	// values has each field's text, by the number that want gave it. It is empty for null or none.
	values  [][]byte
	path    []byte
	input   bytes.Buffer
	decoder jsontext.Decoder
}

type pathStep struct {
	// field is -1 for a path that only leads to others.
	field     int
	leadsDown bool
}

func (p *picker) step(path string) *pathStep {
	if p.paths == nil {
		p.paths = map[string]*pathStep{}
	}
	if p.paths[path] == nil {
		p.paths[path] = &pathStep{field: -1}
	}
	return p.paths[path]
}

// want returns the number of a field.
func (p *picker) want(path string) int {
	for above := path; strings.Contains(above, "."); {
		above = above[:strings.LastIndex(above, ".")]
		p.step(above).leadsDown = true
	}
	step := p.step(path)
	if step.field < 0 {
		step.field, p.values = len(p.values), append(p.values, nil)
	}
	return step.field
}

// A gateway may log what an agent sent, whatever is in it.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

var errNoObject = errors.New("not one JSON object")

// pick fails unless line is one JSON object, with io.ErrUnexpectedEOF for the start of one. Its error may quote the line.
func (p *picker) pick(line []byte) error {
	for i := range p.values {
		p.values[i] = p.values[i][:0]
	}
	p.input, p.path = *bytes.NewBuffer(line), p.path[:0]
	if p.decoder.Reset(&p.input, lenient...); p.decoder.PeekKind() != '{' {
		return errNoObject
	}
	if err := p.members(); err != nil {
		return err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errNoObject
	}
	return nil
}

// members reads an object or a list, whose path with a dot is in p.path.
func (p *picker) members() error {
	opening, err := p.decoder.ReadToken()
	isList, above := opening.Kind() == '[', len(p.path)
	for i := 0; err == nil; i++ {
		if next := p.decoder.PeekKind(); next == '}' || next == ']' {
			_, err = p.decoder.ReadToken()
			break
		}
		if isList {
			p.path = strconv.AppendInt(p.path[:above], int64(i), 10)
		} else {
			var name jsontext.Value
			if name, err = p.decoder.ReadValue(); err != nil {
				break
			}
			p.path = appendText(p.path[:above], name)
		}
		err = p.member()
	}
	return err
}

func (p *picker) member() error {
	step := p.paths[string(p.path)]
	if step != nil && step.leadsDown {
		if next := p.decoder.PeekKind(); next == '{' || next == '[' {
			p.path = append(p.path, '.')
			return p.members()
		}
	}
	value, err := p.decoder.ReadValue()
	if err == nil && step != nil && step.field >= 0 {
		p.values[step.field] = appendText(p.values[step.field][:0], value)
	}
	return err
}

// appendText keeps nothing of an object or a list, which may be a call's arguments.
func appendText(to []byte, value jsontext.Value) []byte {
	switch value[0] {
	case 'n':
		return to
	case '{', '[':
		return append(to, "(not text)"...)
	case '"':
		if bytes.IndexByte(value, '\\') < 0 {
			return append(to, value[1:len(value)-1]...)
		}
		to, _ = jsontext.AppendUnquote(to, value) // it mends what is not UTF-8, and says so
		return to
	}
	return append(to, value...)
}
