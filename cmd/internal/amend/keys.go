package amend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/inventory"
)

// A Decision says what becomes of a key. What it leaves empty stays as it is.
type Decision struct{ Action, Reason, Probe, Expires string }

// IsOpen reports whether a row is about a value that was seen, and on which the inventory has not decided.
func IsOpen(row inventory.Row, settings declared.Settings) bool {
	forgotten := row.Status == inventory.Reappeared && settings.Agent(row.Agent).Key(row.Name).Action == "" && len(row.AlsoDeclared) == 0
	return row.Status == inventory.Unexpected || row.Status == inventory.Mismatched || forgotten
}

// entries returns an agent's, or the host's if that is "".
func (e *Editor) entries(agent string) []place {
	if agent == "" {
		return e.all("keys")
	}
	return e.agent(agent).items("keys")
}

func (e *Editor) addEntries(agent string, items ...string) {
	if len(items) > 0 && agent == "" {
		e.top("keys").add("keys", items...)
	} else if len(items) > 0 {
		e.agent(agent).add("keys", items...)
	}
}

func (e *Editor) namesIn(agent string) map[string]place {
	taken := map[string]place{}
	for _, entry := range e.entries(agent) {
		taken[entry.text("name")] = entry
	}
	return taken
}

// claim returns a free name. One that is a variable's would take that variable's other values too, so it gets a word before it.
func claim(taken map[string]place, wanted string) string {
	name := wanted
	for n := 1; ; n++ {
		if _, used := taken[name]; !used {
			taken[name] = place{}
			return name
		}
		name = strings.TrimSuffix(fmt.Sprintf("another %s %d", wanted, n), " 1")
	}
}

func (d Decision) extraFields() []string {
	fields := slices.Concat(yamledit.Optional("probe", d.Probe), yamledit.Optional("expires", d.Expires))
	if d.Action != declared.Keep {
		return append(fields, yamledit.Optional("reason", d.Reason)...)
	}
	return fields
}

// Declare decides on the open rows of a report, for an agent or for the host if that is "".
// A value joins the entry that has its name and this action, if there is one.
func (e *Editor) Declare(report *inventory.Report, agent string, rows []inventory.Row, d Decision) {
	e.checkReason(d.Reason)
	taken, fresh := e.namesIn(agent), []inventory.Row{}
	joins := func(name string, rows ...inventory.Row) bool {
		entry := taken[name]
		if !entry.found() || !strings.EqualFold(entry.text("action"), d.Action) || rows[0].OtherName {
			return false
		}
		entry.pin(rows)
		entry.decide(d)
		return true
	}
	var fingerprints []string
	for _, row := range rows {
		if fingerprints = append(fingerprints, row.Fingerprint); row.Status != inventory.Mismatched || !joins(row.Name, row) {
			fresh = append(fresh, row)
		}
	}
	var items []string
	for _, entry := range draft.Entries(report, agent, fresh, d.Action, d.Reason) {
		if !classify.IsEnvName(entry.Name) || !joins(entry.Name, entry.Rows...) {
			items = append(items, yamledit.Fields(slices.Concat([]string{"name: " + yamledit.Scalar(claim(taken, entry.Name))}, entry.Fields, d.extraFields())...))
		}
	}
	e.addEntries(agent, items...)
	e.dropProposals(fingerprints)
}

// pin adds the rows' values to an entry.
func (p place) pin(rows []inventory.Row) {
	for _, row := range rows {
		if pinned := p.texts("fingerprint"); len(pinned) == 0 {
			p.set("fingerprint", yamledit.Scalar(row.Fingerprint))
		} else if !slices.ContainsFunc(pinned, func(other string) bool { return strings.EqualFold(other, row.Fingerprint) }) {
			p.add("fingerprint", yamledit.Scalar(row.Fingerprint))
		}
		if kind := p.text("kind"); !strings.EqualFold(kind, row.Kind) && (!classify.IsGenericKind(kind) || !classify.IsGenericKind(row.Kind)) {
			p.remove("kind")
		}
	}
}

// decide also takes out the fields that the new action does not allow.
func (p place) decide(d Decision) {
	if !strings.EqualFold(p.text("action"), d.Action) {
		p.set("action", d.Action)
		if d.Reason == "" {
			p.remove("reason")
		}
	}
	if d.Action != declared.Keep {
		p.remove("rotates", "optional", "expires", "access", "cluster", "also_fetches")
	}
	if d.Action != declared.Move {
		p.remove("probe")
	}
	p.setText("reason", d.Reason)
	p.setText("probe", d.Probe)
	p.setText("expires", d.Expires)
}

// NeedsValues reports whether Change must be given the entry's rows: one that
// pins no value finds other values, or none, once it goes from staying to going or back.
func NeedsValues(key declared.Key, action string) bool {
	return len(key.Fingerprints) == 0 && (key.Action == declared.Keep) != (action == declared.Keep)
}

// Change decides on an entry anew, which settles its DECIDE comments. If it pins no value, it gets those that it has in report, which may be nil.
func (e *Editor) Change(report *inventory.Report, agent, name string, d Decision) {
	e.checkReason(d.Reason)
	entry, key := named(e.entries(agent), name), e.settings.Agent(agent).Key(name)
	if !entry.found() {
		e.err = cmp.Or(e.err, e.unfit[key.File], fmt.Errorf("the inventory has no key %q there", name))
		return
	}
	if report != nil && NeedsValues(key, d.Action) {
		entry.pin(RowsOf(report, agent, name))
	}
	entry.decide(d)
	e.settleWhere(func(m Mark) bool { return m.Agent == agent && m.Key == name })
}

// RowsOf returns the values of an entry that were seen.
func RowsOf(report *inventory.Report, agent, name string) []inventory.Row {
	return slices.DeleteFunc(slices.Clone(report.Keys), func(row inventory.Row) bool {
		shares := slices.ContainsFunc(row.AlsoDeclared, func(d inventory.Declaration) bool { return d.Agent == agent && d.Name == name })
		return len(row.Sightings) == 0 || row.Action == "" || row.Status == inventory.Mismatched || (row.Agent != agent || row.Name != name) && !shares
	})
}

// ChangeOne is Change for one value of an entry. If the entry has others, and they are not to change with it, the value gets an entry of its own.
func (e *Editor) ChangeOne(agent, name, fingerprint string, d Decision) {
	entry, key := named(e.entries(agent), name), e.settings.Agent(agent).Key(name)
	if len(key.Fingerprints) == 1 || key.Action == d.Action || !entry.found() {
		e.Change(nil, agent, name, d)
		return
	}
	e.checkReason(d.Reason)
	entry.set("fingerprint", yamledit.List(slices.DeleteFunc(slices.Clone(key.Fingerprints), func(other string) bool { return other == fingerprint })))
	fields := []string{"name: " + yamledit.Scalar(claim(e.namesIn(agent), name)), "action: " + d.Action, "fingerprint: " + yamledit.Scalar(fingerprint)}
	if d.Action == declared.Keep {
		fields = append(fields, yamledit.Optional("reason", d.Reason)...)
	}
	e.addEntries(agent, yamledit.Fields(append(fields, d.extraFields()...)...))
}
