// Package index remembers in which files a sweep has found nothing, and what it looked for,
// so that neither a later stage nor a later sweep reads them again for the same.
//
// It holds no value and no path. Each entry is a fact about one state of one file, so
// an index that is old, partial or missing costs time and never changes a result.
package index

import (
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"time"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// An Index is safe for concurrent use. The zero value is not usable.
type Index struct {
	// Origin says how it was found on the disk.
	Origin Origin

	mu      sync.Mutex
	entries map[Key]Entry
	parts   map[Key]*Parts
	// searches has the needles of each Search. Those below loaded came from the disk.
	searches []Needles
	loaded   int
	births   map[uint64]birth
	// horizon is later than the last change to any file that was loaded.
	horizon time.Time

	now     time.Time
	refresh budget
	salt    [sha256.Size]byte
	// file is empty, and the ciphers are nil, for one that is not stored.
	file           string
	rules          string
	sealer, hasher cipher.AEAD
}

// An Origin is how an index came about.
type Origin string

// The origins. A temporary index has none.
const (
	Loaded  Origin = "used"
	Missing Origin = "new"
	// Outdated is for an index that another build of the program, or other rules, have made.
	Outdated Origin = "outdated"
	Damaged  Origin = "damaged"
)

// Temporary returns an index for the stages of one sweep.
func Temporary(secret []byte, now time.Time) *Index {
	return &Index{
		entries: map[Key]Entry{}, parts: map[Key]*Parts{}, births: map[uint64]birth{}, searches: []Needles{nil}, loaded: 1,
		now: now, refresh: fullBudget, salt: derive(secret, "keys"),
	}
}

// IsStored reports whether the index outlasts the sweep.
func (x *Index) IsStored() bool { return x.file != "" }

// A Key is a keyed hash, which the owner of a file can neither compute nor collide with.
type Key [12]byte

// KeyOf names a state of a file, as it is reached and read in the way that words say.
// The owner can set its size and mtime, but not its inode or ctime.
func (x *Index) KeyOf(info hostfs.Info, words ...string) Key {
	text := append(make([]byte, 0, 512), x.salt[:]...)
	for _, number := range [...]uint64{info.Device, info.Inode, uint64(info.Size), uint64(info.Changed)} {
		text = binary.LittleEndian.AppendUint64(text, number)
	}
	for _, word := range words {
		text = append(binary.AppendUvarint(text, uint64(len(word))), word...)
	}
	sum := sha256.Sum256(text)
	return Key(sum[:])
}

// An Entry is what is known of one state of a file.
type Entry struct {
	// Read is when its bytes were last all read, in Unix seconds.
	Read uint32
	// Search found nothing in it, and nor did the rules. It is None if either did.
	Search Search
	Flags  Flags
}

// Flags say more of an Entry.
type Flags uint8

// The flags.
const (
	// Quiet says that no change to the file can leave its ctime alone. Only such entries are stored.
	Quiet Flags = 1 << iota
	// Program is for a file that was passed over as a large program, and HasProgram for one with a member that was.
	Program
	HasProgram
	// HasSettings says that the reading asked whether a name or a value is declared, so a new one could change its result.
	HasSettings
	// Met says that this sweep has come to the file, and Unchanged that it has not read it.
	Met
	Unchanged
)

// Has reports whether the entry has a flag.
func (e Entry) Has(flag Flags) bool { return e.Flags&flag != 0 }

// Get returns the entry of a key. That is the zero Entry if there is none, or it is time to read the file afresh.
func (x *Index) Get(key Key, size int64) Entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	entry, ok := x.entries[key]
	if ok && !entry.Has(Met) && x.isDue(key, entry, size) {
		delete(x.entries, key)
		return Entry{}
	}
	return entry
}

// Put records what this sweep knows of a file.
func (x *Index) Put(key Key, entry Entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	entry.Flags |= Met
	x.entries[key] = entry
}

// Now is the Read of a file that this sweep reads.
func (x *Index) Now() uint32 { return uint32(x.now.Unix()) }

// OldestRead returns when the file that this sweep has taken on trust for longest was read.
func (x *Index) OldestRead() time.Time {
	x.mu.Lock()
	defer x.mu.Unlock()
	oldest := x.Now()
	for _, entry := range x.entries {
		if entry.Has(Met) {
			oldest = min(oldest, entry.Read)
		}
	}
	return time.Unix(int64(oldest), 0).UTC()
}
