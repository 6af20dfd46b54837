package scan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func benchmarkSweep(b *testing.B, h *fixture.Host) {
	key := h.Plant("/home/agent/.env", "A_TOKEN=<OPAQUE>")[0]
	for b.Loop() {
		result := sweepHost(b, h)
		result.only(key)
		b.SetBytes(result.Coverage.Bytes)
	}
}

func BenchmarkEmptyHost(b *testing.B) { benchmarkSweep(b, fixture.New(b)) }

func BenchmarkTranscript(b *testing.B) {
	h := fixture.New(b)
	var text strings.Builder
	for text.Len() < 100<<20 {
		fmt.Fprintf(&text, `{"uuid":"%s","message":{"content":[{"type":"tool_result","content":"%s"}],"usage":{"input_tokens":18234}}}`+"\n", mint.UUID(),
			strings.Repeat(`func load(name string) error {\n\tkey := cache[name] // see \"docs\"\n\treturn errors.New(name)\n}\nThe build passes now.\n`, 8))
	}
	h.Write("/home/agent/.claude/projects/a/1.jsonl", text.String())
	benchmarkSweep(b, h)
}

// Each of these has been a way to make a reader slow.
func BenchmarkRepetitiveFiles(b *testing.B) {
	for name, content := range map[string]string{
		"names.log": strings.Repeat("password=", 100_000), "tokens.log": strings.Repeat("token=", 150_000), "unclosed.env": strings.Repeat("A=\"x\n", 200_000),
		"same.json": "[" + strings.Repeat(`{"token": "`+mint.GitHub()+`"},`, 20_000) + "1]",
	} {
		b.Run(name, func(b *testing.B) {
			h := fixture.New(b)
			h.Write("/tmp/"+name, content)
			for b.Loop() {
				b.SetBytes(sweepHost(b, h).Coverage.Bytes)
			}
		})
	}
}

func BenchmarkSmallFiles(b *testing.B) {
	h := fixture.New(b)
	for i := range 10_000 {
		h.Write(fmt.Sprintf("/srv/app/%d/%d.py", i/50, i), strings.Repeat("def load(name):\n    return cache[name]\n", 100))
	}
	benchmarkSweep(b, h)
}
