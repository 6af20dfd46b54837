package inventory

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// A date is a day as YYYY-MM-DD, which sorts as text does. The empty one is none.
type date string

// passed reports whether the whole of the day is over, in UTC.
func (d date) passed(now time.Time) bool {
	return d != "" && string(d) < now.UTC().Format(time.DateOnly)
}

var (
	dateSeparators = strings.NewReplacer("/", "-", ".", "-", ", ", "-", " ", "-")
	dayLayouts     = []string{"2006-1-2", "20060102", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006", "2-1-2006", "1-2-2006"}
	timeLayouts    = []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04"}
)

func parseDate(text string) (date, error) {
	var readings []date
	try := func(layouts []string, text string) {
		for _, layout := range layouts {
			if day, err := time.Parse(layout, text); err == nil {
				readings = append(readings, date(day.Format(time.DateOnly)))
			}
		}
	}
	try(timeLayouts, text)
	try(dayLayouts, dateSeparators.Replace(text))
	switch readings = slices.Compact(readings); len(readings) {
	case 0:
		return "", errors.New("is not a date; write it as YYYY-MM-DD")
	case 1:
		return readings[0], nil
	}
	return "", errors.New("could be " + string(readings[0]) + " or " + string(readings[1]) + "; write the one that you mean as YYYY-MM-DD")
}
