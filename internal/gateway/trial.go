package gateway

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
)

// A Trial is one call of a tool, from which a probe is to be written.
type Trial struct {
	checker Checker
	call    call
	answer  *answer
}

var anyText = regexp.MustCompile(`\S`)

// Try calls a tool once, as the agent. Its error says why no probe could pass on the answer.
func (c Checker) Try(ctx context.Context, agent declared.Agent, tool string, arguments []byte) (*Trial, error) {
	k := call{Probe: declared.Probe{Name: tool, Tool: tool, Body: arguments, Timeout: c.Gateway.Timeout}, agent: agent}
	t := &Trial{c, k, c.ask(ctx, k)}
	return t, t.Judge(declared.Expectation{Pattern: anyText})
}

// Judge says why a probe that expects this would have failed, if it would.
func (t *Trial) Judge(expect declared.Expectation) error {
	k := t.call
	k.Expect = expect
	if verdict := t.checker.judgeContent(k, t.answer); verdict.failed() {
		return errors.New(display.WithoutRandomRuns(verdict.cause))
	}
	return nil
}

// Structure gives the first paths and types in the answer.
func (t *Trial) Structure() []string {
	const mostLines = 8
	return t.answer.structure(mostLines)
}

// envelope has the fields that an error is as likely to have as a result.
var envelope = []string{"result", "results", "data", "content", "text", "message", "detail", "status", "code", "ok", "success", "error", "errors", "warning", "meta", "type", "id"}

// Telltale returns the quoted name of a field that shows the answer to be the service's, or "" if there is none. It is never a value.
func (t *Trial) Telltale() string {
	const longestComplaint = 500
	if t.answer.likeness() != "" && len(strings.Join(t.answer.parts, "")) < longestComplaint {
		return ""
	}
	for level := t.answer.documents(); len(level) > 0; {
		var below []any
		for _, value := range level {
			fields, _ := value.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				if slices.Contains(envelope, strings.ToLower(name)) {
					below = append(below, fields[name])
				} else if t.answer.mask.name(name) == name && name != anyName {
					return `"` + name + `"`
				}
			}
			if items, _ := value.([]any); len(items) > 0 {
				below = append(below, items[0])
			}
		}
		level = below
	}
	return ""
}
