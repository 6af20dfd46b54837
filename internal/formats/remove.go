package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/text/origin"
)

type change = origin.Change

// Remove returns data without the entries and words whose values are at the
// wanted spans. It leaves the ones that the syntax needs, and all of them if
// data does not parse. moved leads from an offset in data to that in rest, and
// reports false if the byte there has gone.
func Remove(format Format, data []byte, wanted []origin.Span) (rest []byte, moved func(at int) (int, bool)) {
	var rounds []func(int) (int, bool)
	moved = func(at int) (_ int, stays bool) {
		for _, round := range rounds {
			if at, stays = round(at); !stays {
				return 0, false
			}
		}
		return at, true
	}
	for {
		waiting := map[int]bool{}
		for _, value := range wanted {
			if at, stays := moved(value.Start); stays {
				waiting[at] = true
			}
		}
		changes := nextChanges(format, data, waiting)
		if len(changes) == 0 {
			return data, moved
		}
		data, rounds = origin.Apply(data, changes), append(rounds, movedBy(changes))
	}
}

// nextChanges removes every second item that is waiting. A cut counts on the
// item's neighbours to stay, so those wait for the next reading.
func nextChanges(format Format, data []byte, waiting map[int]bool) (changes []change) {
	if len(waiting) == 0 {
		return nil
	}
	plain := withPlainLineEnds(data)
	text := plain.String
	var sites []Site
	note := func(s Site) {
		if s.cut != fixed && waiting[sourceOf(plain, s.At).Start] {
			sites = append(sites, s)
		}
	}
	if Locate(format, []byte(text), func(e Entry) {
		note(e.Site)
		for _, word := range e.Words {
			note(word.Site)
		}
	}) != nil {
		return nil
	}
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Or(a.Item.Start-b.Item.Start, b.Item.End-a.Item.End) })
	reached, neighbour := 0, false
	for _, site := range sites {
		own := site.changes(text)
		if len(own) == 0 || site.Item.End <= reached {
			continue
		}
		if neighbour = !neighbour && own[0].Start >= reached; neighbour {
			reached = own[len(own)-1].End
			for _, c := range own {
				changes = append(changes, change{Span: sourceOf(plain, c.Span), Text: c.Text})
			}
		}
	}
	return changes
}

// movedBy returns where changes move an offset to.
func movedBy(changes []change) func(int) (int, bool) {
	growth := make([]int, len(changes)+1)
	for i, c := range changes {
		growth[i+1] = growth[i] + len(c.Text) - (c.End - c.Start)
	}
	return func(at int) (int, bool) {
		passed, _ := slices.BinarySearchFunc(changes, at+1, func(c change, at int) int { return c.End - at })
		return at + growth[passed], passed == len(changes) || at < changes[passed].Start
	}
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}
