package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestATraceHasNoMoreThanItsValueCanSpare(t *testing.T) {
	for _, c := range []struct {
		name, value     string
		wantFingerprint bool
	}{
		{"a word", "postgres", false},
		{"a phrase", "correct-horse-battery-staple", false},
		{"19 random characters", mint.Opaque(19), true},
		{"23 hex digits", mint.Hex(23), true},
		{"26 digits", mint.Distinctive(26, mint.Digits), true},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := ""
			if c.wantFingerprint {
				want = secret.Fingerprint(traceKey, NewValue(c.value))
			}
			if got := Trace(traceKey, NewValue(c.value)); got != want {
				t.Errorf("the trace of %q is %q, want %q", c.value, got, want)
			}
		})
	}
}

func TestATraceWithAWindowOutsideItsValueIsRefused(t *testing.T) {
	if _, err := NewKnown(traceKey, nil, "0123456789abcdef:20:99:"+strings.Repeat("0", 32)); err == nil {
		t.Error("a window at 99 in a value of 20 bytes was accepted, want an error")
	}
}

func TestAFingerprintFindsItsValueAsAWholeWord(t *testing.T) {
	for name, value := range map[string]string{
		"12 characters": mint.Opaque(12), "20 hex digits": mint.Hex(20), "with signs": "#" + mint.Opaque(12) + "&q7!", "with an accent": mint.Opaque(14) + "é",
		"12 lower-case letters": mint.Distinctive(12, mint.Lower), "12 digits": mint.Distinctive(12, mint.Digits),
		"a long token": "acme_" + mint.Opaque(40), "padded base64": mint.Opaque(20) + "+/" + mint.Opaque(20) + "==",
	} {
		known, err := NewKnown(traceKey, nil, secret.Fingerprint(traceKey, NewValue(value)))
		if err != nil {
			t.Fatal(err)
		}
		for context, want := range map[string]int{
			"%s": 1, "it was %s, I think": 1, `{"a":"%s"}`: 1, "X=%s\n": 1, "(%s)": 1, "\x00\x01%s\x00": 1, `one\n%s\ntwo`: 1, "a%s": 0,
		} {
			t.Run(name+" in "+context, func(t *testing.T) {
				matches := known.Find(fmt.Appendf(nil, context, value))
				if len(matches) != want || slices.ContainsFunc(matches, func(m Match) bool { return m.Value.Reveal() != value }) {
					t.Errorf("%q in %q gives %d matches, want %d of that value", value, context, len(matches), want)
				}
			})
		}
	}
}
