// Package state keeps what keysweep remembers between runs, in its state folder.
package state

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
)

// KeyPath returns the path of the fingerprint key in the state folder dir.
func KeyPath(dir string) string { return filepath.Join(dir, "fingerprint.key") }

// DefaultDir returns the state folder of the invoking user.
func DefaultDir() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/lib/keysweep", nil
	}
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "keysweep"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot choose a default state folder: %w", err)
	}
	return filepath.Join(home, ".local/state/keysweep"), nil
}

// MakeDir makes the state folder if need be, and checks that it can be trusted.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return hostfs.CheckTrusted(dir)
}

// FingerprintKey returns the key in dir, making the folder and the key on first use.
func FingerprintKey(dir string) ([]byte, error) {
	if err := MakeDir(dir); err != nil {
		return nil, err
	}
	name := KeyPath(dir)
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(name); err == nil {
			info, err = os.Stat(name)
		}
	}
	if err != nil {
		return nil, err
	}
	// A new key in place of a damaged one would change every fingerprint unnoticed.
	damaged := fmt.Errorf("%q is damaged: it should hold %d hex digits; restore it from a backup, or delete it to start over with new fingerprints", name, 2*secret.KeySize)
	if !info.Mode().IsRegular() || info.Size() > 1<<10 {
		return nil, damaged
	}
	if err := hostfs.CheckTrusted(name); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != secret.KeySize {
		return nil, damaged
	}
	return key, nil
}

// createKey links a finished file into place, so that two first runs agree on
// one key and a crash leaves no half of one.
func createKey(name string) error {
	draft, err := os.CreateTemp(filepath.Dir(name), ".key-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	key := make([]byte, secret.KeySize)
	_, _ = rand.Read(key) // documented never to fail
	_, err = fmt.Fprintf(draft, "%x\n", key)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
