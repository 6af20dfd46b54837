package scrub

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/naming"
)

// This file finds what an item of a list has become, once it has been edited.

// A clue says how much a setting tells of which item it is in.
type clue int

const (
	anAddress clue = iota // where a key would be sent
	aName
	someText
	aQuantity // a number or a switch, which a copy of the item would keep and a program would count up
	clues
)

var (
	addressWords = strings.Fields("url urls uri host hosts hostname server servers endpoint address addr ip targets base registry domain provider")
	nameWords    = strings.Fields("name id user username login email account alias")
)

func (s setting) clue() clue {
	last := ""
	if words := naming.Words(s.place[strings.LastIndexByte(s.place, '\n')+1:]); len(words) > 0 {
		last = words[len(words)-1]
	}
	ip, _ := netip.ParseAddr(s.value)
	switch {
	case strings.Contains(s.value, "://"), ip.IsValid(), slices.Contains(addressWords, last):
		return anAddress
	case slices.Contains(nameWords, last):
		return aName
	case strings.Trim(s.value, "0123456789.-") == "", s.value == "true", s.value == "false":
		return aQuantity
	}
	return someText
}

// mostLike returns the candidates that share the most telling settings with it. One of a higher clue outweighs any number of lower ones.
func (it *item) mostLike(candidates []*item) (likest []*item) {
	clueOf := make(map[setting]clue, len(it.others))
	for s := range it.others {
		clueOf[s] = s.clue()
	}
	var best [clues]int
	for _, candidate := range candidates {
		var shared [clues]int
		for s, c := range clueOf {
			if candidate.others[s] {
				shared[c]++
			}
		}
		if order := slices.Compare(shared[:], best[:]); order > 0 {
			best, likest = shared, []*item{candidate}
		} else if order == 0 {
			likest = append(likest, candidate)
		}
	}
	return likest
}

// couldHaveBecome reports whether other has one of its most telling settings, and has no other address or name in the place of one of its own.
func (it *item) couldHaveBecome(other *item) bool {
	var has, shares [clues]bool
	lost := map[string]bool{}
	for s := range it.others {
		c := s.clue()
		has[c], shares[c] = true, shares[c] || other.others[s]
		lost[s.place] = lost[s.place] || c <= aName && !other.others[s]
	}
	for s := range other.others {
		if lost[s.place] && !it.others[s] {
			return false
		}
	}
	best := slices.Index(has[:], true)
	return best < 0 || shares[best]
}
