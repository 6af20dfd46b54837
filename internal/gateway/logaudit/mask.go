package logaudit

import (
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/internal/text/origin"
	"github.com/keysweep/keysweep/rules"
)

// mask goes over every text that came from the logs. A name that loses a part gets its fingerprint, to tell it from others.
func (r *Result) mask(set *rules.Set, fingerprintKey []byte) {
	masked := map[string]string{}
	maskAll := func(names ...*string) {
		for _, name := range names {
			safe, done := masked[*name]
			if !done {
				if safe = maskName(set, *name); strings.Contains(safe, secret.Redacted) {
					safe += " " + secret.Fingerprint(fingerprintKey, secret.New(*name))
				}
				masked[*name] = safe
			}
			*name = safe
		}
	}
	for i := range r.Findings {
		maskAll(&r.Findings[i].Agent, &r.Findings[i].Tool)
	}
	for i := range r.Calls {
		c := &r.Calls[i]
		maskAll(&c.Requester, &c.Agent, &c.Tool, &c.Approver)
	}
	for i := range r.Gaps {
		path := r.Gaps[i].Path
		r.Gaps[i].Path = display.MaskPath(display.Without(path, keysIn(set, path)))
	}
}

func maskName(set *rules.Set, name string) string {
	spans := keysIn(set, name)
	for start, end := range classify.RandomWords([]byte(name)) {
		// MaskName judges what has parts, as tools' names do.
		if word := name[start:end]; classify.IsUnguessable(word) && !strings.ContainsAny(word, "_-./") {
			spans = append(spans, origin.Span{Start: start, End: end})
		}
	}
	return display.MaskName(display.Without(name, spans))
}

func keysIn(set *rules.Set, text string) (spans []origin.Span) {
	for _, match := range set.Find([]byte(text)) {
		spans = append(spans, origin.Span{Start: match.Start, End: match.End})
	}
	return spans
}
