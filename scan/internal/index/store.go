package index

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/state"
)

// The file is one AES-GCM message, which also shows any damage: a header in gob, and then the entries.
// It needs no version, as an index holds only for the build that has made it.
type header struct {
	Rules    string
	Horizon  time.Time
	Searches []Needles
	Parts    map[Key]*Parts
	Births   map[uint64]birth
}

const entrySize = len(Key{}) + 6

// derive gives each use a key of its own. No value starts with a zero byte, so none is a fingerprint.
func derive(secret []byte, use string) [sha256.Size]byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("\x00index " + use))
	return [sha256.Size]byte(mac.Sum(nil))
}

func newCipher(secret []byte, use string, mode func(cipher.Block) (cipher.AEAD, error)) (cipher.AEAD, error) {
	key := derive(secret, use)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return mode(block)
}

// Open reads the index of one root from the state folder. It starts anew if that
// is missing or damaged, or was made with other rules. rules is any text that changes when they do.
func Open(stateDir string, secret []byte, root, rules string, now time.Time) *Index {
	x := Temporary(secret, now)
	sealer, sealerErr := newCipher(secret, "file", cipher.NewGCMWithRandomNonce)
	hasher, hasherErr := newCipher(secret, "chunks", cipher.NewGCM)
	if sealerErr != nil || hasherErr != nil { // only where the system forbids these ciphers
		return x
	}
	name, digest := derive(secret, "root "+root), derive(secret, "rules "+rules)
	x.file, x.rules, x.sealer, x.hasher = filepath.Join(stateDir, fmt.Sprintf("index-%x", name[:4])), string(digest[:]), sealer, hasher
	x.Origin = x.load()
	return x
}

func (x *Index) load() Origin {
	data, err := os.ReadFile(x.file)
	if errors.Is(err, fs.ErrNotExist) {
		return Missing
	}
	if data, err = x.sealer.Open(data[:0], nil, data, nil); err != nil {
		return Damaged
	}
	var h header
	rest := bytes.NewBuffer(data)
	if gob.NewDecoder(rest).Decode(&h) != nil || h.Rules != x.rules {
		return Outdated
	}
	x.horizon, x.searches, x.loaded = h.Horizon, append(x.searches, h.Searches...), 1+len(h.Searches)
	maps.Copy(x.parts, h.Parts)
	maps.Copy(x.births, h.Births)
	x.entries = make(map[Key]Entry, rest.Len()/entrySize)
	for record := range slices.Chunk(rest.Bytes(), entrySize) {
		fields := record[len(Key{}):]
		x.entries[Key(record)] = Entry{binary.LittleEndian.Uint32(fields), Search(fields[4]), Flags(fields[5])}
	}
	return Loaded
}

// Save stores the index. horizon is later than the last change to any Quiet file. After a
// sweep of everything, finished drops the files that it has not met.
func (x *Index) Save(horizon time.Time, finished bool) error {
	if !x.IsStored() {
		return nil
	}
	lock, err := state.Lock(filepath.Dir(x.file), "index", false)
	if errors.Is(err, state.ErrLocked) { // another sweep's will do as well
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	data, err := x.encode(horizon, finished)
	if err != nil {
		return err
	}
	return state.Replace(x.file, x.sealer.Seal(data[:0], nil, data, nil), 0o600)
}

func (x *Index) encode(horizon time.Time, finished bool) ([]byte, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	keeps := func(entry Entry) bool {
		return entry.Has(Quiet) && (entry.Has(Met) || !finished && !x.hasExpired(entry))
	}
	var used Searches
	for _, entry := range x.entries {
		if keeps(entry) {
			used |= 1 << entry.Search
		}
	}
	h := header{Rules: x.rules, Horizon: horizon, Parts: map[Key]*Parts{}, Births: maps.Clone(x.births)}
	maps.DeleteFunc(h.Births, func(_ uint64, b birth) bool { return finished && !b.met })
	if x.horizon.After(horizon) {
		h.Horizon = x.horizon
	}
	for place, parts := range x.parts {
		if parts.met || !finished {
			h.Parts[place] = &Parts{File: parts.File, Chunks: slices.Clone(parts.Chunks), Members: parts.Members, Search: parts.Search}
		}
	}
	h.eachSearch(func(search *Search) { used |= 1 << *search })
	var numbers [MaxSearches]Search
	h.Searches, numbers = x.renumber(used)
	h.eachSearch(func(search *Search) { *search = numbers[*search] })

	var buffer bytes.Buffer
	if err := gob.NewEncoder(&buffer).Encode(h); err != nil {
		return nil, err
	}
	data := slices.Grow(buffer.Bytes(), len(x.entries)*entrySize+x.sealer.Overhead())
	for key, entry := range x.entries {
		if keeps(entry) {
			data = binary.LittleEndian.AppendUint32(append(data, key[:]...), entry.Read)
			data = append(data, byte(numbers[entry.Search]), byte(entry.Flags&^(Met|Unchanged)))
		}
	}
	return data, nil
}

func (h *header) eachSearch(visit func(*Search)) {
	for _, parts := range h.Parts {
		visit(&parts.Search)
		for i := range parts.Chunks {
			visit(&parts.Chunks[i].Search)
		}
	}
}
