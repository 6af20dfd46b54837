package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/revoke"
)

func newApproveCommand(shared *sharedFlags) *cobra.Command {
	r := &remover{sweeper: sweeper{sharedFlags: shared}}
	cmd := &cobra.Command{
		Use:   "approve PLAN --key SSHKEY",
		Short: "Review someone else's plan and sign your approval",
		Long: `Show a saved plan, ask you to confirm, and write your SSH signature to a .sig file
next to the plan. Only the plan file is needed, so you can run this on your own
computer and send the .sig file back to the person who requested the plan.`,
		Example: `  keysweep approve plan.json --key ~/.ssh/id_ed25519
  keysweep approve plan.json --key ~/.ssh/id_ed25519.pub    # signs with ssh-agent`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return asRefusal(r.approve(cmd, args[0])) },
	}
	r.registerKey(cmd, "sign your approval")
	r.registerYes(cmd)
	_ = cmd.MarkFlagRequired("key") // it has just been added
	return cmd
}

func (r *remover) registerKey(cmd *cobra.Command, purpose string) {
	cmd.Flags().StringVar(&r.keyFile, "key", "", purpose+" with the SSH private key in the file `SSHKEY`; give a public key to sign through ssh-agent")
}

func (r *remover) signer() (ssh.Signer, error) {
	file, err := readValueFile(r.keyFile, "--key")
	if err != nil {
		return nil, err
	}
	signer, err := approval.NewSigner([]byte(file.Reveal()+"\n"), os.Getenv("SSH_AUTH_SOCK"), askPassphrase)
	if err != nil {
		return nil, fmt.Errorf("--key: %w", err)
	}
	return signer, nil
}

// approve reads the file once, so what it shows is what it signs.
func (r *remover) approve(cmd *cobra.Command, name string) error {
	if r.output != "" {
		return errors.New("approve does not take --output: the signature is always written next to the plan")
	}
	plan, err := revoke.LoadPlan(name)
	if err != nil {
		return err
	}
	signer, err := r.signer()
	if err != nil {
		return err
	}
	key := ssh.FingerprintSHA256(signer.PublicKey())
	switch {
	case plan.RequesterKey == "":
		return revoke.Refusal(`the plan has no requester, so it cannot be approved; ask for a new one made with "keysweep plan --key SSHKEY"`)
	case plan.RequesterKey == key:
		return revoke.Refusal("this SSH key requested the plan; someone else must approve it")
	case !time.Now().Before(plan.Expires):
		return revoke.Refusal("the plan expired on " + plan.Expires.UTC().Format(display.DateAndTime))
	}
	beside, err := r.checkRequest(plan, name)
	if err != nil {
		return err
	}
	if err := plan.WriteText(r.talk()); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(r.talk(), "The plan's SHA-256 is %s.\n", plan.Digest())
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	if !r.canConfirm() {
		return errNoTerminal
	} else if !r.confirm(ctx, "Approve this plan?") {
		return revoke.Refusal("you did not confirm")
	}
	signature, saved, err := sign(plan, name, signer, approval.Approve)
	if err != nil {
		return err
	}
	r.logApproval(plan, signature, beside)
	if r.format == "json" {
		return display.JSON(os.Stdout, map[string]string{"signature": saved, "plan_sha256": plan.Digest(), "key": key})
	}
	_, err = fmt.Printf("Approved. Copy %s to the machine that the plan is for, into the same folder as the plan.\n", display.Escape(saved))
	return err
}

// checkRequest needs no inventory, so it can show only that the plan is as its requester's key signed it.
func (r *remover) checkRequest(plan *revoke.Plan, name string) ([]approval.Signature, error) {
	beside, unreadable, err := approval.Beside(name)
	for _, file := range unreadable {
		warn(errors.New(approval.WordUnreadable(file)))
	}
	switch keys, requested := approval.Requesters(plan.File(), beside); {
	case err != nil:
		return nil, err
	case !requested:
		_, _ = fmt.Fprintln(r.talk(), "The requester's signature file is not next to the plan, so it will be checked only when the plan is run.")
	case !slices.Contains(keys, plan.RequesterKey):
		return nil, revoke.Refusal("the requester's signature does not match the plan: either the plan was changed after signing (even its line endings count), or the signature is for another plan; copy both files again")
	}
	return beside, nil
}

func sign(plan *revoke.Plan, planFile string, signer ssh.Signer, namespace string) (signature approval.Signature, saved string, err error) {
	if signature, err = approval.Sign(plan.File(), signer, namespace); err == nil {
		saved, err = signature.Save(planFile)
	}
	return signature, saved, err
}
