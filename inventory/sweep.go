package inventory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// A Sweep is what was seen on a machine, ready to be compared with the inventory that guided it.
type Sweep struct {
	Result *scan.Result
	// Values has each key that was seen, by its fingerprint. They print as "[redacted]".
	Values map[string]rules.Value

	inventory *declarations
	store     *ledger.Store // a pointer, so that printing a Sweep does not show the key
	history   *ledger.Ledger
	started   time.Time
	// table is that of all agents. No caller has it, so none can have changed it.
	table func() *Report
}

// Sweep is scan.Sweep that also looks for what the inventory declares, and for the removed
// keys that the ledger in options.StateDir remembers. It leaves the ledger as it is.
func (inv *Inventory) Sweep(ctx context.Context, options scan.Options) (*Sweep, error) {
	store, err := ledger.Open(options.StateDir, options.FingerprintKey)
	if err != nil {
		return nil, err
	}
	history, err := store.Load()
	if err != nil {
		return nil, err
	}
	s := &Sweep{Values: map[string]rules.Value{}, inventory: &cmp.Or(inv, &Inventory{}).parsed, store: &store, started: time.Now().UTC()}
	s.setHistory(history)

	guide := declared.GuideOf(&options)
	for _, key := range guide.ToRemove {
		if history.Key(key.Fingerprint) == nil {
			history.Keys = append(history.Keys, &key)
		}
	}
	guideByHistory(history, hostfs.Absolute(options.Root), guide)
	s.inventory.guide(guide)
	options.StateDir, options.FingerprintKey, options.Rules = store.Dir, store.Key, slices.Concat(options.Rules, s.inventory.customRules())
	tell := options.Found
	options.Found = func(fingerprint string, value rules.Value) {
		if s.Values[fingerprint] = value; tell != nil {
			tell(fingerprint, value)
		}
	}
	if s.Result, err = scan.Sweep(ctx, options); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Sweep) setHistory(history *ledger.Ledger) {
	s.history, s.table = history, sync.OnceValue(func() *Report { return s.Diff(DiffOptions{}) })
}

// Diff makes the key table: each key that was seen or is declared, with its status. It reads and changes nothing.
func (s *Sweep) Diff(options DiffOptions) *Report {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	return s.inventory.diff(s.Result, s.history, options)
}

// Record tells the ledger what the sweep saw, as "keysweep scan" does. From then on a
// key to remove is found under any name, and is Reappeared if it goes and comes back.
func (s *Sweep) Record() error {
	seen := observe(s.table(), s.Result, s.started)
	for _, key := range s.history.Keys {
		if s.inventory.skipsCopyOf(key) {
			seen.Present[key.Fingerprint] = true
		}
	}
	return s.store.Update(func(l *ledger.Ledger) { l.Observe(seen) })
}

// Holds reports whether the sweep saw a key. A guessable value that is left only under other names is not that key.
func (s *Sweep) Holds(fingerprint string) bool {
	if slices.Contains(s.table().spared.UnderOtherNames, fingerprint) {
		return slices.ContainsFunc(s.table().Keys, func(row Row) bool {
			return row.Fingerprint == fingerprint && !row.OtherName && (len(row.Sightings) > 0 || row.Status == Ignored)
		})
	}
	_, seen := s.Values[fingerprint]
	return seen
}
