package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/revoke"
)

func newPlanCommand(shared *sharedFlags) *cobra.Command {
	r := &remover{sweeper: sweeper{sharedFlags: shared}}
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Work out the steps that take the keys off this machine",
		Long: `Sweep with memory, read the agents' Doppler configs, and list what is deleted
where, what restarts, and what cannot be undone. It changes nothing. With -o it
also saves the plan as JSON, which holds no value, for "keysweep revoke".`,
		Example: `  sudo keysweep plan
  sudo keysweep plan --agent infra-agent --only DD_API_KEY -o plan.json
  sudo --preserve-env=SSH_AUTH_SOCK keysweep plan --key me.pub -o plan.json
  sudo keysweep plan --finalize 20261225-101500-042`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return asRefusal(r.plan(cmd)) },
	}
	r.registerRequest(cmd)
	r.registerKey(cmd, "sign it as its requester")
	cmd.Flags().StringVar(&r.request.Finalizes, "finalize", "", "plan to revoke the keys of `RUN` at their issuers, and to destroy its undo file")
	r.registerLeave(cmd)
	cmd.MarkFlagsMutuallyExclusive("finalize", "rollback-on-failure")
	return cmd
}

func (r *remover) plan(cmd *cobra.Command) error {
	machine, err := r.machine(cmd)
	if err != nil {
		return err
	}
	out, err := r.openOutput(r.rules, r.keyFile)
	if err != nil {
		return err
	}
	defer out.discard()
	var signer ssh.Signer
	if r.keyFile != "" && out.replaces == "" {
		return errors.New("--key needs -o FILE, as the signature goes beside that")
	} else if r.keyFile != "" {
		if signer, err = r.signer(); err != nil {
			return err
		}
		r.request.RequesterKey = ssh.FingerprintSHA256(signer.PublicKey())
	}
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	plan, err := machine.Plan(ctx, r.request)
	if err != nil {
		if signer != nil { // with no key it is only a look, and no request
			r.logRefusal(machine, commandFor(r.request), r.request.Finalizes, err)
		}
		return err
	}
	if r.output == "" && r.format != "json" {
		return plan.WriteText(os.Stdout)
	}
	var file bytes.Buffer
	if err := out.write(func(w io.Writer) error { return display.JSON(io.MultiWriter(w, &file), plan) }); err != nil {
		return err
	}
	if out.File != os.Stdout && r.format != "json" {
		warn(plan.WriteText(os.Stdout))
	}
	switch {
	case plan.RequesterKey != "":
		return r.signRequest(machine, &file, signer)
	case plan.Approvals > 0 && len(plan.Steps) > 0:
		warn(errors.New("the inventory requires approval, and only a plan that is made with --key can get it"))
	}
	return nil
}

// signRequest signs what was written, not what the file holds by now.
func (r *remover) signRequest(machine *revoke.Machine, file io.Reader, signer ssh.Signer) error {
	plan, err := revoke.ReadPlan(file)
	if err != nil {
		return err
	}
	signature, saved, err := sign(plan, r.output, signer, approval.Request)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(r.talk(), "Signed in %s. Someone else now runs: %s\n", display.Escape(saved), display.Escape(display.Command("keysweep", "approve", r.output, "--key", "SSHKEY")))
	return r.logRequest(machine, plan, signature)
}
