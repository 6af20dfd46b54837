// Package secret holds credential values so that they cannot be printed by
// accident, and turns them into fingerprints.
package secret

import (
	"fmt"
	"io"
)

// Redacted is what is shown in place of a value.
const Redacted = "[redacted]"

// A Value is a credential. Every fmt verb and every text or JSON encoder
// gives "[redacted]" for it.
type Value struct {
	// A pointer, because fmt ignores the methods of an unexported field and
	// would print a string held there.
	text *string
}

// New wraps text.
func New(text string) Value { return Value{&text} }

// Reveal returns the value itself, for comparing, hashing or decrypting.
func (v Value) Reveal() string {
	if v.text == nil {
		return ""
	}
	return *v.text
}

// Format implements fmt.Formatter.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Redacted) }

// MarshalText implements encoding.TextMarshaler.
func (Value) MarshalText() ([]byte, error) { return []byte(Redacted), nil }
