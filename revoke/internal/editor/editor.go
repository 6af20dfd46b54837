// Package editor works out what a file is to become without some credentials. It
// takes bytes and returns bytes, and opens no path. Start at Editor.Document;
// Blanks is for a change in place, and Merge is for undo.
//
// It changes only the spans that the finder gives it, and ways.go says how.
// Every result is read again and checked before it is returned. No error quotes a file.
package editor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/rules"
)

// errNoSafeEdit says that a person has to deal with the file. It comes wrapped with the reason.
var errNoSafeEdit = errors.New("no safe edit is possible")

func refusal(reason string, args ...any) error {
	return fmt.Errorf("%w: %s", errNoSafeEdit, fmt.Sprintf(reason, args...))
}

// A Key is a value to remove from a file.
type Key struct {
	Value secret.Value
	// Names are what the sweep saw it called there. A guessable value is changed under no other.
	Names []string
	// Shaped says that it has a vendor's shape, and Listed that its entry in the inventory lists the file.
	Shaped, Listed bool
}

func (k Key) answersTo(name string) bool {
	return classify.IsDistinctive(k.Value.Reveal()) || slices.Contains(k.Names, name)
}

// An Editor removes a set of keys. It is safe for concurrent use.
type Editor struct {
	// Kept are the keys that stay even if they only encode one of the values. Set it before the first use.
	Kept []secret.Value
	// UsedElsewhere, if set, reports whether another file needs a variable. Set it before the first use.
	UsedElsewhere func(variable string) bool

	rules *rules.Set
	known *rules.Known
	keys  map[string]Key
	// variables are those that the keys were seen in.
	variables map[string]bool
	// unspaced has the values of several lines, without their space.
	unspaced map[string]bool
}

// New prepares the removal of keys, which have different values. set is the sweep's rules.
func New(set *rules.Set, keys []Key) *Editor {
	s := &Editor{rules: set, keys: map[string]Key{}, variables: map[string]bool{}, unspaced: map[string]bool{}}
	var values []secret.Value
	for _, key := range keys {
		text := key.Value.Reveal()
		if strings.TrimSpace(text) == "" {
			continue
		}
		for _, name := range key.Names {
			s.variables[name] = classify.IsEnvName(name)
		}
		if s.keys[text], values = key, append(values, key.Value); strings.Contains(text, "\n") {
			s.unspaced[withoutSpace(text)] = true
		}
	}
	s.known, _ = rules.NewKnown(nil, values) // fails only for a trace
	return s
}

// Format keeps the values out of anything printed.
func (s *Editor) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "editor of %d values", len(s.keys))
}
