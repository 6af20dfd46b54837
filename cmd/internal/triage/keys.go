package triage

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

const (
	ignore = "ignore"
	// takeRest takes the proposal for each key about which there is no question.
	takeRest = "rest"
)

func (s *Session) openRows() []inventory.Row {
	return slices.DeleteFunc(slices.Clone(s.report.Keys), func(row inventory.Row) bool { return !amend.IsOpen(row, s.settings) })
}

func (s *Session) settleKeys(ctx context.Context) error {
	// The keys of an agent that was skipped wait for it.
	left := slices.DeleteFunc(draft.Proposals(s.report, s.openRows()), func(p draft.Proposal) bool {
		return !slices.ContainsFunc(p.Agents, s.concerns) || slices.ContainsFunc(p.Agents, func(name string) bool { return s.settings.Agent(name).Name != name })
	})
	total := len(left)
	if total > 0 {
		s.heading("%s to decide on", display.Count(total, "key"))
		for _, line := range []string{
			"keep    it stays on this machine", "move    the gateway holds it from now on, so it is removed here", "delete  nothing needs it, so it is removed",
			"ignore  it is no key", `Add "all", as in "delete all", for every key of the same kind that has the same proposal.`,
			`"` + takeRest + `" takes the proposal for each of the agents' keys about which there is no question.`,
		} {
			s.detail("%s", line)
		}
	}
	for len(left) > 0 {
		s.heading("Key %d of %d, of %s", total-len(left)+1, total, owners(left[0]))
		err := s.settleKey(ctx, left)
		if errors.Is(err, errSkipped) {
			left = left[1:]
		}
		if err = s.counted(err); err != nil {
			return err
		}
		open := map[string]bool{}
		for _, row := range s.openRows() {
			open[row.Fingerprint] = true
		}
		left = slices.DeleteFunc(left, func(p draft.Proposal) bool { return !open[p.Row.Fingerprint] })
	}
	return nil
}

func owners(p draft.Proposal) string { return cmp.Or(strings.Join(p.Agents, " and "), "the host") }

// isPlain reports whether a proposal can be taken unseen.
func isPlain(p draft.Proposal) bool { return p.Question == "" && p.Row.Status == inventory.Unexpected }

// onEnter leaves the deletion of a key that may be needed to a typed answer. A move is safe, as a probe must pass first.
func onEnter(action string, inDoubt bool) string {
	if action == declared.Delete && inDoubt {
		return ""
	}
	return action
}

// settleKey asks about the first of the keys that are left. The answer may cover others.
func (s *Session) settleKey(ctx context.Context, left []draft.Proposal) error {
	first := left[0]
	s.showKeys(first.Row)
	proposed, choices := onEnter(first.Action, first.Question != ""), []string{declared.Keep, declared.Move, declared.Delete, ignore}
	if first.Agents[0] == "" { // a probe is an agent's
		choices = slices.Delete(choices, 1, 2)
	}
	if first.Row.Status == inventory.Mismatched {
		proposed = ""
		s.say("The inventory keeps another value under this name. Keep this one too only if you know who put it here.")
	} else if first.Question != "" {
		s.say("%s", sentence(first.Question))
	}
	if proposed == declared.Keep && first.Reason != "" {
		s.say("Proposed reason to keep it: %s.", first.Reason)
	}
	return s.ask(ctx, strings.Join(choices, ", ")+"?", proposed, func(answer string) error {
		if strings.EqualFold(answer, takeRest) {
			return s.decide(slices.DeleteFunc(slices.Clone(left), func(p draft.Proposal) bool { return !isPlain(p) }))
		}
		answer, all := strings.CutSuffix(strings.ToLower(answer), " all")
		action, err := oneOf(strings.TrimSpace(answer), choices...)
		if err != nil {
			return err
		}
		covered := left[:1]
		if all {
			covered = slices.DeleteFunc(slices.Clone(left), func(p draft.Proposal) bool {
				unasked := p.Question != "" && p.Question != first.Question
				return unasked || p.Row.Kind != first.Row.Kind || p.Action != first.Action || p.Row.Status != first.Row.Status || (p.Agents[0] == "") != (first.Agents[0] == "")
			})
		}
		return s.withReason(ctx, action, first.Action == action && !slices.ContainsFunc(covered, func(p draft.Proposal) bool { return p.Reason == "" }), func(reason string) error {
			decided := slices.Clone(covered)
			for i, p := range decided {
				if decided[i].Action, decided[i].Reason = action, reason; action == declared.Keep {
					decided[i].Reason = cmp.Or(reason, p.Reason)
				}
			}
			return s.decide(decided)
		})
	})
}

// withReason asks for one if the action needs it and has none yet.
func (s *Session) withReason(ctx context.Context, action string, hasReason bool, take func(reason string) error) error {
	switch {
	case action == ignore:
		return s.askText(ctx, "Why is it no key?", "", take)
	case action == declared.Keep && !hasReason:
		return s.askText(ctx, "Why must it stay?", "", take)
	}
	return take("")
}

// decide saves the proposals as they stand, and lists them if there are several.
func (s *Session) decide(proposals []draft.Proposal) error {
	if len(proposals) == 0 {
		return errors.New("each key that is left needs an answer of its own")
	}
	type batch struct {
		agent string
		amend.Decision
	}
	var batches []batch
	rows := map[batch][]inventory.Row{}
	for _, p := range proposals {
		if p.Action != declared.Keep {
			p.Agents = p.Agents[:1]
		}
		for _, agent := range p.Agents {
			b := batch{agent, amend.Decision{Action: p.Action, Reason: p.Reason}}
			if rows[b] = append(rows[b], p.Row); len(rows[b]) == 1 {
				batches = append(batches, b)
			}
		}
	}
	err := s.save(func(e *amend.Editor) {
		for _, b := range batches {
			if b.Action != ignore {
				e.Declare(s.report, b.agent, rows[b], b.Decision)
				continue
			}
			var values []amend.Ignored
			for _, row := range rows[b] {
				values = append(values, amend.Ignored{Fingerprint: row.Fingerprint})
			}
			e.Ignore(amend.Grant{Reason: b.Reason}, values...)
		}
	})
	if err != nil {
		return err
	}
	for _, p := range proposals {
		if len(proposals) > 1 {
			s.detail("%-6s  %s  %s of %s", p.Action, p.Row.Fingerprint, cmp.Or(p.Row.Name, p.Row.Kind), owners(p))
		}
	}
	return nil
}

// settleDraftedKeys asks about the entries that are marked DECIDE.
func (s *Session) settleDraftedKeys(ctx context.Context) error {
	e, err := amend.Open(s.Path)
	if err != nil {
		return err
	}
	marks := slices.CompactFunc(e.Marks(), func(a, b amend.Mark) bool { return a.Agent == b.Agent && a.Key == b.Key })
	return each(s, marks, func(m amend.Mark) error {
		if m.Key == "" || !s.concerns(m.Agent) {
			return nil
		}
		s.heading("%s of %s is marked DECIDE", m.Key, cmp.Or(m.Agent, "the host"))
		if rows := amend.RowsOf(s.report, m.Agent, m.Key); len(rows) > 0 {
			s.showKeys(rows...)
		}
		s.say("%s", sentence(m.Question))
		return s.ask(ctx, "keep, move, delete?", onEnter(s.settings.Agent(m.Agent).Key(m.Key).Action, true), func(answer string) error {
			action, err := oneOf(answer, declared.Keep, declared.Move, declared.Delete)
			if err != nil {
				return err
			}
			return s.change(ctx, m.Agent, m.Key, action)
		})
	})
}

// settleKeptKeys asks about those that are due for review. Only a change to the machine or the file settles the other findings.
func (s *Session) settleKeptKeys(ctx context.Context) error {
	return each(s, s.report.Keys, func(row inventory.Row) error {
		if !s.concerns(row.Agent) || row.Status != inventory.Expired && row.Status != inventory.Missing {
			return nil
		}
		s.heading("%s of %s is %s", row.Name, cmp.Or(row.Agent, "the host"), row.Status)
		s.showKeys(row)
		question := "The next date to review it by (YYYY-MM-DD), or delete"
		if row.Status == inventory.Missing {
			question = `Skip this and put the key back, or answer "delete" if it is to stay away`
		}
		return s.ask(ctx, question, "", func(answer string) error {
			if answer == declared.Delete {
				return s.change(ctx, row.Agent, row.Name, declared.Delete)
			} else if day, err := time.Parse(time.DateOnly, answer); err != nil || day.Before(time.Now()) || row.Status == inventory.Missing {
				return errors.New("that is not one of the answers")
			}
			return s.save(func(e *amend.Editor) {
				e.Change(nil, row.Agent, row.Name, amend.Decision{Action: declared.Keep, Expires: answer})
			})
		})
	})
}

func (s *Session) change(ctx context.Context, agent, key, action string) error {
	return s.withReason(ctx, action, s.settings.Agent(agent).Key(key).Action == action, func(reason string) error {
		return s.save(func(e *amend.Editor) { e.Change(s.report, agent, key, amend.Decision{Action: action, Reason: reason}) })
	})
}
