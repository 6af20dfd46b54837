package scan

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
	textorigin "github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules"
)

const (
	// A value is looked for by runs of this many bytes, from its first maxIndexed.
	maskWindow = 8
	maxIndexed = 64
	// telltalePart is how much of a random value must be there for that part to be masked.
	telltalePart = 12
	maxLabel     = 300
)

// A mask takes values and logins out of the paths and names that go into a Result.
type mask struct {
	rules   *rules.Set
	known   *rules.Known
	windows map[string][]part
	done    map[string]string
}

// A part is a value from some offset to its end.
type part struct {
	text  string
	whole bool
}

// newMask also hides the keys that the sweep was told of, though it may have seen one only in the path of a gap.
func (s *sweep) newMask(values []secret.Value) *mask {
	known, _ := rules.NewKnown(s.FingerprintKey, values, slices.Concat(s.Traces, s.Fingerprints)...) // newSweep has checked the traces
	m := &mask{s.rules, known, map[string][]part{}, map[string]string{}}
	for _, value := range values {
		// Masking a plain word, such as "postgres" in a path, would give it away.
		text := value.Reveal()
		if !classify.HasDigit(text) && !classify.IsMixed(text) && !classify.IsRandom(text) && len(text) < 16 {
			continue
		}
		for at := 0; at+maskWindow <= min(len(text), maxIndexed); at += telltalePart - maskWindow + 1 {
			if window := text[at : at+maskWindow]; at == 0 || len(m.windows[window]) < maskWindow {
				m.windows[window] = append(m.windows[window], part{text[at:], at == 0})
			}
		}
	}
	return m
}

func (m *mask) path(text string) string {
	if result, ok := m.done[text]; ok {
		return result
	}
	hidden := classify.Logins(text)
	for _, match := range slices.Concat(m.rules.Find([]byte(text)), m.known.Find([]byte(text))) {
		hidden = append(hidden, textorigin.Span{Start: match.Start, End: match.End})
	}
	for at := 0; at+maskWindow <= len(text); at++ {
		for _, p := range m.windows[text[at:at+maskWindow]] {
			n, rest := maskWindow, p.text
			for n < len(rest) && at+n < len(text) && rest[n] == text[at+n] {
				n++
			}
			if p.whole && n == len(rest) || n >= telltalePart && classify.IsRandom(rest[:n]) {
				hidden = append(hidden, textorigin.Span{Start: at, End: at + n})
			}
		}
	}
	m.done[text] = display.Without(text, hidden)
	return m.done[text]
}

func (m *mask) paths(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = m.path(text)
	}
	return texts
}

// label masks a field or a name. There a random run may be a secret that no
// rule knows, such as the key of a map of sessions.
func (m *mask) label(text string) string {
	if text = display.WithoutRandomRuns(m.path(text)); len(text) > maxLabel {
		return "..." + strings.ToValidUTF8(text[len(text)-maxLabel:], "")
	}
	return text
}
