package declared

import (
	"errors"
	"slices"
	"strings"
	"time"
)

var (
	dateSeparators = strings.NewReplacer("/", "-", ".", "-", ", ", "-", " ", "-")
	dayLayouts     = []string{"2006-1-2", "20060102", "2-Jan-2006", "2-January-2006", "Jan-2-2006", "January-2-2006", "2-1-2006", "1-2-2006"}
	timeLayouts    = []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04"}
)

// ParseDate reads a day in any usual spelling, and returns it as YYYY-MM-DD.
func ParseDate(text string) (string, error) {
	var readings []string
	try := func(layouts []string, text string) {
		for _, layout := range layouts {
			if day, err := time.Parse(layout, text); err == nil {
				readings = append(readings, day.Format(time.DateOnly))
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
	return "", errors.New("could be " + readings[0] + " or " + readings[1] + "; write the one that you mean as YYYY-MM-DD")
}
