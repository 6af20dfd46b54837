package decode_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/property"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

func decoded(texts iter.Seq[*decode.Text]) []string {
	var all []string
	for text := range texts {
		all = append(all, string(text.Bytes))
	}
	return all
}

func inBase64(plain string) string { return base64.StdEncoding.EncodeToString([]byte(plain)) }

func wrapped(encoded string, width int, lineBreak string) string {
	return string(bytes.Join(slices.Collect(slices.Chunk([]byte(encoded), width)), []byte(lineBreak)))
}

func compressed(t testing.TB, plain string, level int) string {
	var out bytes.Buffer
	w, err := zlib.NewWriterLevel(&out, level)
	if err == nil {
		_, err = w.Write([]byte(plain))
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return out.String()
}

func TestBase64RoundTrips(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		plain := rapid.StringMatching(`[ -~\n]{15,200}`).Draw(t, "plain")
		encoding := rapid.SampledFrom([]*base64.Encoding{
			base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding,
		}).Draw(t, "encoding")
		before := strings.Repeat(".", rapid.IntRange(0, 45).Draw(t, "offset"))
		source := before + encoding.EncodeToString([]byte(plain)) + rapid.SampledFrom([]string{"", "\n", `"}`}).Draw(t, "after")
		if got := decoded(decode.FindRuns([]byte(source)).Texts()); !slices.Equal(got, []string{plain}) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestBase64ReadsTheURLSafeAlphabet(t *testing.T) {
	plain := strings.Repeat("???>>>", 4)
	encoded := base64.RawURLEncoding.EncodeToString([]byte(plain))
	got := decoded(decode.FindRuns([]byte(encoded)).Texts())
	if !strings.Contains(encoded, "-") || !strings.Contains(encoded, "_") || !slices.Equal(got, []string{plain}) {
		t.Errorf("%s: got %q", encoded, got)
	}
}

func TestBase64JoinsWrappedLines(t *testing.T) {
	for _, width := range []int{60, 64, 76} {
		for _, lineBreak := range []string{"\n", "\r\n", "\n    "} {
			for size := 100; size < 160; size++ {
				plain := mint.Opaque(size)
				source := "data: " + wrapped(inBase64(plain), width, lineBreak) + "\n"
				if got := decoded(decode.FindRuns([]byte(source)).Texts()); !slices.Equal(got, []string{plain}) {
					t.Fatalf("%q: got %q", source, got)
				}
			}
		}
	}
}

func TestBase64KeepsALastLineThatIsNotASCII(t *testing.T) {
	plain := mint.Opaque(57) + "café ok"
	if got := decoded(decode.FindRuns([]byte(wrapped(inBase64(plain), 76, "\n"))).Texts()); !slices.Equal(got, []string{plain}) {
		t.Errorf("got %q, want %q", got, plain)
	}
}

func TestBase64LeavesTheLineAfterAFullOneAlone(t *testing.T) {
	plain := mint.Opaque(48)
	for _, next := range []string{"name: x", "X=1", "DB=1", "URL=x", `URL="x"`, "HOME=/", "a", "\n" + "QUJD"} {
		if got := decoded(decode.FindRuns([]byte(inBase64(plain) + "\n" + next)).Texts()); !slices.Equal(got, []string{plain}) {
			t.Errorf("before %q: got %q, want %q", next, got, plain)
		}
	}
}

func TestBase64SeesPastAGluedPrefix(t *testing.T) {
	for length := 1; length < 80; length++ {
		for size := 18; size < 24; size++ {
			plain := mint.Opaque(size)
			source := strings.Repeat("z", length) + inBase64(plain)
			if got := decoded(decode.FindRuns([]byte(source)).Texts()); len(got) != 1 || !strings.HasSuffix(got[0], plain) {
				t.Fatalf("%s: got %q, want it to end in %q", source, got, plain)
			}
		}
	}
}

func TestBase64SkipsWhatHoldsNoText(t *testing.T) {
	for _, source := range []string{"", inBase64("too short"), inBase64(strings.Repeat("\x00\xfe\x81", 100)), strings.Repeat("some words ", 9)} {
		if got := decoded(decode.FindRuns([]byte(source)).Texts()); got != nil {
			t.Errorf("%q: got %q", source, got)
		}
	}
}

func TestBase64OriginPointsAtTheEncodedByte(t *testing.T) {
	plain := mint.Opaque(150)
	source := "data:\n  " + wrapped(inBase64(plain), 64, "\r\n  ")
	var want []int // a byte starts in each of the first three characters of four
	for i, chars := len("data:"), 0; i < len(source); i++ {
		if source[i] > ' ' {
			if chars++; chars%4 != 0 {
				want = append(want, i)
			}
		}
	}
	var got []int
	for text := range decode.FindRuns([]byte(source)).Texts() {
		for offset := range text.Bytes {
			got = append(got, text.Origin(offset))
		}
		if end := text.Origin(len(text.Bytes)); end != len(source) {
			t.Errorf("ends at %d, want %d", end, len(source))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBase64InflatesZlib(t *testing.T) {
	for level := zlib.NoCompression; level <= zlib.BestCompression; level++ {
		first, second := `{"TOKEN":"`+mint.GitHub()+`"}`, mint.Opaque(50)
		source := fmt.Sprintf("A=%s B=%s C=%s", base64.URLEncoding.EncodeToString([]byte(compressed(t, first, level))),
			inBase64(second), inBase64(compressed(t, second, level)))
		var got []string
		for text := range decode.FindRuns([]byte(source)).Texts() {
			got = append(got, fmt.Sprint(text.Inflated, " ", string(text.Bytes)))
			if len(got) == 1 && text.Origin(len(text.Bytes)) != len("A=") {
				t.Errorf("level %d: inflated bytes do not come from the start of their run", level)
			}
		}
		if want := []string{"true " + first, "false " + second, "true " + second}; !slices.Equal(got, want) {
			t.Errorf("level %d: got %q, want %q", level, got, want)
		}
	}
}

func TestBase64InflatesWrappedZlib(t *testing.T) {
	for size := 100; size < 160; size++ {
		plain := mint.Opaque(size)
		source := wrapped(inBase64(compressed(t, plain, zlib.DefaultCompression)), 76, "\n")
		if got := decoded(decode.FindRuns([]byte(source)).Texts()); !slices.Equal(got, []string{plain}) {
			t.Fatalf("got %q, want %q", got, plain)
		}
	}
}

func TestBase64KeepsWhatADamagedStreamGave(t *testing.T) {
	plain := mint.Opaque(200)
	stream := compressed(t, plain, zlib.DefaultCompression)
	if got := decoded(decode.FindRuns([]byte(inBase64(stream[:len(stream)-4]))).Texts()); !slices.Equal(got, []string{plain}) {
		t.Errorf("got %q, want %q", got, plain)
	}
}

func TestBase64KeepsTextThatOnlyStartsLikeZlib(t *testing.T) {
	plain := "x^2 is not compressed, and nor is " + mint.Opaque(20)
	if got := decoded(decode.FindRuns([]byte(inBase64(plain))).Texts()); !slices.Equal(got, []string{plain}) {
		t.Errorf("got %q, want %q", got, plain)
	}
}

func TestBase64InflatesInProportionToItsInput(t *testing.T) {
	source := inBase64(compressed(t, strings.Repeat("a", 2<<20), zlib.BestCompression))
	if got := strings.Join(decoded(decode.FindRuns([]byte(source)).Texts()), ""); got == "" || len(got) > 64*len(source) {
		t.Errorf("%d bytes became %d", len(source), len(got))
	}
}
