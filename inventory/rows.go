package inventory

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

func declaredRow(e *entry) Row {
	row := Row{
		Name: display.WithoutRandomRuns(e.Name), Kind: display.WithoutRandomRuns(e.Kind), Action: e.Action, Reason: display.WithoutRandomRuns(e.Reason),
		Expires: string(e.Expires), ReadableBy: []string{}, Notes: []string{}, Sightings: []Sighting{},
	}
	if e.agent != nil {
		row.Agent, row.Owner = e.agent.Name, display.WithoutRandomRuns(e.agent.Owner)
	}
	return row
}

func (d *differ) absentRow(e *entry, report *Report) Row {
	row := declaredRow(e)
	if len(e.Fingerprint) > 0 {
		row.Fingerprint = e.Fingerprint[0]
	}
	ignored := slices.IndexFunc(d.values, func(v *value) bool { return slices.Contains(v.entries, e) })
	inSweptFolders := len(e.In) > 0 && !slices.ContainsFunc(e.In, func(glob string) bool { return !places.MatchesAny(d.coverage.Folders, glob) })
	switch {
	case ignored >= 0 && e.Action != keep:
		row.Status, row.Fingerprint = Ignored, d.values[ignored].Fingerprint
		row.note(`Still here, but only in places that "ignore" accepts.`)
	case len(report.KeyGaps()) > 0:
		row.Status = Unseen
		row.note("Not found, but it may be in one of the gaps (places that could not be read).")
	case !d.coverage.Whole && (e.Action != keep || !inSweptFolders):
		row.Status = Unseen
		row.note("Not in the given paths.")
	case e.Action == keep:
		row.Status = Missing
	case !d.coverage.Memory:
		row.Status = Unseen
		row.note(`Not in any file, but this sweep did not read the memory of every process. Run "keysweep verify" to check.`)
	default:
		if row.Status = Gone; slices.ContainsFunc(report.Ignored, func(item IgnoreItem) bool { return len(item.Gaps) > 0 }) {
			row.note(`The gaps that "ignore" accepts were not searched.`)
		}
	}
	if e.Action != keep {
		d.noteRecords(&row, e)
	}
	for _, v := range d.values {
		if i := slices.IndexFunc(v.Sightings, func(s scan.Sighting) bool { return calls(s, e.Name) }); i >= 0 && len(v.entries)+len(v.namesakeOf) == 0 && classify.IsEnvName(e.Name) {
			row.note(`A variable with this name is set in %s, which does not belong to this agent. If it is this key, list the file under the entry's "in".`, cmp.Or(v.Sightings[i].Path, fmt.Sprint("pid ", v.Sightings[i].PID)))
			break
		}
	}
	d.noteOtherCase(&row, e)
	return row
}

// noteOtherCase explains an absent key whose name is here in other letters. That
// does not locate it, or an entry for API_KEY would remove every tool's api_key.
func (d *differ) noteOtherCase(row *Row, e *entry) {
	for _, v := range d.values {
		if i := slices.IndexFunc(v.Sightings, func(s scan.Sighting) bool { return s.Name != e.Name && strings.EqualFold(s.Name, e.Name) }); i >= 0 && len(v.entries) == 0 {
			row.note("An undeclared key is called %q. Names are case-sensitive; if that is this key, use that spelling in the inventory.", v.Sightings[i].Name)
			return
		}
	}
}

func (r *Row) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (d *differ) presentRow(v *value) Row {
	var row Row
	var admitting []*entry
	switch removal := v.removal(); {
	case removal != nil:
		row = d.pendingRow(v, removal)
	case len(v.entries) > 0:
		row, admitting = d.keptRow(v)
	default:
		row = d.undeclaredRow(v)
	}
	row.Fingerprint, row.Guessable, row.Kind = v.Fingerprint, v.Guessable, rules.KindSecret
	if len(v.Kinds) > 0 {
		row.Kind = v.Kinds[0]
	}
	for _, s := range v.Sightings {
		stray := len(admitting) > 0 && !slices.ContainsFunc(admitting, func(e *entry) bool { return d.allows(e, s) })
		if stray {
			row.Status = Misplaced
		}
		row.Count += 1 + s.More
		row.Sightings = append(row.Sightings, Sighting{s, stray})
	}
	if row.ReadableBy, row.ValidUntil, row.Endless = d.readersOf(v), v.ValidUntil, v.Endless; len(admitting) > 0 {
		d.noteRights(&row, v)
	}
	switch {
	case row.Status != Misplaced:
	case row.Agent == "" && slices.Contains(row.ReadableBy, "root"):
		row.note(`An agent that runs as root can read any of the host's keys. Give the agent its own account, or move this entry under the agent's "keys".`)
	case row.Agent == "":
		row.note("An agent can read this key, which belongs to the host. Remove the copy, or tighten the file's permissions.")
	case !slices.ContainsFunc(row.Sightings, func(s Sighting) bool { return !s.Misplaced && !inProcess(s.Sighting) }):
		row.note(`If the key belongs in one of the config files above, list that file under the entry's "in".`)
	}
	v.noteSpared(&row)
	if row.Kind == scan.KindSealedCache {
		row.note(`Anyone with the Doppler token that wrote this cache can decrypt it. Delete the file, for example with "doppler run clean --all".`)
	}
	if row.Status == Pending || row.Status == Reappeared {
		if row.RevivedBy = d.sourcesOf(v); v.Trace == "" {
			row.Guessable = true
			row.note(parsedOnly)
		}
	}
	if row.Status.IsFinding() && !v.anywhere(func(s scan.Sighting) bool { return !inProcess(s) }) {
		d.noteRestart(&row, v)
	}
	return row
}

func (d *differ) pendingRow(v *value, removal *entry) Row {
	row := declaredRow(removal)
	if row.Status = Pending; v.isRevoked() {
		row.Status, row.Removed = Revoked, v.removed
	} else if !v.removed.IsZero() {
		d.markReappeared(&row, v)
	}
	if v.record != nil {
		row.FirstSeen = v.record.FirstSeen
		noteRevocation(&row, removal.Issuer, []*ledger.Key{v.record})
	}
	notePacked(&row, v)
	row.FirstSeen = cmp.Or(row.FirstSeen, d.started)
	for _, e := range v.entries {
		if e == removal || e.Action == keep && d.objection(e, v) != "" {
			continue
		}
		other := declaredRow(e)
		row.AlsoDeclared = append(row.AlsoDeclared, Declaration{other.Agent, other.Name, other.Action})
		if e.Action == keep && row.Status == Reappeared {
			row.note(`A removed key is reported even though the entry at %s keeps it. If it is back on purpose, run "keysweep fingerprint --forget %s".`, e.position, v.Fingerprint)
		} else if e.Action == keep {
			row.note("The same value is kept as %s at %s. Give the kept entry a different key before you remove this one.", shown(e.Name), e.position)
		}
	}
	if slices.ContainsFunc(d.Ignore, func(i *ignore) bool {
		return !i.Expires.passed(d.now) && v.anywhere(func(s scan.Sighting) bool { return i.takesOut(&value{Key: v.Key}, s) })
	}) {
		row.note(`An "ignore" item matches this key but does not apply. To ignore a key that is to be removed, the item needs its fingerprint, a specific path or unit, and "expires".`)
	}
	return row
}

// keptRow also returns the entries that admit the value.
func (d *differ) keptRow(v *value) (row Row, admitting []*entry) {
	for _, e := range v.entries {
		if objection := d.objection(e, v); objection != "" {
			row = declaredRow(e)
			row.Status = Mismatched
			row.note("%s", objection)
			return row, nil
		}
	}
	shownEntry := v.entries[max(0, slices.IndexFunc(v.entries, func(e *entry) bool { return e.Expires.passed(d.now) }))]
	row = declaredRow(shownEntry)
	if row.Status = Expected; shownEntry.Expires.passed(d.now) {
		row.Status = Expired
		row.note(`The key was due for review on %s. Set a later "expires" date, or remove the key.`, shownEntry.Expires)
	}
	if row.Unpinned = len(shownEntry.Fingerprint) == 0; row.Unpinned && !shownEntry.Rotates {
		row.note("No fingerprint is declared, so any other value of this kind would also be accepted.")
	}
	for _, e := range v.entries {
		if e != shownEntry && e.agent != nil {
			other := declaredRow(e)
			row.AlsoDeclared = append(row.AlsoDeclared, Declaration{other.Agent, other.Name, other.Action})
		}
	}
	return row, v.entries
}

// objection says why a kept entry does not admit a value that it locates.
func (d *differ) objection(e *entry, v *value) string {
	pinned := slices.Contains(e.Fingerprint, v.Fingerprint)
	switch {
	case len(e.Fingerprint) > 0 && !pinned:
		return "The declared fingerprint is " + strings.Join(e.Fingerprint, " or ") + "."
	case e.Kind != "" && !v.hasKind(e.Kind) && (!pinned || !isGeneric(e.Kind) && len(v.Kinds) > 0):
		return "The declared kind is " + display.WithoutRandomRuns(e.Kind) + "."
	case !pinned && !e.Rotates && slices.ContainsFunc(d.values, func(rival *value) bool {
		return rival.Fingerprint != v.Fingerprint && rival.listed() && slices.Contains(rival.entries, e) && rival.hasKind(e.Kind) && (d.atHome(e, rival) || !d.atHome(e, v))
	}):
		return "The entry allows one value, but several were found. List the fingerprints of those that should stay."
	}
	return ""
}

func (d *differ) atHome(e *entry, v *value) bool {
	return v.anywhere(func(s scan.Sighting) bool { return d.allows(e, s) })
}

func (d *differ) undeclaredRow(v *value) Row {
	row := Row{Status: Unexpected, Notes: []string{}}
	// A variable's name is the one that a person would declare.
	for _, s := range v.Sightings {
		if row.Name == "" || !classify.IsEnvName(row.Name) && classify.IsEnvName(s.Name) {
			row.Name = s.Name
		}
		if owners := d.owners(s); row.Agent == "" && len(owners) == 1 {
			row.Agent, row.Owner = owners[0].Name, display.WithoutRandomRuns(owners[0].Owner)
		}
	}
	if first := v.Sightings[0]; row.Name == "" && (first.Role == places.Login || first.Role == places.Config || first.Line <= 1 && first.Role == places.Other) {
		row.Name = path.Base(first.Path)
	}
	return row
}
