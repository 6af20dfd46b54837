package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/revoke"
)

func newFinalizeCommand(shared *sharedFlags) *cobra.Command {
	r := &remover{sweeper: sweeper{sharedFlags: shared}}
	cmd := &cobra.Command{
		Use:   "finalize RUN|PLAN --identity KEYFILE",
		Short: "Revoke the removed keys at their issuers, and destroy the undo file",
		Long: `Make a run of "keysweep revoke" permanent. This reads the removed keys from the
run's undo file, revokes them at their issuers where keysweep can, and then destroys
the undo file. It cannot be undone. It shows the plan and asks before it starts.

RUN is a run's id, as listed by "keysweep log". If the inventory requires approval,
give an approved PLAN instead. Make that plan with:

  keysweep plan --finalize RUN --key SSHKEY -o PLAN`,
		Example: `  sudo keysweep finalize 20261225-101500-042 --identity key.txt
  ssh agent-01 sudo keysweep finalize final.json --identity /dev/stdin --yes < key.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return r.act(cmd, []string{r.identityFile, args[0]}, func(ctx context.Context, machine *revoke.Machine) (*revoke.Outcome, error) {
				return r.finalize(ctx, cmd, machine, args[0])
			})
		},
	}
	r.register(cmd)
	r.registerOnly(cmd)
	r.registerLeave(cmd)
	r.registerIdentity(cmd)
	r.registerYes(cmd)
	return cmd
}

func (r *remover) finalize(ctx context.Context, cmd *cobra.Command, machine *revoke.Machine, runOrPlan string) (*revoke.Outcome, error) {
	identities, err := r.identities()
	if err == nil {
		machine.Installed, err = r.installedInventory()
	}
	if err != nil {
		return nil, err
	}
	var plan *revoke.Plan
	saved := !state.IsRunID(runOrPlan)
	if r.request.Finalizes = runOrPlan; saved {
		plan, err = r.savedPlan(cmd, machine, runOrPlan)
	} else {
		plan, err = machine.Plan(ctx, r.request)
	}
	if _, refused := errors.AsType[revoke.Refusal](err); err != nil && saved && !refused {
		return nil, withHint(err, `give a run id from "keysweep log", or a plan file from "keysweep plan --finalize RUN"`)
	} else if err != nil {
		return nil, err
	}
	return machine.Finalize(ctx, plan, identities, func() bool { return r.agreeTo(ctx, plan, saved) })
}
