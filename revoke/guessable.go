package revoke

import (
	"fmt"
	"slices"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/inventory"
)

// This file keeps a plan from changing a short or guessable value where it may be another service's own.

// mayBeAnothers says why such a value is left to a person in this place, if it is.
func (p *planner) mayBeAnothers(s placeToClear) string {
	const mayBeOwn = `The value is short or easy to guess, and this place %s, so it may be another service's own password. If it is a copy, %s; if not, "ignore" it there.`
	entries := p.entriesFor(s.row)
	// A row is also marked guessable for a random value that is only too short for a trace. Chance does not repeat that.
	if !classify.IsDistinctive(p.seen.Values[s.row.Fingerprint].Reveal()) {
		entries = slices.DeleteFunc(entries, func(d inventory.Declaration) bool { return !p.isUnderNameOf(d, s) })
	}
	switch {
	case slices.ContainsFunc(entries, func(d inventory.Declaration) bool { return p.claims(d, s) }):
		return ""
	case !isFile(s.Sighting):
		return fmt.Sprintf(mayBeOwn, "does not belong to the agent or has it under another name", "restart the process without it")
	case len(entries) == 0:
		return fmt.Sprintf(mayBeOwn, "does not have it under the entry's name", `take it out, or declare it under the name that it has here`)
	}
	return fmt.Sprintf(mayBeOwn, "does not belong to the agent", `list the file under the entry's "in"`)
}

// isUnderNameOf goes by "in" for an entry whose name is a label, which no place has.
func (p *planner) isUnderNameOf(d inventory.Declaration, s placeToClear) bool {
	entry := p.entryOf(d)
	return entry.Names(s.Name, s.Field) || entry.IsLabel() && p.lists(d, s)
}

// claims reports whether an entry is about a place, and not only about a value that is there too.
func (p *planner) claims(d inventory.Declaration, s placeToClear) bool {
	agent := p.settings.Agent(d.Agent)
	return p.account(agent) == "" || p.ownerOf(s).Name == agent.Name || p.lists(d, s)
}

func (p *planner) lists(d inventory.Declaration, s placeToClear) bool {
	return isFile(s.Sighting) && places.MatchesAny(p.entryOf(d).In, append([]string{s.Path}, s.Aliases...)...)
}

func (p *planner) warnOfOtherNames() {
	for _, row := range p.seen.Report.Keys {
		if _, planned := p.key(row.Fingerprint); planned && row.OtherName && row.Status == inventory.Unexpected {
			p.warn("%s", leftUnderOtherName(&row))
		}
	}
}

func leftUnderOtherName(row *inventory.Row) string {
	place := fmt.Sprintf("pid %d", row.Sightings[0].PID)
	if isFile(row.Sightings[0]) {
		place = fmt.Sprintf("%q", row.Sightings[0].Path)
	}
	return fmt.Sprintf("The guessable value %s is left alone where it has another name, such as in %s. It is reported there as unexpected until you declare or ignore it.", row.Fingerprint, place)
}
