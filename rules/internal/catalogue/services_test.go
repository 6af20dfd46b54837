package catalogue_test

import (
	"math/rand/v2"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer/advice"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
)

func TestEachFormatIsFoundWithNoNameAndItsNearMissIsNot(t *testing.T) {
	set, err := rules.New()
	if err != nil {
		t.Fatal(err)
	}
	const draws, fewest = 40, 37 // the test for randomness is statistical
	random, found := rand.New(rand.NewPCG(3, 4)), map[int]int{}
	for range draws {
		for i, s := range catalogue.Samples(t, random) {
			if got := set.Find([]byte("I used " + s.Token + ", and it worked.")); len(got) == 1 && got[0].Kind == s.Kind && got[0].Value.Reveal() == s.Token {
				found[i]++
			}
		}
	}
	for i, s := range catalogue.Samples(t, random) {
		if found[i] < fewest {
			t.Errorf("%s: %d of %d tokens were found whole and with that kind, want %d", s.Kind, found[i], draws, fewest)
		}
		if got := set.Find([]byte("see " + s.NearMiss + " there")); len(got) > 0 || s.NearMiss == "" || s.Source == "" {
			t.Errorf("%s: got %+v for the near miss %q from %q, want a source and no match", s.Kind, got, s.NearMiss, s.Source)
		}
		if s.Kind != rules.KindSecret && advice.HowToRevoke(s.Kind) == advice.General {
			t.Errorf("%s: nothing says where to revoke it", s.Kind)
		}
	}
}
