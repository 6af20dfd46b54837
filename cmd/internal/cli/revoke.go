package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/revoke"
)

func newRevokeCommand(shared *sharedFlags) *cobra.Command {
	r := &remover{sweeper: sweeper{sharedFlags: shared}}
	var options revoke.ApplyOptions
	cmd := &cobra.Command{
		Use:   "revoke [PLAN]",
		Short: "Remove the keys from this machine and from Doppler",
		Long: `Remove the keys that the inventory says to move or delete. keysweep probes the
gateway, saves an encrypted undo file, deletes the keys from Doppler and from files,
and restarts the processes that hold them. It then sweeps and probes again to confirm.
The keys stay valid at their issuers until you run "keysweep finalize", unless you
give --at-issuer.

PLAN is a file saved by "keysweep plan -o". Without one, revoke makes a new plan.
Either way, it shows the plan and asks before changing anything. If the inventory
requires approval, you must give an approved plan.

If a run is interrupted, run the same command again to finish it.`,
		Example: `  sudo keysweep revoke
  sudo keysweep revoke plan.json --yes --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return r.act(cmd, args, func(ctx context.Context, machine *revoke.Machine) (*revoke.Outcome, error) {
				return r.revoke(ctx, cmd, machine, args, options)
			})
		},
	}
	r.registerRequest(cmd)
	r.registerYes(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&options.UndoTo, "undo-to", nil, "encrypt the undo file to this age or SSH public `KEY` instead of the inventory's undo_to; can be repeated")
	flags.BoolVar(&options.NoUndo, "no-undo", false, "do not save an undo file, so the run cannot be undone")
	flags.DurationVar(&r.settle, "settle", 3*time.Second, "how long to wait after restarts before the final sweep and probes; raise it for agents that start slowly")
	cmd.MarkFlagsMutuallyExclusive("undo-to", "no-undo")
	return cmd
}

func (r *remover) revoke(ctx context.Context, cmd *cobra.Command, machine *revoke.Machine, args []string, options revoke.ApplyOptions) (_ *revoke.Outcome, err error) {
	if machine.Installed, err = r.installedInventory(); err != nil {
		return nil, err
	}
	plan, err := r.choosePlan(ctx, cmd, machine, args)
	if err != nil {
		return nil, err
	}
	if len(plan.Steps) == 0 && plan.RequesterKey == "" {
		warn(plan.WriteText(r.talk()))
	}
	options.Agree = func() bool {
		if options.NoUndo {
			machine.Show("With --no-undo, none of this can be undone.")
		}
		return r.agreeTo(ctx, plan, len(args) == 1)
	}
	return machine.Apply(ctx, plan, options)
}

func (r *remover) choosePlan(ctx context.Context, cmd *cobra.Command, machine *revoke.Machine, args []string) (*revoke.Plan, error) {
	if len(args) == 1 {
		return r.savedPlan(cmd, machine, args[0])
	}
	plan, err := machine.Unfinished()
	switch {
	case err != nil:
		return nil, err
	case plan == nil:
		if plan, err = machine.Plan(ctx, r.request); err != nil {
			return nil, err
		}
		return machine.Continuation(plan)
	case r.flagAgainst(cmd, plan) != "":
		return nil, revoke.Refusal(fmt.Sprintf(`an earlier run was interrupted; finish it first by running "keysweep revoke" without --%s`, r.flagAgainst(cmd, plan)))
	}
	machine.Show("An earlier run was interrupted. Resuming it.")
	return plan, nil
}
