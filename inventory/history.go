package inventory

import (
	"cmp"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/issuer/vendors"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
)

func (e *entry) declaration() ledger.Declaration {
	d := ledger.Declaration{Name: e.Name, Action: e.Action}
	if e.agent != nil {
		d.Agent = e.agent.Name
	}
	return d
}

// entryFor returns the entry to remove that a record came from, or a stand-in if the inventory has lost it.
func (d *differ) entryFor(record ledger.Declaration) *entry {
	namesakes := slices.DeleteFunc(d.entries(), func(e *entry) bool { return e.Action == keep || e.Name != record.Name })
	for _, e := range namesakes {
		// A key that was retired by hand may have no agent on record.
		if e.declaration().Is(record) || record.Agent == "" && len(namesakes) == 1 {
			return e
		}
	}
	standIn := &entry{Name: record.Name, Action: record.Action, remembered: true}
	if i := slices.IndexFunc(d.Agents, func(a *agent) bool { return a.Name == record.Agent }); i >= 0 {
		standIn.agent = d.Agents[i]
	} else if record.Agent != "" {
		standIn.agent = &agent{Name: record.Agent}
	}
	return standIn
}

// recall binds the values that the history knows, wherever they are and, unless they are guessable, whatever they are called.
func (d *differ) recall() {
	for _, v := range d.values {
		if v.record = d.history.Key(v.Fingerprint); v.record == nil {
			continue
		}
		if v.Sought && v.record.Kind != "" {
			v.Sought, v.Kinds = false, []string{v.record.Kind}
		}
		switch e, removed := d.entryFor(v.record.Declaration), v.record.Removed; {
		case e.remembered && removed.IsZero(): // the inventory no longer asks for its removal
		case e.hasOnlyOtherNames(v):
			v.sameAs = e
		case !e.spares(v) || !removed.IsZero():
			v.removed = removed
			v.putFirst(e)
		}
	}
	for _, name := range d.history.Names {
		if name.Root == d.coverage.Root {
			d.recallName(name, d.entryFor(name.Declaration))
		}
	}
}

// putFirst makes e the entry of the value's row, unless it has located the value already.
func (v *value) putFirst(e *entry) {
	if !slices.Contains(v.entries, e) {
		v.entries = slices.Insert(v.entries, 0, e)
	}
}

// recallName finds new values under a removed name. One that a kept entry pins is welcome.
func (d *differ) recallName(name *ledger.Name, e *entry) {
	for _, v := range d.values {
		underName := slices.Contains(v.entries, e) || slices.Contains(v.namesakeOf, e) ||
			e.remembered && classify.IsEnvName(e.Name) && d.named(e, v) ||
			e.spares(v) && v.record != nil && v.record.Is(name.Declaration) && !e.hasOnlyOtherNames(v)
		pinned := slices.ContainsFunc(v.entries, func(kept *entry) bool { return kept.Action == keep && slices.Contains(kept.Fingerprint, v.Fingerprint) })
		switch {
		case !underName || pinned || !v.removed.IsZero():
		case v.record != nil && v.record.Removed.IsZero() && !v.record.FirstSeen.After(name.Removed): // it has never been away
		case slices.Contains(d.history.Namesakes, d.namesake(e, v)): // it was never this key, and stays listed if e is dropped
			v.namesakeOf = append(v.namesakeOf, e)
		default:
			v.putFirst(e)
			v.removed, v.newValue = name.Removed, true
		}
	}
}

func (d *differ) markReappeared(row *Row, v *value) {
	row.Status, row.Removed, row.Since = Reappeared, v.removed, d.started
	if v.record != nil {
		row.Since = cmp.Or(v.record.Back, row.Since)
	}
	what := "This value was"
	if v.newValue {
		what = "A key with this name was"
	}
	row.note("%s recorded as removed on %s; here again since %s.", what, v.removed.UTC().Format(display.DateAndTime), row.Since.UTC().Format(display.DateAndTime))
}

// noteRecords says what the ledger knows of an entry that has no value here.
func (d *differ) noteRecords(row *Row, e *entry) {
	var removed time.Time
	for _, k := range d.history.Keys {
		if !k.WasOf(e.declaration()) {
			continue
		}
		row.Fingerprint, row.Kind, row.Guessable = cmp.Or(row.Fingerprint, k.Fingerprint), cmp.Or(row.Kind, k.Kind), row.Guessable || k.Trace == ""
		if row.Status == Gone && d.skipsCopyOf(k) {
			row.Status = Unseen
			row.note(`It was last seen in a place that "skip" now leaves out. Sweep once without that item to show it gone.`)
		}
		if k.Removed.After(removed) { // the entry was not gone before its last value was
			removed = k.Removed
		}
	}
	if row.Removed = removed; row.Guessable {
		row.note(parsedOnly)
	}
	records := slices.DeleteFunc(slices.Clone(d.history.Keys), func(k *ledger.Key) bool { return !k.WasOf(e.declaration()) })
	for _, k := range records { // oldest first
		row.FirstSeen = cmp.Or(row.FirstSeen, k.FirstSeen)
	}
	noteRevocation(row, e.Issuer, records)
}

// noteRevocation calls a row revoked only if each value that it has had is.
func noteRevocation(row *Row, issuer string, records []*ledger.Key) {
	if i := slices.IndexFunc(records, func(k *ledger.Key) bool { return k.Revoked.IsZero() }); i >= 0 {
		if row.Status == Gone {
			first := map[bool]string{true: "once the gateway uses a different key, "}[row.Action == move]
			row.note("The key is removed, not revoked, so a copy may still work. Next: %s%s.", first, vendors.HowToRevoke(records[i].Kind, issuer))
		}
		if row.Status == Gone || !row.Removed.IsZero() {
			row.Revocation = "not-revoked"
		}
	} else if len(records) > 0 {
		row.Revocation, row.Revoked = "revoked", slices.MaxFunc(records, func(a, b *ledger.Key) int { return a.Revoked.Compare(b.Revoked) }).Revoked
		row.note("The key is revoked: its issuer rejected it on %s.", row.Revoked.UTC().Format(display.DateAndTime))
	}
}

const parsedOnly = "The value is short or guessable, so after removal it is reported only where it is used as a secret, not wherever the text appears."
