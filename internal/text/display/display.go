// Package display makes text from the audited machine safe and fit to print.
package display

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"mvdan.cc/sh/v3/syntax"
)

// Escape writes as Go escapes whatever a terminal would obey or hide.
func Escape(text string) string {
	if !strings.ContainsFunc(text, beyondPlainASCII) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}

func beyondPlainASCII(r rune) bool { return r < ' ' || r > '~' }

// EscapeJSON finishes what encoding/json starts: that leaves alone the
// C1 controls and the marks that reorder text, which a terminal obeys.
func EscapeJSON(document string) string {
	if !strings.ContainsFunc(document, beyondPlainASCII) {
		return document
	}
	var out strings.Builder
	for _, r := range document {
		if r == '\n' || unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// JSON writes a document, indented and escaped.
func JSON(w io.Writer, document any) error {
	data, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, EscapeJSON(string(data))+"\n")
	return err
}

// Command spells words so that a shell reads them as they are.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(WithoutRandomRuns(word), syntax.LangBash) // fails only on a zero byte, which no argument has
	}
	return strings.Join(quoted, " ")
}

// DateAndTime is the layout of a time in UTC.
const DateAndTime = "2006-01-02 15:04Z"

// Width returns how many columns text takes.
func Width(text string) int { return twwidth.Width(text) }

// prefix returns the length in bytes of the start of text that fits in width columns.
func prefix(text string, width int) int {
	for at, r := range text {
		if width -= Width(string(r)); width < 0 && at > 0 {
			return at
		}
	}
	return len(text)
}

// Shorten cuts the end off text that is wider than width.
func Shorten(text string, width int) string {
	if Width(text) <= width {
		return text
	}
	return text[:prefix(text, width-1)] + "…"
}

// Wrap cuts text into lines of at most width columns: at a double space where
// it can, else at a space, else after a slash or a dash. The lines after the first are narrower by hang.
func Wrap(text string, width, hang int) (lines []string) {
	for end := prefix(text, width); end < len(text); end = prefix(text, width-hang) {
		if gap := strings.LastIndex(text[:min(end+2, len(text))], "  "); gap > 0 {
			end = gap
		} else if space := strings.LastIndexByte(text[:end+1], ' '); space > end/3 {
			end = space
		} else if slash := strings.LastIndexAny(text[:end], "/-"); slash > end/3 {
			end = slash + 1
		}
		lines, text = append(lines, strings.TrimRight(text[:end], " ")), strings.TrimLeft(text[end:], " ")
	}
	return append(lines, text)
}

// Count writes a number with its noun, as in "1 key" and "2 processes".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Size writes a number of bytes.
func Size(bytes int64) string {
	size := float64(bytes)
	for _, unit := range []string{"kB", "MB", "GB"} {
		if size /= 1000; size < 1000 {
			return fmt.Sprintf("%.1f %s", size, unit)
		}
	}
	return fmt.Sprintf("%.1f TB", size/1000)
}

// Span writes a length of time in its largest whole unit.
func Span(length time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case length >= 2*day:
		return Count(int(length/day), "day")
	case length >= 2*time.Hour || length == time.Hour:
		return Count(int(length/time.Hour), "hour")
	case length >= time.Minute:
		return Count(int(length/time.Minute), "minute")
	}
	return Count(int(length/time.Second), "second")
}
