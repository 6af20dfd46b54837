package rules_test

import (
	"crypto/rand"
	"fmt"
	"log"

	"github.com/keysweep/keysweep/rules"
)

func ExampleSet_Find() {
	set, err := rules.New(rules.Rule{Kind: "acme-token", Pattern: `acme_[A-Z2-7]{26}`})
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range set.Find([]byte("deployed with acme_" + rand.Text())) {
		fmt.Println(match.Kind, match.Value, "at offset", match.Start)
	}
	// Output: acme-token [redacted] at offset 14
}
