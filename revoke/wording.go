package revoke

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/revoke/internal/editor"
)

// This file says in words what is done at each place in a file.

const mayBeChecked = "If a server on this machine checks this password, change the password instead of removing it."

// wayWords are in the order of the ways. Each takes the places.
var wayWords = []string{
	editor.Unsure:       "keysweep cannot tell exactly where the value at %s begins and ends, so an edit might damage the text around it. Take it out with an editor.",
	editor.InAnother:    "At %s the key is part of another credential, which is to stay. Replace that credential first.",
	editor.MayBeChecked: "The key is at %s. " + mayBeChecked + ` Otherwise take it out, or list the file under the entry's "in" and plan again to have it replaced with a random placeholder.`,
	editor.Overwritten:  "Overwrites the value at %s; the file keeps its length.",
	editor.OutOfAddress: "Takes the secret out of the URL or connection string at %s, and keeps the rest.",
	editor.TakenOut:     "Removes the setting at %s.",
	editor.Replaced:     "Replaces the value at %s with a random placeholder, and keeps the text around it.",
}

// describeWays has a sentence for each way that keysweep takes, or for each that it leaves to a person.
func (e *fileEditor) describeWays(t task, all []editor.Place, byHand bool) (notes []string) {
	for way, words := range wayWords {
		places := slices.DeleteFunc(slices.Clone(all), func(place editor.Place) bool { return place.Method != editor.Method(way) })
		if len(places) > 0 && editor.Method(way).ByHand() == byHand {
			notes = append(notes, fmt.Sprintf(words, e.describePlaces(t, places)))
		}
	}
	return notes
}

// describePlaces takes the names of fields from the sweep, which has masked them.
func (e *fileEditor) describePlaces(t task, all []editor.Place) string {
	const listed = 8
	all = slices.CompactFunc(all, func(a, b editor.Place) bool { return a.Line == b.Line && a.Value.Reveal() == b.Value.Reveal() })
	var words []string
	for _, place := range all[:min(len(all), listed)] {
		onLine := slices.DeleteFunc(slices.Clone(t.copies), func(s placeToClear) bool { return s.Line != place.Line || !e.isOf(place, s) })
		if words = append(words, fmt.Sprintf("line %d", place.Line)); len(onLine) == 1 && onLine[0].Field != "" {
			words[len(words)-1] = fmt.Sprintf("%s (line %d)", onLine[0].Field, place.Line)
		}
	}
	if len(all) > listed {
		words = append(words, display.Count(len(all)-listed, "more place"))
	}
	return strings.Join(slices.Compact(words), ", ")
}

func (e *fileEditor) isOf(place editor.Place, s placeToClear) bool {
	return place.Value.Reveal() == e.values[s.row.Fingerprint].Reveal()
}
