package logaudit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/rules"
)

// Options say how to read the logs, and what to compare them with.
type Options struct {
	Mapping declared.LogMapping
	// Window is at least a second.
	Window time.Duration
	// Fleet has every declared agent, and whether it has keys that move. If it is nil, callers are not compared with it.
	Fleet map[string]bool
	// Rules and FingerprintKey mask the names in the logs.
	Rules          *rules.Set
	FingerprintKey []byte
	// WorkDir takes a file that has no name and no text from the logs.
	WorkDir string
	Now     time.Time
}

// The codes of the gaps that only an audit has.
const (
	GapNoCalls   = "no-calls"
	GapOneSided  = "one-sided"
	GapBadLines  = gapcode.NotParsed
	whatToGiveIt = "give both logs, with their rotated files"
)

// Audit reads the logs at paths, in any order. "-" is standard input. If ctx ends first,
// the result has a gap and no finding, as half of the logs would show faults that are none.
func Audit(ctx context.Context, paths []string, options Options) (*Result, error) {
	mapping, err := complete(options.Mapping)
	if err != nil {
		return nil, err
	}
	r := &reader{
		parser: newParser(mapping, options.Now), subjects: subjects{numbers: map[string]uint32{}, agentNames: mapping.Names},
		spool: spool{dir: options.WorkDir}, seed: maphash.MakeSeed(), copies: map[[32]byte]int{},
	}
	defer r.spool.close()
	for _, log := range openAll(paths, options.Now) {
		if r.spool.err == nil {
			r.readFile(ctx, log)
		}
		if log.file != nil {
			_ = log.file.Close() // it was only read
		}
	}
	result := &Result{
		Schema: Schema, Started: options.Now.UTC().Truncate(time.Second), Coverage: r.coverage,
		Findings: []Finding{}, Calls: []Calls{}, Gaps: append([]Gap{}, r.gaps...), Notes: []string{},
	}
	t := newTally(r, mapping, options.Window)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		result.addGap(gapcode.Timeout, "the time limit ended the reading, so nothing was judged; raise --timeout")
	case ctx.Err() != nil:
		result.addGap(gapcode.Interrupted, "the reading was interrupted, so nothing was judged")
	case len(r.list) == 0:
		result.addGap(GapNoCalls, `the logs have no call; for another gateway than the reference one, give --log-format, or "logs" in the inventory`)
	default:
		if err := r.spool.replay(t.noteBaselineEnd, func() {}); err != nil {
			return nil, err
		}
		if err := r.spool.replay(t.count, t.joinPermits); err != nil {
			return nil, err
		}
		t.report(result, options)
	}
	r.reportDamage(result, t.from)
	result.mask(options.Rules, options.FingerprintKey)
	result.conclude()
	return result, nil
}

func (r *Result) addGap(code, reason string) {
	r.Gaps = append(r.Gaps, Gap{Code: code, Reason: reason})
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// reportDamage makes no gap of lines before the window, or one torn line would be an alarm for as long as its log is kept.
func (r *reader) reportDamage(result *Result, from uint32) {
	old := 0
	for _, d := range r.damage {
		if d.before <= from {
			old += d.lines
			continue
		}
		reason := fmt.Sprintf("%s cannot be read; the first, line %d, %s", display.Count(d.lines, "line"), d.line, d.problem)
		result.Gaps = append(result.Gaps, Gap{Code: GapBadLines, Path: d.path, Line: d.line, Lines: d.lines, Reason: reason})
	}
	if old > 0 {
		result.note("%s before the window cannot be read.", display.Count(old, "line"))
	}
	if len(result.Gaps) > 0 && slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Kind == NeverRan || f.Kind == NoDecision }) {
		result.note("A call's missing line may be in what could not be read.")
	}
}

// conclude sorts, and gives the verdict.
func (r *Result) conclude() {
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Tool, b.Tool))
	})
	// Approved calls come first, so that a shortened table has them.
	slices.SortFunc(r.Calls, func(a, b Calls) int {
		return cmp.Or(min(len(b.Approver), 1)-min(len(a.Approver), 1), cmp.Compare(a.Requester, b.Requester), cmp.Compare(a.Agent, b.Agent),
			cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Approver, b.Approver))
	})
	switch {
	case len(r.Findings) > 0:
		r.Verdict = inventory.Findings
	case len(r.Gaps) > 0:
		r.Verdict = inventory.Incomplete
	default:
		r.Verdict = inventory.Clean
	}
}
