package extract

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
)

// ShapesAndKnown searches a git object or installed code, as text. Those are full of made-up passwords that nobody
// can take out, so it gives only the Known values if there are any, and else vendors' shapes and what is wanted.
// It overwrites buffer.
func (x *Extractor) ShapesAndKnown(ctx context.Context, content io.Reader, buffer *bytes.Buffer) (*Result, error) {
	r := x.newReading(places.File{})
	// Only these limits can hide a value that is looked for.
	defer r.result.cuts.And(uint32(tooManyValues | tooAlike))
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(content, ChunkSize)); err != nil {
		return r.result, err
	}
	data := buffer.Bytes()
	if len(data) == ChunkSize {
		return r.stream(ctx, io.MultiReader(buffer, content), r.findShapesOrKnown, nil)
	}
	lines, binary := formats.LineCounter[[]byte]{Text: data}, isBinary(data)
	matches, _ := r.findShapesOrKnown(data)
	for _, m := range matches {
		location := Location{Name: m.Name, Encoding: m.Encoding}
		if !binary {
			location.Line = lines.At(m.Start)
		}
		r.add(m, location)
	}
	return r.result, nil
}

func (r *entryReader) findShapesOrKnown(text []byte) ([]rules.Match, bool) {
	if r.Known != nil {
		return r.Known.Find(text), false
	}
	matches, spotted := r.byRules(text)
	return slices.DeleteFunc(matches, func(m rules.Match) bool {
		return classify.IsGenericKind(m.Kind) && r.wanted("", m.Value) == ""
	}), spotted
}
