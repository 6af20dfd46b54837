package rules

import (
	"fmt"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/mint"
)

func TestAKeyOfSymbolsIsTakenWholeAndAsItIsWritten(t *testing.T) {
	for _, form := range []string{"%s!%%eb%s", "%s@%%41%s", "(%s)^%s", "%s&a=*%s", "%s#$(a)%s"} {
		key := fmt.Sprintf(form, mint.Opaque(24), mint.Opaque(24))
		for _, context := range []string{"SECRET_KEY=%s", "export SECRET_KEY='%s'", "SECRET_KEY = '%s'", `{"secret_key": "%s"}`, "DB_PASSWORD='%s' run"} {
			if got := valuesOf(newSet(t).Find(fmt.Appendf(nil, context, key))); !slices.Equal(got, []string{key}) {
				t.Errorf("%q in %q: %d values, and not just the key", form, context, len(got))
			}
		}
		for setting := InText; setting <= AsSecret; setting++ {
			if got := valuesOf(newSet(t).FindField(Field{Name: "secret_key", Value: NewValue(key), Setting: setting})); !slices.Equal(got, []string{key}) {
				t.Errorf("%q in setting %d: %d values, and not just the key", form, setting, len(got))
			}
		}
	}
}

func TestATokenStillEndsWhereACommandOrAFormGoesOn(t *testing.T) {
	token := mint.Opaque(32)
	for context, want := range map[string]string{
		"A_TOKEN=%s&&run": token, "$(A_TOKEN=%s)": token, "A_TOKEN=%s&next=%%2Fhome": token, "token=%s&mail=me@host": token,
		"token=%s%%2Ba": token + "+a", "A_TOKEN%%3D%s": token,
	} {
		if got := valuesOf(newSet(t).Find(fmt.Appendf(nil, context, token))); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: %d values, and not just the token", context, len(got))
		}
	}
}
