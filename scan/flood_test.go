package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

func fakeTokens(count int, before string) string {
	var text strings.Builder
	for range count {
		text.WriteString(before + "ghp_" + mint.Chars(36, mint.Alnum) + "\n")
	}
	return text.String()
}

func TestAFloodBuriesNoKeyThatIsLookedFor(t *testing.T) {
	h := fixture.New(t)
	named, pinned, removed, copied := mint.GitHub(), mint.GitHub(), mint.GitHub(), mint.Opaque(32)
	// The fakes are in other files too, so that the search for copies is flooded as well.
	var flood string
	for i := range limits.Copies/limits.Values + 1 {
		part := fakeTokens(limits.Values, "")
		h.Write(fmt.Sprint("/tmp/part", i), part)
		flood += part
	}
	flood += fakeTokens(2*limits.ReserveInSource, "DECOY_TOKEN=")
	h.Write("/tmp/flood", flood+"OLD_TOKEN="+named+"\n"+pinned+"\n"+removed+"\n"+copied+"\n")
	h.Write("/home/agent/.env", "NOTION_TOKEN="+copied)
	result := sweepHost(t, h, func(o *Options) {
		declared.GuideOf(o).Names, declared.GuideOf(o).Fingerprints = []string{"OLD_TOKEN", "NOTION_TOKEN", "DECOY_TOKEN"}, []string{fingerprintOf(pinned)}
		declared.GuideOf(o).Traces = []string{rules.Trace(testKey, secret.New(removed))}
	})
	for _, value := range []string{named, pinned, removed, copied} {
		result.at(value, "/tmp/flood")
	}
	if len(result.Gaps) != 1 || result.Gaps[0].Path != "/tmp/flood" {
		t.Errorf("gaps: %+v", result.Gaps)
	}
}

// feed gives a tally one file with count values, each at as many lines.
func feed(tally *tally, name, role string, count, lines int, wanted string) {
	extracted := &extract.Result{}
	for i := range count {
		for line := range lines {
			extracted.Add(secret.New(fmt.Sprint(name, " ", i)), rules.KindSecret, extract.Location{Line: line + 1})
		}
	}
	extracted.Values[count-1].Wanted = wanted
	tally.keep(holder{Sighting: Sighting{Path: name, Role: role}, key: fileKey{path: name}}, extracted)
}

func (t *tally) valuesIn(name string) []*extract.FoundValue {
	if held := t.holdings[holderKey{file: fileKey{path: name}}]; held != nil {
		return held.Values
	}
	return nil
}

func (t *tally) placesListed() (count int) {
	for _, held := range t.holdings {
		for _, found := range held.Values {
			count += len(found.Locations)
		}
	}
	return count
}

func TestTheSourcesThatHoldMostGiveWay(t *testing.T) {
	tally := newTally()
	feed(tally, "/first", places.Other, 5, 3, "")
	for i := range 3 * limits.Findings / limits.Values {
		feed(tally, fmt.Sprint("/flood", i), places.Other, limits.Values-i, 1, "")
	}
	feed(tally, "/last", places.Other, 5, 3, "")
	for _, name := range []string{"/first", "/last"} {
		if values := tally.valuesIn(name); len(values) != 5 || len(values[4].Locations) != 3 {
			t.Errorf("%s has %d values left", name, len(values))
		}
	}
	if listed := tally.placesListed(); listed > limits.Findings || !tally.gaps[tooManyFindings] {
		t.Errorf("%d places are listed, with the gaps %v", listed, tally.gaps)
	}
}

func TestAFullTallyStillTakesConfigsAndWantedKeys(t *testing.T) {
	tally := newTally()
	for i := range limits.Findings + 10 {
		feed(tally, fmt.Sprint("/flood", i), places.Other, 1, 1, "")
	}
	feed(tally, "/config", places.Config, 5, 1, "")
	feed(tally, "/note", places.Other, 5, 1, "OLD_TOKEN")
	if len(tally.valuesIn("/config")) != 5 || !slices.ContainsFunc(tally.valuesIn("/note"), func(f *extract.FoundValue) bool { return f.Wanted != "" }) {
		t.Error("a key was buried")
	}
	if listed := tally.placesListed(); listed != limits.Findings+6 || !tally.gaps[tooManyFindings] {
		t.Errorf("%d places are listed, with the gaps %v", listed, tally.gaps)
	}
}

func TestRepeatsAreCountedWhenRoomRunsOutAndAreNoGap(t *testing.T) {
	tally := newTally()
	for i := range limits.Findings/limits.Locations + 10 {
		feed(tally, fmt.Sprint("/transcript", i), places.Transcript, 1, limits.Locations, "")
	}
	if found := tally.valuesIn("/transcript0")[0]; found.Count != limits.Locations || tally.placesListed() > limits.Findings || len(tally.gaps) > 0 {
		t.Errorf("a count of %d, %d places and the gaps %v", found.Count, tally.placesListed(), tally.gaps)
	}
}
