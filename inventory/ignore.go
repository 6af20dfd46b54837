package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/scan"
)

const onlyGaps = "gaps"

// covers takes a process for the path /proc/PID.
func (i *ignore) covers(path string, pid int, unit string) bool {
	paths := []string{path}
	if pid != 0 {
		paths = append(paths, fmt.Sprintf("/proc/%d", pid))
	}
	return (i.Path == "" || places.MatchesAny([]string{i.Path}, paths...)) && (i.Unit == "" || i.Unit == unit)
}

// takesOut goes by the file's own path only: anyone can make a link to it from an ignored folder.
func (i *ignore) takesOut(v *value, s scan.Sighting) bool {
	definitePlace := i.Unit != "" || i.Path != "" && i.Path != "/" && !strings.HasPrefix(i.Path, "/*")
	if i.Only == onlyGaps || v.removal() != nil && (i.Fingerprint == "" || !definitePlace || i.Expires == "") {
		return false
	}
	return (i.Fingerprint == "" || i.Fingerprint == v.Fingerprint) && i.covers(s.Path, s.PID, s.Unit)
}

// applyIgnores takes sightings out of the values, and returns the gaps that are left.
func (d *differ) applyIgnores(gaps []scan.Gap) (ignored []IgnoreItem, left []scan.Gap) {
	ignored, left = []IgnoreItem{}, append([]scan.Gap{}, gaps...)
	for _, i := range d.Ignore {
		taken := IgnoreItem{
			Fingerprint: i.Fingerprint, Unit: i.Unit, Path: display.WithoutRandomRuns(i.Path), Reason: display.WithoutRandomRuns(i.Reason),
			Only: i.Only, Expires: string(i.Expires), Expired: i.Expires.passed(d.now), Keys: []IgnoredKey{}, Gaps: []scan.Gap{},
		}
		if !taken.Expired {
			for _, v := range d.values {
				if out := takeOut(&v.Sightings, func(s scan.Sighting) bool { return i.takesOut(v, s) && !d.isHome(i, v, s) }); len(out) > 0 {
					taken.Keys = append(taken.Keys, IgnoredKey{v.Fingerprint, out})
				}
			}
			taken.Gaps = takeOut(&left, func(gap scan.Gap) bool { return i.Fingerprint == "" && i.covers(gap.Path, gap.PID, gap.Unit) })
		}
		ignored = append(ignored, taken)
	}
	return ignored, left
}

// isHome keeps an ignore from making a kept key look missing.
func (d *differ) isHome(i *ignore, v *value, s scan.Sighting) bool {
	return v.removal() == nil && slices.ContainsFunc(v.entries, func(e *entry) bool {
		meant := len(e.Fingerprint) == 0 && i.Fingerprint == "" && (e.lists(s) || len(d.valuesOf(e)) == 1)
		return (meant || slices.Contains(e.Fingerprint, v.Fingerprint)) && d.allows(e, s)
	})
}

func takeOut[T any](from *[]T, test func(T) bool) []T {
	taken, left := []T{}, []T{}
	for _, item := range *from {
		if test(item) {
			taken = append(taken, item)
		} else {
			left = append(left, item)
		}
	}
	*from = left
	return taken
}
