// Package revoke takes keys off a machine: Machine.Plan turns the key table into
// steps, Machine.Apply carries them out, Machine.Undo puts a run back, and
// Machine.Finalize revokes its keys at their issuers.
//
// The JSON of a Plan and of an Outcome stays compatible, and holds no value.
package revoke

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/approval"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/scan"
)

const planSchema = "keysweep.plan/1"

// A Request says what to plan.
type Request struct {
	// Agent and Only, which has names of keys, narrow the plan.
	Agent string   `json:"agent,omitempty"`
	Only  []string `json:"only,omitempty"`
	// Deep is as in the options of a sweep.
	Deep bool `json:"deep,omitempty"`
	// RollbackOnFailure has a run that fails put everything back by itself.
	RollbackOnFailure bool `json:"rollback_on_failure,omitempty"`
	// AtIssuer has the keys revoked at their issuers too, once they are seen to be gone.
	AtIssuer bool `json:"at_issuer,omitempty"`
	// Finalizes is the id of a run, for a plan that finalizes that and removes nothing.
	Finalizes string `json:"finalize,omitempty"`
	// Leave has names of keys that such a plan leaves removed, not revoked.
	Leave []string `json:"leave,omitempty"`
	// RequesterKey is the SHA256 fingerprint of the SSH key that will sign the plan.
	RequesterKey string `json:"requester_key,omitempty"`
}

// A Plan is what is to be done on one machine. No list of its own is nil.
type Plan struct {
	Schema  string    `json:"schema"`
	Created time.Time `json:"created"`
	Host    string    `json:"host"`
	Root    string    `json:"root,omitempty"`
	// KeyID is that of the key that the fingerprints were made with.
	KeyID     string `json:"key_id"`
	Inventory string `json:"inventory"`
	// Machine and InventoryDigest bind an approval to one machine and one inventory.
	Machine         string `json:"machine,omitempty"`
	InventoryDigest string `json:"inventory_sha256,omitempty"`
	Request
	// Approvals is how many people besides the Requester must sign, before it Expires.
	Approvals int       `json:"approvals,omitempty"`
	Requester string    `json:"requester,omitempty"`
	Expires   time.Time `json:"expires,omitzero"`
	// Agents are those whose keys, places or processes it touches, with "" for the host's keys.
	Agents []string `json:"agents"`

	Keys []Key `json:"keys"`
	// Probed names the agents whose probes are made before and after.
	Probed []string `json:"probed"`
	Steps  []Step   `json:"steps"`
	// Undecided are the keys that the inventory does not declare, or not with this value. They are left alone.
	Undecided []Key      `json:"undecided"`
	Gaps      []scan.Gap `json:"gaps"`
	// Warnings are for a person. Their wording may change.
	Warnings []string `json:"warnings"`

	// file is what the plan was read from.
	file       []byte
	signatures []approval.Signature
	// unreadable names the signature files beside it that hold none.
	unreadable []string
}

// A Key is one value. Its Fingerprint is empty if Doppler does not show it.
type Key struct {
	Fingerprint string           `json:"fingerprint"`
	Name        string           `json:"name"`
	Agent       string           `json:"agent"`
	Action      string           `json:"action"`
	Status      inventory.Status `json:"status"`
	// Proof words the probe of a key that moves, for a person.
	Proof string `json:"proof,omitempty"`
}

// kept reports whether only the key's stray copies go.
func (k Key) kept() bool { return k.Status == inventory.Misplaced }

// An Action is the sort of a Step.
type Action string

// The actions, in the order in which a run takes them.
const (
	DopplerDelete Action = "doppler-delete"
	Edit          Action = "edit"    // takes entries out of a file
	Blank         Action = "blank"   // overwrites values in place
	Remove        Action = "remove"  // removes a whole file
	Stop          Action = "stop"    // stops an agent, so that its databases can be changed
	Scrub         Action = "scrub"   // overwrites values in a runtime's SQLite database
	Discard       Action = "discard" // deletes a folder that a runtime can do without
	Reload        Action = "reload"  // has systemd read its units again
	Restart       Action = "restart"
	Signal        Action = "signal"
	Manual        Action = "manual" // is left to a person
	// AtIssuer revokes a key. With neither an Issuer nor a Command it says how a person does, and only checks.
	AtIssuer    Action = "at-issuer"
	DestroyUndo Action = "destroy-undo"
)

// A Step is bound to one place, and to the values that it is to take from there.
type Step struct {
	Action       Action   `json:"action"`
	Fingerprints []string `json:"fingerprints"`

	// Doppler is a "project/config", Secret a name in it, and Holds the fingerprint of that secret's raw text.
	Doppler string `json:"doppler,omitempty"`
	Secret  string `json:"secret,omitempty"`
	Holds   string `json:"holds,omitempty"`

	Path string `json:"path,omitempty"`
	// Fields are the entries of the file that hold the values.
	Fields []string `json:"fields,omitempty"`
	// Servers are the direct MCP servers that go with them.
	Servers []Server `json:"servers,omitempty"`

	Issuer  string   `json:"issuer,omitempty"`
	Agent   string   `json:"agent,omitempty"`
	Unit    string   `json:"unit,omitempty"`
	Command []string `json:"command,omitempty"`
	PID     int      `json:"pid,omitempty"`
	// StartTicks tells the process from a later one with its id.
	StartTicks uint64 `json:"start_ticks,omitempty"`
	Process    string `json:"process,omitempty"`

	Irreversible bool `json:"irreversible,omitempty"`
	// Notes say who else is reached, and what a manual step is. Their wording may change, but a signed
	// plan is refused if it lacks the present notes of a step that cannot be undone at an issuer.
	Notes []string `json:"notes,omitempty"`
}

// place is equal for two steps about one thing, also after JSON has replaced the bytes of a path that are not UTF-8.
func (s Step) place() string {
	if s.Action == AtIssuer {
		return fmt.Sprintf("%q %q %q %t", s.Fingerprints, s.Issuer, s.Command, s.Irreversible)
	}
	if s.Action == Stop {
		return fmt.Sprintf("stop %q %q %q", s.Agent, s.Unit, s.Command)
	}
	return string([]rune(fmt.Sprintf("%s\x00%s\x00%s\x00%s\x00%d\x00%d\x00%s", s.Doppler, s.Secret, s.Unit, strings.Join(s.Command, "\x00"), s.PID, s.StartTicks, s.Path)))
}

func (s Step) changesFile() bool { return s.Action == Edit || s.Action == Blank || s.Action == Remove }

func (s *Step) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

func (p *Plan) key(fingerprint string) (Key, bool) {
	if i := slices.IndexFunc(p.Keys, func(k Key) bool { return k.Fingerprint == fingerprint }); i >= 0 {
		return p.Keys[i], true
	}
	return Key{}, false
}
