//go:build hostile

package hostile_test

import (
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// repeated makes a log of 10 MiB of what piece gives.
func repeated(piece func() string) func(*machine) {
	return file("a.log", func() string { return fill(10<<20, piece()) })
}

func literal(piece string) func(*machine) { return repeated(func() string { return piece }) }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// deflated packs text about 30 times, which is just under what is inflated.
func deflated(text string) string {
	var packed strings.Builder
	w := zlib.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a Builder does not fail
	_ = w.Close()
	return inBase64(packed.String()+strings.Repeat("\xff", max(len(text)/30-packed.Len(), 0))) + " "
}

var matcherTrials = []trial{
	{"prefixes", literal("ghp_xoxb-sk-ant-AKIAglpat-hvs.dp.st."), ""},
	{"vendors", literal("adafruit airtable algolia asana atlassian datadog discord dropbox heroku mailgun okta sentry twitter = '"), ""},
	{"code", literal(strings.Repeat("{password:e,retryCount:n,", 10) + "}) "), ""},
	{"names", literal("token=secret:password="), ""},
	{"names-and-symbols", repeated(func() string {
		return numbered(1000, func(int) string { return "token=" + mint.Opaque(6) + "!" })
	}), ""},
	{"name-stems", literal("tokenkeypass"), ""},
	{"key-headers", literal("-----BEGIN " + "PRIVATE KEY-----\n"), ""},
	{"jwt-starts", literal("eyJhbGci"), ""},
	{"jwt-unfinished", literal(strings.Repeat("eyJaaaaaaaaaa-", 70_000) + ".eyAAA " + strings.Repeat("\x80", 12)), ""},
	{"urls", literal("a://b:c"), ""},
	{"curl", literal("curl -u -H "), ""},
	{"backslashes", literal(`\\\\u005c`), ""},
	{"percents", literal("%252525252525252525252541"), "encod"},
	{"random-starts", repeated(func() string {
		return numbered(50_000, func(int) string {
			return []string{"sk-", "ey", "key=", "xoxb-", "secret ", "api_", "https://"}[mint.Bytes(1)[0]%7] + mint.Chars(int(mint.Bytes(1)[0]%12), mint.URLSafe+".")
		})
	}), "different values"},
	{"alike-values", func(m *machine) {
		shared := mint.Opaque(16)
		m.Write("/srv/a/.env", numbered(900, func(i int) string {
			return fmt.Sprintf("K%d_TOKEN=%s%s\n", i, mint.Opaque(40), strings.Repeat(shared, 500)[i:])
		}))
		literal(shared)(m)
	}, "resembles"},
	{"base64-layers", repeated(func() string {
		text := mint.GitHub()
		for range 20 {
			text = inBase64(text)
		}
		return text + " "
	}), "encod"},
	{"zlib-layers", repeated(func() string {
		text := "some text "
		for range 3 {
			text = deflated(fill(1<<20, text))
		}
		return text
	}), "encod"},
}
