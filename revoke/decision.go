package revoke

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/revoke/internal/journal"
)

// This file gathers what a decision on a plan rests on.
//
// The decision is made when revoke starts, and again just before its first change.
// Destroying an undo file touches every agent of its run.

// identity tells this machine from another, and from a clone that has only its name.
func (m *Machine) identity() string {
	name, id := []byte{}, []byte{}
	if root, err := hostfs.New(cmp.Or(m.Sweep.Root, "/")); err == nil {
		name, _ = root.ReadFile("/etc/hostname", 255) // what is absent is so each time
		id, _ = root.ReadFile("/etc/machine-id", 255)
		_ = root.Close()
	}
	if live, _ := os.Hostname(); m.Sweep.Root == "" {
		name = []byte(live)
	}
	return m.fingerprint(secret.New(strings.Join([]string{hostfs.Absolute(m.Sweep.Root), string(name), string(id)}, "\x00")))
}

// stamp binds a new plan to this machine and inventory, and to its requester.
func (p *planner) stamp() error {
	p.Plan.Machine, p.InventoryDigest = p.identity(), p.settings.Digest
	policy := p.settings.Approval
	if policy == nil {
		if p.RequesterKey != "" {
			return errors.New(`the inventory has no "approval" block, so no signature would count; leave out --key`)
		}
		return nil
	}
	p.Approvals, p.Expires = policy.Required, p.Created.Add(policy.ValidFor)
	roster, err := approval.ReadRoster(*policy)
	if err != nil || p.RequesterKey == "" {
		return err
	}
	requester := roster.Find(p.RequesterKey)
	if requester == nil {
		return refuse(`the key %s is not listed under "approval" in the inventory`, p.RequesterKey)
	}
	p.Requester = requester.Name
	return nil
}

// Digest is the SHA-256 of the plan's file, in hex.
func (p *Plan) Digest() string {
	file := p.file
	if file == nil {
		file, _ = json.Marshal(p) // it has nothing that cannot be marshalled
	}
	return fmt.Sprintf("%x", sha256.Sum256(file))
}

// decide goes by the machine, the inventory and the clock as they are now.
func (r *run) decide() error {
	settings, plan := declared.SettingsOf(r.Inventory), r.plan
	switch {
	case r.Installed != nil && declared.SettingsOf(r.Installed).Approval != nil && declared.SettingsOf(r.Installed).Digest != settings.Digest:
		return r.deny(approval.Reason{Code: approval.OtherInventory, Text: "the inventory installed on this machine requires approval, so you cannot use another one instead"})
	case settings.Approval == nil && plan.Approvals == 0:
		return nil
	case settings.Approval == nil:
		return r.abandon(r.deny(approval.Reason{Code: approval.OtherInventory, Text: "the plan was made from another inventory, which requires approval"}))
	}
	r.decision = approval.Decide(approval.Case{
		Policy: *settings.Approval, Machine: r.identity(), Inventory: settings.Digest, Now: time.Now(), Plan: plan.file, Signatures: plan.signatures,
		Unreadable: plan.unreadable, Claim: plan.claim(), Spent: r.spentBy, Interrupted: r.resumes() && isUnfinished(r.journal),
	})
	if r.decision.Allowed {
		return nil
	}
	err := r.deny(r.decision.Reasons...)
	if plan.InventoryDigest != settings.Digest { // it can never be finished, and would be in the way of a new plan
		return r.abandon(err)
	}
	return err
}

func (p *Plan) claim() approval.Claim {
	return approval.Claim{
		Machine: p.Machine, Inventory: p.InventoryDigest, Requester: p.RequesterKey, RequesterName: p.Requester, Created: p.Created, Expires: p.Expires, Agents: p.Agents,
		Finalizes: p.Finalizes,
	}
}

// deny refuses a plan for what it is, where a Refusal may also be for the state of things.
func (r *run) deny(reasons ...approval.Reason) error {
	r.decision.Reasons = reasons
	var texts []string
	for _, reason := range reasons {
		texts = append(texts, reason.Text)
	}
	return Refusal(strings.Join(texts, "\n"))
}

// resumes reports whether an earlier attempt at this plan has begun a step.
func (r *run) resumes() bool { return r.plan.Finalizes == "" && r.journal != nil && r.changed() }

// signedForm returns the plan as its signatures have it, whatever a caller has done to the fields since.
func (p *Plan) signedForm() (*Plan, error) {
	if p.RequesterKey == "" || p.file == nil {
		return p, nil
	}
	signed, err := parsePlan(p.file)
	if err == nil {
		signed.signatures, signed.unreadable = p.signatures, p.unreadable
	}
	return signed, err
}

// keepSignatures lets a run be taken up again without the plan's files.
func (p *Plan) keepSignatures(attempt *journal.Record, first bool) {
	if first && p.RequesterKey != "" {
		attempt.Signed = p.file
	}
	for _, signature := range p.signatures {
		attempt.Signatures = append(attempt.Signatures, string(signature))
	}
}
