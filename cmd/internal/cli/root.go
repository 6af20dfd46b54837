// Package cli holds the commands: their flags, their wiring and their exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/text/display"
)

// The exit codes are a contract.
const (
	exitHolds    = 0
	exitFindings = 1
	exitFailed   = 2
	exitGaps     = 3
)

// An exitCode ends a command that ran, with an exit code and no message.
type exitCode int

func (o exitCode) Error() string { return fmt.Sprintf("exit code %d", int(o)) }

type hintedError struct {
	error
	hint string
}

func withHint(err error, hint string) error {
	if err == nil {
		return nil
	}
	return hintedError{err, hint}
}

// Main runs the command line of this process and returns its exit code.
func Main() int {
	paceCollection()
	if err := procs.ForbidDumps(); err != nil {
		warn(fmt.Errorf("core dumps could not be turned off, so a crash could leave keys in a core file: %w", err))
	}
	cmd, err := newRootCommand().ExecuteC()
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	misused := cmd.ValidateArgs(cmd.Flags().Args()) != nil || cmd.ValidateRequiredFlags() != nil
	if _, ok := errors.AsType[hintedError](err); misused && !ok {
		err = withHint(err, fmt.Sprintf("usage: %q; add --help for details", cmd.UseLine()))
	}
	printError(os.Stderr, "error", err)
	return exitFailed
}

// untilSignalled lets a signal end a sweep with a report of what it has, and a probe with its children.
func untilSignalled(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// warn prints err, if it is one, without changing the exit code.
func warn(err error) {
	if err != nil {
		printError(os.Stderr, "warning", err)
	}
}

func printError(w io.Writer, level string, err error) {
	// An error can quote an argument, and that can be a key pasted in the wrong place.
	for line := range strings.Lines(approval.Mask(err.Error())) {
		if line = strings.TrimSpace(line); line != "" {
			_, _ = fmt.Fprintf(w, "keysweep: %s: %s\n", level, display.Escape(line))
		}
	}
	if h, ok := errors.AsType[hintedError](err); ok && h.hint != "" {
		_, _ = fmt.Fprintf(w, "keysweep: hint: %s\n", display.Escape(h.hint))
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "keysweep",
		Short: "Find the credentials on a machine that AI agents run on",
		Long: `keysweep finds the credentials ("keys") on a machine, compares them with an
inventory, removes those that should go, and keeps checking that none comes back.
It never shows a key's value. Start with: sudo keysweep scan

Terms:
  sweep        one search of this machine's files, logins and processes
  fingerprint  a keyed hash that identifies a key without revealing its value
  gap          a place that could not be read, so a key there would be missed
  inventory    your YAML file that says which keys to keep, move or delete
  gateway      the MCP gateway that holds service keys so that agents need not
  probe        a real call through the gateway, to test that it works
  plan         the list of steps that would remove the keys
  run          a plan being carried out; its id looks like 20261225-101500-042
  issuer       the service that created a key, such as GitHub or AWS
  ledger       keysweep's record of removed keys, used to notice if one comes back

Exit codes:
  0  the machine matches the inventory, or the command succeeded
  1  there are keys, agents or access to deal with, a probe failed, or a run was
     refused or did not finish
  2  keysweep could not run
  3  nothing wrong was seen, but something could not be read or proved`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return withHint(err, fmt.Sprintf("run %q to list the flags", cmd.CommandPath()+" --help"))
	})
	var shared sharedFlags
	shared.register(root)
	root.AddCommand(newScanCommand(&shared), newTriageCommand(&shared), newInitCommand(&shared), newFingerprintCommand(&shared), newGatewayCommand(&shared),
		newPlanCommand(&shared), newApproveCommand(&shared), newRevokeCommand(&shared), newUndoCommand(&shared), newFinalizeCommand(&shared), newLogCommand(&shared),
		newVerifyCommand(&shared), newWatchCommand(&shared), newScheduleCommand(&shared), newReportCommand(&shared), newInventoryCommand(&shared))
	addVersion(root, &shared)
	groupCommands(root)
	return root
}
