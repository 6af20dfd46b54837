package reports

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A markdown document is in GitHub's flavour. Text that is not ours goes through prose or code.
type markdown struct {
	out   *bufio.Writer
	fleet *fleet.Fleet
	all   bool
}

func writeMarkdown(w io.Writer, f *fleet.Fleet, all bool) error {
	m := &markdown{bufio.NewWriter(w), f, all}
	subject := subjectOf(f)
	if !isMany(f) {
		subject = code(subject)
	}
	m.line("# keysweep: %s: %s", subject, f.Verdict)
	m.line("\n%s", prose(joined(" ", headline(f), progressOf(f).sentence(), dateOf(f), caveatOf(f))))
	m.sections(changeSections(f))
	if isMany(f) {
		m.machines()
	}
	m.sections(reviewSections(f))
	byAgent := f.ByAgent()
	// The worst agent comes first, and the keys of none last.
	agents := slices.DeleteFunc(slices.Sorted(maps.Keys(byAgent)), func(name string) bool { return name == "" })
	slices.SortStableFunc(agents, func(a, b string) int { return byAgent[a][0].Status.Compare(byAgent[b][0].Status) })
	agents, rest := first(agents, m.limit(listedMachines))
	for _, agent := range agents {
		m.line("\n## Agent %s", code(agent))
		m.keys(byAgent[agent])
	}
	m.more(rest, "more agent")
	if len(byAgent[""]) > 0 {
		m.line("\n## Keys of no declared agent")
		m.keys(byAgent[""])
	}
	m.sections(borrowedSections(f))
	m.sections(agentSections(f))
	m.sections(gatewaySections(f))
	m.sections(coverageSections(f))
	return m.out.Flush()
}

// line leaves its error to Flush.
func (m *markdown) line(format string, args ...any) { _, _ = fmt.Fprintf(m.out, format+"\n", args...) }

func (m *markdown) limit(n int) int {
	if m.all {
		return math.MaxInt
	}
	return n
}

func (m *markdown) more(rest int, noun string) {
	if rest > 0 {
		m.line("\nAnd %s, which `--all` lists.", display.Count(rest, noun))
	}
}

func (m *markdown) header(titles ...string) {
	m.line("\n%s\n%s|", tableRow(titles...), strings.Repeat("|---", len(titles)))
}

func (m *markdown) machines() {
	m.line("\n## Machines")
	m.header("Machine", "Verdict", "What is left", "Swept")
	hosts, rest := first(m.fleet.Hosts, m.limit(listedMachines))
	for _, h := range hosts {
		m.line("%s", tableRow(code(h.Name), stressed(string(h.Verdict), h.Verdict != inventory.Clean), prose(leftOn(h)), prose(sweptAt(h))))
	}
	m.more(rest, "more machine")
}

func stressed(word string, stress bool) string {
	if text := prose(word); stress && text == word {
		return "**" + text + "**"
	}
	return prose(word)
}

func (m *markdown) keys(keys []*fleet.Key) {
	var t tally
	for _, key := range keys {
		for _, c := range key.Claims {
			t.add(c)
		}
	}
	m.line("\nShould be there: %d of %d found. Should not be there: %d found.%s", t.KeptHere, t.Kept, t.Unwanted, after(" ", prose(t.Caveat)))
	m.header("Key", "Should be there", "Is there", "Status", "Action", "Owner", "Reason", "Review by", "Where")
	shown, rest := someKeys(keys, m.limit(listedKeys))
	for _, key := range shown {
		m.line("%s", tableRow(
			joined("<br>", code(cmp.Or(key.Name, key.Kind)), code(fingerprintOf(m.fleet, key.Fingerprint, key.KeyID))),
			cmp.Or(map[string]string{declared.Keep: "yes", "": "not declared"}[key.Action], "no"), m.presence(key),
			stressed(string(key.Status), key.Status.IsFinding())+"<br>"+prose(joined("; ", meaningOf(key.Status), revocationAcross(key))),
			prose(key.Action), prose(key.Owner), prose(reasonOf(key.Claims[0])), prose(key.Expires)+map[bool]string{true: ", **overdue**"}[key.Claims[0].Overdue], m.where(key),
		))
	}
	m.more(len(rest), "more key")
}

func (m *markdown) presence(key *fleet.Key) string {
	switch hosts := len(key.Hosts()); {
	case hosts > 0 && isMany(m.fleet):
		return "on " + display.Count(hosts, "machine")
	case hosts > 0:
		return "yes"
	case key.Status == inventory.Unseen:
		return "not known"
	}
	return "no"
}

func (m *markdown) where(key *fleet.Key) string {
	const placesInCell = 3
	var lines []string
	if isMany(m.fleet) {
		for _, part := range spreadOf(key, m.limit(placesInCell)) {
			lines = append(lines, prose(part))
		}
	}
	places, rest := first(sharedPlaces(key), m.limit(placesInCell))
	for _, place := range places {
		lines = append(lines, code(place.line(m.limit(1))))
	}
	return joined("<br>", append(lines, after("and ", counted(rest, "more place", "")))...)
}

func (m *markdown) sections(sections []section) {
	for _, s := range sections {
		m.line("\n## %s\n", s.Title)
		items, rest := first(s.Items, m.limit(listedItems))
		for _, it := range items {
			m.line("- %s", prose(it.line(m.limit(listedPlaces))))
		}
		m.more(rest, "more line")
	}
}
