package decode_test

import (
	"compress/zlib"
	"iter"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules/internal/decode"
)

var decoders = []struct {
	name   string
	decode func([]byte) iter.Seq[*decode.Text]
}{
	{"Base64", func(source []byte) iter.Seq[*decode.Text] { return decode.FindRuns(source).Texts() }},
	{"Percent", decode.Percent},
	{"Unescape", func(source []byte) iter.Seq[*decode.Text] {
		return func(yield func(*decode.Text) bool) {
			if text := new(decode.Text); text.Unescape(source) {
				yield(text)
			}
		}
	}},
}

func FuzzOriginsAreInOrderAndWithinTheSource(f *testing.F) {
	prose := strings.Repeat("some plain words ", 8)
	for _, seed := range []string{
		inBase64(prose), "zzz" + inBase64(prose), wrapped(inBase64(prose), 60, "\r\n "),
		inBase64(compressed(f, prose, zlib.BestSpeed)), "a%20long%2Fword%2 %", `\\\"\u00e9\ud83d\ude00\xff\u001b[0m\`, "\x1b[",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		original := string(source)
		for _, decoder := range decoders {
			previous := 0
			for text := range decoder.decode(source) {
				for offset := range len(text.Bytes) + 1 {
					origin := text.Origin(offset)
					if origin < previous || origin > len(source) {
						t.Fatalf("%s: byte %d comes from %d, after one from %d", decoder.name, offset, origin, previous)
					}
					previous = origin
				}
			}
			if string(source) != original {
				t.Fatalf("%s changed its source", decoder.name)
			}
		}
	})
}

// BenchmarkLongRuns shows that no decoder is quadratic.
func BenchmarkLongRuns(b *testing.B) {
	const size = 1 << 20
	for _, unit := range []struct{ name, text string }{
		{"zeros", "\x00"},
		{"one letter", "A"},
		{"random base64", mint.Chars(size, mint.Alnum+"+/")},
		{"text in base64", inBase64("abc")},
		{"wrapped base64", inBase64(mint.Opaque(57)) + "\n"},
		{"small zlib streams", inBase64(compressed(b, "some text", zlib.DefaultCompression)) + " "},
		{"dense zlib streams", inBase64(compressed(b, strings.Repeat("a", size), zlib.BestCompression)) + " "},
		{"percent", "%"},
		{"percent escapes", "%41"},
		{"backslashes", `\`},
		{"escapes", `\n`},
		{"unpaired surrogates", `\ud83d`},
		{"colour starts", "\x1b["},
		{"JWT prefix", "eyJ"},
		{"PEM header", "-----BEGIN PRIVATE KEY-----"},
	} {
		source := []byte(strings.Repeat(unit.text, size/len(unit.text)))
		b.Run(unit.name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				total := 0
				for _, decoder := range decoders {
					for text := range decoder.decode(source) {
						total += len(text.Bytes)
					}
				}
				b.ReportMetric(float64(total)/float64(len(source)), "out/in")
			}
		})
	}
}
