package reports

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/reports/internal/fleet"
)

// A keyView is one key of the page's table.
type keyView struct {
	// Cells are named as in keyCellNames.
	Cells    map[string]string
	Holdings []holdingView
	// More counts the machines that only the script shows.
	More int
}

type holdingView struct {
	Host, Status, Agent, Action string
	Places, History, Remarks    []string
}

var keyCellNames = strings.Fields("class status change name fingerprint kind agent owner action reason review readers spread summary")

const (
	pageHoldings = 5
	pagePlaces   = 100
	// screenKeys is how many rows the script adds at a time.
	screenKeys = 200
)

func keyCellsOf(f *fleet.Fleet, key *fleet.Key) map[string]string {
	var readers, changes []string
	places := 0
	for _, h := range key.Holdings {
		readers, changes, places = append(readers, h.ReadableBy...), append(changes, f.Changes.KindOf(h.Row)), places+h.Count
	}
	summary, spread := "History and notes", places
	if shown := placesOf(key.Row, 1); len(shown) > 0 {
		summary = shown[0] + after(", and ", counted(max(places-1, 0), "more place", ""))
	}
	if isMany(f) {
		summary, spread = strings.Join(spreadOf(key, 3), "; "), len(key.Hosts())
	}
	return map[string]string{
		"class": looks[stageOf(key.Row)].Class, "status": string(key.Status), "change": joined(", ", append(distinct(changes), revocationOf(key.Row))...),
		"name": cmp.Or(key.Name, "(no name)"), "fingerprint": fingerprintOf(f, key.Fingerprint, key.KeyID), "kind": key.Kind,
		"agent": cmp.Or(someOf(key.Agents(), 3), agentOf(key.Row)), "owner": key.Owner,
		"action": key.Action, "reason": key.Reason, "review": after("review by ", key.Expires),
		"readers": someOf(distinct(readers), 3), "spread": strconv.Itoa(spread), "summary": summary,
	}
}

func viewHolding(f *fleet.Fleet, key *fleet.Key, h fleet.Holding, places int) holdingView {
	view := holdingView{h.Host.Name, string(h.Status), h.Agent, h.Action, placesOf(h.Row, places), historyOf(h.Row), remarksOf(h.Row, h.Host.Report.Started)}
	// The row shows only the worst machine's declaration.
	if h.Name != key.Name || h.Agent != key.Agent || h.Action != key.Action || h.Reason != key.Reason || h.Expires != key.Expires {
		view.Remarks = append(view.Remarks, "Here: "+joined(", ", h.Name, after("of ", h.Agent), cmp.Or(h.Action, "not declared"), h.Reason, after("review by ", h.Expires)))
	}
	if way := f.Changes.KindOf(h.Row); way != "" {
		view.History = append(view.History, way+" since the report of "+when(f.Changes.Since))
	}
	if len(view.History) == 0 {
		view.History = []string{when(h.Host.Report.Started) + "  " + string(h.Status) + "; nothing earlier is on record"}
	}
	return view
}

// viewKeys makes the rows for a reader without scripts.
func viewKeys(f *fleet.Fleet) (views []keyView) {
	keys, _ := someKeys(f.Keys, pageKeys)
	places := pagePlaces
	if isMany(f) {
		places = listedPlaces
	}
	for _, key := range keys {
		holdings, more := first(key.Holdings, pageHoldings)
		view := keyView{Cells: keyCellsOf(f, key), More: more}
		for _, h := range holdings {
			view.Holdings = append(view.Holdings, viewHolding(f, key, h, places))
		}
		views = append(views, view)
	}
	return views
}

// A textTable lets the data name each text by a number, as a fleet repeats most of them.
type textTable struct {
	numbers map[string]int
	// Each text is in a list of its own. In one list, a key's name and then its fingerprint
	// read as a name and its secret, and a sweep would report a page that is left on the machine.
	texts [][1]string
}

func (t *textTable) number(texts ...string) []int {
	numbers := make([]int, len(texts))
	for i, text := range texts {
		n, known := t.numbers[text]
		if !known {
			n, t.numbers[text], t.texts = len(t.texts), len(t.texts), append(t.texts, [1]string{display.Escape(text)})
		}
		numbers[i] = n
	}
	return numbers
}

// openingOrder lists the keys by index as the script first shows them: a screen's share, then a printout's, then the rest.
func openingOrder(f *fleet.Fleet) []int {
	indexOf, order := map[*fleet.Key]int{}, []int{}
	for i, key := range f.Keys {
		indexOf[key] = i
	}
	printed, rest := someKeys(f.Keys, pageKeys)
	screen, below := someKeys(printed, screenKeys)
	for _, key := range slices.Concat(screen, below, rest) {
		order = append(order, indexOf[key])
	}
	return order
}

// writeKeyData gives page.js each key as [cells, holding...], and each holding as [[host, status, agent, action], places, history, remarks].
func writeKeyData(w io.Writer, f *fleet.Fleet) error {
	out, table := display.NewJSONStream(w), &textTable{numbers: map[string]int{}, texts: [][1]string{}}
	out.Open("", '{')
	out.Put("cells", keyCellNames)
	out.Open("keys", '[')
	findings := map[string]bool{}
	for _, key := range f.Keys {
		named, cells := keyCellsOf(f, key), make([]string, len(keyCellNames))
		for i, name := range keyCellNames {
			cells[i] = named[name]
		}
		entry := []any{table.number(cells...)}
		for _, h := range key.Holdings {
			view := viewHolding(f, key, h, len(h.Sightings))
			findings[display.Escape(view.Status)] = h.Status.IsFinding()
			entry = append(entry, [][]int{table.number(view.Host, view.Status, view.Agent, view.Action), table.number(view.Places...), table.number(view.History...), table.number(view.Remarks...)})
		}
		out.Put("", entry)
	}
	out.Close()
	out.Put("findings", findings)
	out.Put("page", screenKeys)
	out.Put("opening", openingOrder(f))
	out.Put("texts", table.texts)
	return out.Finish()
}
