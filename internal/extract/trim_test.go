package extract

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/rules"
)

func TestTrimSaysWhenItLosesAValueAndLosesNoReservedOne(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		result := &Result{}
		for line, value := range rapid.SliceOf(rapid.IntRange(0, 30)).Draw(t, "values") {
			result.Add(secret.New(fmt.Sprint(value)), rules.KindSecret, Location{Line: line})
		}
		before, counts := slices.Clone(result.Values), map[*FoundValue]int{}
		for _, found := range before {
			found.Reserved, counts[found] = rapid.Bool().Draw(t, "reserved"), found.Count
		}
		size := rapid.IntRange(0, 40).Draw(t, "size")
		left, whole := result.Trim(size)
		if left != result.size() || left > size || whole != (len(result.Values) == len(before)) || !whole && size >= len(before) {
			t.Fatalf("%d of %d values are left in %d places, and whole is %v", len(result.Values), len(before), left, whole)
		}
		for _, found := range before {
			if kept := slices.Contains(result.Values, found); found.Reserved && !kept || found.Count != counts[found] || len(found.Locations) == 0 {
				t.Fatalf("kept is %v for %+v", kept, found)
			}
		}
	})
}
