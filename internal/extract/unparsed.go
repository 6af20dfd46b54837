package extract

import "github.com/keysweep/keysweep/internal/formats"

// hasDoubts reports whether the source is data that no parser has read, and in which one might have found a secret.
func (r *entryReader) hasDoubts() bool { return r.result.Cuts()&Unparsed != 0 && !r.isFreeText() }

// doubt makes a gap of a document within a value, if it holds more than the value's own search finds.
func (r *entryReader) doubt(document string, format formats.Format) {
	switch {
	case r.isFreeText():
	case r.inPieceCheck: // one check within another would have no end
		r.result.cut(needsParser)
	default:
		found := &Result{}
		for _, m := range r.Rules.Find([]byte(document)) {
			found.Add(m.Value, m.Kind, Location{})
		}
		r.tryWhole([]byte(document), format, found)
	}
}
