package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
)

// An issuer that refuses a key refuses it from every machine, though only one may have asked.

const revoked = "revoked"

// A Refusal is when and where an issuer was first seen to refuse a key.
type Refusal struct {
	Time time.Time `json:"time"`
	Host string    `json:"host"`
}

// Refusal is nil unless the key is revoked.
func (k *Key) Refusal() (first *Refusal) {
	for _, c := range k.Claims {
		if c.Revocation == "not-revoked" {
			return nil
		}
		if c.Revocation == revoked && (first == nil || c.Revoked.Before(first.Time)) {
			first = &Refusal{c.Revoked, cmp.Or(c.RevokedOn, c.Host.Name)}
		}
	}
	if first != nil && slices.ContainsFunc(k.Claims, func(c *Claim) bool { return c.liveSince(first.Time) }) {
		return nil
	}
	return first
}

func (c *Claim) liveSince(t time.Time) bool {
	return c.Online != nil && c.Online.State == "live" && !c.Host.Report.Started.Before(t)
}

// values is empty for a guessable key: the same weak password on two machines is two keys.
func (c *Claim) values() []inventory.PastValue {
	switch {
	case c.Guessable || c.Fingerprint == "":
		return nil
	case len(c.Values) > 0:
		return c.Values
	}
	return []inventory.PastValue{{Fingerprint: c.Fingerprint, Revoked: c.Revoked}}
}

func (c *Claim) identify(v inventory.PastValue) identity {
	return identity{keyID: c.Host.Report.KeyID, fingerprint: v.Fingerprint}
}

// refusals leaves out a value that a later sweep was told is live.
func (f *Fleet) refusals() map[identity]Refusal {
	refusals := map[identity]Refusal{}
	for c := range f.Claims() {
		for _, v := range c.values() {
			if known, ok := refusals[c.identify(v)]; !v.Revoked.IsZero() && (!ok || v.Revoked.Before(known.Time)) {
				refusals[c.identify(v)] = Refusal{v.Revoked, c.Host.Name}
			}
		}
	}
	for c := range f.Claims() {
		if id := identityOf(c.Holding); c.liveSince(refusals[id].Time) {
			delete(refusals, id)
		}
	}
	return refusals
}

// shareRefusals calls a claim revoked once each value that it has had was refused somewhere. Its status stays.
func (f *Fleet) shareRefusals() {
	refusals := f.refusals()
	for c := range f.Claims() {
		var last Refusal
		for _, v := range c.values() {
			refusal, ok := refusals[c.identify(v)]
			if !ok {
				last = Refusal{}
				break
			} else if refusal.Time.After(last.Time) {
				last = refusal
			}
		}
		if c.Revocation == revoked || last.Time.IsZero() {
			continue
		}
		own := *c.Row
		if c.Row = &own; !c.IsHere() && len(c.Values) == 0 { // its fingerprint may be only the first of several
			own.Notes = append(slices.Clone(own.Notes), fmt.Sprintf("The value with this fingerprint is revoked, as seen on %s at %s. This report does not say whether the entry has had others.",
				last.Host, last.Time.UTC().Format(display.DateAndTime)))
			continue
		}
		own.Revocation, own.Revoked = revoked, last.Time
		own.Notes = slices.DeleteFunc(slices.Clone(own.Notes), func(note string) bool { return strings.Contains(note, "not revoked") })
		c.RevokedOn = last.Host
	}
}
