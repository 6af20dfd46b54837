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
		Short: "Show the steps that would remove the keys, without changing anything",
		Long: `Sweep this machine, including process memory, read the agents' Doppler configs, and
list the steps that would remove the keys that the inventory says to move or delete.
The plan shows what is deleted and where, what is restarted, and which steps cannot
be undone. Nothing is changed.

With -o, the plan is also saved as JSON for "keysweep revoke". The file contains no
key values. If the inventory requires approval, sign the plan with --key and have
someone else run "keysweep approve" on it.`,
		Example: `  sudo keysweep plan
  sudo keysweep plan --agent infra-agent --only DD_API_KEY -o plan.json
  sudo --preserve-env=SSH_AUTH_SOCK keysweep plan --key me.pub -o plan.json
  sudo keysweep plan --finalize 20261225-101500-042`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return asRefusal(r.plan(cmd)) },
	}
	r.registerRequest(cmd)
	r.registerKey(cmd, "sign the plan as its requester")
	cmd.Flags().StringVar(&r.request.Finalizes, "finalize", "", "make a plan for \"keysweep finalize\" instead: revoke the keys of `RUN` at their issuers and destroy its undo file")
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
		return errors.New("--key needs -o FILE, because the signature is written next to the saved plan")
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
		warn(errors.New("the inventory requires approval, and this plan cannot be approved because it is not signed; plan again with --key SSHKEY -o FILE"))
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
	_, _ = fmt.Fprintf(r.talk(), "Signature saved in %s. To approve the plan, someone else must now run: %s\n", display.Escape(saved), display.Escape(display.Command("keysweep", "approve", r.output, "--key", "SSHKEY")))
	return r.logRequest(machine, plan, signature)
}
