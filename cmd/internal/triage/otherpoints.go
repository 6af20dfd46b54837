package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

// This file has the points that take one answer each: access, gaps, the undo key, and the other DECIDE comments.

func (s *Session) settleAccess(ctx context.Context) error {
	return each(s, s.report.Access, func(row inventory.Access) error {
		stillOpen := slices.ContainsFunc(s.report.Access, func(now inventory.Access) bool {
			return !now.Accepted && now.Agent == row.Agent && now.Kind == row.Kind && now.Path == row.Path && now.Detail == row.Detail
		})
		if !stillOpen || row.Pending || row.Agent == "" || !s.concerns(row.Agent) {
			return nil
		}
		what := draft.AcceptanceOf(row)
		s.heading("Access without a key, of %s", row.Agent)
		s.detail("%s", row.Detail)
		s.detail("%s", strings.Join(what.Fields(), ", "))
		s.say("It is best taken off the machine: skip it, and do that. Or accept it.")
		return s.askText(ctx, "Why does the agent need it?", "", func(reason string) error {
			return s.save(func(e *amend.Editor) { e.Accept(row.Agent, what, amend.Grant{Reason: reason}) })
		})
	})
}

// placeOf returns the narrowest item that accepts a gap, if there is one that will last. A pid does not.
func placeOf(gap scan.Gap) (amend.Ignored, bool) {
	what := amend.Ignored{Unit: gap.Unit, Only: "gaps"}
	if gap.Path != "/" && strings.HasPrefix(gap.Path, "/") && !strings.HasPrefix(gap.Path, "/proc/") {
		what.Path = draft.LiteralGlob(gap.Path)
	}
	return what, what.Path+what.Unit != "" && gap.Code != gapcode.Timeout && gap.Code != gapcode.Interrupted
}

func (s *Session) settleGaps(ctx context.Context) error {
	return each(s, s.report.Gaps, func(gap scan.Gap) error {
		if !slices.Contains(s.report.Gaps, gap) {
			return nil
		}
		what, acceptable := placeOf(gap)
		s.heading("A gap: a place that could not be read")
		s.detail("%s: %s", cmp.Or(gap.Path, gap.Unit, strings.TrimSuffix(fmt.Sprint("pid ", gap.PID), "pid 0"), "the sweep"), gap.Reason)
		if !acceptable {
			s.say("It has no lasting place by which it could be accepted. Remove its cause.")
			return errSkipped
		}
		covered := []amend.Ignored{what}
		for _, other := range s.report.Gaps {
			if place, ok := placeOf(other); ok && other.Code == gap.Code && !slices.Contains(covered, place) {
				covered = append(covered, place)
			}
		}
		s.say("It is best made readable: skip it, and do that. Or accept the gaps of %s. A key that is seen there is still reported.", cmp.Or(what.Path, what.Unit))
		if len(covered) > 1 {
			s.say(`Start the reason with "all:" to accept the %d places with a gap of this kind (%s).`, len(covered), gap.Code)
		}
		return s.askText(ctx, "Why can it stay unread?", "", func(answer string) error {
			reason, all := strings.CutPrefix(answer, "all:")
			accepted := covered[:1]
			if all {
				accepted = covered
			}
			err := s.save(func(e *amend.Editor) { e.Ignore(amend.Grant{Reason: strings.TrimSpace(reason)}, accepted...) })
			for _, place := range accepted {
				if all && err == nil {
					s.detail("accepted  %s", cmp.Or(place.Path, place.Unit))
				}
			}
			return err
		})
	})
}

func (s *Session) settleUndo(ctx context.Context) error {
	toRemove := slices.ContainsFunc(s.report.Keys, func(row inventory.Row) bool {
		return row.Status == inventory.Pending || row.Status == inventory.Misplaced
	})
	if len(s.settings.UndoTo) > 0 || !toRemove && !slices.ContainsFunc(s.marks(), func(m amend.Mark) bool { return m.Text == draft.AskUndo }) {
		return nil
	}
	s.heading("Who may undo a removal?")
	s.say("revoke saves what it removes, encrypted to a public key. Keep the private half off this machine.")
	return s.counted(s.ask(ctx, "Your age or SSH public key, or its file", "", func(key string) error {
		const longestKey = 16 << 10
		if info, err := os.Stat(key); err == nil && info.Mode().IsRegular() && info.Size() < longestKey {
			data, _ := os.ReadFile(key) // what cannot be read is no key
			key = strings.TrimSpace(string(data))
		}
		if _, err := declared.UndoRecipients([]string{key}); err != nil || strings.Contains(key, "\n") {
			return errors.New(`that is not one public key, which starts with "age1", "ssh-ed25519" or "ssh-rsa"`)
		}
		return s.save(func(e *amend.Editor) { e.AddUndoKey(key) })
	}))
}

// marks is empty if the inventory no longer loads, which the next change then says.
func (s *Session) marks() []amend.Mark {
	e, err := amend.Open(s.Path)
	if err != nil {
		return nil
	}
	return e.Marks()
}

// settleMarks asks about the DECIDE comments that no other point stands for.
func (s *Session) settleMarks(ctx context.Context) error {
	settle := func(m amend.Mark) error {
		return s.save(func(e *amend.Editor) {
			now := e.Marks() // in which earlier changes have moved it
			if at := slices.IndexFunc(now, func(other amend.Mark) bool {
				return other.File == m.File && other.Text == m.Text && other.About == m.About
			}); at >= 0 {
				e.Settle(now[at])
			}
		})
	}
	err := each(s, s.marks(), func(m amend.Mark) error {
		switch {
		case m.Text == draft.AskGaps && len(s.report.Gaps) == 0:
			return settle(m)
		case m.Key != "" || m.Agent != "" && !s.concerns(m.Agent):
			return nil
		case s.outcome.Open > 0 && (m.IsProposal() || slices.Contains([]string{draft.AskGaps, draft.AskUndo, draft.AskProbes}, m.Text)):
			return nil // it is about a point that was skipped
		}
		s.heading("A DECIDE comment in %s", m.File)
		s.detail("%s", display.MaskPath(m.About))
		s.say("%s", sentence(m.Question))
		return s.confirm(ctx, "Is it settled, with the file as it is?", "no", func() error { return settle(m) })
	})
	// These are in a file that cannot be changed, and plan would still refuse.
	for _, file := range slices.Sorted(maps.Keys(s.settings.Undecided)) {
		if lines := s.settings.Undecided[file]; len(lines) > 0 && err == nil && s.outcome.Open == 0 && s.Agent == "" {
			s.say("%s:%d is still marked DECIDE. Answer that comment in the file, and delete it.", file, lines[0])
			s.outcome.Open += len(lines)
		}
	}
	return err
}
