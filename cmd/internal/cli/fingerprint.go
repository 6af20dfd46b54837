package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

const maxValueSize = 64 << 10

func newFingerprintCommand(flags *sharedFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "fingerprint",
		Short: "Print the fingerprint of the value on standard input",
		Long: `Print the fingerprint that a sweep of this machine gives the value on standard
input. The line end is not part of the value. On a terminal it asks, and does
not show what you type.`,
		Example: `  doppler secrets get SLACK_BOT_TOKEN --plain | sudo keysweep fingerprint
  sudo keysweep fingerprint < id_ed25519`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return withHint(errors.New("fingerprint takes no argument"), "give the value on standard input: every user can read a command line")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(cmd); err != nil {
				return err
			}
			return printFingerprint(flags)
		},
	}
}

func printFingerprint(flags *sharedFlags) error {
	key, err := flags.fingerprintKey()
	if err != nil {
		return err
	}
	value, err := readValue(os.Stdin, "standard input")
	if err != nil {
		return err
	}
	if text := value.Reveal(); text != strings.TrimSpace(text) {
		fmt.Fprintln(os.Stderr, "keysweep: warning: the value starts or ends with a space, which counts here and not in a sweep")
	}
	out, err := flags.openOutput()
	if err != nil {
		return err
	}
	defer out.discard()
	return out.write(func(w io.Writer) error {
		fingerprint := secret.Fingerprint(key, asSwept(value))
		if flags.format == "json" {
			return json.NewEncoder(w).Encode(map[string]string{"fingerprint": fingerprint})
		}
		_, err := fmt.Fprintln(w, fingerprint)
		return err
	})
}

// asSwept gives a private key the one form that a sweep gives all its copies.
func asSwept(value secret.Value) secret.Value {
	if strings.HasPrefix(value.Reveal(), "-----BEGIN ") {
		if set, err := rules.New(); err == nil {
			if matches := set.Find([]byte(value.Reveal())); len(matches) == 1 {
				return matches[0].Value
			}
		}
	}
	return value
}

// readValue reads one secret, less its line end.
func readValue(from *os.File, name string) (secret.Value, error) {
	var data []byte
	var err error
	if term.IsTerminal(int(from.Fd())) {
		data, err = prompt(from)
	} else {
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxValueSize+1))
	}
	text := strings.Trim(string(data), "\r\n")
	switch {
	case err != nil:
		return secret.Value{}, fmt.Errorf("reading %s: %w", name, err)
	case len(data) > maxValueSize:
		return secret.Value{}, fmt.Errorf("%s has more than %d KiB, which is no single value", name, maxValueSize>>10)
	case text == "":
		return secret.Value{}, fmt.Errorf("%s is empty", name)
	}
	return secret.New(text), nil
}

// prompt reads in raw mode, where Ctrl-C is a key and so cannot leave the terminal without its echo.
func prompt(terminal *os.File) ([]byte, error) {
	before, err := term.MakeRaw(int(terminal.Fd()))
	if err != nil {
		return nil, err
	}
	defer func() { _ = term.Restore(int(terminal.Fd()), before) }()
	line, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{terminal, os.Stderr}, "").ReadPassword("Value (not shown): ")
	if errors.Is(err, io.EOF) {
		_, err = fmt.Fprint(os.Stderr, "\r\n")
	}
	return []byte(line), err
}
