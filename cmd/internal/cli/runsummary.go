package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
	"github.com/keysweep/keysweep/revoke"
)

// conclude says what state the machine is in after revoke, undo or finalize, and what to do next.
func conclude(talk *output, command string, result *revoke.Outcome, next nextCommands) {
	if len(result.Remaining) > 0 {
		_, _ = fmt.Fprintln(talk, "\nSTILL HERE")
		_ = reports.Write(talk, &inventory.Report{Keys: result.Remaining}, "table", reports.TableOptions{Width: talk.width(), Color: talk.color(), KeysOnly: true})
	}
	if result.Status != revoke.Done && result.Status != revoke.Undone {
		state, hint := stateAfterFailure(command, result, next)
		printError(os.Stderr, string(result.Status), withHint(errors.New(result.Cause+"\n"+state), hint))
		return
	}
	for _, line := range linesAfterSuccess(command, result, next) {
		_, _ = fmt.Fprintln(talk, display.Escape(line))
	}
	if result.Cause != "" {
		warn(errors.New(result.Cause))
	}
}

func linesAfterSuccess(command string, result *revoke.Outcome, next nextCommands) (lines []string) {
	switch {
	case result.Run == "":
		return nil
	case command == "undo":
		return []string{"", fmt.Sprintf("Undone: the changes of run %s have been reversed.", result.Run)}
	case command == "revoke":
		lines = []string{"", fmt.Sprintf("Done: run %s has removed the keys, and the machine's verdict is %s.", result.Run, result.Verdict)}
	case result.Undoable:
		lines = []string{"", fmt.Sprintf("Done. The undo file of run %s is kept, because it also holds other keys.", result.Run)}
	default:
		lines = []string{"", fmt.Sprintf("Done: run %s is final, and its undo file is destroyed.", result.Run)}
	}
	if len(result.Gaps) > 0 {
		lines = append(lines, fmt.Sprintf(`The final sweep has %s (places that could not be read), where a copy of a key could remain; see "keysweep scan".`, display.Count(len(result.Gaps), "gap")))
	}
	var names []string
	for _, key := range result.NotRevoked {
		names = append(names, key.Name)
	}
	if len(names) > 0 {
		lines = append(lines, fmt.Sprintf("These keys are removed but not revoked at their issuers, so a copy may still work: %s.", eachOnce(names)))
	}
	if packed := namesOf(result.Remaining, func(row inventory.Row) bool { return row.Status == inventory.Revoked }); packed != "" {
		lines = append(lines, fmt.Sprintf("These keys are revoked, so their packed copies can stay: %s.", packed))
	}
	if left := namesOf(result.Remaining, func(row inventory.Row) bool { return row.Status.IsFinding() }); left != "" {
		lines = append(lines, fmt.Sprintf(`These keys are still here, so "keysweep verify" reports them: %s. "keysweep plan" says what to do.`, left))
	}
	if result.Undoable && command == "revoke" {
		lines = append(lines, "To put everything back: "+next.undo(result.Run), "To make it final:       "+next.finalize(result.Run))
	}
	return lines
}

func namesOf(rows []inventory.Row, test func(inventory.Row) bool) string {
	var names []string
	for _, row := range rows {
		if test(row) {
			names = append(names, row.Name)
		}
	}
	return eachOnce(names)
}

// eachOnce lists names, of which several agents may have the same.
func eachOnce(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

// nextCommands spells those that can follow a run. They need the run's flags to find it and its machine.
type nextCommands struct {
	flags         []string
	needsApproval bool
}

var commandName = regexp.MustCompile(`keysweep (undo|finalize) \S+|keysweep (plan|revoke)`)

func (n nextCommands) withFlags(commands string) string {
	return commandName.ReplaceAllStringFunc(commands, func(command string) string { return spell(command, n.flags) })
}

func (n nextCommands) undo(run string) string {
	return n.withFlags("keysweep undo " + run + " --identity KEYFILE")
}

func (n nextCommands) finalize(run string) string {
	return n.withFlags(approval.FinalizeCommand(run, n.needsApproval))
}

func stateAfterFailure(command string, result *revoke.Outcome, next nextCommands) (state, hint string) {
	if result.Undoable && command == "revoke" {
		hint = "to put everything back: " + next.undo(result.Run)
	}
	atIssuers := slices.ContainsFunc(result.Steps, func(step revoke.StepOutcome) bool { return step.Action == revoke.AtIssuer })
	switch {
	case result.Status == revoke.RolledBack:
		return "everything was put back", ""
	case command == "finalize" && result.Status != revoke.Refused:
		leave := "add --leave NAME"
		if next.needsApproval {
			leave = "have a new plan approved: " + next.withFlags(approval.PlanCommand(result.Run)) + " --leave NAME"
		}
		return `the keys marked "revoked" above are revoked, and the undo file is kept`, "fix the cause and run this again; to finalize without revoking a key, " + leave
	case result.OnlyPackedLeft:
		return "all else is done", wayOutOfPacked(result, atIssuers, next)
	case !result.Changed, command == "undo" && result.Status == revoke.Refused:
		return "nothing was changed", ""
	case command == "undo":
		return "everything else was put back, and the undo file is kept", `run this again if a step failed; restore anything marked "left" by hand, using "age --decrypt" to read the undo file`
	case result.Status == revoke.Refused:
		return "nothing more was changed", hint
	case atIssuers && result.Undoable:
		return "the keys have been removed from this machine", "fix the cause, then run: " + next.finalize(result.Run)
	case atIssuers:
		return "the keys have been removed from this machine; there is no undo file, so revoke the remaining keys at their issuers by hand", ""
	}
	return "the steps marked done remain in effect; fix the cause and run this again to finish", hint
}

func wayOutOfPacked(result *revoke.Outcome, atIssuers bool, next nextCommands) string {
	const byHand = `remove them with the commands that "keysweep plan" gives, and run this again`
	switch {
	case len(result.NotRevoked) == 0:
		return byHand
	case atIssuers:
		return byHand + `; or revoke the keys by hand, and run "keysweep scan --online"`
	case result.Undoable:
		return byHand + "; or revoke the keys, which cannot be undone: " + next.finalize(result.Run)
	}
	return byHand + "; or plan again with --at-issuer, to revoke the keys"
}
