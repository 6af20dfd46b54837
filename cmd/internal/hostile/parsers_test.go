//go:build hostile

package hostile_test

import (
	"encoding/binary"
	"strings"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// Just under what is parsed.
const (
	large = limits.ParseSize - 1000
	small = limits.TreeSize - 1000
	// wordy is for a text with a word in every two bytes.
	wordy = 2*limits.ParsedValues - 1000
)

var parserTrials = []trial{
	{"yaml-aliases", file("a.yaml", func() string {
		return "a0: &a0 [x]\n" + counting(3000, "a<j>: &a<j> ["+strings.Repeat("*a<i>,", 9)+"]\n")
	}), ""},
	{"yaml-merges", file("a.yaml", func() string { return "a0: &a0 {x: y}\n" + counting(10_000, "a<j>: &a<j> {<<: [*a<i>, *a<i>]}\n") }), ""},
	{"yaml-deep", file("a.yaml", func() string { return "a: " + fill(wordy/4, "[") }), "nest"},
	{"yaml-wide", file("a.yaml", func() string { return "a: [" + fill(wordy/2, "a,") + "]" }), ""},
	{"yaml-wide-mapping", file("a.yaml", func() string { return "a: {" + fill(wordy/2, "a,") + "}" }), ""},
	{"yaml-wide-pairs", file("a.yaml", func() string { return "a: [" + strings.Repeat(`"":"",`, limits.YAMLValues-10) + "]" }), ""},
	{"yaml-dense", file("a.yaml", func() string { return fill(large, "- {\"\":\"\",?a}\n") }), "too large"},
	{"json-deep", file("a.json", func() string { return fill(large, "[") }), "nest"},
	{"json-wide", file("a.json", func() string { return "[" + fill(large, "1,") + "1]" }), ""},
	{"json-long-name", file("a.json", func() string {
		return `{"` + fill(2<<20, "a ") + `": {` + numbered(30_000, func(int) string { return `"token": "` + mint.GitHub() + "\",\n" }) + "}}"
	}), "different values"},
	{"json-long-pair", file("a.json", func() string {
		return `{"name": "` + fill(2<<20, "a_") + `", ` + fill(2<<20-1000, `"value": "abc",`) + "}"
	}), ""},
	{"json-deep-and-wide", file(".claude.json", func() string {
		return strings.Repeat(`{"abcdefgh":`, 190) + "{" + fill(large/2, `"key":"abc",`) + strings.Repeat("}", 191)
	}), "settings"},
	{"json-deep-stream", file("a.json", func() string {
		return strings.Repeat(`{"secrets":`, 190) + "{" + fill(large, `"a":"abc",`)
	}), ""},
	{"json-stream", file("a.json", func() string { return "[" + fill(10*large, `{"a":"abc"},`) }), ""},
	{"json-names", file("a.json", func() string { return "[" + fill(3*large, "{token:1},\n") }), ""},
	{"json-long-string", file("a.json", func() string { return `["` + fill(5*large, "a ") + `"]` }), "too large"},
	{"json-long-path", file("a.json", func() string { return strings.Repeat(`{"`+fill(large, "a ")+`":`, 10) }), "too large"},
	{"json-late-labels", file("a.json", func() string { return strings.Repeat(`{"data":[`+fill(50_000, "1,")+`],"a":`, 190) }), ""},
	{"json-after-a-fault", file("a.json", func() string { return "{{" + fill(2*large, `a=a=b="c"`) + "," }), ""},
	{"json-scripts", file("a.json", func() string { return "[" + strings.Repeat(`{"command":"`+fill(small, "a b;")+`"},`, 2) }), ""},
	{"toml-deep", file("a.toml", func() string { return "a = " + fill(400_000, "[") }), "nest"},
	{"toml-dotted", file("a.toml", func() string { return fill(large, "a.") + "a = 1" }), "nest"},
	{"toml-wide", file("a.toml", func() string { return "a = [" + fill(wordy, "1,") + "]" }), ""},
	{"ini-long-name", file("a.ini", func() string { return "[" + fill(2<<20, "a_") + "]\n" + fill(2<<20-1000, "key = abc\n") }), ""},
	{"dotenv-open-quotes", file(".env", func() string { return fill(large, "A=\"\\\"\nB='$(\n") }), "too large"},
	{"dotenv-padded", file(".env", func() string { return fill(2*large, "# padding\n") + "DB_PASSWORD=hunter\n" }), "too large"},
	{"shell-deep", file("a.sh", func() string { return fill(small, "$(") }), "nest"},
	{"shell-pipeline", file("a.sh", func() string { return fill(small, "a|") + "a" }), "nest"},
	{"shell-nested-words", file("a.sh", func() string { return fill(small, strings.Repeat(`a "$(`, 50)+"a"+strings.Repeat(`)"`, 50)+"\n") }), ""},
	{"shell-wide", file("a.sh", func() string { return fill(small, "a;") }), ""},
	{"shell-after-a-fault", file("a.sh", func() string { return "fi\n" + fill(small, "if a \\\n b |\n") }), ""},
	{"shell-open-blocks", file("a.sh", func() string { return fill(small, "{\n"+strings.Repeat("a b\n", 3000)) }), "nest"},
	{"shell-open-heredocs", file("a.sh", func() string { return fill(small, "cat <<E\n") }), ""},
	{"shell-too-large", file("a.sh", func() string { return fill(large, "a b\n") }), "too large"},
	{"history-of-patterns", file(".bash_history", func() string { return fill(large, strings.Repeat("a|", 30_000)+strings.Repeat("a) x; ", 8)+"\n") }), ""},
	{"history", file(".bash_history", func() string { return fill(small, strings.Repeat("(", 300)+"\n") }), ""},
	{"hcl-deep", file("a.hcl", func() string { return fill(wordy/4, "a {\n") + fill(wordy/4, "key = \"abc\"\n") }), "nest"},
	{"plist-deep", file("a.plist", func() string { return "<plist>" + fill(small, "<array>") }), "nest"},
	{"plist-wide", file("a.plist", func() string { return "<plist><array>" + strings.Repeat("<a/>", limits.ParsedValues-10) }), ""},
	{"plist-shared", file("a.plist", func() string { return binaryPlist(60, 2) }), "too large"},
	{"plist-chain", file("a.plist", func() string { return binaryPlist(100_000, 1) }), "nest"},
}

// binaryPlist makes each of depth arrays hold the next one several times.
func binaryPlist(depth, times int) string {
	data, offsets := []byte("bplist00"), []byte{}
	three := func(to []byte, n int) []byte { return append(to, byte(n>>16), byte(n>>8), byte(n)) }
	depth = min(depth, small/(4+3*times))
	for i := range depth {
		offsets, data = three(offsets, len(data)), append(data, 0xa0|byte(times))
		for range times {
			data = three(data, i+1)
		}
	}
	offsets, data = three(offsets, len(data)), append(data, 0x51, 'x')
	trailer := []byte{0, 0, 0, 0, 0, 0, 3, 3}
	for _, n := range []int{depth + 1, 0, len(data)} {
		trailer = binary.BigEndian.AppendUint64(trailer, uint64(n))
	}
	return string(data) + string(offsets) + string(trailer)
}
