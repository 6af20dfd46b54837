package inventory

import (
	"slices"
	"time"

	"github.com/keysweep/keysweep/internal/state/ledger"
	"github.com/keysweep/keysweep/scan"
)

// Schema names the version of a Report's JSON form.
const Schema = "keysweep.report/1"

// A Verdict sums a report up.
type Verdict string

// The verdicts.
const (
	Clean      Verdict = "clean"
	Findings   Verdict = "findings"
	Incomplete Verdict = "incomplete" // nothing wrong was seen, but there are gaps
)

// A Status says how a key compares with its declaration.
type Status string

// The statuses, worst first.
const (
	Reappeared Status = "reappeared" // once removed or seen gone, and here again
	Mismatched Status = "mismatched" // a kept name with another value or kind
	Unexpected Status = "unexpected" // not declared
	Pending    Status = "pending"    // to move or delete, and still here
	Misplaced  Status = "misplaced"  // kept, and also somewhere it should not be
	Excessive  Status = "excessive"  // kept, and can do more than is declared
	Expired    Status = "expired"    // kept past its date
	Missing    Status = "missing"    // kept, but not here
	Unseen     Status = "unseen"     // declared and not found, in a sweep that has gaps or was given paths
	Ignored    Status = "ignored"    // to move or delete, and here only in places that are ignored
	Revoked    Status = "revoked"    // to move or delete, here only in packed copies, and refused by the issuer that had accepted it
	Expected   Status = "expected"   // kept, and as declared
	Gone       Status = "gone"       // to move or delete, and not here
)

var worstFirst = []Status{Reappeared, Mismatched, Unexpected, Pending, Misplaced, Excessive, Expired, Missing, Unseen, Ignored, Revoked, Expected, Gone}

// Compare sorts the worse status first. One that this release does not know is the worst.
func (s Status) Compare(other Status) int {
	return slices.Index(worstFirst, s) - slices.Index(worstFirst, other)
}

// IsFinding reports whether someone has to deal with a key of this status.
func (s Status) IsFinding() bool { return s.Compare(Unseen) < 0 }

// A Report is the key table of one machine. No list in it is nil.
type Report struct {
	Schema  string    `json:"schema"`
	Host    string    `json:"host"`
	Verdict Verdict   `json:"verdict"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// KeyID is equal in two reports if their fingerprints can be compared.
	KeyID string `json:"key_id"`
	// Inventory is the path of the inventory, and Agent the one agent that the report is narrowed to.
	Inventory string `json:"inventory,omitempty"`
	Agent     string `json:"agent,omitempty"`

	Keys     []Row         `json:"keys"`
	Agents   []scan.Agent  `json:"agents"`
	Access   []Access      `json:"access"`
	Probes   []Probe       `json:"probes"`
	Gaps     []scan.Gap    `json:"gaps"`
	Ignored  []IgnoreItem  `json:"ignored"`
	Skip     []SkippedPath `json:"skip,omitempty"`
	Coverage scan.Coverage `json:"coverage"`
	// Notes are for a person. Their wording may change.
	Notes []string `json:"notes"`

	spared ledger.Spared
}

// A Row is one value, or one declared key that is absent.
type Row struct {
	Fingerprint string `json:"fingerprint"`
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	Agent       string `json:"agent"`
	Status      Status `json:"status"`
	// Action and the fields after it repeat the declaration.
	Action  string `json:"action"`
	Owner   string `json:"owner,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Expires string `json:"expires,omitempty"`
	// Claims has each entry that has the value, with its own status. It is empty for an undeclared key.
	Claims []Claim `json:"claims"`
	// AlsoDeclared has the other entries that have the value.
	AlsoDeclared []Declaration `json:"also_declared,omitempty"`
	// Unpinned marks a kept key that has no fingerprint, so that another value would pass for it.
	Unpinned bool `json:"unpinned,omitempty"`
	// Guessable marks a value that is matched only where it stands as a secret.
	Guessable bool `json:"guessable,omitempty"`
	// OtherName marks the places where the guessable value of a key to remove has another name. That key has a row of its own.
	OtherName bool `json:"other_name,omitempty"`
	// ReadableBy names the agents' accounts that can read any of its places.
	ReadableBy []string `json:"readable_by"`
	// ValidUntil is when the key says that it ends, and Endless that it says never.
	ValidUntil time.Time `json:"valid_until,omitzero"`
	Endless    bool      `json:"endless,omitempty"`
	// Rights is set for a kept key of which a cluster or Doppler can say what it may do.
	Rights *Rights `json:"rights,omitempty"`
	// Restart lists, for a value that is in no file, the processes that hand it to the others.
	Restart []int `json:"restart,omitempty"`
	// FirstSeen is when a sweep first saw a key that is to be removed. The ledger remembers no other.
	FirstSeen time.Time `json:"first_seen,omitzero"`
	// Runs are those in the audit log that had a step about it, oldest first. Diff reads no log.
	Runs []Run `json:"runs,omitempty"`
	// Removed is when the ledger recorded the key as removed, and Since when this finding was first seen.
	Removed time.Time `json:"removed,omitzero"`
	Since   time.Time `json:"since,omitzero"`
	// Revocation is "revoked" or "not-revoked" for a key that was removed. Revoked is when its issuer was first seen to refuse it.
	Revocation string    `json:"revocation,omitempty"`
	Revoked    time.Time `json:"revoked,omitzero"`
	// Online is what its issuer says of it. Diff asks none.
	Online *Online `json:"online,omitempty"`
	// RevivedBy words what will hand out a key that is to be removed, such as a unit or a tmux server.
	RevivedBy []string `json:"revived_by,omitempty"`
	// Notes explain the status to a person. Their wording may change.
	Notes []string `json:"notes"`
	// Count includes the sightings that are past the cap for their file.
	Count     int        `json:"count"`
	Sightings []Sighting `json:"sightings"`
}

// A Run is one revoke, undo or finalize.
type Run struct {
	ID      string    `json:"run"`
	Command string    `json:"command"`
	Time    time.Time `json:"time"`
	// Result is how it ended, and empty if it was cut short.
	Result string `json:"result"`
	// Operator is the account that ran it. Requester and Approvers are those who signed its plan.
	Operator  string   `json:"operator"`
	Requester string   `json:"requester,omitempty"`
	Approvers []string `json:"approvers"`
}

// Online is an issuer's answer about a key.
type Online struct {
	// Issuer is empty if there is none that can be asked.
	Issuer string `json:"issuer"`
	// State is live, dead or unknown.
	State string `json:"state"`
	// Owner and Why are for a person.
	Owner string `json:"owner,omitempty"`
	Why   string `json:"why"`
}

// Rights is what a kept key can do.
type Rights struct {
	// Of is "cluster" or "doppler".
	Of      string `json:"of"`
	Verdict string `json:"verdict"`
	// Identity is whom a cluster takes it for. Personal marks a person's Doppler token.
	Identity string `json:"identity,omitempty"`
	Personal bool   `json:"personal,omitempty"`
	// Names are the secrets that it can fetch from Doppler, as PROJECT/CONFIG/NAME outside its agent's config.
	Names []string `json:"names"`
	// Excess and Why are for a person.
	Excess []string `json:"excess"`
	Why    string   `json:"why,omitempty"`
}

// The verdicts of Rights.
const (
	RightsUnverified = "unverified" // nobody was asked
	RightsAsDeclared = "as-declared"
	RightsExcessive  = "excessive"
	RightsNotProved  = "not-proved" // the answer was incomplete
)

// A Declaration names an entry. Agent is empty for one of the host's.
type Declaration struct {
	Agent  string `json:"agent"`
	Name   string `json:"name"`
	Action string `json:"action"`
}

// A Sighting is a place of a Row.
type Sighting struct {
	scan.Sighting
	// Misplaced marks a place where a kept key should not be.
	Misplaced bool `json:"misplaced,omitempty"`
}

// Access is a way for an agent to reach a service without a key.
type Access struct {
	Kind string `json:"kind"`
	// Agent is empty for one that is not declared.
	Agent string `json:"agent"`
	User  string `json:"user"`
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	// PID is set if only that process shows it.
	PID int `json:"pid,omitempty"`
	// Programs are those that a sudo rule runs, or "ALL".
	Programs []string `json:"programs,omitempty"`
	// Server is the name of a direct server, Target its address or command, and Field where its config has it.
	Server string `json:"server,omitempty"`
	Target string `json:"target,omitempty"`
	Field  string `json:"field,omitempty"`
	// Keys are the fingerprints of those that it uses. Pending says that all are to be removed, and it with them.
	Keys    []string `json:"keys,omitempty"`
	Pending bool     `json:"pending,omitempty"`
	// Detail is for a person. Its wording may change.
	Detail string `json:"detail"`
	// Reason and Expires repeat the acceptance, which counts only until it has expired.
	Accepted bool   `json:"accepted"`
	Reason   string `json:"reason,omitempty"`
	Expires  string `json:"expires,omitempty"`
}

// A Probe is the outcome of one call through the gateway. Diff makes none.
type Probe struct {
	Agent string `json:"agent"`
	Name  string `json:"name"`
	// Anonymous marks the repeat of a probe with no identity.
	Anonymous bool        `json:"anonymous,omitempty"`
	Result    ProbeResult `json:"result"`
	LatencyMS int64       `json:"latency_ms"`
	// Reason is a fixed word for a failure. Cause is for a person, and its wording may change.
	Reason string `json:"reason,omitempty"`
	Cause  string `json:"cause"`
}

// A ProbeResult says how a Probe went.
type ProbeResult string

// The results.
const (
	Pass     ProbeResult = "pass"
	Fail     ProbeResult = "fail"
	Skipped  ProbeResult = "skipped"  // not made, by design
	Unproved ProbeResult = "unproved" // could not be made safely, or its answer proves nothing
)

// IgnoreItem is what one item of the inventory's ignore list took out.
type IgnoreItem struct {
	Fingerprint string `json:"fingerprint,omitempty"`
	Path        string `json:"path,omitempty"`
	Unit        string `json:"unit,omitempty"`
	Reason      string `json:"reason"`
	Expires     string `json:"expires,omitempty"`
	// Only is "gaps" if the item hides nothing else.
	Only string `json:"only,omitempty"`
	// Expired says that the item no longer applies.
	Expired bool         `json:"expired,omitempty"`
	Keys    []IgnoredKey `json:"keys"`
	Gaps    []scan.Gap   `json:"gaps"`
	Agents  []scan.Agent `json:"agents,omitempty"`
}

// An IgnoredKey is a value, with those of its places that were taken out.
type IgnoredKey struct {
	Fingerprint string          `json:"fingerprint"`
	Sightings   []scan.Sighting `json:"sightings"`
}
