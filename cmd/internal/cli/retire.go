package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/rules"
)

// This file has the two ways in which a person edits the ledger.

// retire records a value as removed.
func (f *fingerprintFlags) retire(store ledger.Store, value secret.Value, kind string) error {
	name := f.retireAs
	if name == "" || display.NameHoldsValue(name) || name == value.Reveal() {
		return withHint(errors.New("--retire takes the key's name, not its value"), "give the value on standard input")
	}
	inv, err := f.loadInventory()
	if err != nil {
		return err
	}
	// The old value of a key that has been rotated says nothing against the new one.
	settings, agents := settingsOf(inv), []string{f.agent}
	if f.agent == "" { // which also names the host's keys
		agents = append(agents, settings.AgentNames()...)
	}
	kept := slices.ContainsFunc(agents, func(agent string) bool { return settings.Agent(agent).Key(name).Action == declared.Keep })
	retired := ledger.Key{
		Fingerprint: secret.Fingerprint(store.Key, value), Declaration: ledger.Declaration{Agent: f.agent, Name: name, Action: "delete"},
		Kind: kind, Trace: rules.Trace(store.Key, value), Root: hostfs.Absolute(f.root),
	}
	retired.Guessable = retired.Trace == ""
	if err := f.editLedger(store, "retire", retired, func(l *ledger.Ledger) { l.Retire(retired, kept, time.Now().UTC()) }); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "keysweep: recorded %s as removed\n", display.Escape(name))
	if retired.Trace == "" {
		warn(errors.New("the value is short or guessable, so sweeps will report it only where it is used as a secret, not wherever the text appears"))
	}
	return nil
}

func (f *fingerprintFlags) forget(store ledger.Store) error {
	fingerprint := strings.ToLower(strings.TrimSpace(f.toForget))
	if !secret.IsFingerprint(fingerprint) {
		return errors.New("--forget takes a fingerprint, which is 16 hex digits")
	}
	history, err := store.Load()
	if err != nil {
		return err
	}
	key := history.Key(fingerprint)
	if key == nil {
		return fmt.Errorf("the ledger has no key %s", fingerprint)
	}
	if err := f.editLedger(store, "forget", *key, func(l *ledger.Ledger) { l.Forget(fingerprint) }); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "keysweep: forgot %s (%s), and logged that in %s\n", fingerprint, display.Escape(key.Name), display.Escape(audit.Path(f.stateDir)))
	return nil
}

// editLedger logs first, so that no edit goes unrecorded.
func (f *fingerprintFlags) editLedger(store ledger.Store, command string, key ledger.Key, edit func(*ledger.Ledger)) error {
	record := audit.Record{Type: audit.Ledger, Command: command, Fingerprints: []string{key.Fingerprint}, Text: key.Name + " (" + key.Fingerprint + ")"}
	if err := audit.Append(f.stateDir, record); err != nil {
		return err
	}
	return store.Update(edit)
}
