// Package undofile keeps what a run has taken away, encrypted to people who are not on the machine.
package undofile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"filippo.io/age"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/revoke/internal/safewrite"
)

const formatVersion = 1

// A Part is one undo file. A run has another for each time that it is taken up, or a file changes under it.
type Part struct {
	Version int     `json:"version"`
	Run     string  `json:"run"`
	Entries []Entry `json:"entries"`
}

// An Entry is what one step takes away: a Secret or a File. A Key belongs to no step.
type Entry struct {
	Step   int     `json:"step"`
	Secret *Secret `json:"secret,omitempty"`
	File   *File   `json:"file,omitempty"`
	Key    *Key    `json:"key,omitempty"`
}

// A Key is a value as its issuer wants it, for revoking it later.
type Key struct {
	Fingerprint string `json:"fingerprint"`
	Kind        string `json:"kind"`
	Value       []byte `json:"value"`
	ID          string `json:"id,omitempty"`
	Session     string `json:"session,omitempty"`
}

// A Secret was in Doppler.
type Secret struct {
	APIHost    string         `json:"api_host,omitempty"`
	Scope      declared.Scope `json:"scope"`
	Name       string         `json:"name"`
	Raw        string         `json:"raw"`
	Visibility string         `json:"visibility,omitempty"`
	Note       string         `json:"note,omitempty"`
	Type       string         `json:"type,omitempty"`
}

// A File was removed, or replaced by After, or overwritten with Patches.
type File struct {
	// Path is bytes, as a name need not be UTF-8.
	Path    []byte         `json:"path"`
	Format  string         `json:"format,omitempty"`
	Meta    safewrite.Meta `json:"meta"`
	Removed bool           `json:"removed,omitempty"`
	// Cache says that a newer file in its place is as good.
	Cache   bool    `json:"cache,omitempty"`
	Before  []byte  `json:"before,omitempty"`
	After   []byte  `json:"after,omitempty"`
	Patches []Patch `json:"patches,omitempty"`
}

// A Patch put New in the place of Old.
type Patch struct {
	Offset int64  `json:"offset"`
	Old    []byte `json:"old"`
	New    []byte `json:"new"`
}

// Format keeps values out of anything printed.
func (e Entry) Format(f fmt.State, _ rune) { _, _ = fmt.Fprintf(f, "what step %d took away", e.Step) }

// Path returns the name of a part, counted from 1, in a run's folder.
func Path(runDir string, part int) string {
	return filepath.Join(runDir, fmt.Sprintf("undo-%d.age", part))
}

// Paths returns the parts that a run's folder has.
func Paths(runDir string) (names []string) {
	files, _ := os.ReadDir(runDir)
	for _, file := range files {
		if matched, _ := filepath.Match("undo-*.age", file.Name()); matched {
			names = append(names, filepath.Join(runDir, file.Name()))
		}
	}
	return names
}

// Write adds a part to a run's folder, whole and synced, and returns its number.
func Write(runDir string, recipients []age.Recipient, entries []Entry) (part int, err error) {
	for part = 1; ; part++ {
		if _, err := os.Lstat(Path(runDir, part)); err != nil {
			break
		}
	}
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, recipients...)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(json.NewEncoder(w).Encode(Part{formatVersion, filepath.Base(runDir), entries}), w.Close()); err != nil {
		return 0, err
	}
	return part, state.Replace(Path(runDir, part), sealed.Bytes(), 0o600)
}

// Read opens a part.
func Read(runDir string, number int, identities []age.Identity) (*Part, error) {
	name := Path(runDir, number)
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var part Part
	var data []byte
	plain, err := age.Decrypt(file, identities...)
	if err == nil {
		data, err = io.ReadAll(plain)
	}
	_, wrongKey := errors.AsType[*age.NoIdentityMatchError](err)
	switch {
	case wrongKey:
		return nil, fmt.Errorf("%q was not encrypted to this key; give the private key of one of the run's undo recipients", name)
	case err != nil || json.Unmarshal(data, &part) != nil || part.Version < formatVersion:
		return nil, fmt.Errorf("%q is damaged; restore it from a backup", name)
	case part.Version > formatVersion:
		return nil, fmt.Errorf("%q has version %d, written by a newer keysweep; upgrade keysweep", name, part.Version)
	case part.Run != filepath.Base(runDir):
		return nil, fmt.Errorf("%q belongs to another run", name)
	}
	return &part, nil
}
