// Package audit keeps the log of who asked for what, what was decided, and what
// was done. It is JSON Lines, only ever appended to, and holds no value.
package audit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/keysweep/keysweep/internal/approval"
)

const formatVersion = 1

// The types of a Record.
const (
	// Request and Approval say that a plan was signed on this machine. An Approval has Reasons while the plan needs more.
	Request  = "request"
	Approval = "approval"
	Decision = "decision"
	// Execution is the result of one step, or with no step how the attempt ended.
	Execution = "execution"
	// Ledger is a person's edit of the ledger.
	Ledger = "ledger"
)

// The results of a Decision.
const (
	Allowed = "allowed"
	Refused = "refused"
)

// A Record is one line.
type Record struct {
	Version  int       `json:"version"`
	Sequence int       `json:"sequence"`
	Time     time.Time `json:"time"`
	Type     string    `json:"type"`
	// Command is revoke, undo, finalize, retire or forget.
	Command string `json:"command"`
	Run     string `json:"run,omitempty"`
	// Operator is the account that ran keysweep. It is not proved, as the signers are.
	Operator string `json:"operator,omitempty"`

	Plan            string            `json:"plan_sha256,omitempty"`
	Inventory       string            `json:"inventory,omitempty"`
	InventoryDigest string            `json:"inventory_sha256,omitempty"`
	Requester       string            `json:"requester,omitempty"`
	Approvers       []string          `json:"approvers,omitempty"`
	Reasons         []approval.Reason `json:"reasons,omitempty"`
	// Signature is that of a Request or an Approval, so that those made in several folders can be counted together.
	Signature approval.Signature `json:"signature,omitempty"`

	Step         int      `json:"step,omitempty"`
	Action       string   `json:"action,omitempty"`
	Fingerprints []string `json:"fingerprints,omitempty"`
	Result       string   `json:"result,omitempty"`
	Text         string   `json:"text,omitempty"`
	Detail       string   `json:"detail,omitempty"`

	// Torn says that a crash left part of a line just before this one.
	Torn     bool   `json:"torn,omitempty"`
	Previous string `json:"previous"`
	// Hash is the SHA-256 of the line up to the comma before this field, which is the last.
	Hash string `json:"hash,omitempty"`
}

const hashField = `,"hash":"`

// seal returns the record's line, and sets its Hash.
func (r *Record) seal() []byte {
	r.Hash = ""
	line, _ := json.Marshal(r) // it has nothing that cannot be marshalled
	line = bytes.TrimSuffix(line, []byte("}"))
	r.Hash = fmt.Sprintf("%x", sha256.Sum256(line))
	return fmt.Appendf(line, "%s%s\"}\n", hashField, r.Hash)
}

// sealed reports whether line, from which the record was read, is as it was written.
func (r Record) sealed(line []byte) bool {
	body, found := bytes.CutSuffix(line, []byte(hashField+r.Hash+`"}`))
	return found && r.Hash == fmt.Sprintf("%x", sha256.Sum256(body))
}

func operator() string {
	return fmt.Sprintf("%s (uid %d)", cmp.Or(os.Getenv("SUDO_USER"), os.Getenv("USER"), "someone"), os.Getuid())
}
