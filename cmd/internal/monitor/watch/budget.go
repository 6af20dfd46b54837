package watch

import (
	"maps"
	"time"
)

const (
	// costRatio is how long each second of CPU time takes to pay off, so that one account gets 1% of a core.
	costRatio = 100
	// credit is the CPU time that may be owed with no wait, so that a few changes in a row are all seen at once.
	credit = 500 * time.Millisecond
)

// A budget has an account for each name that has lately cost CPU time.
type budget map[string]account

type account struct {
	// paid is when nothing will be owed.
	paid time.Time
	// last is the latest of its charges.
	last    time.Duration
	charges int
}

func (b budget) charge(name string, cost time.Duration, now time.Time) {
	a := b[name]
	if a.paid.Before(now) {
		a.paid = now
	}
	b[name] = account{a.paid.Add(costRatio * cost), cost, a.charges + 1}
}

// owed is in CPU time, and negative once the account is paid.
func (b budget) owed(name string, now time.Time) time.Duration {
	return b[name].paid.Sub(now) / costRatio
}

// forgetPaid keeps an account for a while, as it tells what the next look will cost.
func (b budget) forgetPaid(now time.Time) {
	maps.DeleteFunc(b, func(_ string, a account) bool { return now.Sub(a.paid) > time.Minute })
}
