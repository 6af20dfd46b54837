package extract

import (
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestAPasswordWithADollarIsFoundInSSHsCommand(t *testing.T) {
	password := "Q7" + mint.Opaque(10) + "$k3" + mint.Opaque(10)
	result := newExtractor(t).Command([]string{"ssh", "h", "DB_PASSWORD=" + password + " ./run"})
	if len(result.Values) != 1 || result.Values[0].Value.Reveal() != password {
		t.Errorf("found %d values, or not the whole password", len(result.Values))
	}
}
