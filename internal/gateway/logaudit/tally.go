package logaudit

import (
	"time"

	"github.com/keysweep/keysweep/internal/declared"
)

// A tally goes through the records once the window is known. No count depends on their order.
type tally struct {
	*reader
	// The window is after from, and is that many seconds long.
	from, window, inFlight uint32
	// joined says that a call's decision and its execution are two lines.
	joined                bool
	decisions, executions span

	tools  map[string]*toolTally
	agents map[string]*agentTally
	calls  map[party]*callTally
	// shares has, for each subject, the tallies that its records go to.
	shares []share

	permits map[uint64]permitUse
	faults  map[fault]*span
	// unjudged calls are within inFlight of an end of the logs. Stranded ones are well before the other log's start.
	unjudged int
	stranded span
	// baselineEnd is the time of the last call before the window.
	baselineEnd uint32
}

type share struct {
	tool  *toolTally
	agent *agentTally
	calls *callTally
}

type toolTally struct {
	lastSuccess, lastFailure uint32
	lastStatus               int16
	// streak has the failures since the last success, in or before the window.
	streak span
	// runs and failures are those in the window.
	runs     int
	failures span
}

type agentTally struct {
	// calls and denials are those in the window.
	all, calls, denials span
	earlierDenials      int
	// active has the stretches of a window's length, counted back from the window, in which it made a call.
	active map[uint32]bool
}

type callTally struct {
	allowed, denied, failed int
	last                    uint32
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func newTally(r *reader, mapping declared.LogMapping, window time.Duration) *tally {
	seconds := func(d time.Duration) uint32 { return uint32(min(d.Seconds(), float64(r.all.last))) }
	t := &tally{
		reader: r, window: seconds(window), inFlight: seconds(mapping.InFlight), joined: mapping.Permit != nil,
		decisions: r.spanOf(allowed, denied), executions: r.spanOf(succeeded, failed),
		tools: map[string]*toolTally{}, agents: map[string]*agentTally{}, calls: map[party]*callTally{},
		shares: make([]share, len(r.list)), permits: map[uint64]permitUse{}, faults: map[fault]*span{},
	}
	t.from = r.all.last - t.window
	for i, s := range r.list {
		if s.role.ran() {
			tool := entry(t.tools, s.tool)
			if t.shares[i].tool = tool; s.role == succeeded {
				tool.lastSuccess = max(tool.lastSuccess, s.last)
			} else if s.last > tool.lastFailure || s.last == tool.lastFailure && s.status > tool.lastStatus {
				tool.lastFailure, tool.lastStatus = s.last, s.status
			}
		}
		if !s.role.ran() || !t.joined {
			agent := entry(t.agents, s.agent)
			if agent.all.merge(s.span); agent.active == nil {
				agent.active = map[uint32]bool{}
			}
			t.shares[i].agent, t.shares[i].calls = agent, entry(t.calls, s.party)
		}
	}
	return t
}

func (t *tally) count(r record) {
	role, to, recent := t.list[r.subject].role, t.shares[r.subject], r.at > t.from
	if to.tool != nil {
		to.tool.count(role, r.at, recent)
	}
	switch {
	case to.agent == nil:
	case recent:
		to.calls.count(role, r.at)
		if to.agent.calls.add(r.at); role == denied {
			to.agent.denials.add(r.at)
		}
	default:
		if to.agent.active[(t.from-r.at)/t.window] = true; role == denied {
			to.agent.earlierDenials++
		}
	}
	if t.joined && role != denied {
		t.notePermit(r, role)
	}
}

func (t *toolTally) count(role role, at uint32, recent bool) {
	if role == failed && at > t.lastSuccess {
		t.streak.add(at)
	}
	if recent {
		if t.runs++; role == failed {
			t.failures.add(at)
		}
	}
}

func (c *callTally) count(role role, at uint32) {
	if c.last = max(c.last, at); role == denied {
		c.denied++
		return
	}
	if c.allowed++; role == failed {
		c.failed++
	}
}
