package extract

import (
	"bytes"
	"context"
	"io"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/rules"
)

// WholeSize returns the size up to which a file of that format is for Document, and past which it is for Large.
func WholeSize(format formats.Format) int {
	switch format {
	case "":
		return ChunkSize - 1
	case formats.JSON:
		return limits.JSONWindow
	}
	return limits.ParseSize
}

// Large reads a file that has been read as far as start, in flat memory. Its Format must be set, if it has one.
// After an error, the Result has what came before it.
func (x *Extractor) Large(ctx context.Context, file places.File, start []byte, rest io.Reader) (*Result, error) {
	r, text := x.newReading(file), io.MultiReader(bytes.NewReader(start), rest)
	r.launches = Launches(file)
	if file.Format == formats.JSON {
		return r.streamJSON(ctx, text)
	}
	if script := beforePayload(file, start); len(script) < len(start) {
		streamed, err := x.Stream(ctx, file, text)
		r.document(script).Merge(streamed)
		return r.result, err
	}
	if file.Format != "" {
		r.notParsed(formats.ErrTooLarge)
	}
	return r.stream(ctx, text, r.textSearch(), x.Memo)
}

// A jsonStream gives a parser the chunks that have been searched as text. As in a whole document, a match
// counts only if no entry covers it. So it waits for one to two periods, by when the parser has come to it.
type jsonStream struct {
	*entryReader
	chunks *chunkQueue
	unread bytes.Buffer
	// inPeriod counts the bytes of this period.
	inPeriod      int
	waiting       []matchOnLine
	waitingBefore []matchOnLine
	parsedBefore  parsedLines
	hasFault      bool
}

// period is the furthest that the parser reads ahead of the entries that it gives, but for a long string.
const period = 2 * limits.JSONWindow

type matchOnLine struct {
	rules.Match
	line int
}

func (r *entryReader) streamJSON(ctx context.Context, text io.Reader) (*Result, error) {
	s := &jsonStream{entryReader: r, chunks: searchChunks(ctx, cutter{text: text, find: r.textSearch(), withText: true})}
	defer s.chunks.drain()
	reached := &progress{entryReader: r}
	loosely := func(e formats.Entry) {
		if s.hasFault = true; s.isWorthJudging() {
			reached.loosely(e)
		}
	}
	if r.mayBeProse() { // a loose reading is slow, and a log may have any size
		loosely = nil
	}
	err := formats.StreamJSON(s, func(e formats.Entry) {
		if reached.note(e); s.isWorthJudging() {
			r.entry(e)
		}
	}, loosely)
	r.notParsed(err)
	r.pointFromFolders()
	s.hasFault = err != nil
	_, _ = io.Copy(io.Discard, s) // the queue keeps the error
	s.endPeriod()
	s.endPeriod()
	return r.result, s.chunks.err()
}

// isWorthJudging spares a search for known values the parts that have none.
func (s *jsonStream) isWorthJudging() bool {
	return s.Known == nil || len(s.waiting)+len(s.waitingBefore) > 0
}

func (s *jsonStream) Read(p []byte) (int, error) {
	for s.unread.Len() == 0 {
		c := s.chunks.next()
		if c == nil {
			return 0, io.EOF
		}
		if s.inPeriod >= period {
			s.endPeriod()
		}
		s.unread, s.inPeriod = *bytes.NewBuffer(c.own), s.inPeriod+len(c.own)
		s.waiting = append(s.waiting, c.matches...)
	}
	return s.unread.Read(p)
}

// endPeriod settles the matches of the period before, and forgets what was parsed in it.
func (s *jsonStream) endPeriod() {
	for _, m := range s.waitingBefore {
		if !s.parsedBefore.covers(m.line, m.Match, !s.hasFault) && !s.parsed.covers(m.line, m.Match, !s.hasFault) {
			s.addFromText(m)
			s.parsedBefore.noteValue(m.line, m.Value.Reveal())
		}
	}
	s.waitingBefore, s.waiting, s.inPeriod = s.waiting, nil, 0
	s.parsedBefore, s.parsed = s.parsed, parsedLines{}
}
