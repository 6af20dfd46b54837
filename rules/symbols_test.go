package rules

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestAKeyOfSymbolsIsTakenWholeAndAsItIsWritten(t *testing.T) {
	for _, form := range []string{"%s!%%eb%s", "%s@%%41%s", "(%s)*%s", "%s&a=*%s", "%s#$(a)%s"} {
		key := fmt.Sprintf(form, mint.Opaque(12), mint.Opaque(12)+"^"+mint.Opaque(24))
		for _, context := range []string{"export SECRET_KEY='%s'", "SECRET_KEY = '%s'", `{"secret_key": "%s"}`, "DB_PASSWORD='%s' run"} {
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
		"A_TOKEN=%s&user=me@host&n=1&fields=*": token, "**(A_TOKEN=%s)**!": token, "A_TOKEN=%s&a=@&b=*": token,
		"https://h/?cmd=A_TOKEN=%s" + "%%20run": token, "A_TOKEN=%s%%0A": token, "A_TOKEN=%s" + "%%26b%%3Dc": token, "A_TOKEN=%s" + "%%20%%E2": token,
		"PASSWORD=" + "a%%40%s&USER=a": "a@" + token,
	} {
		if got := valuesOf(newSet(t).Find(fmt.Appendf(nil, context, token))); !slices.Equal(got, []string{want}) {
			t.Errorf("%q: %d values, and not just the token", context, len(got))
		}
	}
}

func TestABareValueNeverTakesInWhatFollowsIt(t *testing.T) {
	short, encoded, symbolic := "q7Zx2Kv9"+mint.Opaque(8), mint.Opaque(20)+"/+"+mint.Opaque(20)+"=", mint.Opaque(12)+"!#"+mint.Opaque(24)+"@a"
	for text, want := range map[string]string{
		"access_token=" + short + "&id=1&to=me@host&q=*":           short,
		"access_token=" + url.QueryEscape(encoded) + "&to=me@host": encoded,
		"API_TOKEN=" + symbolic + "&&make":                         symbolic,
		"$(export API_TOKEN=" + symbolic + ")":                     symbolic,
		"secret_key: " + symbolic + ", and so":                     symbolic,
	} {
		if got := valuesOf(newSet(t).Find([]byte(text))); !slices.Equal(got, []string{want}) {
			t.Errorf("%.9s…%s: %d values, and not just the key", text, text[len(text)-4:], len(got))
		}
	}
}

func TestAnIdOrCodeWithSymbolsIsNoKey(t *testing.T) {
	for _, text := range []string{"token=sha256@" + mint.Hex(64), "token=USER#" + mint.UUID(), "token: *anchor_" + mint.Hex(32), "t.token=e&&!Xr(e)&&!Qz(e)&&Kf(e)&&!Wq(e)&&Zx(e)"} {
		if found := newSet(t).Find([]byte(text)); len(found) > 0 {
			t.Errorf("%.14s: got %+v", text, found)
		}
	}
}

func TestEmphasisIsNoPartOfAToken(t *testing.T) {
	token := mint.Opaque(36)
	for _, context := range []string{"**New token: %s**", "**New token: %s.**!"} {
		if got := valuesOf(newSet(t).Find(fmt.Appendf(nil, context, token))); !slices.Equal(got, []string{token}) {
			t.Errorf("%q: %d values, and not just the token", context, len(got))
		}
	}
	for _, context := range []string{"**token: %s****", "**Note**: token: %s**", "token: %s!"} {
		if found := newSet(t).Find(fmt.Appendf(nil, context, token)); len(found) > 0 {
			t.Errorf("%q gives %+v", context, found)
		}
	}
}

func TestAPasswordIsDecodedOnlyIfAnEncoderMadeItAndThenOnce(t *testing.T) {
	a, b := "q7"+mint.Opaque(8), mint.Opaque(10)
	for written, want := range map[string]string{"%41": "%41", "%2F^": "%2F^", "@%2F": "@%2F", "%2F": "/"} {
		field := Field{Name: "DB_PASSWORD", Value: NewValue(a + written + b), Setting: InVariable}
		if got := valuesOf(newSet(t).FindField(field)); !slices.Equal(got, []string{a + want + b}) {
			t.Errorf("%q: %d values, and not just that with %q", written, len(got), want)
		}
	}
	if got := valuesOf(newSet(t).Find([]byte("curl -d password=" + a + "@%23" + b))); !slices.Equal(got, []string{a + "@#" + b}) {
		t.Errorf("a form that is escaped by hand: %d values, and not just the password", len(got))
	}
	address := "postgres://app:" + url.QueryEscape(a+"%41"+b) + "@db/x"
	for form, text := range []string{address, "next=" + url.QueryEscape(address), "https://h/?password=" + url.QueryEscape(a+"%41"+b)} {
		if got := valuesOf(newSet(t).Find([]byte(text))); !slices.Equal(got, []string{a + "%41" + b}) {
			t.Errorf("form %d: %d values, and not just the password", form, len(got))
		}
	}
}
