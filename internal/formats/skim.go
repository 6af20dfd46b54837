package formats

import (
	"bytes"

	"github.com/keysweep/keysweep/internal/limits"
)

// A Skimmer follows the nesting of JSON, YAML, TOML or HCL that is too large to parse, in constant
// memory. Its entries are rough: they have no place, and escapes other than \/ and \" are left in.
type Skimmer struct {
	outline
	format Format
	// text is the name or value so far, and name is the one before it, if named.
	text, name       []byte
	named, wasQuoted bool
	quote            byte
	escaped          bool
	// inComment and inRest both last to the end of the line. The rest is kept as text.
	inComment, inRest bool
	inIndent, dashed  bool
	indent            int
}

// NewSkimmer visits the entries that stand under, or go by, a name that matters.
func NewSkimmer(format Format, matters func(name string) bool, visit func(Entry)) *Skimmer {
	return &Skimmer{
		outline: outline{matters: matters, visit: visit, headings: map[string]heading{}, blocks: []block{{indent: -1}}},
		format:  format, inIndent: true,
	}
}

// Write takes the next piece of the document, and never fails.
func (s *Skimmer) Write(piece []byte) (int, error) {
	for rest := piece; len(rest) > 0; rest = rest[1:] {
		rest = rest[s.takeRun(rest[:len(rest)-1]):]
		s.take(rest[0])
	}
	return len(piece), nil
}

// takeRun takes the bytes at the start of text that need no decision, and returns their number.
func (s *Skimmer) takeRun(text []byte) (n int) {
	switch {
	case s.inIndent:
		for n < len(text) && text[n] == ' ' {
			n++
		}
		s.indent += n
	case !s.escaped && !s.inComment:
		stops := &endsBare
		if s.quote != 0 {
			stops = &endsQuoted
		}
		for n < len(text) && !stops[text[n]] {
			n++
		}
		s.keep(text[:n]...)
	}
	return n
}

// End finishes the document, and reports whether it had a Kubernetes Secret with data.
func (s *Skimmer) End() (hadStore bool) {
	s.endLine()
	s.closeAll()
	return s.sawStore
}

var endsBare, endsQuoted = oneOf("\n\r\t \"'#/:=,.{}[]"), oneOf("\n\"'\\")

func oneOf(chars string) (set [256]bool) {
	for i := range len(chars) {
		set[chars[i]] = true
	}
	return set
}

func (s *Skimmer) keep(text ...byte) {
	s.text = append(s.text, text[:min(len(text), limits.ValueSize+1-len(s.text))]...)
}

func (s *Skimmer) take(b byte) {
	switch {
	case b == '\n':
		s.endLine()
	case s.inComment, b == '\r':
	case s.quote != 0:
		s.takeQuoted(b)
	case s.inIndent && s.takeIndent(b):
	case s.inRest:
		s.keep(b)
	default:
		s.takeBare(b)
	}
}

func (s *Skimmer) takeQuoted(b byte) {
	switch {
	case s.escaped:
		if s.escaped = false; b != '/' && b != s.quote {
			s.keep('\\')
		}
		s.keep(b)
	case b == '\\' && (s.quote == '"' || s.format == JSON):
		s.escaped = true
	case b == s.quote:
		s.quote, s.wasQuoted = 0, true
	default:
		s.keep(b)
	}
}

// takeIndent reports whether it has used b. A list's dash indents as a space does.
func (s *Skimmer) takeIndent(b byte) bool {
	if b == ' ' || b == '\t' || b == '-' && s.format == YAML && !s.dashed {
		s.indent, s.dashed = s.indent+1, s.dashed || b == '-'
		return true
	}
	if s.inIndent = false; s.format == TOML && b == '[' && s.indent == 0 {
		s.inRest = true
	}
	if s.format != YAML || b == '#' {
		return false
	}
	if b == '-' && s.indent == 1 { // "---"
		s.closeAll()
		s.inComment = true
		return true
	}
	for s.top().indent > s.indent || s.top().indent == s.indent && b != '}' && b != ']' {
		s.close()
	}
	s.inRest = s.top().kind == continued || s.top().kind == literal
	return false
}

func (s *Skimmer) takeBare(b byte) {
	yaml, starts := s.format == YAML, len(s.text) == 0
	switch {
	case b == ' ' || b == '\t':
		if !s.takeYAMLName() && !starts && !s.wasQuoted && !s.dropYAMLProperty() {
			s.keep(b)
		}
	case (b == '"' || b == '\'') && (starts || !yaml):
		s.quote, s.text = b, s.text[:0]
	case b == '#' && (starts || s.wasQuoted || bytes.HasSuffix(s.text, []byte(" "))), b == '/' && !yaml:
		s.inComment = b == '#' || bytes.HasSuffix(s.text, []byte("/"))
		if s.text = bytes.TrimSuffix(s.text, []byte("/")); !s.inComment {
			s.keep(b)
		}
	case !s.named && (b == ':' && (!yaml || s.wasQuoted) || b == '=' && !yaml):
		s.takeName()
	case b == '.' && s.format == TOML && !s.named && s.top().kind != bracketed:
		s.open(s.text, keyStep, 0)
		s.text, s.wasQuoted = s.text[:0], false
	case (b == '{' || b == '[') && (starts || !yaml):
		s.openBracket(b)
	case (b == ',' || b == '}' || b == ']') && (!yaml || s.top().kind == braced || s.top().kind == bracketed):
		if s.endValue(); b != ',' {
			s.close()
			s.closeKeySteps()
		}
	default:
		s.keep(b)
	}
}

func (s *Skimmer) takeName() {
	s.name, s.text = append(s.name[:0], bytes.TrimSpace(s.text)...), s.text[:0]
	s.named, s.wasQuoted = true, false
}

// takeYAMLName is called at white space, before which a colon ends a name.
func (s *Skimmer) takeYAMLName() bool {
	name, ends := bytes.CutSuffix(s.text, []byte(":"))
	if !ends || s.format != YAML || s.named || s.wasQuoted || s.inRest {
		return false
	}
	s.text = name
	s.takeName()
	return true
}

// dropYAMLProperty leaves out an anchor or a tag.
func (s *Skimmer) dropYAMLProperty() bool {
	is := s.format == YAML && !s.wasQuoted && len(s.text) > 0 && (s.text[0] == '&' || bytes.HasPrefix(s.text, []byte("!!")))
	if is {
		s.text = s.text[:0]
	}
	return is
}

func (s *Skimmer) openBracket(b byte) {
	if !s.named { // HCL has no sign between a block's name and its brace
		s.takeName()
	}
	kind := braced
	if b == '[' {
		kind = bracketed
	}
	s.open(s.name, kind, s.indent)
	s.text, s.named = s.text[:0], false
}

func (s *Skimmer) endValue() {
	switch value := bytes.TrimSpace(s.text); {
	case len(value) == 0:
	case s.named:
		s.field(s.name, value)
	default:
		s.item(value, s.dashed && !s.inRest)
	}
	s.text, s.named, s.wasQuoted = s.text[:0], false, false
	s.closeKeySteps()
}

func (s *Skimmer) closeKeySteps() {
	for s.top().kind == keyStep {
		s.close()
	}
}

func (s *Skimmer) endLine() {
	s.takeYAMLName()
	s.dropYAMLProperty()
	switch {
	case s.format == TOML && s.inRest:
		s.openTable()
	case s.format == YAML && s.named && s.top().kind != braced:
		s.openYAMLBlock()
	case s.format == JSON && s.named && len(s.text) == 0: // the value is on the next line
	default:
		s.endValue()
	}
	s.quote, s.escaped, s.inComment, s.inRest = 0, false, false, false
	s.inIndent, s.dashed, s.indent = true, false, 0
}

func (s *Skimmer) openTable() {
	s.closeAll()
	header, _, _ := bytes.Cut(s.text, []byte("]"))
	for step := range bytes.SplitSeq(header, []byte(".")) {
		s.open(bytes.Trim(step, `[ "'`), indented, 0)
	}
	s.text = s.text[:0]
}

func (s *Skimmer) openYAMLBlock() {
	kind := continued
	if len(s.text) == 0 && !s.wasQuoted {
		kind = indented
	} else if !s.wasQuoted && (s.text[0] == '|' || s.text[0] == '>') {
		kind, s.text = literal, s.text[:0]
	}
	s.endValue()
	s.open(s.name, kind, s.indent)
}
