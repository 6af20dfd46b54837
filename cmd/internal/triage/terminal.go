package triage

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
)

// This file has all that is printed and read. Every text is escaped here.

var (
	errSkipped = errors.New("skipped")
	errQuit    = errors.New("quit")
)

// readLines lets a question end at a signal, while nothing is typed.
func readLines(in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return lines
}

func (s *Session) print(lead, text string) {
	const narrowest = 40
	for i, line := range display.Wrap(display.Escape(text), max(cmp.Or(s.Table.Width, math.MaxInt32), narrowest)-len(lead), 2) {
		_, _ = fmt.Fprintln(s.Out, lead+strings.Repeat(" ", 2*min(i, 1))+line)
	}
}

func (s *Session) say(format string, args ...any) { s.print("", fmt.Sprintf(format, args...)) }

func (s *Session) detail(format string, args ...any) { s.print("    ", fmt.Sprintf(format, args...)) }

func (s *Session) heading(format string, args ...any) {
	text := display.Escape(fmt.Sprintf(format, args...))
	if s.Table.Color {
		text = "\x1b[1m" + text + "\x1b[0m"
	}
	_, _ = fmt.Fprintf(s.Out, "\n== %s\n", text)
}

// showKeys shows rows as the key table does: with their places, and who can read them.
func (s *Session) showKeys(rows ...inventory.Row) {
	options := s.Table
	options.KeysOnly = true
	var table strings.Builder
	_ = reports.Write(&table, &inventory.Report{Keys: rows, Agents: s.report.Agents, Started: s.report.Started}, "table", options) // a Builder does not fail
	_, _ = io.WriteString(s.Out, strings.TrimSuffix(table.String(), "\n"))
}

func (s *Session) complain(err error) {
	for line := range strings.Lines(display.WithoutRandomRuns(err.Error())) {
		s.print("  ! ", strings.TrimSpace(line))
	}
}

// ask repeats a question until take accepts the answer. An empty answer stands for proposed, and skips the point if that is empty too.
func (s *Session) ask(ctx context.Context, question, proposed string, take func(answer string) error) error {
	for {
		_, _ = fmt.Fprintf(s.Out, "%s [%s] > ", display.Escape(question), display.Escape(cmp.Or(proposed, "skip")))
		answer, more := "", false
		select {
		case answer, more = <-s.lines:
		case <-ctx.Done():
		}
		if !more {
			_, _ = fmt.Fprintln(s.Out)
			return errQuit
		}
		var err error
		switch {
		case strings.EqualFold(answer, "quit"):
			return errQuit
		case strings.EqualFold(answer, "skip"), answer+proposed == "":
			return errSkipped
		case s.holdsKey(answer):
			err = errors.New("that contains one of this machine's keys, and the inventory must never hold a value")
		default:
			err = take(cmp.Or(answer, proposed))
		}
		if err == nil || errors.Is(err, errSkipped) || errors.Is(err, errQuit) {
			return err
		}
		s.complain(err)
	}
}

// askText is ask for a name or a reason. Someone who answers it with yes or no does not mean that as the text.
func (s *Session) askText(ctx context.Context, question, proposed string, take func(text string) error) error {
	return s.ask(ctx, question, proposed, func(answer string) error {
		switch choice, _ := oneOf(answer, "yes", "no"); {
		case choice == "" || answer == proposed:
			return take(answer)
		case choice == "no":
			return errSkipped
		case proposed == "":
			return errors.New("give the reason in a few words")
		}
		return take(proposed)
	})
}

func (s *Session) holdsKey(text string) bool {
	for _, value := range s.seen.Values {
		if classify.IsUnguessable(value.Reveal()) && strings.Contains(text, value.Reveal()) {
			return true
		}
	}
	return false
}

// oneOf returns the choice that answer is, or is the first letter of.
func oneOf(answer string, choices ...string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(answer, choice) || strings.EqualFold(answer, choice[:1]) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("answer %s, skip or quit", strings.Join(choices, ", "))
}

// confirm calls yes, or skips the point on a no.
func (s *Session) confirm(ctx context.Context, question, proposed string, yes func() error) error {
	return s.ask(ctx, question+" (yes/no)", proposed, func(answer string) error {
		choice, err := oneOf(answer, "yes", "no")
		if choice == "no" {
			return errSkipped
		} else if err != nil {
			return err
		}
		return yes()
	})
}

// optional is for a point that may stay as it is.
func optional(err error) error {
	if errors.Is(err, errSkipped) {
		return nil
	}
	return err
}

// sentence makes one of a comment's question, into which a key may have been pasted.
func sentence(text string) string {
	text = display.MaskPath(text)
	_, first := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:first]) + text[first:]
}
