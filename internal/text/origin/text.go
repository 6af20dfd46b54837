package origin

import (
	"sort"
	"strings"
)

// A Tracer leads from a place in a decoded text to the same place in its source. A nil one cannot tell.
type Tracer func(Place) Place

// Trace is safe to call on nil.
func (t Tracer) Trace(p Place) Place {
	if t == nil || !p.Known() {
		return Place{}
	}
	return t(p)
}

// Then goes on from the source to its own source.
func (t Tracer) Then(outer Tracer) Tracer {
	if t == nil || outer == nil {
		return nil
	}
	return func(p Place) Place { return outer.Trace(t(p)) }
}

// Offset is the tracer of a text that stands as it is, from offset at of its source.
func Offset(at int) Tracer { return func(p Place) Place { return p.Shift(at) } }

// From is the tracer of the part of a text that starts at offset at.
func (t Tracer) From(at int) Tracer {
	if t == nil {
		return nil
	}
	return Offset(at).Then(t)
}

// A Text is a string that knows its source. Without a Source nothing is recorded, which spares a sweep the work.
type Text struct {
	String string
	Source Tracer
}

// Slice returns a part of the text.
func (t Text) Slice(start, end int) Text { return Text{t.String[start:end], t.Source.From(start)} }

// From returns the text from an offset on.
func (t Text) From(start int) Text { return t.Slice(min(start, len(t.String)), len(t.String)) }

// Escape returns decoded, as a text that the bytes from start to end stand for as a whole.
func (t Text) Escape(start, end int, decoded string) Text {
	if t.Source == nil {
		return Text{String: decoded}
	}
	whole := func(p Place) Place { return p.Map(func(Span) []Span { return []Span{{start, end}} }) }
	return Text{decoded, Tracer(whole).Then(t.Source)}
}

// Decode replaces each escape that starts with mark. read is given the text from there on, and returns a size of 0 if that is no escape.
func (t Text) Decode(mark byte, read func(rest string) (decoded string, size int)) Text {
	var out Builder
	copied := 0
	for at := 0; ; {
		skip := strings.IndexByte(t.String[at:], mark)
		if at += skip; skip < 0 {
			break
		}
		decoded, size := read(t.String[at:])
		if size > 0 {
			out.Add(t.Slice(copied, at), t.Escape(at, at+size, decoded))
			copied = at + size
		}
		at += max(size, 1)
	}
	if copied == 0 {
		return t
	}
	out.Add(t.Slice(copied, len(t.String)))
	return out.Text()
}

// Replace is Decode for one escape.
func (t Text) Replace(escape, decoded string) Text {
	return t.Decode(escape[0], func(rest string) (string, int) {
		if strings.HasPrefix(rest, escape) {
			return decoded, len(escape)
		}
		return "", 0
	})
}

// A Builder joins texts that have the same source.
type Builder struct {
	text  strings.Builder
	parts []part
}

type part struct {
	Span
	source Tracer
}

// Add appends texts.
func (b *Builder) Add(texts ...Text) {
	for _, t := range texts {
		start := b.text.Len()
		if b.text.WriteString(t.String); t.Source != nil && t.String != "" {
			b.parts = append(b.parts, part{Span{start, b.text.Len()}, t.Source})
		}
	}
}

// Text returns all that was added. A place that reaches into a text without a source is not known.
func (b *Builder) Text() Text {
	parts := b.parts
	if parts == nil {
		return Text{String: b.text.String()}
	}
	sources := func(s Span) (all []Span) {
		for i := sort.Search(len(parts), func(i int) bool { return parts[i].End > s.Start }); s.Start < s.End; i++ {
			if i == len(parts) || parts[i].Start > s.Start {
				return nil
			}
			end := min(s.End, parts[i].End)
			within := parts[i].source(At(s.Start-parts[i].Start, end-parts[i].Start))
			if !within.Known() {
				return nil
			}
			all, s.Start = append(all, within.Spans...), end
		}
		return all
	}
	return Text{b.text.String(), func(p Place) Place { return p.Map(sources) }}
}
