package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/secret"
)

const maxValueSize = 64 << 10

func readValueFile(path, name string) (secret.Value, error) {
	file, err := os.Open(path)
	if err != nil {
		return secret.Value{}, fmt.Errorf("%s: %w", name, err)
	}
	defer file.Close()
	return readValue(file, name)
}

// readValue reads one secret, less its line end.
func readValue(from *os.File, name string) (secret.Value, error) {
	var data []byte
	var err error
	if term.IsTerminal(int(from.Fd())) {
		data, err = prompt(from, "Value (not shown): ")
	} else {
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxValueSize+1))
	}
	text := strings.Trim(string(data), "\r\n")
	switch {
	case err != nil:
		return secret.Value{}, fmt.Errorf("reading %s: %w", name, err)
	case len(data) > maxValueSize:
		return secret.Value{}, fmt.Errorf("%s has more than %d KiB, which is too large for a single value", name, maxValueSize>>10)
	case text == "":
		return secret.Value{}, fmt.Errorf("%s is empty", name)
	}
	return secret.New(text), nil
}

// prompt reads in raw mode, where Ctrl-C is a key and so cannot leave the terminal without its echo.
func prompt(terminal *os.File, question string) ([]byte, error) {
	before, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(terminal.Fd()), before) }()
	line, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{terminal, os.Stderr}, "").ReadPassword(question)
	if errors.Is(err, io.EOF) {
		_, err = fmt.Fprint(os.Stderr, "\r\n")
	}
	return []byte(line), err
}
