package match_test

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules/internal/catalogue"
	"github.com/keysweep/keysweep/rules/internal/match"
)

func BenchmarkStartUp(b *testing.B) {
	shapes, _ := compileCatalogue(b)
	b.Run("Load", func(b *testing.B) {
		for b.Loop() {
			if _, err := catalogue.Load(); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Compile", func(b *testing.B) {
		for b.Loop() {
			compile(b, patternsOf(shapes)...)
		}
	})
}

// BenchmarkScan includes texts on which a search from every literal would be quadratic.
func BenchmarkScan(b *testing.B) {
	const size = 1 << 20
	_, m := compileCatalogue(b)
	for _, unit := range []setting{
		{"prose", "The quick brown fox jumps over the lazy dog, and then it goes home.\n"},
		{"binary", string(mint.Bytes(size))},
		{"base64", mint.Chars(size, mint.Alnum+"+/")},
		{"one letter", "A"},
		{"one digit", "0"},
		{"percent", "%"},
		{"backslash", `\`},
		{"JWT prefix", "eyJ"},
		{"JWT prefix at word starts", "eyJ-"},
		{"PEM header", "-----BEGIN PRIVATE KEY-----"},
		{"token prefix", "sk-ant-api03-"},
		{"token prefix with a bad end", strings.Repeat("ATAT-", 4000) + "+"},
		{"keyword", "tmux "},
		{"vendor name", "okta"},
	} {
		text := []byte(strings.Repeat(unit.text, size/len(unit.text)))
		b.Run(unit.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Scan(text, func(match.Hit) {}, nil)
			}
		})
	}
}
