package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/host/runtimes"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// An entry has several values if they share a variable's name, as that locates them all.
type entry struct {
	proposal
	name string
	rows []inventory.Row
}

// entriesOf puts the kept keys first.
func entriesOf(rows []inventory.Row, propose func(inventory.Row) proposal) (entries []*entry) {
	keptNames := map[string]bool{}
	for _, action := range []string{keep, move, remove} {
		byName := map[string]*entry{}
		for _, row := range rows {
			p, name := propose(row), labelOf(row)
			if p.action != action {
				continue
			}
			if action == keep {
				keptNames[name] = true
			} else if keptNames[name] {
				name = "another " + name // the variable's name would take the kept value too
			}
			if e := byName[name]; e != nil && (classify.IsEnvName(name) || rotates(row) && e.rows[0].Kind == row.Kind) {
				e.rows = append(e.rows, row)
				continue
			}
			byName[name] = &entry{p, name, []inventory.Row{row}}
			entries = append(entries, byName[name])
		}
	}
	taken := names{}
	for _, e := range entries {
		e.name = taken.claim(e.name, e.rows[0].Kind, " %d")
	}
	askAboutModels(entries)
	return entries
}

// askAboutModels counts a login's access and refresh tokens as one way to a model.
func askAboutModels(entries []*entry) {
	ways := map[string]*entry{}
	for _, e := range entries {
		way := e.name
		if rotates(e.rows[0]) {
			way = e.rows[0].Sightings[0].Path
		}
		if e.reason == modelReason && ways[way] == nil {
			ways[way] = e
		}
	}
	for _, e := range ways {
		if len(ways) > 1 {
			e.question = `the agent has several ways to reach a model. If it does not use this one, change the action to "delete".`
		}
	}
}

// labelOf qualifies a name such as "token", so that the entry takes no other key by it.
func labelOf(row inventory.Row) string {
	if classify.IsEnvName(row.Name) {
		return row.Name
	}
	first := row.Sightings[0]
	if steps := strings.Split(first.Field, "."); len(steps) > 2 && strings.HasPrefix(strings.ToLower(steps[0]), "mcp") {
		first.Tool = steps[1] + " server"
	}
	name := strings.TrimLeft(row.Name, "-_")
	if first.Tool == "" && name != "" {
		return fmt.Sprintf("%s in %s", name, cmp.Or(first.Path[strings.LastIndex(first.Path, "/")+1:], first.Process))
	}
	return strings.TrimSpace(first.Tool + " " + cmp.Or(name, row.Kind))
}

// rotates is true of a login that its program refreshes by itself.
func rotates(row inventory.Row) bool {
	words := classify.Words(row.Name + " " + row.Kind)
	return !classify.IsEnvName(row.Name) && anywhere(row, func(s inventory.Sighting) bool {
		return s.Role == places.Login && runtimes.Titled(s.Tool).LoginIsForModel
	}) &&
		slices.ContainsFunc(words, func(word string) bool { return word == "refresh" || word == "access" || word == "jwt" })
}

// outlastsItsAgent is false for a key that only processes have, or files that a restart takes away.
func outlastsItsAgent(row inventory.Row) bool {
	return anywhere(row, func(s inventory.Sighting) bool {
		return isHome(s) && s.PID == 0 && !places.MatchesAny([]string{"/run", "/var/run", "/dev/shm"}, s.Path)
	})
}

// fields gives "in" only to a kept key. To one that is gone it would bind whatever else its file holds.
func (e *entry) fields() []string {
	fields := []string{"name: " + yamledit.Scalar(e.name), "action: " + e.action}
	if e.action == keep {
		fields = append(fields, "reason: "+yamledit.Scalar(e.reason))
	}
	if kind := e.rows[0].Kind; !slices.ContainsFunc(e.rows, func(row inventory.Row) bool { return row.Kind != kind }) {
		fields = append(fields, "kind: "+yamledit.Scalar(kind))
	}
	var fingerprints, homes []string
	for _, row := range e.rows {
		fingerprints = append(fingerprints, `"`+row.Fingerprint+`"`)
		for _, s := range row.Sightings {
			if home := glob(strings.ReplaceAll(places.DatabaseOf(s.Path), "*", "\x00")); isHomeFile(s) {
				homes = append(homes, strings.ReplaceAll(home, "\x00", `\*`))
			}
		}
	}
	switch {
	case e.action == keep && rotates(e.rows[0]):
		fields = append(fields, "rotates: true")
	case e.rows[0].OtherName: // another entry has its fingerprint
	case len(fingerprints) == 1:
		fields = append(fields, "fingerprint: "+fingerprints[0])
	default:
		fields = append(fields, "fingerprint: ["+strings.Join(fingerprints, ", ")+"]")
	}
	if e.action == keep && !slices.ContainsFunc(e.rows, outlastsItsAgent) {
		fields = append(fields, "optional: true")
	}
	if slices.Sort(homes); e.action == keep && len(homes) > 0 {
		fields = append(fields, "in: "+yamledit.List(slices.Compact(homes)))
	}
	return fields
}

func (e *entry) places() (all []string) {
	for _, row := range e.rows {
		for _, s := range row.Sightings {
			place := s.Path
			if s.Source == scan.SourceEnv || s.Source == scan.SourceArgv || s.Source == scan.SourceMemory {
				place = fmt.Sprintf("the %s of %s", s.Source, s.Process)
			} else if s.Role != places.Config && s.Role != places.Other {
				place += fmt.Sprintf(" (%s)", cmp.Or(s.Role, string(s.Source)))
			}
			if !slices.Contains(all, place) {
				all = append(all, place)
			}
		}
	}
	return all
}
