package ledger

import "time"

// This file keeps what issuers have said of the keys on record. Of any other key it keeps nothing.

// Accept records that an issuer has just accepted a key, which undoes any refusal.
func (l *Ledger) Accept(fingerprint, by string) {
	if k := l.Key(fingerprint); k != nil {
		k.AcceptedBy, k.RefusedBy, k.Revoked = by, "", time.Time{}
	}
}

// AcceptedBy returns the issuer that last accepted a key, or "".
func (l *Ledger) AcceptedBy(fingerprint string) string {
	if k := l.Key(fingerprint); k != nil {
		return k.AcceptedBy
	}
	return ""
}

// Refuse records that an issuer has just refused a key.
func (l *Ledger) Refuse(fingerprint, by string, now time.Time) {
	k := l.Key(fingerprint)
	if k == nil || k.ProvedRevoked() {
		return
	}
	if k.RefusedBy = by; k.Revoked.IsZero() {
		k.Revoked = now
	}
}

// Doubt drops a refusal that may have come from another instance than the key's own.
func (l *Ledger) Doubt(fingerprint string) {
	if k := l.Key(fingerprint); k != nil && !k.ProvedRevoked() {
		k.RefusedBy, k.Revoked = "", time.Time{}
	}
}

// IsRevoked reports whether a key's issuer has been seen to refuse it.
func (l *Ledger) IsRevoked(fingerprint string) bool {
	k := l.Key(fingerprint)
	return k != nil && !k.Revoked.IsZero()
}

// ProvedRevoked reports whether the issuer that last accepted the key has refused it since. k may be nil.
func (k *Key) ProvedRevoked() bool {
	return k != nil && k.AcceptedBy != "" && k.RefusedBy == k.AcceptedBy
}
