package index

import (
	"encoding/binary"
	"time"

	"github.com/keysweep/keysweep/internal/limits"
)

// A file can change behind its ctime, as by a write to the disk's device. So each is read afresh once
// a day, at a time of day that its key gives, which spreads the work evenly over the sweeps.

const (
	day = int64(24 * time.Hour / time.Second)
	// A file that has just been read is not due, whatever the time of day.
	justRead = int64(10 * time.Minute / time.Second)
)

// A budget is what one sweep may still spend on unchanged files.
type budget struct{ files, bytes int64 }

var fullBudget = budget{limits.RefreshedFiles, limits.RefreshedBytes}

// isDue takes a file that is due from the budget.
func (x *Index) isDue(key Key, entry Entry, size int64) bool {
	if x.hasExpired(entry) {
		return true
	}
	now, read, hour := x.now.Unix(), int64(entry.Read), int64(binary.LittleEndian.Uint32(key[:]))%day
	if now-read < justRead || (now+hour)/day == (read+hour)/day || x.refresh.files <= 0 || x.refresh.bytes <= 0 {
		return false
	}
	x.refresh = budget{x.refresh.files - 1, x.refresh.bytes - size}
	return true
}

// hasExpired is also true after the clock has been set back.
func (x *Index) hasExpired(entry Entry) bool {
	age := x.now.Unix() - int64(entry.Read)
	return age > limits.TrustedDays*day || age < -justRead
}
