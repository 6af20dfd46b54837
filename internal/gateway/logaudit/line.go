package logaudit

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
)

// A role is what a line says of a call.
type role byte

const (
	noCall role = iota
	denied
	allowed
	succeeded
	failed
)

func (r role) ran() bool { return r == succeeded || r == failed }

// A line is what the audit takes from one. Its texts last until the next is parsed.
type line struct {
	// at is in seconds since 1970.
	at   uint32
	role role
	// status is set for a failure.
	status                                           int16
	agent, requester, approver, server, tool, permit []byte
}

// A parser reads lines by a mapping.
type parser struct {
	picker
	time, agent, requester, approver, server, tool, permit, status []int
	denied, allowed, other, ran, failed                            []pattern
	// onlyKnown says that a line which matches nothing cannot be read. Otherwise it is no call.
	onlyKnown bool
	// latest keeps one wrong clock from moving the window past all else.
	latest time.Time
	// Lines in a row often have the same time.
	lastStamp []byte
	lastTime  time.Time
}

// A pattern matches if each of its fields has one of its spellings.
type pattern []fieldPattern

type fieldPattern struct {
	field     int
	spellings []string
}

func newParser(m declared.LogMapping, now time.Time) *parser {
	p := &parser{onlyKnown: m.Other != nil, latest: now.Add(time.Hour)}
	fields := func(paths []string) (numbers []int) {
		for _, path := range paths {
			numbers = append(numbers, p.want(path))
		}
		return numbers
	}
	compile := func(written patterns) []pattern {
		compiled := make([]pattern, len(written))
		for i := range written {
			for path, text := range written[i] {
				compiled[i] = append(compiled[i], fieldPattern{p.want(path), strings.Split(text, "|")})
			}
		}
		return compiled
	}
	p.time, p.agent, p.requester, p.approver = fields(m.Time), fields(m.Agent), fields(m.Requester), fields(m.Approver)
	p.server, p.tool, p.permit, p.status = fields(m.Server), fields(m.Tool), fields(m.Permit), fields(m.Status)
	p.denied, p.allowed, p.other, p.ran, p.failed = compile(m.Denied), compile(m.Allowed), compile(m.Other), compile(m.Ran), compile(m.Failed)
	return p
}

// Why a line cannot be read. Each completes "the first ...".
const (
	notJSON   = "is not a JSON object"
	cutShort  = "is cut short"
	noTime    = "has no time that can be read"
	inFuture  = "is dated in the future"
	noMatch   = "is of no kind that the mapping knows"
	noPermit  = "allows a call and has no permit"
	lineLimit = "is longer than 16 MiB"
)

// parse fills l, or returns why it cannot.
func (p *parser) parse(text []byte, l *line) (problem string) {
	if err := p.pick(text); errors.Is(err, io.ErrUnexpectedEOF) {
		return cutShort
	} else if err != nil {
		return notJSON
	}
	if stamp := p.first(p.time); !bytes.Equal(stamp, p.lastStamp) {
		p.lastStamp, p.lastTime = append(p.lastStamp[:0], stamp...), parseTime(string(stamp))
	}
	if p.lastTime.Unix() <= 0 {
		return noTime
	} else if p.lastTime.After(p.latest) {
		return inFuture
	}
	*l = line{
		at: uint32(p.lastTime.Unix()), agent: p.first(p.agent), requester: p.first(p.requester), approver: p.first(p.approver),
		server: p.first(p.server), tool: p.first(p.tool), permit: p.first(p.permit),
	}
	switch {
	case p.matches(p.denied):
		l.role, l.approver, l.permit = denied, nil, nil
	case p.matches(p.allowed):
		if l.role = allowed; len(l.permit) == 0 {
			return noPermit
		}
	case p.matches(p.other):
	case p.matches(p.ran):
		if l.role = succeeded; p.matches(p.failed) {
			l.role, l.status = failed, statusOf(p.first(p.status))
		}
	case p.onlyKnown:
		return noMatch
	}
	return ""
}

func (p *parser) first(fields []int) []byte {
	for _, field := range fields {
		if len(p.values[field]) > 0 {
			return p.values[field]
		}
	}
	return nil
}

func (p *parser) matches(patterns []pattern) bool {
	for _, fields := range patterns {
		if !slices.ContainsFunc(fields, func(f fieldPattern) bool { return !f.matches(p.values[f.field]) }) {
			return true
		}
	}
	return false
}

// matches takes a "*" at the end for any text, and letters in either case. Only "" matches a field that is not there.
func (f fieldPattern) matches(value []byte) bool {
	for _, spelling := range f.spellings {
		start, open := strings.CutSuffix(spelling, "*")
		if (len(value) == len(spelling) && !open || len(value) >= max(len(start), 1) && open) && strings.EqualFold(string(value[:len(start)]), start) {
			return true
		}
	}
	return false
}

// statusOf keeps only what is too short to be a secret.
func statusOf(text []byte) int16 {
	if number, err := strconv.ParseInt(string(text), 10, 16); err == nil && number < 1000 {
		return int16(number)
	}
	return 0
}

var layouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"}

// parseTime takes RFC 3339 and its near spellings, in UTC if they have no zone,
// and seconds or their thousandths, millionths or billionths since 1970. Anything else gives zero.
func parseTime(text string) time.Time {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at
		}
	}
	seconds, err := strconv.ParseFloat(text, 64)
	for range 3 {
		if seconds > math.MaxUint32 {
			seconds /= 1000
		}
	}
	const year2001 = 1e9
	if err == nil && seconds >= year2001 && seconds <= math.MaxUint32 {
		return time.Unix(int64(seconds), 0)
	}
	return time.Time{}
}
