package revoke

import (
	"cmp"
	"strings"

	"github.com/keysweep/keysweep/internal/issuer"
	"github.com/keysweep/keysweep/revoke/internal/journal"
)

// This file says what a run's journal knows of a key's revocation.

// attempts sums up the earlier attempts at one key, by revoke and by finalize.
type attempts struct {
	// begun says that a revocation may have been sent, and liveAt who had accepted the key just before.
	begun  bool
	liveAt string
	// result is the last one's, and empty if that was cut short.
	result string
}

const mayBeDead = "an earlier attempt began to revoke it, so it may be dead"

func (r *run) triesAt(fingerprint string) (past attempts) {
	for _, record := range r.journal.Records {
		if fingerprint == "" || record.Fingerprint != fingerprint {
			continue
		}
		if past.result = record.Result; record.Event == journal.Intent {
			past.begun, past.liveAt = true, cmp.Or(record.LiveAt, past.liveAt)
		}
	}
	return past
}

// unasked ends a step whose issuer cannot be asked, or is not to be.
func (past attempts) unasked(step Step) (result, detail string) {
	switch {
	case past.result == stepRevoked:
		return stepRevoked, "an earlier attempt confirmed that the issuer rejects it"
	case past.result == stepUnconfirmed:
		return stepUnconfirmed, "the issuer accepted an earlier attempt's revocation, but the key is not confirmed dead"
	case !step.Irreversible:
		return stepManual, strings.Join(step.Notes, " ")
	case past.begun:
		return stepLeft, mayBeDead + ", and its value is no longer on this machine, so keysweep cannot check"
	}
	return stepLeft, "its value is no longer on this machine"
}

// deadAlready words a key that was refused when this attempt first asked.
func (past attempts) deadAlready(key issuer.Key, answer issuer.Answer) string {
	if past.liveAt == answer.From {
		return "an earlier attempt saw it live and began to revoke it; now " + answer.Why
	}
	detail := "the issuer already rejects it, so no revocation was sent: " + answer.Why
	if past.begun {
		detail = "an earlier attempt began to revoke it, and nothing was sent this time: " + answer.Why
	}
	if doubt := issuer.Doubt(key.Credential); doubt != "" && !key.Entry.CheckCommand.Given() {
		detail += "; " + doubt
	}
	return detail
}
