package extract

import (
	"bytes"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A pieceCheck parses a source in pieces, to learn whether its search as text has missed a secret.
// The pieces' lines and fields are not the source's, so what they hold is never listed.
//
// The source is also a gap if it cannot be cut: if it has a value of more than 2 MiB in JSON or
// 512 KiB in YAML, or a line or script block that no piece of 512 KiB holds. So is a .yaml file
// with a piece that is not valid by itself, as with an alias of a distant anchor, unless it is a
// template. An installer's payload (binary lines, or the middle of over 128 KiB of base64) and a
// log's prose are not parsed, and a value there that has a secret's name is a gap.
type pieceCheck struct {
	source *entryReader
	format formats.Format
	// guessed says that only the first line has told the format.
	guessed bool
	cutter  *formats.Cutter
	room    int
	busy    sync.WaitGroup
	mu      sync.Mutex
	seen    Result
	halves  halves
}

// pieceCheckParses bounds the pieces in memory. It is not largeParses, which the source's own parse may hold.
var pieceCheckParses = make(chan struct{}, min(runtime.GOMAXPROCS(0), limits.LargeParses))

// startPieceCheck returns nil where there is nothing to learn. size is the least that the source has.
func (r *entryReader) startPieceCheck(format formats.Format, size int64) *pieceCheck {
	switch {
	case r.Known != nil, r.QuickLook: // the first reading has had it, or a later one will
	case !formats.CanCut(format), size > limits.PiecesSize && formats.Nests(format):
		r.result.cut(tooLarge)
	default:
		t := &pieceCheck{source: r, format: format, room: limits.PiecesSize, halves: halves{}}
		t.guessed = FormatOf(places.Identify(r.file.Name, ""), nil) != format
		t.cutter = formats.NewCutter(format, t.start)
		return t
	}
	return nil
}

func (r *entryReader) tryWhole(data []byte, format formats.Format, found *Result) {
	if t := r.startPieceCheck(format, 0); t != nil {
		_, _ = t.Write(data) // never fails
		t.end(found)
	}
}

// Write does no more work once a gap is certain.
func (t *pieceCheck) Write(text []byte) (int, error) {
	if t.seen.Cuts() != 0 {
		return len(text), nil
	}
	return t.cutter.Write(text)
}

func (t *pieceCheck) start(piece formats.Piece) {
	var parsed []byte
	if !piece.Payload {
		parsed = t.withoutOtherText(piece.Text)
	}
	if t.room -= len(parsed) - len(parsed)*piece.Repeated/max(len(piece.Text), 1); t.room < 0 {
		t.seen.cut(tooLarge)
		return
	}
	pieceCheckParses <- struct{}{}
	t.busy.Go(func() {
		defer func() {
			if <-pieceCheckParses; recover() != nil { // its message could quote the text
				t.seen.cut(tooLarge)
			}
		}()
		r := t.source.newReading(t.source.file)
		r.inPieceCheck, r.file.Format = true, t.format
		found, whole := t.parse(r, parsed)
		if !whole || len(parsed) < len(piece.Text) {
			r.Rules.FindUnparsed(piece.Text) // for the gap that it makes of a value with a secret's name
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.seen.Merge(r.result)
		maps.Copy(t.halves, found)
	})
}

// parse reports false if it has passed over a part of the piece.
func (t *pieceCheck) parse(r *entryReader, piece []byte) (found halves, whole bool) {
	var edges pieceEdges
	err := r.parseWith(piece, func(e formats.Entry) {
		if formats.Nests(t.format) {
			edges.note(e)
		}
		if !isNumbers(e) {
			r.entry(e)
		}
	})
	cuts := r.result.Cuts()
	gaps := cuts &^ (Unparsed | tooManyPointers | tooManyFolders)
	if formats.IsLimit(err) && formats.Nests(t.format) || err != nil && t.cutMayBeAtFault(piece) {
		gaps |= tooLarge
	}
	r.result.cuts.Store(uint32(gaps))
	return edges.end(), cuts&Unparsed == 0
}

var (
	templateLine = regexp.MustCompile(`(?m)^ *\{\{`)
	settingName  = regexp.MustCompile(`^(?:export +)?[\w.-]+ *$`)
)

// withoutOtherText spares the parser an installer's binary payload, and the prose of a log whose first line only looked like a setting.
func (t *pieceCheck) withoutOtherText(piece []byte) []byte {
	head := piece[:min(len(piece), HeadSize)]
	switch {
	case formats.Nests(t.format):
	case isBinary(head):
		return linesThat(func(line []byte) bool { return !formats.IsBinaryLine(line) }, piece)
	case t.guessed && t.format != formats.Shell && 4*bytes.Count(linesThat(isSettingLine, head), []byte("\n")) < bytes.Count(head, []byte("\n")):
		return linesThat(isSettingLine, piece)
	}
	return piece
}

// isSettingLine takes a comment and a section's header too, but not a log's line of several pairs.
func isSettingLine(line []byte) bool {
	if line = bytes.TrimSpace(line); len(line) > 0 && (line[0] == '#' || line[0] == ';' || line[0] == '[' && line[len(line)-1] == ']') {
		return true
	}
	name, value, assigns := bytes.Cut(line, []byte("="))
	return assigns && (bytes.IndexByte(value, '=') < 0 || bytes.IndexByte(value, ' ') < 0) && settingName.Match(name)
}

func linesThat(matches func(line []byte) bool, text []byte) (kept []byte) {
	for line := range bytes.Lines(text) {
		if matches(line) {
			kept = append(kept, line...)
		}
	}
	return kept
}

// cutMayBeAtFault holds for YAML, where an alias can lose its anchor, but not for a template or for text that only starts like it.
func (t *pieceCheck) cutMayBeAtFault(piece []byte) bool {
	return t.format == formats.YAML && !t.guessed && !templateLine.Match(piece)
}

// isNumbers recognises the lists that most of a large file of data is.
func isNumbers(e formats.Entry) bool {
	return e.Words != nil && !slices.ContainsFunc(e.Words, func(w formats.Word) bool { return strings.Trim(w.Value, "0123456789.+-e") != "" }) &&
		classify.Name(e.Name) == classify.None
}

// end makes a gap unless all that was seen is among what has been found.
func (t *pieceCheck) end(found *Result) {
	if t.seen.Cuts() == 0 && !t.cutter.End() {
		t.seen.cut(tooLarge)
	}
	t.busy.Wait()
	t.source.result.cut(t.seen.Cuts())
	missed := slices.ContainsFunc(t.seen.Values, func(seen *FoundValue) bool { return found.byValue[seen.Value.Reveal()] == nil })
	if missed || t.halves.haveAPair() {
		t.source.result.cut(needsParser)
	}
}
