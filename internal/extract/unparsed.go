package extract

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/naming"
	"github.com/keysweep/keysweep/rules"
)

// hasDoubts reports whether the source is data that no parser has read, and in which one might have found a secret.
func (r *reading) hasDoubts() bool { return r.haul.Cuts()&Unparsed != 0 && !r.isFreeText() }

// findInText returns the search for what no parser has read. Where there are doubts, it
// makes a gap of a value that would be a secret by its own name.
func (r *reading) findInText() func([]byte) []rules.Match {
	if r.hasDoubts() {
		return r.Rules.FindUnparsed
	}
	return r.Rules.Find
}

// doubt makes the same gaps for a document within a value.
func (r *reading) doubt(document string, format formats.Format) {
	switch {
	case r.isFreeText():
	case r.onTrial: // one trial within another would have no end
		r.haul.cut(needsParser)
	default:
		found := &Haul{} // the caller has these from the value's own search
		for _, m := range r.Rules.FindUnparsed([]byte(document)) {
			found.Add(m.Value, m.Kind, Spot{})
		}
		r.tryWhole([]byte(document), format, found)
	}
}

// A trial parses a source in pieces, to learn whether its search as text has missed a secret.
// The pieces' lines and fields are not the source's, so what they hold is never listed.
type trial struct {
	source *reading
	format formats.Format
	cutter *formats.Cutter
	room   int
	busy   sync.WaitGroup
	mu     sync.Mutex
	seen   Haul
}

// trialParses bounds the pieces in memory. It is not largeParses, which the source's own parse may hold.
var trialParses = make(chan struct{}, min(runtime.GOMAXPROCS(0), limits.LargeParses))

// startTrial returns nil where there is nothing to learn. size is the least that the source has.
func (r *reading) startTrial(format formats.Format, size int64) *trial {
	switch {
	case r.Known != nil: // the first reading has had it
	case format == formats.TOML, format == formats.HCL, size > limits.PiecesSize && (format == formats.JSON || format == formats.YAML):
		r.haul.cut(tooLarge)
	case format == formats.JSON, format == formats.YAML:
		t := &trial{source: r, format: format, room: limits.PiecesSize}
		t.cutter = formats.NewCutter(format, t.start)
		return t
	}
	return nil
}

func (r *reading) tryWhole(data []byte, format formats.Format, found *Haul) {
	if t := r.startTrial(format, 0); t != nil {
		_, _ = t.Write(data) // never fails
		t.end(found)
	}
}

// Write does no more work once a gap is certain.
func (t *trial) Write(text []byte) (int, error) {
	if t.room -= len(text); t.room < 0 {
		t.seen.cut(tooLarge)
	}
	if t.seen.Cuts() != 0 {
		return len(text), nil
	}
	return t.cutter.Write(text)
}

func (t *trial) start(piece []byte) {
	trialParses <- struct{}{}
	t.busy.Go(func() {
		defer func() {
			if <-trialParses; recover() != nil { // its message could quote the text
				t.seen.cut(tooLarge)
			}
		}()
		haul := t.parse(piece)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.seen.Merge(haul)
	})
}

func (t *trial) parse(piece []byte) *Haul {
	r := t.source.newReading(t.source.file)
	r.onTrial, r.file.Format = true, t.format
	err := r.parseWith(piece, func(e formats.Entry) {
		if !isNumbers(e) {
			r.entry(e)
		}
	})
	// A fault in JSON is the file's own. One in YAML may come of the cut, as with an alias whose anchor is in another piece.
	gaps := r.haul.Cuts() &^ (Unparsed | tooManyPointers)
	if formats.IsLimit(err) || err != nil && t.format == formats.YAML {
		gaps |= tooLarge
	}
	r.haul.cuts.Store(uint32(gaps))
	return r.haul
}

// isNumbers spots the lists that most of a large file of data is.
func isNumbers(e formats.Entry) bool {
	return e.Words != nil && !slices.ContainsFunc(e.Words, func(w formats.Word) bool { return strings.Trim(w.Value, "0123456789.+-e") != "" }) &&
		naming.Classify(e.Name) == naming.None
}

// end makes a gap unless all that was seen is among what has been found.
func (t *trial) end(found *Haul) {
	if t.seen.Cuts() == 0 && !t.cutter.End() {
		t.seen.cut(tooLarge)
	}
	t.busy.Wait()
	t.source.haul.cut(t.seen.Cuts())
	if slices.ContainsFunc(t.seen.Values, func(seen *Found) bool { return found.byValue[seen.Value.Reveal()] == nil }) {
		t.source.haul.cut(needsParser)
	}
}
