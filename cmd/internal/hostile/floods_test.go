//go:build hostile

package hostile_test

import (
	"encoding/base64"
	"fmt"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func fakes(count int, token func() string) string {
	return numbered(count, func(int) string { return token() + "\n" })
}

// buried returns a line for each sort of key that a flood must not hide: one
// declared by name, one by fingerprint, and one in the ledger.
func (m *machine) buried(name string) string {
	named, pinned, removed := m.want(name, mint.GitHub()), m.want(name, mint.GitHub()), m.want(name, mint.GitHub())
	m.declare("{name: OLD_TOKEN, action: delete}, {name: pinned, action: delete, fingerprint: '" + m.fingerprint(pinned) + "'}")
	m.fingerprint(removed, "--retire", "REMOVED")
	return "OLD_TOKEN=" + named + "\n" + pinned + "\n" + removed + "\n"
}

func spread(files, each int, token func() string) func(*machine) {
	return func(m *machine) {
		for i := range files {
			m.Write(fmt.Sprintf(home+"%d/%d.txt", i/1000, i), fakes(each, token))
		}
		m.Write("/tmp/last.txt", fakes(each, token)+m.buried("/tmp/last.txt"))
	}
}

func caches(rounds int) func(*machine) {
	return func(m *machine) {
		m.Write(home+".bashrc", numbered(100, func(i int) string {
			return fmt.Sprintf("export DOPPLER_TOKEN=%s DOPPLER_PROJECT=p%d DOPPLER_CONFIG=c%[2]d\n", mint.Doppler("ct"), i)
		}))
		random := func(n int) string { return base64.StdEncoding.EncodeToString(mint.Bytes(n)) }
		for range 5000 {
			m.Write(home+".doppler/fallback/.secrets-"+mint.Hex(64)+".json", fmt.Sprintf("4:base64:%d:%s-%s-%s", rounds, random(8), random(12), random(200)))
		}
	}
}

var floodTrials = []trial{
	{"million-tokens-in-a-file", func(m *machine) {
		m.Write(home+"a.log", fakes(500_000, mint.GitHub)+m.buried(home+"a.log")+fakes(500_000, mint.GitHub))
	}, "different values"},
	{"million-tokens-in-1000-files", spread(1000, 1000, mint.GitHub), "findings"},
	{"million-tokens-in-100000-files", spread(100_000, 10, mint.GitHub), "findings"},
	{"tokens-that-look-alike", func(m *machine) {
		start, end := "ghp_"+mint.Opaque(12), mint.Opaque(16)
		spread(200, 1000, func() string { return start + mint.Opaque(8) + end })(m)
	}, "findings"},
	{"long-values", spread(100, 1000, func() string { return "sk-ant-oat01-" + mint.Chars(200, mint.Alnum) }), "findings"},
	{"units-that-share-keys", func(m *machine) {
		for i := range 20_000 {
			m.Write(fmt.Sprintf("/tmp/a%d.service", i), "[Service]\nWorkingDirectory=/opt/keys\n")
		}
		for i := range 200 {
			m.Write(fmt.Sprint("/opt/keys/", i), fakes(100, mint.GitHub))
		}
	}, "whose"},
	{"gemini-keychains", func(m *machine) {
		for i := range 5000 {
			m.Write(fmt.Sprintf(home+"%d/%d/.gemini/gemini-credentials.json", i/100, i), mint.Hex(32)+":"+mint.Hex(32)+":"+mint.Hex(64))
		}
	}, ""},
	{"doppler-caches", caches(500_000), "Doppler"},
	{"cheap-doppler-caches", caches(1), "Doppler"},
}
