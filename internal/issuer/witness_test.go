package issuer

import (
	"testing"

	"github.com/keysweep/keysweep/internal/secret"
)

func TestAnAnswerAboutAnotherKeyIDHasAnotherWitness(t *testing.T) {
	witness := func(id string) string { return Key{Credential: Credential{ID: secret.New(id)}}.Witness("host") }
	if right, wrong := witness("right"), witness("wrong"); right == wrong {
		t.Errorf("two ids at one host: got %q for both, want them to differ", right)
	}
}
