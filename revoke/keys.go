package revoke

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file decides which keys a plan takes, and which it must refuse.

func (r Request) takes(agent, name string) bool {
	return (r.Agent == "" || r.Agent == agent) && (len(r.Only) == 0 || slices.Contains(r.Only, name))
}

func (r Request) leaves(key Key) bool { return r.Finalizes != "" && slices.Contains(r.Leave, key.Name) }

func declarationsOf(row *inventory.Row) []inventory.Declaration {
	return append([]inventory.Declaration{{Agent: row.Agent, Name: row.Name, Action: row.Action}}, row.AlsoDeclared...)
}

// entryOf returns only a name and an action for an entry that the inventory has lost.
func (p *planner) entryOf(d inventory.Declaration) declared.Key {
	entry := p.settings.Agent(d.Agent).Key(d.Name)
	entry.Name, entry.Action = d.Name, cmp.Or(entry.Action, d.Action)
	return entry
}

// entriesFor leaves out the entries that pin other values. A row has those when its value has reappeared under their name.
func (p *planner) entriesFor(row *inventory.Row) []inventory.Declaration {
	return slices.DeleteFunc(declarationsOf(row), func(d inventory.Declaration) bool { return p.entryOf(d).Spares(row.Fingerprint) })
}

func (p *planner) removalsFor(row *inventory.Row) []inventory.Declaration {
	return slices.DeleteFunc(p.entriesFor(row), func(d inventory.Declaration) bool { return d.Action == "" || d.Action == declared.Keep })
}

// leaveUndecided lists a key that the plan does not touch, unless it is another agent's.
func (p *planner) leaveUndecided(key Key) {
	if (p.Agent == "" || key.Agent == p.Agent || key.Agent == "") && !slices.Contains(p.Undecided, key) {
		p.Undecided = append(p.Undecided, key)
	}
}

// chooseKeys fills in Keys and Undecided, and returns the places to clear.
func (p *planner) chooseKeys() (toClear []placeToClear, err error) {
	var refusals []error
	named := map[string]bool{}
	for i := range p.seen.Report.Keys {
		row := &p.seen.Report.Keys[i]
		key := Key{Fingerprint: row.Fingerprint, Name: row.Name, Agent: row.Agent, Action: row.Action, Status: row.Status}
		if row.Status == inventory.Unexpected || row.Status == inventory.Mismatched {
			p.leaveUndecided(key)
			named[row.Name] = named[row.Name] || row.Status == inventory.Mismatched
			continue
		}
		for _, d := range declarationsOf(row) {
			named[d.Name] = named[d.Name] || p.takes(d.Agent, d.Name)
		}
		if row.Status == inventory.Reappeared && len(p.removalsFor(row)) == 0 {
			p.leaveUndecided(key)
			continue
		}
		taken := slices.DeleteFunc(p.entriesFor(row), func(d inventory.Declaration) bool { return !p.takes(d.Agent, d.Name) })
		if len(taken) == 0 || !slices.Contains([]inventory.Status{inventory.Pending, inventory.Reappeared, inventory.Misplaced}, row.Status) {
			continue
		}
		if !key.kept() {
			key.Agent, key.Name, key.Action = taken[0].Agent, taken[0].Name, taken[0].Action
			refusals = append(refusals, p.objectToKept(key, row))
			for _, d := range taken {
				refusals = append(refusals, p.objectToMove(d))
			}
		}
		p.Keys = append(p.Keys, key)
		for _, s := range row.Sightings {
			if !key.kept() || s.Misplaced {
				toClear = append(toClear, placeToClear{s, row})
			}
		}
	}
	for _, name := range p.Only {
		if !named[name] {
			return nil, fmt.Errorf("--only: the inventory declares no key %q%s", name, map[bool]string{true: " for this agent"}[p.Agent != ""])
		}
	}
	return toClear, errors.Join(objectToDraft(p.settings, &p.Plan), errors.Join(refusals...), p.objectToLockout())
}

func (p *planner) objectToKept(key Key, row *inventory.Row) error {
	for _, d := range row.AlsoDeclared {
		if d.Action == declared.Keep {
			return refuse("%s (%s) is to be removed, but the same value is kept as %s; first give the kept key a different value",
				key.label(), key.Fingerprint, Key{Name: d.Name, Agent: d.Agent}.label())
		}
	}
	return nil
}

// objectToMove lets pass a key that only the ledger still knows, as that was moved before.
func (p *planner) objectToMove(d inventory.Declaration) error {
	if entry := p.settings.Agent(d.Agent).Key(d.Name); entry.Action == declared.Move && entry.Probe == "" {
		return refuse(`%s is to move, but no probe shows that the gateway reaches its service; run "keysweep triage", or add "probe:" to its entry`, Key{Name: d.Name, Agent: d.Agent}.label())
	}
	return nil
}

func isDopplerToken(row *inventory.Row) bool { return strings.HasPrefix(row.Kind, "doppler-") }

func isDopplerCache(s scan.Sighting) bool {
	return s.Tool == places.Doppler && s.PID == 0 && (s.Source == scan.SourceCache || s.Encoding == "encrypted")
}

// losesDoppler reports whether the plan takes an agent's last Doppler token.
func (p *planner) losesDoppler(agent string) (token *inventory.Row) {
	for i, row := range p.seen.Report.Keys {
		if row.Agent != agent || !isDopplerToken(&row) || len(row.Sightings) == 0 {
			continue
		}
		if key, planned := p.key(row.Fingerprint); !planned || key.kept() {
			return nil
		}
		token = &p.seen.Report.Keys[i]
	}
	return token
}

// objectToLockout keeps an agent from losing the only way to a key that it keeps.
func (p *planner) objectToLockout() error {
	for _, row := range p.seen.Report.Keys {
		cached := slices.ContainsFunc(row.Sightings, func(s inventory.Sighting) bool { return isDopplerCache(s.Sighting) })
		inFile := slices.ContainsFunc(row.Sightings, func(s inventory.Sighting) bool { return !s.Misplaced && isFile(s) && !isDopplerCache(s.Sighting) })
		if token := p.losesDoppler(row.Agent); row.Action == declared.Keep && cached && !inFile && token != nil {
			return refuse("%s keeps %s, which it gets only from Doppler, but the token for that, %q, is to be removed; keep the token, or first put the kept key in one of the agent's files",
				row.Agent, row.Name, token.Name)
		}
	}
	return nil
}

func isFile(s inventory.Sighting) bool {
	return s.Source == scan.SourceFile || s.Source == scan.SourceLogin || s.Source == scan.SourceCache
}
