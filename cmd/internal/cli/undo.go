package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/revoke"
)

func newUndoCommand(shared *sharedFlags) *cobra.Command {
	r := &remover{sweeper: sweeper{sharedFlags: shared}}
	cmd := &cobra.Command{
		Use:   "undo RUN --identity KEYFILE",
		Short: "Put back the keys that a run of revoke removed",
		Long: `Put a run's keys back into Doppler and into the files, and restart the agents that
the run restarted. Edits made to those files since the run are kept.

RUN is a run's id, as listed by "keysweep log". KEYFILE is the private key for one
of the public keys in the inventory's undo_to. You can pipe it in, as in the second
example, so that it is never stored on this machine.`,
		Example: `  sudo keysweep undo 20261225-101500-042 --identity key.txt
  ssh agent-01 sudo keysweep undo 20261225-101500-042 --identity /dev/stdin --yes < key.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return r.act(cmd, []string{r.identityFile}, func(ctx context.Context, machine *revoke.Machine) (*revoke.Outcome, error) {
				return r.undo(ctx, machine, args[0])
			})
		},
	}
	r.registerIdentity(cmd)
	r.registerYes(cmd)
	return cmd
}

func (r *remover) undo(ctx context.Context, machine *revoke.Machine, run string) (*revoke.Outcome, error) {
	if r.agent != "" {
		return nil, errors.New("undo does not take --agent: a run can only be undone as a whole")
	}
	identities, err := r.identities()
	if err != nil {
		return nil, err
	}
	return machine.Undo(ctx, run, identities, func(lines []string) bool {
		if !r.yes {
			machine.Show("Undo will restore these, and then run any commands listed:")
			for _, line := range lines {
				machine.Show("  " + line)
			}
		}
		return r.confirm(ctx, "Put the keys back?")
	})
}
