package extract

import (
	"bytes"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/naming"
	"github.com/keysweep/keysweep/internal/places"
)

// A trial parses a source in pieces, to learn whether its search as text has missed a secret.
// The pieces' lines and fields are not the source's, so what they hold is never listed.
type trial struct {
	source *reading
	format formats.Format
	// guessed says that only the first line has told the format.
	guessed bool
	cutter  *formats.Cutter
	room    int
	busy    sync.WaitGroup
	mu      sync.Mutex
	seen    Haul
	// Together these say that a Kubernetes Secret's kind may be in one piece and its data in another.
	sawSecret, sawLongData atomic.Bool
}

// trialParses bounds the pieces in memory. It is not largeParses, which the source's own parse may hold.
var trialParses = make(chan struct{}, min(runtime.GOMAXPROCS(0), limits.LargeParses))

// startTrial returns nil where there is nothing to learn. size is the least that the source has.
func (r *reading) startTrial(format formats.Format, size int64) *trial {
	switch {
	case r.Known != nil, r.Hurried: // the first reading has had it, or a later one will
	case !formats.CanCut(format), size > limits.PiecesSize && formats.Nests(format):
		r.haul.cut(tooLarge)
	default:
		t := &trial{source: r, format: format, room: limits.PiecesSize}
		t.guessed = FormatOf(places.Identify(r.file.Name, ""), nil) != format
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
	if t.seen.Cuts() != 0 {
		return len(text), nil
	}
	return t.cutter.Write(text)
}

func (t *trial) start(piece []byte) {
	read := t.parse
	if t.isOtherText(piece) {
		read = t.search
	} else if t.room -= len(piece); t.room < 0 {
		t.seen.cut(tooLarge)
		return
	}
	trialParses <- struct{}{}
	t.busy.Go(func() {
		defer func() {
			if <-trialParses; recover() != nil { // its message could quote the text
				t.seen.cut(tooLarge)
			}
		}()
		r := t.source.newReading(t.source.file)
		r.onTrial, r.file.Format = true, t.format
		read(r, piece)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.seen.Merge(r.haul)
	})
}

// search makes a gap only of a value that would be a secret by its own name.
func (*trial) search(r *reading, piece []byte) { r.Rules.FindUnparsed(piece) }

func (t *trial) parse(r *reading, piece []byte) {
	dataInARow := 0
	visit := func(e formats.Entry) {
		if dataInARow = t.noteSecretParts(e, dataInARow); !isNumbers(e) {
			r.entry(e)
		}
	}
	if t.format == formats.Shell { // a piece is seldom valid, and is then read line by line
		r.haul.notParsed(r.file, formats.Parse(formats.Statements, piece, visit))
		piece = bytes.ReplaceAll(piece, []byte("\\\n"), nil)
	}
	err := r.parseWith(piece, visit)
	if r.haul.Cuts()&Unparsed != 0 {
		t.search(r, piece)
	}
	gaps := r.haul.Cuts() &^ (Unparsed | tooManyPointers)
	if formats.IsLimit(err) && formats.Nests(t.format) || err != nil && t.cutMayBeAtFault(piece) {
		gaps |= tooLarge
	}
	r.haul.cuts.Store(uint32(gaps))
}

var (
	templateLine = regexp.MustCompile(`(?m)^ *\{\{`)
	settingLine  = regexp.MustCompile(`(?m)^\s*(?:[#;].*|\[.*\]|(?:export +)?[\w.-]+ *=(?:[^=\n]*|\S*))\s*$`)
)

// isOtherText spots an installer's payload, and a log whose first line only looked like a setting.
func (t *trial) isOtherText(piece []byte) bool {
	if t.format == formats.Shell {
		return isBinary(piece)
	}
	head := piece[:min(len(piece), HeadSize)]
	return t.guessed && !formats.Nests(t.format) && 4*len(settingLine.FindAllIndex(head, -1)) < bytes.Count(head, []byte("\n"))
}

// cutMayBeAtFault holds for YAML, where an alias can lose its anchor, but not for a template or for text that only starts like it.
func (t *trial) cutMayBeAtFault(piece []byte) bool {
	return t.format == formats.YAML && !t.guessed && !templateLine.Match(piece)
}

// noteSecretParts returns how many bytes the data block has so far that e is in.
func (t *trial) noteSecretParts(e formats.Entry, before int) int {
	if strings.EqualFold(e.Name, "kind") && e.Value == "Secret" {
		t.sawSecret.Store(true)
	}
	if n := len(e.Path); n < 2 || e.Path[n-2] != "data" && e.Path[n-2] != "stringData" {
		return 0
	}
	if before+len(e.Value) > limits.PieceSize/4 {
		t.sawLongData.Store(true)
	}
	return before + len(e.Value)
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
	missed := slices.ContainsFunc(t.seen.Values, func(seen *Found) bool { return found.byValue[seen.Value.Reveal()] == nil })
	if missed || t.sawSecret.Load() && t.sawLongData.Load() {
		t.source.haul.cut(needsParser)
	}
}
