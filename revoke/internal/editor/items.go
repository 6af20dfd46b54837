package editor

import (
	"hash/maphash"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
)

// This file keeps a value from returning to the wrong item of a list, where it could be sent to another server.

// labelItems puts its name in the place of each list item's position, so that a token cannot return to another user.
func labelItems(entries []formats.Entry) {
	for i, e := range entries {
		depth := len(e.Path) - 2
		if depth < 0 || !formats.IsPosition(e.Path[depth]) || !slices.Contains(formats.Labels, e.Path[depth+1]) {
			continue
		}
		item := slices.Clone(e.Path[:depth+1])
		inItem := func(at int) bool {
			return at >= 0 && at < len(entries) && formats.IsWithin(entries[at].Path, item)
		}
		first := i
		for inItem(first - 1) {
			first--
		}
		for at := first; inItem(at); at++ {
			entries[at].Path[depth] = "=" + e.Value
		}
	}
}

// An item of a list, or a YAML document, that has no name is told only by having all of its other settings as they were.
// Both are digests of settings, in any order.
type item struct{ others, restored uint64 }

// maxFilings bounds the work on deep lists. Past it there is a conflict.
const maxFilings = 4_000_000

// topList is the path of the list that a file's documents make.
const topList = ""

var digestSeed = maphash.MakeSeed()

// inSameItems reports whether each restored setting is certain to be in the item that it left.
func inSameItems(before, merged []sourcedSetting, restored map[setting]bool) bool {
	was, is := itemsByList(before, restored), itemsByList(merged, restored)
	for list, items := range was {
		if list == topList && len(items) == 1 && len(is[list]) == 1 {
			continue
		}
		// The items that are like one with a restored setting have to be just the same ones as before.
		telling, surplus := map[uint64]bool{}, map[item]int{}
		for _, it := range slices.Concat(items, is[list]) {
			telling[it.others] = telling[it.others] || it.restored != 0
		}
		for _, it := range items {
			surplus[*it]--
		}
		for _, it := range is[list] {
			surplus[*it]++
		}
		for it, count := range surplus {
			if count != 0 && telling[it.others] {
				return false
			}
		}
	}
	return was != nil && is != nil
}

// itemsByList takes the lists at one path for one list, since their own positions may have shifted too. It returns nil past maxFilings.
func itemsByList(settings []sourcedSetting, restored map[setting]bool) map[string][]*item {
	lists, items, filings := map[string][]*item{}, map[string]*item{}, 0
	for _, s := range settings {
		for list, address := range s.atom.items() {
			if filings++; filings > maxFilings {
				return nil
			}
			if items[address] == nil {
				items[address] = &item{}
				lists[list] = append(lists[list], items[address])
			}
			if digest := maphash.Comparable(digestSeed, s.setting); restored[s.setting] {
				items[address].restored += digest
			} else {
				items[address].others += digest
			}
		}
	}
	return lists
}

// items yields the list and the address of each item that the atom is within.
func (a atom) items() iter.Seq2[string, string] {
	return func(yield func(list, address string) bool) {
		var list, address strings.Builder
		if address.WriteString(strconv.Itoa(a.entry.Document)); !yield(topList, address.String()) {
			return
		}
		for i, step := range a.entry.Path {
			if address.WriteString("\n" + step); !formats.IsPosition(step) {
				list.WriteString("\n" + step)
			} else if list.WriteString("[]"); (i < len(a.entry.Path)-1 || a.word >= 0) && !yield(list.String(), address.String()) {
				return
			}
		}
	}
}
