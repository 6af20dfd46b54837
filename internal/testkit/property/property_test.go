package property

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTwoRunsDrawTheSameCases(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" && onCommandLine(seed.Name) {
		t.Skip("new cases were asked for")
	}
	var runs [2][]int
	for i := range runs {
		Check(t, func(t *rapid.T) { runs[i] = append(runs[i], rapid.Int().Draw(t, "number")) })
	}
	if len(runs[0]) == 0 || !slices.Equal(runs[0], runs[1]) {
		t.Errorf("drew %v, and then %v", runs[0], runs[1])
	}
}

func onCommandLine(name string) (given bool) {
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}
