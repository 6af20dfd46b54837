package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/keysweep/keysweep/cmd/internal/amend"
	"github.com/keysweep/keysweep/cmd/internal/draft"
	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/inventory"
)

// settleAgents sweeps again if it has declared any, as that decides whose each place and each access is.
func (s *Session) settleAgents(ctx context.Context) error {
	agents, before := draft.Agents(s.report), s.outcome.Saved
	for _, user := range s.Users {
		if s.seen.Result.Readers[user] == "" {
			return fmt.Errorf("this machine has no account %q; give its name as in /etc/passwd, or its numeric id", user)
		} else if !slices.ContainsFunc(agents, func(a draft.Agent) bool { return a.User == s.seen.Result.Readers[user] }) {
			agents = append(agents, draft.Agent{Name: user, User: user})
		}
	}
	if len(agents) == 0 {
		s.say(`No agent was recognised. If there is one, run this again with "--user NAME", the account that it runs as.`)
	}
	err := each(s, agents, func(a draft.Agent) error {
		if a.Declared || s.Agent != "" {
			return nil
		}
		s.heading("An undeclared agent, with the account %s", a.User)
		for _, seen := range a.Seen {
			s.detail("%s", draft.Describe(seen))
		}
		return s.askText(ctx, "Declare it under the name", a.Name, func(name string) error {
			a.Name = name
			return s.save(func(e *amend.Editor) { e.AddAgent(a) })
		})
	})
	if err != nil || s.outcome.Saved == before {
		return err
	}
	return s.sweep(ctx)
}

func (s *Session) declaredAgents() []draft.Agent {
	return slices.DeleteFunc(draft.Agents(s.report), func(a draft.Agent) bool { return !a.Declared || !s.concerns(a.Name) })
}

// losesKeyIn reports whether the agent has a key to remove in such a place.
func (s *Session) losesKeyIn(agent string, test func(inventory.Sighting) bool) bool {
	return slices.ContainsFunc(s.report.Keys, func(row inventory.Row) bool {
		return row.Agent == agent && row.Action != "" && row.Action != declared.Keep && slices.ContainsFunc(row.Sightings, test)
	})
}

func (s *Session) settleDoppler(ctx context.Context) error {
	return each(s, s.declaredAgents(), func(a draft.Agent) error {
		if a.Project == "" || s.settings.Agent(a.Name).Doppler != nil || !s.losesKeyIn(a.Name, func(place inventory.Sighting) bool { return place.Doppler != "" }) {
			return nil
		}
		s.heading("The Doppler config %s/%s", a.Project, a.Config)
		s.say("%s", sentence(draft.DopplerQuestion))
		return optional(s.confirm(ctx, "Is it the own config of "+a.Name+"?", "", func() error {
			return s.save(func(e *amend.Editor) { e.SetOfAgent(a.Name, "doppler", draft.DopplerFields(a.Project, a.Config)) })
		}))
	})
}

func (s *Session) settleRestarts(ctx context.Context) error {
	return each(s, s.declaredAgents(), func(a draft.Agent) error {
		agent := s.settings.Agent(a.Name)
		if cmp.Or(agent.Unit, a.Unit) != "" || agent.Restart.Given() || !s.losesKeyIn(a.Name, func(place inventory.Sighting) bool { return place.PID != 0 }) {
			return nil
		}
		s.heading("Restarting %s", a.Name)
		s.say("Its processes hold keys that are to go, and it has no systemd unit. If you skip this, revoke ends them and you start the agent again.")
		return optional(s.ask(ctx, "Command that restarts it, or starts it if it is stopped, run as root", "", func(line string) error {
			// No shell will run it, so nothing may be left for one to fill in.
			const unfilled = "\x00"
			words, err := shell.Fields(line, func(name string) string { return map[bool]string{false: unfilled}[name == "IFS"] })
			if err != nil || len(words) == 0 || strings.Contains(strings.Join(words, ""), unfilled) {
				return errors.New(`give one program and its arguments, with no "~" or variable; put anything more inside sh -c '...'`)
			}
			return s.save(func(e *amend.Editor) { e.SetOfAgent(a.Name, "restart", yamledit.List(words)) })
		}))
	})
}
