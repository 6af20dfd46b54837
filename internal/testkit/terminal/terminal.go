// Package terminal plays the person at a command's terminal.
package terminal

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// Converse runs cmd on a terminal until it ends, and returns what it printed. dialogue has
// pairs: a text that must have come since the last answer, and the answer to type at the next prompt.
func Converse(t testing.TB, cmd *exec.Cmd, dialogue ...string) string {
	t.Helper()
	pairs := slices.Collect(slices.Chunk(dialogue, 2))
	screen := Answer(t, cmd, func(question string) (answer string, expected bool) {
		if len(pairs) == 0 || !strings.Contains(question, pairs[0][0]) {
			return "", false
		}
		answer, pairs = pairs[0][1], pairs[1:]
		return answer, true
	})
	if len(pairs) > 0 {
		t.Fatalf("%q was never asked:\n%s", pairs[0][0], screen)
	}
	return screen
}

// Answer is Converse for a person who reads each question, which is all that was printed since the last answer. The result has no echo of the answers.
func Answer(t testing.TB, cmd *exec.Cmd, reply func(question string) (answer string, expected bool)) string {
	t.Helper()
	// So wide that no text is wrapped.
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 500})
	if err != nil {
		t.Fatal(err)
	}
	// This is there to end a test that would hang.
	defer time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	defer func() { _, _ = terminal.Close(), cmd.Wait() }()
	var screen, question, echo string
	for buffer := make([]byte, 4096); ; {
		n, err := terminal.Read(buffer)
		question += strings.ReplaceAll(string(buffer[:n]), "\r", "")
		if err != nil {
			_ = cmd.Wait()
			return screen + strings.TrimPrefix(question, echo)
		} else if !strings.HasSuffix(question, "] > ") && !strings.HasSuffix(question, "[y/N] ") {
			continue
		}
		question = strings.TrimPrefix(question, echo)
		answer, expected := reply(question)
		if screen, question, echo = screen+question, "", answer; !expected {
			t.Fatalf("the last question was not expected:\n%s", screen)
		}
		if _, err := terminal.WriteString(answer + "\n"); err != nil {
			t.Fatal(err)
		}
	}
}
