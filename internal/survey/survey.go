// Package survey runs one sweep against an inventory and the ledger.
package survey

import (
	"context"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// A Survey is what one sweep saw.
type Survey struct {
	// Report is the table of all agents.
	Report *inventory.Report
	Result *scan.Result
	// Values has each value by its fingerprint.
	Values map[string]secret.Value
	// Rights, if set, goes into the tables that For makes.
	Rights map[string]inventory.Rights

	inventory *inventory.Inventory
	history   *ledger.Ledger
	store     ledger.Store
	started   time.Time
}

// Take sweeps, guided by inv, which may be nil, and by the ledger in store. It
// also looks for expected, which are keys to remove that are known from elsewhere.
func Take(ctx context.Context, inv *inventory.Inventory, store ledger.Store, options scan.Options, expected ...ledger.Key) (*Survey, error) {
	history, err := store.Load()
	if err != nil {
		return nil, err
	}
	for _, key := range expected {
		if history.Key(key.Fingerprint) == nil {
			history.Keys = append(history.Keys, &key)
		}
	}
	s := &Survey{Values: map[string]secret.Value{}, inventory: inv, history: history, store: store, started: time.Now().UTC()}
	inv.Guide(&options, history)
	options.Found = func(fingerprint string, value secret.Value) { s.Values[fingerprint] = value }
	if s.Result, err = scan.Sweep(ctx, options); err != nil {
		return nil, err
	}
	s.Report = s.For("")
	return s, nil
}

// For makes the table of one agent.
func (s *Survey) For(agent string) *inventory.Report {
	return inventory.Diff(s.inventory, s.Result, inventory.DiffOptions{Now: time.Now(), Agent: agent, History: s.history, Rights: s.Rights})
}

// Fingerprints returns those of all the values that the ledger has under a row's entry.
func (s *Survey) Fingerprints(row inventory.Row) (all []string) {
	for _, k := range s.history.Keys {
		if k.Is(ledger.Declaration{Agent: row.Agent, Name: row.Name}) {
			all = append(all, k.Fingerprint)
		}
	}
	return all
}

// Holds reports whether the sweep saw a key. A guessable value that is left only under other names is not that key.
func (s *Survey) Holds(fingerprint string) bool {
	if slices.Contains(s.Report.Spared().UnderOtherNames, fingerprint) {
		return slices.ContainsFunc(s.Report.Keys, func(row inventory.Row) bool {
			return row.Fingerprint == fingerprint && !row.OtherName && (len(row.Sightings) > 0 || row.Status == inventory.Ignored)
		})
	}
	_, seen := s.Values[fingerprint]
	return seen
}

// Record tells the ledger what the sweep saw.
func (s *Survey) Record() error {
	seen := observe(s.Report, s.Result, s.started)
	return s.store.Update(func(l *ledger.Ledger) { l.Observe(seen) })
}

// observe says what the ledger is to learn from a table of all agents.
func observe(report *inventory.Report, result *scan.Result, started time.Time) ledger.Observation {
	o := ledger.Observation{
		Root: report.Coverage.Root, Started: started, Present: map[string]bool{}, Kept: map[string]bool{}, Reappeared: map[string]bool{},
		Conclusive: report.Inventory != "" && report.Coverage.Memory && len(report.KeyGaps()) == 0, Deep: report.Coverage.Deep,
		Namesakes: report.Spared().Namesakes,
	}
	keys := map[string]scan.Key{}
	for _, key := range result.Keys {
		keys[key.Fingerprint], o.Present[key.Fingerprint] = key, true
	}
	for _, fingerprint := range report.Spared().UnderOtherNames {
		o.Present[fingerprint] = false // unless the key's own row says so
	}
	for _, row := range report.Keys {
		if row.OtherName {
			continue
		}
		declared := ledger.Declaration{Agent: row.Agent, Name: row.Name, Action: row.Action}
		switch row.Status {
		case inventory.Pending, inventory.Reappeared, inventory.Ignored:
			key := keys[row.Fingerprint]
			o.ToRemove = append(o.ToRemove, ledger.Key{Fingerprint: row.Fingerprint, Declaration: declared, Kind: row.Kind, Trace: key.Trace, Paths: filesOf(key)})
			o.Present[row.Fingerprint] = row.Status != inventory.Ignored // a copy that nobody can edit does not hold the record up
			o.Reappeared[row.Fingerprint] = row.Status == inventory.Reappeared
		case inventory.Expected, inventory.Misplaced, inventory.Expired:
			o.Kept[row.Fingerprint] = true
		case inventory.Gone:
			o.Gone = append(o.Gone, declared)
		}
	}
	return o
}

func filesOf(key scan.Key) (paths []string) {
	for _, s := range key.Sightings {
		if s.PID == 0 {
			paths = append(paths, s.Path)
		}
	}
	return slices.Compact(paths)
}
