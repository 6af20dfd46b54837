package extract

import (
	"github.com/keysweep/keysweep/internal/formats"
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
