// Package scrub works out what a file is to become without some credentials. It
// takes bytes and returns bytes, and opens no path. Start at Scrubber.Document;
// Blanks is for files that a program appends to, and Merge is for undo.
//
// Every result is read again and checked before it is returned. No error quotes a file.
package scrub

import (
	"errors"
	"fmt"
	"strings"

	"github.com/keysweep/keysweep/internal/looks"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

// errNoSafeEdit says that a person has to deal with the file. It comes wrapped with the reason.
var errNoSafeEdit = errors.New("no safe edit")

func refusal(reason string, args ...any) error {
	return fmt.Errorf("%w: %s", errNoSafeEdit, fmt.Sprintf(reason, args...))
}

// A Scrubber removes a set of values. It is safe for concurrent use.
type Scrubber struct {
	// Sought is the sweep's, if it had one: a short value that only a declared
	// name made it report is not found again without it. Set it before the first use.
	Sought func(name string, value secret.Value) bool
	// Kept are the keys that stay even if they only encode one of the values. Set it before the first use.
	Kept []secret.Value

	rules  *rules.Set
	known  *rules.Known
	values map[string]*target
	// unspaced has the values of several lines, without their space.
	unspaced map[string]bool
	// escapeLike has the long values that a backslash beside them would hide from known.
	escapeLike []secret.Value
}

// New prepares the removal of values. set is the sweep's rules.
func New(set *rules.Set, values []secret.Value) *Scrubber {
	known, _ := rules.NewKnown(nil, values) // fails only for a trace
	s := &Scrubber{rules: set, known: known, values: map[string]*target{}, unspaced: map[string]bool{}}
	for _, value := range values {
		text := value.Reveal()
		if strings.TrimSpace(text) == "" {
			continue
		}
		s.values[text] = newTarget(text)
		if strings.Contains(text, "\n") {
			s.unspaced[withoutSpace(text)] = true
		}
		if looks.Unguessable(text) && (strings.ContainsAny(text[:1], `nrtux\`) || strings.HasSuffix(text, `\`)) {
			s.escapeLike = append(s.escapeLike, value)
		}
	}
	return s
}

// Format keeps the values out of anything printed.
func (s *Scrubber) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "scrubber of %d values", len(s.values))
}
