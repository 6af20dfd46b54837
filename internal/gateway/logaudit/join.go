package logaudit

// A permitUse is what the logs have of one permit.
type permitUse struct {
	decision, run   record
	decisions, runs uint32
	failed          bool
}

type fault struct {
	kind        Kind
	agent, tool string
}

func (t *tally) notePermit(r record, role role) {
	switch {
	case r.permit == 0 && r.at > t.from:
		t.blame(NoDecision, r.subject, r.at)
	case r.permit != 0:
		use := t.permits[r.permit]
		if role == allowed {
			use.decision, use.decisions = r, use.decisions+1
		} else if use.runs, use.failed = use.runs+1, use.failed || role == failed; r.at >= use.run.at {
			use.run = r
		}
		t.permits[r.permit] = use
	}
}

func (t *tally) noteBaselineEnd(r record) {
	if r.at <= t.from {
		t.baselineEnd = max(t.baselineEnd, r.at)
	}
}

// joinPermits judges the permits of one part of the spool, and forgets them.
func (t *tally) joinPermits() {
	for _, use := range t.permits {
		at, alone := max(use.decision.at, use.run.at), use.decisions == 0 || use.runs == 0
		// A lone line at the baseline's end was still in flight for every audit that had it in its window.
		if at > t.from || alone && t.baselineEnd-at < t.inFlight && t.hasRecentCall() {
			t.judge(use)
		}
	}
	clear(t.permits)
}

func (t *tally) hasRecentCall() bool { return max(t.decisions.last, t.executions.last) > t.from }

func (t *tally) judge(use permitUse) {
	switch {
	case use.runs == 0:
		// Its execution came no earlier than it did.
		t.judgeAlone(NeverRan, use.decision, t.executions, 0)
	case use.decisions == 0:
		t.judgeAlone(NoDecision, use.run, t.decisions, t.inFlight)
	case use.failed && use.decision.at > t.from:
		t.shares[use.decision.subject].calls.failed++
	}
	// Lines that were shipped twice have the decision twice too.
	if use.runs > max(use.decisions, 1) {
		if use.decisions > 0 {
			use.run.subject = use.decision.subject // which knows the agent
		}
		t.blame(RanTwice, use.run.subject, use.run.at)
	}
}

// judgeAlone blames a line with no partner, if the other log covers the time at which that would be: from lead before it.
func (t *tally) judgeAlone(kind Kind, alone record, otherLog span, lead uint32) {
	at, start := int64(alone.at), int64(otherLog.first)
	switch {
	case t.all.last-alone.at < t.inFlight:
		t.unjudged++
	case otherLog.count == 0 || at+int64(t.inFlight) < start:
		if alone.at > t.from {
			t.stranded.add(alone.at)
		}
	case at-int64(lead) < start:
		t.unjudged++
	default:
		t.blame(kind, alone.subject, alone.at)
	}
}

func (t *tally) blame(kind Kind, subject, at uint32) {
	s := &t.list[subject]
	entry(t.faults, fault{kind, s.agent, s.tool}).add(at)
}
