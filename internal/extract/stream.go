package extract

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/rules"
)

// ChunkSize is how much of a large file one core searches at a time.
const ChunkSize = 1 << 20

// maxChunks keeps memory flat on a machine with many cores. One reader cannot feed more.
const maxChunks = 16

var (
	chunkBuffers = sync.Pool{New: func() any { return new([limits.Overlap + ChunkSize + limits.Overlap]byte) }}
	// searching bounds the chunks in memory, however many large files are open.
	searching = make(chan struct{}, min(runtime.GOMAXPROCS(0), maxChunks))
)

// errSearchFailed stands in for a panic, whose message could quote the text.
var errSearchFailed = gapcode.Errorf(gapcode.InternalError, "the search failed")

// A ChunkMemo knows in which chunks of a text an earlier search has found nothing. Chunks are numbered from zero.
type ChunkMemo interface {
	// Passes is asked before each chunk but the first is read. If ok, the chunk is not the last, has that many line ends, and is left unread.
	Passes(number int) (lines int, ok bool)
	// From returns the text from an offset.
	From(offset int64) io.Reader
	// Recognises is told of each chunk that is read, and reports whether it needs no search.
	Recognises(number int, text []byte, lines int) bool
	// Blank is told, on another goroutine, of each chunk that was searched and has nothing.
	Blank(number int)
}

type chunk struct {
	number int
	text   []byte
	// The matches that start in text[start:end] are this chunk's. The rest is overlap.
	start, end int
	firstLine  int
	done       chan struct{}
	matches    []matchOnLine
	// blank says that the search found nothing, even in the overlap.
	blank, failed bool
	// own is a copy of text[start:end], if that was asked for. The text itself is reused once it has been searched.
	own []byte
}

// Stream searches a file of any size as text, on all cores. After an error,
// the Result has what came before it.
func (x *Extractor) Stream(ctx context.Context, file places.File, text io.Reader) (*Result, error) {
	r := x.newReading(file)
	return r.stream(ctx, text, r.textSearch(), nil)
}

func (r *entryReader) stream(ctx context.Context, text io.Reader, find textSearch, memo ChunkMemo) (*Result, error) {
	chunks := searchChunks(ctx, cutter{text: text, find: find, memo: memo})
	for c := chunks.next(); c != nil; c = chunks.next() {
		if memo != nil && c.blank {
			memo.Blank(c.number)
		}
		for _, m := range c.matches {
			r.addFromText(m)
		}
	}
	return r.result, chunks.err()
}

func (r *entryReader) addFromText(m matchOnLine) {
	r.add(m.Match, Location{Line: m.line, Name: m.Name, Encoding: m.Encoding})
}

// A chunkQueue has the chunks of a text in their order.
type chunkQueue struct {
	chunks             chan *chunk
	readErr, searchErr error
}

func searchChunks(ctx context.Context, from cutter) *chunkQueue {
	q := &chunkQueue{chunks: make(chan *chunk, cap(searching))}
	go func() {
		defer close(q.chunks)
		q.readErr = from.cut(ctx, q.chunks)
	}()
	return q
}

// next returns a chunk once it has been searched, or nil at the end.
func (q *chunkQueue) next() *chunk {
	c := <-q.chunks
	if c != nil {
		if <-c.done; c.failed {
			q.searchErr = errSearchFailed
		}
	}
	return c
}

// drain waits until the text is no longer being read, as its buffers go to the next file even after a panic.
func (q *chunkQueue) drain() {
	for c := range q.chunks {
		<-c.done
	}
}

// err is for the end of the queue.
func (q *chunkQueue) err() error { return errors.Join(q.readErr, q.searchErr) }

type cutter struct {
	text io.Reader
	find textSearch
	// withText has each chunk keep a copy of its own part.
	withText bool
	memo     ChunkMemo
}

// cut reads text into overlapping chunks, starts the search of each, and sends them on in order.
//
// A file is read as far as the size that it had when it was opened. A private key, a JWT or a
// known value that a chunk's edge cuts, because its encoding makes it longer than the overlap,
// is a gap. So is a zlib stream that starts over 16 KiB before the edge and goes on past it.
func (from *cutter) cut(ctx context.Context, chunks chan<- *chunk) error {
	var carried []byte
	for number, line := 0, 1; ctx.Err() == nil; number++ {
		if lines, passed := from.pass(number); passed {
			if carried = nil; line > 0 {
				line += lines
			}
			continue
		}
		searching <- struct{}{}
		buffer := chunkBuffers.Get().(*[limits.Overlap + ChunkSize + limits.Overlap]byte)
		c := &chunk{number: number, start: min(number, 1) * limits.Overlap, done: make(chan struct{})}
		n, err := io.ReadFull(from.text, buffer[copy(buffer[:], carried):])
		c.text = buffer[:len(carried)+n]
		c.start = min(c.start, len(c.text)) // the file may have shrunk
		if c.end = len(c.text); err == nil {
			c.end -= limits.Overlap
			carried = append(carried[:0], c.text[c.end-limits.Overlap:]...)
		}
		if number == 0 && isBinary(c.text) {
			line = 0
		}
		if c.firstLine = line; line > 0 {
			line += bytes.Count(c.text[c.start:c.end], []byte("\n"))
		}
		if from.withText {
			c.own = bytes.Clone(c.text[c.start:c.end])
		}
		recognised := from.memo != nil && from.memo.Recognises(number, c.text, line-c.firstLine)
		go func() {
			if !recognised {
				c.search(from.find)
			}
			chunkBuffers.Put(buffer)
			<-searching
			close(c.done)
		}()
		if chunks <- c; errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// pass moves on to the next chunk, if this one need not be read.
func (from *cutter) pass(number int) (lines int, passed bool) {
	if from.memo != nil && number > 0 {
		if lines, passed = from.memo.Passes(number); passed {
			from.text = from.memo.From(int64(number+1) * ChunkSize)
		}
	}
	return lines, passed
}

func (c *chunk) search(find textSearch) {
	defer func() { c.failed = recover() != nil }()
	matches, spotted := find(c.text)
	if c.blank = len(matches) == 0 && !spotted; len(matches) == 0 {
		return
	}
	lines := formats.LineCounter[[]byte]{Text: c.text}
	startLine := lines.At(c.start)
	for _, m := range matches {
		if !c.owns(m) {
			continue
		}
		line := c.firstLine
		if line > 0 {
			line += lines.At(m.Start) - startLine
		}
		c.matches = append(c.matches, matchOnLine{m, line})
	}
}

// owns also takes a known value that starts in the chunk before, and whose end that one could not see.
func (c *chunk) owns(m rules.Match) bool {
	return m.Start < c.end && (m.Start >= c.start || m.Kind == "" && m.End > c.start+limits.Overlap)
}

// Memory searches a process's memory, with the rules and for the Known values at once.
func (x *Extractor) Memory(ctx context.Context, memory io.Reader) (*Result, error) {
	r := x.newReading(places.File{})
	// The zero byte marks it as binary, so that it has no lines.
	return r.stream(ctx, io.MultiReader(bytes.NewReader([]byte{0}), memory), watchingNothing(func(data []byte) []rules.Match {
		if r.KnownOnly {
			return r.Known.FindInMemory(data)
		}
		return r.Rules.FindInMemory(data, r.Known)
	}), nil)
}
