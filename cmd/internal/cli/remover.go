package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke"
)

// A remover is what plan, approve, revoke, undo and finalize have in common.
type remover struct {
	sweeper
	request               revoke.Request
	keyFile, identityFile string
	yes                   bool
	settle                time.Duration
}

func (r *remover) registerOnly(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&r.request.Only, "only", nil, "act only on the key called `NAME`; can be repeated")
}

func (r *remover) registerLeave(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&r.request.Leave, "leave", nil, "when finalizing, do not revoke the key called `NAME` at its issuer, so copies of it may still work; can be repeated")
}

func (r *remover) registerYes(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask for confirmation")
}

func (r *remover) registerIdentity(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.identityFile, "identity", "", "decrypt the undo file with the age or SSH private key in `FILE`")
	_ = cmd.MarkFlagRequired("identity") // it has just been added
}

func (r *remover) registerRequest(cmd *cobra.Command) {
	r.register(cmd)
	r.registerOnly(cmd)
	flags := cmd.Flags()
	r.registerDeep(cmd, &r.request.Deep)
	r.registerMemory(cmd)
	flags.BoolVar(&r.request.RollbackOnFailure, "rollback-on-failure", false, "put everything back if the run fails; note that an agent could then get its keys back by making the run fail")
	flags.BoolVar(&r.request.AtIssuer, "at-issuer", false, "after removing the keys, also revoke them at their issuers; this cannot be undone")
}

// flagAgainst returns a flag that was given, and that asks for other than a plan does.
func (r *remover) flagAgainst(cmd *cobra.Command, plan *revoke.Plan) string {
	for name, pair := range map[string][2]any{
		"agent": {r.request.Agent, plan.Agent}, "only": {r.request.Only, plan.Only}, "deep": {r.request.Deep, plan.Deep},
		"rollback-on-failure": {r.request.RollbackOnFailure, plan.RollbackOnFailure}, "at-issuer": {r.request.AtIssuer, plan.AtIssuer}, "leave": {r.request.Leave, plan.Leave},
	} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && !reflect.DeepEqual(pair[0], pair[1]) {
			return name
		}
	}
	return ""
}

func (r *remover) savedPlan(cmd *cobra.Command, machine *revoke.Machine, name string) (*revoke.Plan, error) {
	plan, err := revoke.LoadPlan(name)
	if err != nil && needsApproval(machine) {
		return nil, refuseIfSigned(name, err)
	} else if err != nil {
		return nil, err
	}
	if flag := r.flagAgainst(cmd, plan); flag != "" {
		return nil, withHint(fmt.Errorf("--%s cannot change a saved plan", flag), `make a new plan, and give that flag to "keysweep plan"`)
	}
	return plan, nil
}

func (r *remover) machine(cmd *cobra.Command) (*revoke.Machine, error) {
	if err := r.prepare(cmd); err != nil {
		return nil, err
	}
	inv, err := r.loadInventory()
	if err != nil {
		return nil, err
	}
	if inv == nil {
		return nil, withHint(errors.New("there is no inventory to say which keys to remove"), "give one with -i, or put it at "+defaultInventory)
	}
	options, _, err := r.sweepOptions()
	r.request.Agent = r.agent
	return &revoke.Machine{Inventory: inv, Sweep: options, Timeout: r.timeout, DopplerToken: r.dopplerToken, Settle: r.settle}, err
}

func needsApproval(machine *revoke.Machine) bool {
	return hasApproval(machine.Inventory) || hasApproval(machine.Installed)
}

func hasApproval(inv *inventory.Inventory) bool { return settingsOf(inv).Approval != nil }

// installedRoot is the root that the default inventory is about.
var installedRoot = "/"

// installedInventory returns this machine's own, if another was given for it.
func (f *sharedFlags) installedInventory() (*inventory.Inventory, error) {
	_, err := os.Lstat(defaultInventory)
	if errors.Is(err, fs.ErrNotExist) || f.inventoryPath() == defaultInventory || f.root != "" && hostfs.IDOf(f.root) != hostfs.IDOf(installedRoot) {
		return nil, nil
	}
	installed, err := inventory.Load(defaultInventory)
	return installed, withHint(err, "the inventory installed on this machine may require approval, so it must be valid even when you give another; fix it first")
}

// talk is where a person reads along: standard output, unless that is for the JSON.
func (r *remover) talk() *os.File {
	if r.format == "json" {
		return os.Stderr
	}
	return os.Stdout
}

const errNoTerminal = revoke.Refusal("there is no terminal to ask for confirmation; add --yes to go ahead without asking")

func (r *remover) canConfirm() bool { return r.yes || term.IsTerminal(int(os.Stdin.Fd())) }

// agreeTo shows a plan, unless it was saved and there is to be no question.
func (r *remover) agreeTo(ctx context.Context, plan *revoke.Plan, saved bool) bool {
	if !saved || !r.yes {
		warn(plan.WriteText(r.talk()))
	}
	return r.confirm(ctx, "Carry out this plan?")
}

func (r *remover) confirm(ctx context.Context, question string) bool {
	if r.yes {
		return true
	}
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

// asRefusal prints a refusal, and gives it its exit code.
func asRefusal(err error) error {
	if _, refused := errors.AsType[revoke.Refusal](err); refused {
		printError(os.Stderr, "refused", err)
		return exitCode(exitFindings)
	}
	return err
}

// act runs revoke, undo or finalize, and prints the outcome.
func (r *remover) act(cmd *cobra.Command, inputs []string, do func(context.Context, *revoke.Machine) (*revoke.Outcome, error)) error {
	machine, err := r.machine(cmd)
	if err != nil {
		return err
	}
	out, err := r.openOutput(append(inputs, r.rules)...)
	if err != nil {
		return err
	}
	defer out.discard()
	// A lost terminal or a closed pipe must not end a run half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, syscall.SIGHUP)
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	machine.Show = func(line string) { _, _ = fmt.Fprintln(r.talk(), display.Escape(line)) }
	var result *revoke.Outcome
	if err = errNoTerminal; r.canConfirm() {
		result, err = do(ctx, machine)
	}
	if _, refused := errors.AsType[revoke.Refusal](err); refused {
		r.logRefusal(machine, cmd.Name(), cmd.Flags().Arg(0), err)
		result, err = revoke.Refusal(approval.Mask(err.Error())).Outcome(), nil
	} else if err != nil {
		return err
	}
	conclude(&output{File: r.talk()}, cmd.Name(), result, nextCommands{givenFlags(cmd, sameMachineFlags...), needsApproval(machine)})
	if r.format == "json" || r.output != "" {
		err = out.write(func(w io.Writer) error { return display.JSON(w, result) })
	}
	switch {
	case err != nil:
		return err
	case result.Status == revoke.Done && len(result.Gaps) > 0:
		return exitCode(exitGaps)
	case result.Status == revoke.Done || result.Status == revoke.Undone:
		return nil
	}
	return exitCode(exitFindings)
}
