package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/keysweep/keysweep/cmd/internal/triage"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/reports"
)

func newTriageCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	var users []string
	cmd := &cobra.Command{
		Use:   "triage",
		Short: "Write or finish the inventory by answering questions",
		Long: `Sweep this machine and go through every open point: undeclared agents, keys and
access, keys that move and have no probe, gaps, and comments marked DECIDE. Each
question shows what was found, and proposes an answer where it can.

If there is no inventory, triage starts one. Each answer is saved at once, and keeps
the file's comments and order, so you can stop at any time and run it again later.
It changes only the inventory. It lists the gateway's tools, and calls one only when
you choose it.

Exit codes:
  0  no point is left open
  1  you skipped a point, or stopped early
  2  keysweep could not run`,
		Example: `  sudo keysweep triage
  sudo keysweep triage -i inventory.yaml --user bot`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.triage(cmd, users) },
	}
	s.registerForEdits(cmd)
	cmd.Flags().BoolVar(&s.all, "all", false, "list every place of each key")
	cmd.Flags().StringArrayVar(&users, "user", nil, "offer the Unix account `NAME` as an agent, even if no agent is recognised there; can be repeated")
	return cmd
}

func (s *sweeper) triage(cmd *cobra.Command, users []string) error {
	if err := s.prepareEdit(cmd); err != nil {
		return err
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return withHint(errors.New("there is no terminal to ask on"), `in a script, use "keysweep inventory set", "ignore" and "accept"; over SSH, use "ssh -t"`)
	}
	guide := declared.GuideOf(&s.options)
	guide.Readers = append(guide.Readers, users...)
	out := &output{File: os.Stdout}
	session := triage.Session{
		In: os.Stdin, Out: out, Table: reports.TableOptions{Width: out.width(), Color: out.color(), All: s.all},
		Path: s.inventoryToEdit(), Agent: s.agent, Users: users, Sweep: s.takeSweep,
	}
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	outcome, err := session.Run(ctx)
	if err != nil {
		return err
	}
	state, next := "No point is left open.", "verify"
	switch {
	case outcome.Stopped:
		state, next = "Stopped.", "triage"
	case outcome.Open > 0:
		state, next = "Still open: "+display.Count(outcome.Open, "point")+".", "triage"
	case outcome.ToRemove:
		state, next = state+"\nNothing has been removed yet. revoke shows its plan, and asks first.", "revoke"
	}
	flags := givenFlags(cmd, append(sameMachineFlags, "agent", "deep")...)
	fmt.Printf("\nSaved %s in %s. %s\nNext: %s\n", display.Count(outcome.Saved, "change"), display.Escape(session.Path), state, display.Escape(spell("keysweep "+next, flags)))
	if next == "triage" {
		return exitCode(exitFindings)
	}
	return nil
}

func (s *sweeper) registerForEdits(cmd *cobra.Command) {
	s.register(cmd)
	s.registerDeep(cmd, &s.options.Deep)
	s.registerMemory(cmd)
}

func (s *sweeper) prepareEdit(cmd *cobra.Command) error {
	for _, name := range []string{"output", "format"} {
		if cmd.Flag(name).Changed {
			return withHint(fmt.Errorf("%s does not take --%s", cmd.Name(), name), "it changes the inventory in place; name that with -i")
		}
	}
	return s.prepare(cmd)
}

// inventoryToEdit need not exist yet.
func (f *sharedFlags) inventoryToEdit() string { return cmp.Or(f.inventoryPath(), defaultInventory) }
