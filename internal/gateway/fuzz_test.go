package gateway

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func FuzzAnswer(f *testing.F) {
	f.Add("event: message\ndata: {\"id\": 1, \"error\": {\"code\": -1, \"message\": \"KEY\"}}\n\n")
	f.Add(`{"id": 1, "result": {"structuredContent": {"error": "KEY", "ok": false}}}`)
	f.Add("X-Who: KEY\n")
	key := mint.Opaque(32)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "KEY", key)
		a := &answer{status: 200, parts: []string{text}}
		a.readMessages()
		if fault := a.fault(); !fault.failed() || strings.Contains(fault.cause, key) {
			t.Errorf("an answer without a result gave %+v", fault)
		}
		if err := readHeaders([]byte(text), func(name, _ string) {
			if strings.ContainsAny(name, ": \r\n") {
				t.Errorf("the header %q", name)
			}
		}); err != nil && strings.Contains(err.Error(), key) {
			t.Error("an error quotes the command's output")
		}
	})
}
