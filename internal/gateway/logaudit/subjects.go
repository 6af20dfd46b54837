package logaudit

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A subject is all that lines can have in common but their time and permit. Its names are not yet masked.
type subject struct {
	role   role
	status int16
	party
	span
}

// A party is a row of the table of calls.
type party struct{ requester, agent, tool, approver string }

// A span counts some calls, and has the times of the first and the last.
type span struct {
	count       int
	first, last uint32
}

func (s *span) add(at uint32) { s.merge(span{1, at, at}) }

func (s *span) merge(other span) {
	if other.count > 0 {
		s.count, s.first, s.last = s.count+other.count, min(cmp.Or(s.first, other.first), other.first), max(s.last, other.last)
	}
}

const (
	// Callers choose some names, so their number and length are bounded.
	maxSubjects = 50_000
	maxName     = 256
	othersName  = "(others)"
	longName    = "(a long name)"
)

// subjects numbers them as they come.
type subjects struct {
	list    []subject
	numbers map[string]uint32
	// agentNames has the inventory's names for those in the logs.
	agentNames map[string]string
	// foldedPeople says that the table of calls is less exact, and foldedAll that the findings are too.
	foldedPeople, foldedAll bool
	key                     []byte
}

// count returns the number of a line's subject. When there are too many, a new one first loses
// the names that no finding needs, and then all.
func (s *subjects) count(l *line) uint32 {
	number, known := s.find(l)
	if !known && len(s.list) >= maxSubjects {
		s.foldedPeople = true
		if fold(&l.requester, &l.approver); l.role == denied {
			fold(&l.server, &l.tool)
		}
		if number, known = s.find(l); !known && len(s.list) >= 2*maxSubjects {
			s.foldedAll, l.status = true, 0
			fold(&l.agent, &l.server, &l.tool)
			number, known = s.find(l)
		}
	}
	if !known {
		tool := string(l.tool)
		if len(l.server) > 0 && tool != "" && tool != othersName {
			tool = string(l.server) + "/" + tool
		}
		agent := cmp.Or(s.agentNames[string(l.agent)], string(l.agent))
		number = uint32(len(s.list))
		s.numbers[string(s.key)] = number
		s.list = append(s.list, subject{role: l.role, status: l.status, party: party{string(l.requester), agent, tool, string(l.approver)}})
	}
	s.list[number].add(l.at)
	return number
}

func fold(names ...*[]byte) {
	for _, name := range names {
		if len(*name) > 0 {
			*name = []byte(othersName)
		}
	}
}

func (s *subjects) find(l *line) (number uint32, known bool) {
	s.key = binary.LittleEndian.AppendUint16(append(s.key[:0], byte(l.role)), uint16(l.status))
	for _, name := range [...]*[]byte{&l.agent, &l.requester, &l.approver, &l.server, &l.tool} {
		if len(*name) > maxName { // not cut, as half a key would escape the mask
			*name = []byte(longName)
		}
		s.key = append(binary.AppendUvarint(s.key, uint64(len(*name))), *name...)
	}
	number, known = s.numbers[string(s.key)]
	return number, known
}

// spanOf covers all lines of some roles.
func (s *subjects) spanOf(roles ...role) (all span) {
	for i := range s.list {
		if slices.Contains(roles, s.list[i].role) {
			all.merge(s.list[i].span)
		}
	}
	return all
}
