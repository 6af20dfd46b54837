package extract

import (
	"slices"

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
	if r.isFreeText() {
		return
	}
	found := &Haul{} // the caller has these from the value's own search
	for _, m := range r.Rules.FindUnparsed([]byte(document)) {
		found.Add(m.Value, m.Kind, Spot{})
	}
	r.skimWhole([]byte(document), format, found)
}

// A skimming looks for the secrets that only the names around them tell.
type skimming struct {
	*formats.Skimmer
	// trial takes the entries, which are too rough for its values to be listed.
	trial *reading
	tried int
}

// startSkimming returns nil for a format without nesting, and for a source that has been read before.
func (r *reading) startSkimming(format formats.Format) *skimming {
	if r.Known != nil || !slices.Contains([]formats.Format{formats.JSON, formats.YAML, formats.TOML, formats.HCL}, format) {
		return nil
	}
	trial := r.newReading(r.file)
	trial.enclosing = slices.Clip(r.enclosing)
	s := &skimming{trial: trial}
	s.Skimmer = formats.NewSkimmer(format, tellsOfEntries, s.try)
	return s
}

// try runs on the goroutine that reads a stream, where a panic would end the program and could quote the text.
func (s *skimming) try(e formats.Entry) {
	defer func() {
		if recover() != nil {
			s.trial.haul.cut(needsParser)
		}
	}()
	if s.tried += max(len(e.Words), 1); !s.isCutShort() {
		s.trial.entry(e)
	}
}

// Write does no more work once the gap is certain.
func (s *skimming) Write(piece []byte) (int, error) {
	if s.isCutShort() {
		return len(piece), nil
	}
	return s.Skimmer.Write(piece)
}

func (s *skimming) isCutShort() bool {
	return s.tried > limits.SkimmedValues || s.trial.haul.Cuts()&^tooManyPointers != 0
}

func tellsOfEntries(name string) bool {
	return name == "args" || name == "command" || naming.TellsOfFields(name)
}

// endSkimming makes a gap unless all that was seen is among what has been found.
func (r *reading) endSkimming(s *skimming, found *Haul) {
	hadStore := s.End()
	if hadStore || s.isCutShort() || slices.ContainsFunc(s.trial.haul.Values, func(seen *Found) bool { return found.byValue[seen.Value.Reveal()] == nil }) {
		r.haul.cut(needsParser)
	}
}

func (r *reading) skimWhole(data []byte, format formats.Format, found *Haul) {
	if s := r.startSkimming(format); s != nil {
		_, _ = s.Write(data) // never fails
		r.endSkimming(s, found)
	}
}
