package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state"
)

const formatVersion = 1

// stored is the file. The checksum is of Ledger as compact JSON.
type stored struct {
	Version  int             `json:"version"`
	KeyID    string          `json:"key_id"`
	Checksum string          `json:"checksum"`
	Ledger   json.RawMessage `json:"ledger"`
}

// A Store is the ledger of a state folder, with the fingerprint key that it was made under.
type Store struct {
	Dir string
	Key []byte
}

// Open returns the Store in dir, or in the invoking user's state folder if dir is empty.
// Unless a key is given it takes the one there. It makes the folder and that key on first use.
func Open(dir string, key []byte) (s Store, err error) {
	if s = (Store{dir, key}); dir == "" {
		s.Dir, err = state.DefaultDir()
	}
	if err != nil {
		return s, err
	} else if key != nil {
		return s, state.MakeDir(s.Dir)
	}
	// A new key beside a ledger would be of no use, and would be in the way of the right one.
	if _, err := os.Stat(state.KeyPath(s.Dir)); errors.Is(err, fs.ErrNotExist) && hostfs.IDOf(s.Path()) != (hostfs.ID{}) {
		return s, fmt.Errorf("the fingerprint key %q is missing, and the ledger cannot recognise removed keys without it; restore it from a backup", state.KeyPath(s.Dir))
	}
	s.Key, err = state.FingerprintKey(s.Dir)
	return s, err
}

// Path returns the path of the ledger's file.
func (s Store) Path() string { return filepath.Join(s.Dir, "ledger.json") }

// markerPath is an empty file that tells a lost ledger from one that never was.
func (s Store) markerPath() string { return filepath.Join(s.Dir, "ledger.exists") }

func (s Store) damaged(how string) error {
	return fmt.Errorf("the ledger %q %s; restore it from a backup, or delete it and %q to start over without the history of removed keys", s.Path(), how, s.markerPath())
}

// Load returns the ledger. A damaged or lost one is an error, never an empty history.
func (s Store) Load() (*Ledger, error) {
	_, markerErr := os.Stat(s.markerPath())
	switch err := hostfs.CheckTrusted(s.Path()); {
	case errors.Is(err, fs.ErrNotExist) && markerErr == nil:
		return nil, s.damaged("is missing")
	case errors.Is(err, fs.ErrNotExist):
		return &Ledger{}, nil
	case err != nil:
		return nil, err
	}
	data, err := os.ReadFile(s.Path())
	if err != nil {
		return nil, err
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	var file stored
	var l Ledger
	switch err := json.Unmarshal(data, &file); {
	case file.Version > formatVersion:
		return nil, fmt.Errorf("the ledger %q has version %d, written by a newer keysweep; upgrade keysweep", s.Path(), file.Version)
	case err != nil || file.Version < formatVersion || file.Checksum != checksum(file.Ledger) || json.Unmarshal(file.Ledger, &l) != nil:
		return nil, s.damaged("is damaged or has been edited")
	case file.KeyID != secret.KeyID(s.Key):
		return nil, fmt.Errorf("the ledger %q was made with another fingerprint key, so it cannot recognise removed keys; restore the original fingerprint.key", s.Path())
	}
	return &l, nil
}

func checksum(ledger json.RawMessage) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, ledger) // what is not JSON gets a checksum that nothing matches
	return fmt.Sprintf("%x", sha256.Sum256(compact.Bytes()))
}

// Update changes the ledger under a lock, and writes it if it differs.
func (s Store) Update(change func(*Ledger)) error {
	lock, err := state.Lock(s.Dir, "ledger", true)
	if err != nil {
		return err
	}
	defer lock.Close()
	l, err := s.Load()
	if err != nil {
		return err
	}
	before, _ := json.Marshal(l) // it has nothing that cannot be marshalled
	change(l)
	after, _ := json.Marshal(l)
	if bytes.Equal(before, after) {
		return nil
	}
	data, _ := json.MarshalIndent(stored{formatVersion, secret.KeyID(s.Key), checksum(after), after}, "", "  ")
	if err := state.Replace(s.Path(), append(data, '\n'), 0o600); err != nil {
		return err
	}
	return os.WriteFile(s.markerPath(), nil, 0o600)
}
