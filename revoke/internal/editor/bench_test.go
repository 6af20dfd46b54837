package editor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func BenchmarkALargeConfig(b *testing.B) {
	token := mint.Opaque(32)
	text := fmt.Appendf(nil, `{"projects": [%s{}], "env": {"A_TOKEN": %q}}`, strings.Repeat(`{"history": ["one\n\"1\"", "two\n", "three"]}, `, 50_000), token)
	s := unlisted(token)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if edit, err := s.Document(fileAt(".claude.json"), text); err != nil || edit.count(TakenOut) != 1 {
			b.Fatalf("got %v, %v", edit, err)
		}
	}
}

func BenchmarkALargeTranscript(b *testing.B) {
	token := mint.Opaque(32)
	line := `{"text":"` + strings.Repeat(`func main() {\n\tfmt.Println(\"hello\")\n}\n`, 100) + `"}` + "\n"
	text := strings.Repeat(strings.Repeat(line, 50)+`{"text":"A_TOKEN=`+token+`"}`+"\n", 200)
	s := unlisted(token)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if patches, _, err := s.Blanks(b.Context(), fileAt("a.jsonl"), strings.NewReader(text), int64(len(text))); err != nil || len(patches) < 200 {
			b.Fatalf("got %d patches, %v", len(patches), err)
		}
	}
}
