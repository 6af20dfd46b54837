package catalogue_test

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"testing"

	"github.com/keysweep/keysweep/internal/issuer/vendors"
	"github.com/keysweep/keysweep/internal/testkit/sample"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
)

// --online sends a key to a vendor that its value identifies, so a shape that is added here must not be one of those.
func TestAValueThatIdentifiesAVendorHasNoOtherVendorsShape(t *testing.T) {
	shapes, err := catalogue.Load()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range shapes {
		tree, err := syntax.Parse(shape.Regexp, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		pattern := regexp.MustCompile(shape.Regexp)
		for range 20 {
			groups := pattern.FindStringSubmatch(sample.Of(tree, random))
			for _, v := range vendors.Validators() {
				for _, value := range groups {
					if v.Recognises(value) && !v.Vendor.Issues(shape.Kind) {
						t.Fatalf("a key of the kind %s can have the shape of %s. Begin its kind with %q, or take \"alone\" off that check in internal/issuer/vendors", shape.Kind, v.Rule, v.Vendor.Name)
					}
				}
			}
		}
	}
}
