package extract

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"sync"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
)

// This file hands a text to its parser, and says what follows if that cannot read it all.

// largeParse is held for a parse that can take a lot of memory.
var largeParse sync.Mutex

// readEntries is formats.Parse, with exact sites if they are wanted.
func (r *entryReader) readEntries(format formats.Format, data []byte, visit func(formats.Entry)) error {
	if r.forEditor {
		return formats.Locate(format, data, visit)
	}
	if len(data) > limits.LargeParse && format != formats.JSON && !r.inLargeParse {
		largeParse.Lock()
		r.inLargeParse = true
		defer func() { r.inLargeParse = false; largeParse.Unlock() }()
	}
	return formats.Parse(format, data, visit)
}

// parse reports whether all of data was in its format. Past a fault it goes on loosely.
func (r *entryReader) parse(data []byte) bool {
	parsed, reached := beforePayload(r.file, data), &progress{entryReader: r}
	err := r.readEntries(r.file.Format, parsed, reached.strictly)
	if r.notParsed(err); err != nil && !isBinary(parsed) {
		_ = r.readEntries(formats.Loose, parsed, reached.loosely) // fails only for size, and then the text is still searched
	}
	return err == nil
}

// A progress is how far a parser has come, so that a loose reading repeats none of its entries.
type progress struct {
	*entryReader
	line, offset int
}

func (p *progress) note(e formats.Entry) {
	p.line, p.offset = max(p.line, e.Line), max(p.offset, e.At.End)
	if n := len(e.Words); n > 0 {
		p.offset = max(p.offset, e.Words[n-1].At.End)
	}
}

func (p *progress) strictly(e formats.Entry) {
	p.note(e)
	p.entry(e)
}

// loosely goes by offsets in JSON, which is often all on one line.
func (p *progress) loosely(e formats.Entry) {
	if isJSON := p.file.Format == formats.JSON; isJSON && e.At.Start >= p.offset || !isJSON && e.Line > p.line {
		p.entry(e)
	}
}

// beforePayload returns the script of an installer that has binary data after it, and all of any other file.
func beforePayload(file places.File, data []byte) []byte {
	if file.Format != formats.Shell || len(data) <= limits.ShellLine || file.Loaded || formats.IsShellStartUp(file.Name) {
		return data
	}
	if zero := bytes.IndexByte(data, 0); zero >= 0 {
		return data[:bytes.LastIndexByte(data[:zero], '\n')+1]
	}
	return data
}

// notParsed notes a parser's error, if that is about a limit. A search as text
// misses a plain password and follows no pointer, which is as much as prose ever gets.
func (r *entryReader) notParsed(err error) {
	switch {
	case errors.Is(err, formats.ErrTooDeep) && !r.file.Sample:
		r.result.cut(tooDeep)
	case errors.Is(err, formats.ErrTooLarge) && !r.mayBeProse():
		r.result.cut(tooLarge)
	}
}

// mayBeProse holds for a log, a transcript or a sample, and for a file that only its first line makes a config.
func (r *entryReader) mayBeProse() bool {
	switch file := r.file; {
	case file.Loaded:
		return false
	case r.isFreeText():
		return true
	case file.Role == places.Config, file.Role == places.Login, file.Format == formats.Shell, file.Format == formats.Plist:
		return false
	default:
		return formats.Detect(file.Name, nil) == "" && !settingsName.MatchString(path.Base(file.Name))
	}
}

var settingsName = regexp.MustCompile(`(?i)^\.?(?:config|settings|secrets|credentials)\b`)
