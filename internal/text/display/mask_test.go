package display

import (
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestMaskURL(t *testing.T) {
	env := map[string]string{"HOST": "gw.internal", "KEY": "hunter2"}
	for url, want := range map[string]string{
		"HTTPS://u:hunter2@a.example:8443/v1/mcp?k=hunter2#hunter2": "https://a.example:8443/v1/mcp",
		"http://[::1]:80/mcp;k=hunter2":                             "http://[::1]:80/mcp",
		"https://u:hunter2/x@a/":                                    "https://[redacted]",
		`https://other\@gateway/mcp`:                                "https://other",
		"https://a/s/" + mint.UUID() + "/mcp":                       "https://a/s/[redacted]/mcp",
		"https://a/key=hunter2/mcp":                                 "https://a/[redacted]/mcp",
		"https://${HOST}/${KEY}/${NONE:-hunter2}":                   "https://gw.internal/${KEY}/${NONE}",
		"${NONE:-https://a}/mcp":                                    "https://a/mcp",
		"${NONE}/mcp":                                               "${NONE}",
		"${KEY}":                                                    "${KEY}",
		"hunter2":                                                   "[redacted]",
	} {
		if got := MaskURL(url, env); got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
