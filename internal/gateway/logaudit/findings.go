package logaudit

import (
	"fmt"
	"math"
	"time"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
)

const (
	// A tool keeps failing if that many of its last calls failed, or that share of at least manyRuns in the window.
	failingStreak = 3
	failingShare  = 0.9
	manyRuns      = 10
	// Denials have risen if they are both that many times the usual and that many more.
	riseFactor = 3
	riseMargin = 10
	// shortestBaseline is enough for any window. A shorter window needs half of its own length.
	shortestBaseline = 12 * 60 * 60
)

func timeOf(at uint32) time.Time { return time.Unix(int64(at), 0).UTC() }

func words(at uint32) string { return timeOf(at).Format(display.DateAndTime) }

func (r *Result) add(f Finding, calls span) {
	if f.Count = calls.count; calls.count > 0 {
		f.Since, f.Last = timeOf(calls.first), timeOf(calls.last)
	}
	r.Findings = append(r.Findings, f)
}

var faultWords = map[Kind]string{NeverRan: "%s allowed and never run", NoDecision: "%s ran with no decision", RanTwice: "%s ran more than once"}

func (t *tally) report(r *Result, options Options) {
	r.BaselineFrom, r.From, r.To = timeOf(min(t.all.first, t.from)), timeOf(t.from), timeOf(t.all.last)
	for f, calls := range t.faults {
		r.add(Finding{Kind: f.kind, Agent: f.agent, Tool: f.tool, Detail: fmt.Sprintf(faultWords[f.kind], display.Count(calls.count, "call"))}, *calls)
	}
	for name, tool := range t.tools {
		tool.report(r, name)
	}
	t.reportDenials(r)
	t.reportFleet(r, options.Fleet)
	for who, c := range t.calls {
		if c.last > 0 {
			r.Calls = append(r.Calls, Calls{who.requester, who.agent, who.tool, who.approver, c.allowed, c.denied, c.failed, timeOf(c.last)})
		}
	}
	t.reportDoubts(r, options.Now)
}

func (t *toolTally) report(r *Result, name string) {
	f, failures := Finding{Kind: FailingTool, Tool: name, Status: int(t.lastStatus)}, t.streak
	switch {
	case t.failures.count == 0:
		return
	case t.streak.count >= failingStreak && t.lastSuccess == 0:
		f.Detail = fmt.Sprintf("all %d calls in the logs failed", t.streak.count)
	case t.streak.count >= failingStreak:
		f.Detail = fmt.Sprintf("its last %d calls failed, and it last worked at %s", t.streak.count, words(t.lastSuccess))
	case t.runs >= manyRuns && float64(t.failures.count) >= failingShare*float64(t.runs):
		f.Detail, failures = fmt.Sprintf("%d of its %d calls in the window failed", t.failures.count, t.runs), t.failures
	default:
		return
	}
	if f.Status != 0 {
		f.Detail += fmt.Sprintf(" (last status %d)", f.Status)
	}
	r.add(f, failures)
}

// reportDenials compares with the stretches in which the agent was at work, so that weekends and holes in the logs do not count.
func (t *tally) reportDenials(r *Result) {
	unknown := 0
	for name, a := range t.agents {
		first := a.all.first
		if name == "" { // that nobody without an identity had called is a baseline too
			first = t.all.first
		}
		usual := float64(a.earlierDenials) / float64(max(len(a.active), 1))
		switch denials := float64(a.denials.count); {
		case denials == 0:
		case first > t.from || t.from-first < min(t.window/2, shortestBaseline):
			unknown++
		case denials >= riseFactor*usual && denials >= usual+riseMargin:
			usual = math.Round(usual*10) / 10
			r.add(Finding{Kind: DenialRise, Agent: name, Usual: usual, Detail: fmt.Sprintf("%d denials, where %g is usual", a.denials.count, usual)}, a.denials)
		}
	}
	if unknown > 0 {
		r.note("Denials were not compared for %s with no baseline yet.", display.Count(unknown, "agent"))
	}
}

func (t *tally) reportFleet(r *Result, fleet map[string]bool) {
	if fleet == nil {
		r.note("Callers were not compared with any inventory; --fleet does that.")
		return
	}
	for name, a := range t.agents {
		if _, declared := fleet[name]; !declared && name != "" && name != othersName && a.calls.count > 0 {
			r.add(Finding{Kind: UnknownAgent, Agent: name, Detail: "made " + display.Count(a.calls.count, "call") + ", and is in none of the inventories"}, a.calls)
		}
	}
	for name, moves := range fleet {
		if moves && t.agents[name] == nil {
			r.add(Finding{Kind: SilentAgent, Agent: name, Detail: "has keys that move to the gateway, and no call in the logs, which start at " + words(t.all.first)}, span{})
		}
	}
}

func (t *tally) reportDoubts(r *Result, now time.Time) {
	if t.stranded.count > 0 {
		r.addGap(GapOneSided, fmt.Sprintf("%s up to %s cannot be joined, as only one of the decision and execution logs goes back that far; %s",
			display.Count(t.stranded.count, "call"), words(t.stranded.last), whatToGiveIt))
	}
	if r.Coverage.Unjudged = t.unjudged; t.unjudged > 0 {
		r.note("Not judged: %s with only one line, so near an end of the logs that the other may lie beyond it.", display.Count(t.unjudged, "call"))
	}
	if anonymous := t.agents[""]; anonymous != nil && anonymous.calls.count > anonymous.denials.count {
		r.note(`The logs name no agent for %s that the gateway let through; check "agent" in the mapping, and that callers need an identity.`,
			display.Count(anonymous.calls.count-anonymous.denials.count, "call"))
	}
	if !t.hasRecentCall() {
		r.note("No line in the window is a call. If the gateway was in use, the form of its lines has changed.")
	}
	if !t.joined {
		r.note("These logs have one line for a call and no permits, so they cannot show a call that never ran, had no decision or ran twice.")
	}
	if t.foldedAll {
		r.addGap(gapcode.Limit, fmt.Sprintf("the logs have over %d combinations of agent and tool, and the rest were counted as %s", maxSubjects, othersName))
	} else if t.foldedPeople {
		r.note("The logs have over %d combinations of person, agent and tool, so the table counts some as %s.", maxSubjects, othersName)
	}
	if age := now.Sub(r.To); age > 24*time.Hour {
		r.note("The newest line is %s old.", display.Span(age))
	}
}
