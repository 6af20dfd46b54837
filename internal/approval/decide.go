// Package approval decides whether enough other people have signed a plan. Start
// at Decide. The namespaces and the names of the signature files stay compatible.
package approval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/text/display"
)

// clockSkew is how far a plan's date may lie ahead, for a clock that has been set back.
const clockSkew = 5 * time.Minute

// A Claim is what a plan says of itself.
type Claim struct {
	// Machine and Inventory are digests.
	Machine, Inventory string
	// Requester is the fingerprint of an SSH key, and RequesterName whose the approvers were told it is.
	Requester, RequesterName string
	Created, Expires         time.Time
	// Agents are those that it touches, with "" for the host.
	Agents []string
	// Finalizes is the run that it ends, if any.
	Finalizes string
}

// A Case is all that a decision rests on.
type Case struct {
	// Policy, Machine, Inventory and Now are as they are at this moment.
	Policy             declared.Approval
	Machine, Inventory string
	Now                time.Time

	// Plan is the file, and Claim what was read from it.
	Plan       []byte
	Claim      Claim
	Signatures []Signature
	// Unreadable names the files beside it that should be signatures, and are none.
	Unreadable []string

	// Spent names the run that has used the plan up.
	Spent string
	// Interrupted says that its run was cut short after a change, and must not be left so by an expiry.
	Interrupted bool
}

// A Reason is why a plan is refused. Its Code is in the audit log.
type Reason struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

// The codes.
const (
	Unsigned       = "unsigned"
	MissingField   = "missing-field"
	Changed        = "changed"
	OtherHost      = "other-host"
	OtherInventory = "other-inventory"
	Expired        = "expired"
	Spent          = "spent"
	NotListed      = "not-listed"
	OwnApproval    = "own-approval"
	OtherAgent     = "other-agent"
	TooFew         = "too-few"
	BadPolicy      = "bad-policy"
	BadSignature   = "bad-signature"
	// CannotBegin is for the state of things, where the others are for what the plan is.
	CannotBegin = "cannot-begin"
)

// A Decision refuses unless it is Allowed.
type Decision struct {
	Allowed bool
	// Requester and Approvers are names from the inventory, of people whose signatures hold.
	Requester string
	Approvers []string
	Reasons   []Reason
}

func (d *Decision) refuse(code, format string, args ...any) {
	if reason := (Reason{code, fmt.Sprintf(format, args...)}); !slices.Contains(d.Reasons, reason) {
		d.Reasons = append(d.Reasons, reason)
	}
}

// Decide is a pure function. It gives every reason that it finds.
func Decide(c Case) (d Decision) {
	people, err := ReadRoster(c.Policy)
	switch {
	case err != nil:
		d.refuse(BadPolicy, "%v", err)
	case c.Policy.Required < 1 || c.Policy.ValidFor <= 0 || c.Machine == "" || c.Inventory == "" || c.Now.IsZero():
		d.refuse(BadPolicy, "approval cannot be checked, because this machine's identity, its inventory or the time is not known")
	case len(c.Plan) == 0 || c.Claim.Requester == "":
		d.refuse(Unsigned, `the inventory requires approval, and --yes does not count as one; save a plan with "%s", and have someone else run "keysweep approve" on it`, PlanCommand(c.Claim.Finalizes))
	default:
		d.checkClaim(c)
		d.checkSignatures(c, people)
	}
	if slices.ContainsFunc(d.Reasons, func(r Reason) bool { return r.Code == Unsigned || r.Code == TooFew || r.Code == OtherAgent }) {
		for _, name := range c.Unreadable {
			d.refuse(BadSignature, "%s", WordUnreadable(name))
		}
	}
	d.Allowed = len(d.Reasons) == 0
	return d
}

// Tally is Decide for the signatures alone, before there is a run to decide on.
func Tally(c Case) (d Decision) {
	if people, err := ReadRoster(c.Policy); err != nil {
		d.refuse(BadPolicy, "%v", err)
	} else {
		d.checkSignatures(c, people)
	}
	d.Allowed = len(d.Reasons) == 0
	return d
}

// PlanCommand spells the command that makes a signed plan, which finalizes a run if one is given.
func PlanCommand(finalizes string) string {
	if finalizes != "" {
		return "keysweep plan --finalize " + finalizes + " --key SSHKEY -o PLAN"
	}
	return "keysweep plan --key SSHKEY -o PLAN"
}

// FinalizeCommand spells how to finalize a run, which takes a plan if approval is required.
func FinalizeCommand(run string, required bool) string {
	if required {
		return PlanCommand(run) + ", and once that is approved: keysweep finalize PLAN --identity KEYFILE"
	}
	return "keysweep finalize " + run + " --identity KEYFILE"
}

func (d *Decision) checkClaim(c Case) {
	claim := c.Claim
	for _, field := range []struct {
		name    string
		missing bool
	}{
		{"machine", claim.Machine == ""}, {"inventory_sha256", claim.Inventory == ""}, {"created", claim.Created.IsZero()},
		{"expires", claim.Expires.IsZero()}, {"agents", len(claim.Agents) == 0}, {"requester", claim.RequesterName == ""},
	} {
		if field.missing {
			d.refuse(MissingField, "the plan has no %q", field.name)
		}
	}
	if len(d.Reasons) > 0 {
		return
	}
	if claim.Machine != c.Machine {
		d.refuse(OtherHost, "the plan was made for another host, --root or fingerprint key; make a new plan on this machine")
	}
	if claim.Inventory != c.Inventory {
		d.refuse(OtherInventory, "the plan was made from another inventory, or the inventory has changed since; make a new plan")
	}
	if c.Spent != "" {
		d.refuse(Spent, "the plan has already been used by run %s; make a new plan", c.Spent)
	}
	switch {
	case claim.Created.After(c.Now.Add(clockSkew)), claim.Expires.After(claim.Created.Add(c.Policy.ValidFor)):
		d.refuse(Expired, "the plan is valid for longer than the inventory allows, which is %s", c.Policy.ValidFor)
	case !c.Now.Before(claim.Expires) && !c.Interrupted:
		d.refuse(Expired, "the plan expired on %s", claim.Expires.UTC().Format(display.DateAndTime))
	}
}

func (d *Decision) checkSignatures(c Case, people Roster) {
	requester := people.Find(c.Claim.Requester)
	requests := slices.DeleteFunc(slices.Clone(c.Signatures), func(s Signature) bool { return s.namespace() != Request || s.Signer() != c.Claim.Requester })
	switch {
	case requester == nil:
		d.refuse(NotListed, "the requester's key %s is not listed in the inventory", c.Claim.Requester)
		return
	case c.Claim.RequesterName != "" && c.Claim.RequesterName != requester.Name:
		d.refuse(Changed, "the plan is signed with the key of %s, but names someone else as its requester", requester.Name)
		return
	case len(requests) == 0:
		d.refuse(Unsigned, "the requester's signature is not next to the plan; copy the plan's .sig files into the same folder")
	case !slices.ContainsFunc(requests, func(s Signature) bool { return s.holds(c.Plan, requester.key, Request) }):
		d.refuse(Changed, "the plan has been changed since %s signed it", requester.Name)
		return
	default:
		d.Requester = requester.Name
	}
	// A signature that does not count is only worth a word if it leaves too few.
	var setAside Decision
	var approvers []*Listing
	for _, s := range c.Signatures {
		switch signer := people.Find(s.Signer()); {
		case s.namespace() != Approve:
		case signer == nil:
			setAside.refuse(NotListed, "the approval with the key %s is by someone who is not listed in the inventory", s.Signer())
		case signer.is(requester):
			setAside.refuse(OwnApproval, "%s is the requester, and cannot approve their own plan", signer.Name)
		case !s.holds(c.Plan, signer.key, Approve):
			setAside.refuse(Changed, "%s approved another plan, or this one before it was changed", signer.Name)
		default:
			approvers = append(approvers, signer)
		}
	}
	d.Approvers = distinct(approvers)
	for _, agent := range c.Claim.Agents {
		entitled := slices.DeleteFunc(slices.Clone(approvers), func(l *Listing) bool { return !l.covers(agent) })
		if len(distinct(entitled)) >= c.Policy.Required {
			continue
		}
		if len(d.Approvers) < c.Policy.Required {
			d.refuse(TooFew, "the plan has %s, and needs %d", display.Count(len(d.Approvers), "approval"), c.Policy.Required)
		}
		for _, name := range d.Approvers {
			if !slices.Contains(distinct(entitled), name) {
				d.refuse(OtherAgent, "%s is not allowed to approve for %s", name, cmp.Or(agent, "the host"))
			}
		}
		for _, reason := range setAside.Reasons {
			d.refuse(reason.Code, "%s", reason.Text)
		}
	}
}

// distinct counts a person once, under however many keys they have signed.
func distinct(listings []*Listing) (names []string) {
	for _, l := range listings {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, l.Name) }) {
			names = append(names, l.Name)
		}
	}
	return names
}
