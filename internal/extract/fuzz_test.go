package extract

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func FuzzSources(f *testing.F) {
	samples := [][2]string{
		{".env", "export A_TOKEN=<OPAQUE>\nKUBECONFIG=${HOME:-/a}/b"}, {".bashrc", "cd a; . ./b; mysql -p<PASSWORD> | sh -c 'A=$(cat c)'"},
		{".claude.json", `{"a": {"command": "x --token <OPAQUE>", "args": ["-H", "A: b"], "env": {"B": "{\"key\": 1}"}}}`},
		{"compose.yaml", "a: {env_file: [b], environment: [DB_PASSWORD=<PASSWORD>]}"}, {"a.toml", "[a]\ntoken = '<GH>'"},
		{"a.service", "[Service]\nUser=a\nEnvironmentFile=-%h/a\nExecStart=doppler run -p a"}, {"a.ini", "[a]\nenvironment=A=\"b\",C=d"},
		{".netrc", "machine a password <PASSWORD>"}, {".vault-token", "<OPAQUE>"}, {"a.hcl", `sink "file" { config = { path = "/a" } }`},
	}
	for which, sample := range samples {
		text, _ := fixture.Fill(sample[1])
		f.Add(uint8(which), text)
	}
	x := newExtractor(f)
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		file, words := places.Identify("/home/a/"+samples[int(which)%len(samples)][0], ""), strings.Fields(text)
		for _, result := range []*Result{x.Document(file, []byte(text)), x.Store(file, []byte(text)), x.Environment(words), x.Command(words)} {
			for _, found := range result.Values {
				if found.Value.Reveal() == "" || len(found.Locations) == 0 || len(found.Locations) > min(found.Count, limits.Locations) {
					t.Errorf("a value of %d bytes at %+v", len(found.Value.Reveal()), found.Locations)
				}
			}
			for _, pointer := range result.Pointers {
				if pointer.Path == "" || len(pointer.Path) > limits.PathSize {
					t.Errorf("got the pointer %+v", pointer)
				}
			}
		}
	})
}
