package inventory

import (
	"time"

	"github.com/keysweep/keysweep/internal/declared"
)

// A date is a day as YYYY-MM-DD, which sorts as text does. The empty one is none.
type date string

// passed reports whether the whole of the day is over, in UTC.
func (d date) passed(now time.Time) bool {
	return d != "" && string(d) < now.UTC().Format(time.DateOnly)
}

func parseDate(text string) (date, error) {
	day, err := declared.ParseDate(text)
	return date(day), err
}
