package decode_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

func TestPercent(t *testing.T) {
	for source, want := range map[string][]string{
		`<a href="/p?q=one%2ftwo%2Fthree">`:   {"/p?q=one/two/three"},
		"first%20long%20word second%3Aword!!": {"first long word", "second:word!!"},
		"50%+of%zz%20the-word%4":              {"50%+of%zz the-word%4"},
		"only%2520one-layer":                  {"only%20one-layer"},
		"%02d a%20b":                          nil,
		"100%-without-an-escape%":             nil,
	} {
		if got := decoded(decode.Percent([]byte(source))); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestPercentRoundTripsAndMapsOffsetsBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		plain := string(rapid.SliceOfN(rapid.Byte(), 11, 60).Draw(t, "plain")) + "/"
		source := strings.Repeat(" ", rapid.IntRange(0, 3).Draw(t, "offset")) + url.PathEscape(plain) + "\n"
		var got []byte
		for text := range decode.Percent([]byte(source)) {
			for i, b := range text.Bytes {
				if written := source[text.Origin(i):text.Origin(i+1)]; written != url.PathEscape(string([]byte{b})) {
					t.Fatalf("byte %d, %q, comes from %q", i, b, written)
				}
			}
			got = append(got, text.Bytes...)
		}
		if string(got) != plain {
			t.Fatalf("%s: got %q", source, got)
		}
	})
}
