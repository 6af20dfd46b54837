// Package triage goes through the open points of an inventory with a person. Start at Session.Run.
//
// Each answer is saved at once, and the points are worked out from the inventory
// and a sweep. So there is no state of its own, and a session can end anywhere.
package triage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
)

// A Session is one sitting.
type Session struct {
	In  io.Reader
	Out io.Writer
	// Table has the width and colour of Out.
	Table reports.TableOptions
	// Path is the inventory, which need not exist. Agent, if set, leaves out the points of other agents and of the host.
	Path, Agent string
	// Users are accounts to declare as agents, though none is recognised there.
	Users []string
	Sweep func(context.Context, *inventory.Inventory) (*inventory.Sweep, error)

	lines    <-chan string
	inv      *inventory.Inventory
	settings declared.Settings
	seen     *inventory.Sweep
	// report compares the last sweep with the inventory as it is now.
	report  *inventory.Report
	outcome Outcome
}

// An Outcome says how far a session got.
type Outcome struct {
	// Saved counts the answers that changed the inventory, and Open the points that are left.
	Saved, Open int
	Stopped     bool
	// ToRemove says that there are keys or copies for revoke to remove.
	ToRemove bool
}

// Run asks until each point is settled or skipped, or the person stops.
func (s *Session) Run(ctx context.Context) (outcome Outcome, err error) {
	s.lines = readLines(s.In)
	if s.inv, err = amend.Load(s.Path); err != nil {
		return outcome, err
	}
	if s.settings = declared.SettingsOf(s.inv); s.Agent != "" && s.settings.Agent(s.Agent).Name == "" {
		return outcome, fmt.Errorf("the inventory has no agent %q; leave out --agent to declare it", s.Agent)
	}
	if _, err := os.Lstat(s.Path); err != nil {
		s.say("There is no inventory yet. Your answers will start %s.", s.Path)
	}
	s.say(`Enter takes the answer in [brackets]. You can always answer "skip" or "quit". Each answer is saved at once.`)
	for _, step := range []func(context.Context) error{
		s.sweep, s.settleAgents, s.settleKeys, s.settleDraftedKeys, s.settleKeptKeys,
		s.settleDoppler, s.settleProbes, s.settleGateway, s.settleRestarts, s.settleAccess, s.settleGaps, s.settleUndo, s.settleMarks,
	} {
		if err = step(ctx); err != nil {
			break
		}
	}
	if s.outcome.Stopped = errors.Is(err, errQuit) || ctx.Err() != nil; s.outcome.Stopped {
		return s.outcome, nil
	} else if err != nil {
		return s.outcome, err
	}
	for _, row := range s.report.Keys {
		s.outcome.ToRemove = s.outcome.ToRemove || row.Status == inventory.Pending || row.Status == inventory.Misplaced || row.Status == inventory.Reappeared
	}
	return s.outcome, nil
}

func (s *Session) sweep(ctx context.Context) (err error) {
	if s.seen, err = s.Sweep(ctx, s.inv); err != nil {
		return err
	}
	s.report = s.seen.Diff(inventory.DiffOptions{})
	return ctx.Err()
}

func (s *Session) save(change func(*amend.Editor)) error {
	inv, written, err := amend.Edit(s.Path, change)
	if err != nil {
		return err
	}
	s.inv, s.settings, s.outcome.Saved = inv, declared.SettingsOf(inv), s.outcome.Saved+min(len(written), 1)
	s.report = s.seen.Against(inv).Diff(inventory.DiffOptions{})
	return nil
}

// concerns reports whether the points of an agent, or of the host if that is "", are to be asked.
func (s *Session) concerns(agent string) bool { return s.Agent == "" || s.Agent == agent }

// counted turns a point that was skipped into one that is open.
func (s *Session) counted(err error) error {
	if errors.Is(err, errSkipped) {
		s.outcome.Open++
		return nil
	}
	return err
}

// each settles the points in turn.
func each[T any](s *Session, points []T, settle func(T) error) error {
	for _, point := range points {
		if err := s.counted(settle(point)); err != nil {
			return err
		}
	}
	return nil
}
