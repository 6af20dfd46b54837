package expiry

import (
	"strconv"
	"strings"
	"time"
)

// A date outside these years is a duration, a filler or in another unit.
const firstYear, lastYear = 2000, 2200

func until(end time.Time, source string) Expiry {
	if end = end.UTC(); end.Year() < firstYear || end.Year() > lastYear {
		return Expiry{}
	}
	return Expiry{Expires: end.Truncate(time.Second), Source: source}
}

// manySeconds is far past lastYear as seconds, and before firstYear as milliseconds.
const manySeconds = 1e11

func fromSeconds(seconds float64) time.Time {
	if seconds > 0 && seconds < manySeconds {
		return time.Unix(int64(seconds), 0)
	}
	return time.Time{}
}

// A time with no zone is taken as UTC. Older AWS caches spell the zone out.
var layouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05UTC", "2006-01-02T15:04:05", time.DateOnly}

// parseDate reads seconds or milliseconds since 1970, or ISO 8601. It returns zero for all else.
func parseDate(text string) time.Time {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		if number >= manySeconds {
			number /= 1000
		}
		return fromSeconds(number)
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return date
		}
	}
	return time.Time{}
}
