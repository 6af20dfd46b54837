package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/rules"
)

type fingerprintFlags struct {
	*sharedFlags
	retireAs, toForget string
}

func newFingerprintCommand(shared *sharedFlags) *cobra.Command {
	f := &fingerprintFlags{sharedFlags: shared}
	cmd := &cobra.Command{
		Use:   "fingerprint",
		Short: "Print the fingerprint of a key's value, read from standard input",
		Long: `Read a key's value from standard input and print its fingerprint, for use in an
inventory. It is the same fingerprint that a sweep of this machine shows. A trailing
newline is ignored. On a terminal, it prompts for the value and hides what you type.

--retire and --forget edit the ledger, which is keysweep's record of removed keys.`,
		Example: `  doppler secrets get SLACK_BOT_TOKEN --plain | sudo keysweep fingerprint
  sudo keysweep fingerprint --retire GITHUB_TOKEN
  sudo keysweep fingerprint --forget 9d41c07be2aa3f10`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return withHint(errors.New("fingerprint takes no argument"), "give the value on standard input, because every user can read a command line")
			}
			return nil
		},
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.retireAs, "retire", "", "also record the value in the ledger as a removed key called `NAME`, so that sweeps report it if it comes back")
	cmd.Flags().StringVar(&f.toForget, "forget", "", "delete the key with this `FINGERPRINT` from the ledger; the change is recorded in the audit log")
	cmd.MarkFlagsMutuallyExclusive("retire", "forget")
	return cmd
}

func (f *fingerprintFlags) run(cmd *cobra.Command, _ []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	store, err := f.openState()
	if err != nil {
		return err
	}
	if cmd.Flag("forget").Changed {
		return f.forget(store)
	}
	value, err := readValue(os.Stdin, "standard input")
	if err != nil {
		return err
	}
	if text := value.Reveal(); text != strings.TrimSpace(text) {
		const cause = "the value starts or ends with a space; a sweep ignores such spaces, so it would show a different fingerprint"
		if cmd.Flag("retire").Changed {
			return withHint(errors.New(cause), "nothing was recorded; give the value without the space")
		}
		warn(errors.New(cause))
	}
	out, err := f.openOutput()
	if err != nil {
		return err
	}
	defer out.discard()
	value, kind := asSwept(value)
	if cmd.Flag("retire").Changed {
		if err := f.retire(store, value, kind); err != nil {
			return err
		}
	}
	return out.write(func(w io.Writer) error {
		fingerprint := secret.Fingerprint(store.Key, value)
		if f.format == "json" {
			return json.NewEncoder(w).Encode(map[string]string{"fingerprint": fingerprint})
		}
		_, err := fmt.Fprintln(w, fingerprint)
		return err
	})
}

// asSwept returns a value's kind, and gives a private key the one form that a sweep gives all its copies.
func asSwept(value secret.Value) (secret.Value, string) {
	if set, err := rules.New(); err == nil {
		text := value.Reveal()
		if found := set.Find([]byte(text)); len(found) == 1 && (found[0].Value.Reveal() == text || strings.HasPrefix(text, "-----BEGIN ")) {
			return found[0].Value, found[0].Kind
		}
	}
	return value, rules.KindSecret
}
