package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/keysweep/keysweep/internal/doppler/fallback"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/scan/internal/expiry"
)

const listedPaths = 5

// A holder is a file, or one part of a process. Its Sighting lacks only the line and the field.
type holder struct {
	Sighting
	// key and file are set for a file that has a path.
	key     fileKey
	file    hostfs.ID
	changed time.Time
	// unlikely says that only the walk of the whole disk led to it.
	unlikely bool
}

func (h holder) gap() Gap { return Gap{Path: h.Path, PID: h.PID} }

type holderKey struct {
	file    fileKey
	pid     int
	source  Source
	deleted string
}

type holding struct {
	holder
	extract.Result
	// size is what it takes of its pool.
	pool *pool
	size int
}

// A tally is all that a sweep has seen so far. It is safe for concurrent use.
type tally struct {
	mu       sync.Mutex
	holdings map[holderKey]*holding
	gaps     map[Gap]bool
	skipped  map[string]*Skip
	folders  map[string]bool
	unread   map[string]bool
	files    int
	bytes    int64
	memory   int64
	// The unchanged files are among the others.
	unchangedFiles int
	unchangedBytes int64

	settings, texts pool
	// reserved counts the places of each wanted key, and wanted has the key of each such value.
	reserved map[string]int
	wanted   map[string]string

	queued  map[target]bool
	pending []target
	claims  map[fileKey]map[claim]bool
	// ownersSpent counts the claims that were gathered past limits.Owners.
	ownersSpent int
	aliases     map[fileKey][]string
	units       []fileKey
	readers     map[string]string
	skipReaders map[string][]string
	agents      []Agent
	access      []Access
	// lives is by value.
	lives map[string]expiry.Expiry

	clues      fallback.Clues
	caches     []*cache
	cacheBytes int
}

func newTally() *tally {
	return &tally{
		holdings: map[holderKey]*holding{}, gaps: map[Gap]bool{}, skipped: map[string]*Skip{}, folders: map[string]bool{}, unread: map[string]bool{},
		reserved: map[string]int{}, wanted: map[string]string{},
		queued: map[target]bool{}, claims: map[fileKey]map[claim]bool{}, aliases: map[fileKey][]string{},
	}
}

func (t *tally) lock() (unlock func()) {
	t.mu.Lock()
	return t.mu.Unlock
}

func (t *tally) keep(h holder, extracted *extract.Result) {
	if len(extracted.Values) == 0 && extracted.Cuts() == 0 {
		return
	}
	defer t.lock()()
	key := holderKey{file: h.key}
	if h.key.path == "" {
		key = holderKey{pid: h.PID, source: h.Source, deleted: h.Path}
	}
	held, known := t.holdings[key]
	if !known {
		held = &holding{holder: h, pool: t.poolOf(h)}
	} else if held.Tool == "" && (h.Tool != "" || held.Role == places.Other) && len(extracted.Values) > 0 { // a pointer has told what the file is
		held.holder = h
	}
	held.Merge(extracted)
	for _, err := range held.Cuts().Gaps() {
		t.addGap(h.gap().because(err))
	}
	if t.reserve(held); !held.pool.fit(held) {
		t.addGap(tooManyFindings)
	}
	if !known && len(held.Values) > 0 {
		t.holdings[key], held.pool.holdings = held, append(held.pool.holdings, held)
	}
}

// values returns each value that has been found, but for the runtimes' own tokens.
func (t *tally) values() []secret.Value {
	defer t.lock()()
	own := t.ownTokens()
	return slices.DeleteFunc(t.distinctValues(), func(value secret.Value) bool { return own[value.Reveal()] })
}

func (t *tally) distinctValues() (all []secret.Value) {
	for _, held := range t.holdings {
		for _, found := range held.Values {
			if found.Kind != KindSealedCache && found.Kind != KindSealedStore { // a stand-in is written nowhere
				all = append(all, found.Value)
			}
		}
	}
	compare := func(a, b secret.Value) int { return strings.Compare(a.Reveal(), b.Reveal()) }
	slices.SortFunc(all, compare)
	return slices.CompactFunc(all, func(a, b secret.Value) bool { return compare(a, b) == 0 })
}

func (t *tally) gap(g Gap) {
	defer t.lock()()
	t.addGap(g)
}

func (t *tally) addGap(g Gap) {
	if len(t.gaps) >= limits.Gaps && (g.Path != "" || g.PID != 0) {
		g = Gap{Code: gapcode.Limit, Reason: fmt.Sprintf("more than %d gaps; the rest are not listed", limits.Gaps)}
	}
	t.gaps[g] = true
}

func (g Gap) because(err error) Gap {
	g.Code, g.Reason = gapcode.Of(err), hostfs.Reason(err)
	return g
}

// failed records err as a gap, unless it says that nothing is there. The end of
// the sweep's context is one gap for the whole.
func (t *tally) failed(where Gap, err error) {
	if err != nil && !hostfs.Absent(err) && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded) {
		t.gap(where.because(err))
	}
}

func (t *tally) skip(what, name string) {
	defer t.lock()()
	skip := cmp.Or(t.skipped[what], &Skip{What: what})
	if t.skipped[what] = skip; slices.Contains(skip.Paths, name) {
		return
	}
	if skip.Count++; len(skip.Paths) < listedPaths {
		skip.Paths = append(skip.Paths, name)
	}
}

func (t *tally) walked(folder string) {
	defer t.lock()()
	t.folders[folder] = true
}

func (t *tally) wasWalked(folder string) bool {
	defer t.lock()()
	return t.folders[folder]
}

func (t *tally) count(size int64) {
	defer t.lock()()
	t.files, t.bytes = t.files+1, t.bytes+size
}

func (t *tally) countUnchanged(size int64) {
	defer t.lock()()
	t.files, t.bytes = t.files+1, t.bytes+size
	t.unchangedFiles, t.unchangedBytes = t.unchangedFiles+1, t.unchangedBytes+size
}

// countReadAfterAll is for an unchanged file that a new value leads back to.
func (t *tally) countReadAfterAll(size int64) {
	defer t.lock()()
	t.unchangedFiles, t.unchangedBytes = t.unchangedFiles-1, t.unchangedBytes-size
}

func (t *tally) countMemory(size int64) {
	defer t.lock()()
	t.memory += size
}

func (t *tally) progress() (files int, bytes int64) {
	defer t.lock()()
	return t.files, t.bytes + t.memory
}

func (t *tally) queue(next target) {
	defer t.lock()()
	if len(t.queued) >= limits.Targets {
		t.addGap(Gap{Code: gapcode.Limit, Reason: fmt.Sprintf("more than %d links and pointers; the rest were not followed", limits.Targets)})
	} else if !t.queued[next] {
		t.queued[next], t.pending = true, append(t.pending, next)
	}
}

// takePending returns the queued targets, in an order that does not depend on the workers.
func (t *tally) takePending() []target {
	defer t.lock()()
	taken := t.pending
	t.pending = nil
	slices.SortStableFunc(taken, func(a, b target) int {
		return cmp.Or(strings.Compare(a.view.id, b.view.id), int(b.Extent-a.Extent), strings.Compare(a.Path, b.Path), strings.Compare(b.Usual, a.Usual))
	})
	return taken
}

func (t *tally) claim(key fileKey, c claim) {
	if c == (claim{}) {
		return
	}
	defer t.lock()()
	if t.claims[key] == nil {
		t.claims[key] = map[claim]bool{}
	}
	t.claims[key][c] = true
}

func (t *tally) noteUnit(file fileKey) {
	defer t.lock()()
	t.units = append(t.units, file)
}

func (t *tally) alias(key fileKey, link string) {
	defer t.lock()()
	if len(t.aliases[key]) < limits.Locations {
		t.aliases[key] = append(t.aliases[key], link)
	}
}

func (t *tally) addClues(clues *fallback.Clues) {
	defer t.lock()()
	t.clues.Merge(clues)
}

func (t *tally) addCache(c *cache, size int) error {
	defer t.lock()()
	if slices.ContainsFunc(t.caches, func(other *cache) bool { return other.holder.key == c.holder.key }) {
		return nil
	}
	const overhead = 16 << 10 // so that the number of files is bounded too
	if t.cacheBytes += size + overhead; t.cacheBytes > limits.CacheBytes {
		return gapcode.Errorf(gapcode.Limit, "too many Doppler caches to open")
	}
	t.caches = append(t.caches, c)
	return nil
}
