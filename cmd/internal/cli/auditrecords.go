package cli

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/internal/state/audit"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/revoke"
)

// This file writes the audit records of what happens before there is a run, which logs its own.

func commandFor(request revoke.Request) string {
	return map[bool]string{false: "revoke", true: "finalize"}[request.Finalizes != ""]
}

func recordUnder(machine *revoke.Machine, kind, command string) audit.Record {
	settings := settingsOf(machine.Inventory)
	return audit.Record{Type: kind, Command: command, Inventory: hostfs.Absolute(settings.Path), InventoryDigest: settings.Digest}
}

func (r *remover) logRequest(machine *revoke.Machine, plan *revoke.Plan, signature approval.Signature) error {
	record := recordUnder(machine, audit.Request, commandFor(plan.Request))
	record.Plan, record.Requester, record.Signature = plan.Digest(), plan.Requester, signature
	return audit.Append(r.stateDir, record)
}

// logApproval writes only in the log that has the request. On another computer it leaves no trace.
func (r *remover) logApproval(plan *revoke.Plan, signature approval.Signature, beside []approval.Signature) {
	if r.settleStateDir() != nil {
		return
	}
	log, err := audit.Read(r.stateDir)
	if err != nil {
		return
	}
	digest := plan.Digest()
	records := slices.DeleteFunc(log.Records, func(record audit.Record) bool { return record.Plan != digest })
	i := slices.IndexFunc(records, func(record audit.Record) bool { return record.Type == audit.Request })
	if i < 0 {
		return
	}
	signatures := append(slices.Clone(beside), signature)
	for _, record := range records {
		signatures = append(signatures, record.Signature)
	}
	tally := r.tally(plan, records[i].Inventory, signatures)
	if !tally.Allowed {
		warn(errors.New("the plan cannot be run yet:\n" + textOf(tally.Reasons)))
	}
	warn(audit.Append(r.stateDir, audit.Record{
		Type: audit.Approval, Command: records[i].Command, Plan: digest, Approvers: tally.Approvers, Reasons: tally.Reasons, Signature: signature,
	}))
}

// tally goes by the inventory that the plan was made from, whether that is given or is where the request had it.
func (r *remover) tally(plan *revoke.Plan, requestedUnder string, signatures []approval.Signature) approval.Decision {
	for _, path := range []string{requestedUnder, r.inventoryPath()} {
		if inv, err := inventory.Load(path); err == nil && settingsOf(inv).Digest == plan.InventoryDigest && settingsOf(inv).Approval != nil {
			return approval.Tally(approval.Case{
				Policy: *settingsOf(inv).Approval, Plan: plan.File(), Signatures: signatures,
				Claim: approval.Claim{Requester: plan.RequesterKey, RequesterName: plan.Requester, Agents: plan.Agents},
			})
		}
	}
	return approval.Decision{Reasons: []approval.Reason{{Code: approval.OtherInventory, Text: "the plan's inventory has changed or cannot be read, so the approvals cannot be counted"}}}
}

func textOf(reasons []approval.Reason) string {
	var texts []string
	for _, reason := range reasons {
		texts = append(texts, reason.Text)
	}
	return strings.Join(texts, "\n")
}

// A damagedPlan is the refusal of a signed file that is no plan.
type damagedPlan struct {
	digest  string
	reasons []approval.Reason
}

func (s damagedPlan) Error() string { return textOf(s.reasons) }
func (s damagedPlan) Unwrap() error { return revoke.Refusal(s.Error()) }

// refuseIfSigned leaves a file with no signature beside it a mistake in the command line.
func refuseIfSigned(name string, err error) error {
	bad, isBad := errors.AsType[*approval.BadPlan](err)
	if signatures, _, _ := approval.Beside(name); isBad && len(signatures) > 0 {
		return damagedPlan{fmt.Sprintf("%x", sha256.Sum256(bad.File)), bad.Reasons(signatures)}
	}
	return err
}

// logRefusal logs err if it is one. Unless run is a run's id, the attempt gets its own, as any other does.
func (r *remover) logRefusal(machine *revoke.Machine, command, run string, err error) {
	if _, refused := errors.AsType[revoke.Refusal](err); !refused {
		return
	}
	record := recordUnder(machine, audit.Decision, command)
	record.Result, record.Reasons = audit.Refused, []approval.Reason{{Code: approval.CannotBegin, Text: approval.Mask(err.Error())}}
	if damaged, is := errors.AsType[damagedPlan](err); is {
		record.Plan, record.Reasons = damaged.digest, damaged.reasons
	}
	if record.Run = run; !state.IsRunID(run) {
		record.Run = state.NewRunID(r.stateDir, time.Now())
	}
	warn(audit.Append(r.stateDir, record))
}
