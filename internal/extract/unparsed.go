package extract

import "github.com/keysweep/keysweep/internal/formats"

// hasDoubts reports whether the source is data that no parser has read, and in which one might have found a secret.
func (r *reading) hasDoubts() bool { return r.haul.Cuts()&Unparsed != 0 && !r.isFreeText() }

// doubt makes a gap of a document within a value, if it holds more than the value's own search finds.
func (r *reading) doubt(document string, format formats.Format) {
	switch {
	case r.isFreeText():
	case r.onTrial: // one trial within another would have no end
		r.haul.cut(needsParser)
	default:
		found := &Haul{}
		for _, m := range r.Rules.Find([]byte(document)) {
			found.Add(m.Value, m.Kind, Spot{})
		}
		r.tryWhole([]byte(document), format, found)
	}
}
