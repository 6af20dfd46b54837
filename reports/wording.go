package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
)

// This file puts phrases together.

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// after is empty if text is.
func after(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + text
}

// counted is empty for none.
func counted(n int, noun, rest string) string {
	if n == 0 {
		return ""
	}
	return display.Count(n, noun) + rest
}

// yes is empty for no.
func yes(is bool) string { return map[bool]string{true: "yes"}[is] }

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }

func when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(display.DateAndTime)
}

// first returns at most limit items, and how many that leaves out.
func first[T any](items []T, limit int) ([]T, int) {
	n := min(len(items), limit)
	return items[:n], len(items) - n
}

func someOf(names []string, limit int) string {
	shown, rest := first(names, limit)
	if rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), rest)
	}
	return strings.Join(shown, ", ")
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
