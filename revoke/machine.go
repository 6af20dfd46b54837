package revoke

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/doppler"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// A Machine is where keys are removed.
type Machine struct {
	Inventory *inventory.Inventory
	// Installed is the machine's own inventory, if that is another. While it requires approval, no plan is applied under Inventory.
	Installed *inventory.Inventory
	// Sweep has the options of each sweep. Its Root and ProcessTree confine every change too.
	// It may have no Paths or Changes, since only a whole sweep can show that a key is gone.
	Sweep scan.Options
	// Timeout bounds each sweep, unless it is zero.
	Timeout time.Duration
	// DopplerToken is the operator's. It is sent only to the inventory's api_host.
	DopplerToken rules.Value
	// Settle is how long a run waits after restarts and signals, so that it sees what respawns.
	Settle time.Duration
	// Show, if set, is given a line of text as each thing happens.
	Show func(line string)

	// issuerWait shortens, for tests, the wait for a revoked key to be refused.
	issuerWait time.Duration
}

// A Refusal says why something must not be done. Nothing has changed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

var errNoToken = errors.New("there is no Doppler token; give your own with --doppler-token-file or $DOPPLER_TOKEN")

// openState settles which state folder and fingerprint key are meant. It comes before any use of them.
func (m *Machine) openState() error {
	if m.Inventory == nil {
		return errors.New("there is no inventory to say which keys are to go")
	}
	if len(m.Sweep.Paths) > 0 || m.Sweep.Changes != nil {
		return errors.New("keys are removed from a whole machine, so the sweep may not be limited to some paths")
	}
	store, err := ledger.Open(m.Sweep.StateDir, m.Sweep.FingerprintKey)
	m.Sweep.StateDir, m.Sweep.FingerprintKey = store.Dir, store.Key
	return err
}

func (m *Machine) store() ledger.Store {
	return ledger.Store{Dir: m.Sweep.StateDir, Key: m.Sweep.FingerprintKey}
}

func (m *Machine) fingerprint(value secret.Value) string {
	return secret.Fingerprint(m.Sweep.FingerprintKey, value)
}

func (m *Machine) doppler() (*doppler.Client, error) {
	if m.DopplerToken.Reveal() == "" {
		return nil, errNoToken
	}
	return doppler.New(declared.SettingsOf(m.Inventory).DopplerHost, m.DopplerToken)
}

func (m *Machine) inHouseRules() []rules.Rule {
	return slices.Concat(m.Sweep.Rules, declared.SettingsOf(m.Inventory).Rules)
}

func (m *Machine) ruleSet() (*rules.Set, error) { return rules.New(m.inHouseRules()...) }

// A sweep has its table of all agents.
type sweep struct {
	*inventory.Sweep
	Report *inventory.Report
}

func (s *sweep) hasProcess(pid int) bool {
	return slices.ContainsFunc(s.Result.Processes, func(p scan.Process) bool { return p.PID == pid })
}

// takeSweep reads the files of steps even if nothing points at them any more.
func (m *Machine) takeSweep(ctx context.Context, deep bool, steps []Step, expected []ledger.Key) (*sweep, error) {
	options := m.Sweep
	guide := declared.GuideOf(&options)
	options.Deep, guide.ToRemove = deep, expected
	for _, step := range steps {
		if step.Path != "" && step.PID == 0 {
			guide.Revisit = append(guide.Revisit, step.Path)
		}
	}
	bounded := ctx
	if m.Timeout > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, m.Timeout)
		defer cancel()
	}
	seen, err := m.Inventory.Sweep(bounded, options)
	if err == nil && ctx.Err() == nil && bounded.Err() != nil {
		return nil, errors.New("the sweep did not finish within the time limit; raise --timeout")
	}
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	return &sweep{seen, seen.Diff(inventory.DiffOptions{})}, ctx.Err()
}

func (m *Machine) show(format string, args ...any) {
	if m.Show != nil {
		m.Show(fmt.Sprintf(format, args...))
	}
}
