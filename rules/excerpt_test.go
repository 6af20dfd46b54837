package rules

import (
	"encoding/base64"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestAnExcerptHasEachKeyThatAChangeTouches(t *testing.T) {
	prose := func(lines int) string { return strings.Repeat("some plain words on a line\n", lines) }
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	wrap := func(text string) (wrapped string) {
		for line := range slices.Chunk([]byte(encode(text)), 64) {
			wrapped += "  " + string(line) + "\r\n"
		}
		return wrapped
	}
	pem, document := mint.PEM("RSA PRIVATE KEY"), mint.Opaque(40)+"\n"+prose(100)+mint.Opaque(40)
	word := mint.Opaque(2000)
	builtIn, _ := New()
	custom, _ := New(Rule{Kind: "block", Pattern: `opening\n([^#]+)#closing`})
	known, _ := NewKnown(make([]byte, secret.KeySize), []Value{NewValue(document), NewValue(word)})
	for name, c := range map[string]struct {
		set   *Set
		known *Known
		key   string
	}{
		"a token":                       {builtIn, nil, mint.GitHub()},
		"a keyword some lines before":   {builtIn, nil, "vault\n" + prose(6) + "s." + mint.Opaque(24)},
		"a private key":                 {builtIn, nil, pem},
		"a private key with comments":   {builtIn, nil, strings.Replace(pem, "\n", "\n"+strings.Repeat("Comment: some words\n", 100), 1)},
		"a private key in JSON":         {builtIn, nil, strconv.Quote(pem)},
		"a private key in a URL":        {builtIn, nil, "?k=" + url.PathEscape(pem)},
		"a private key, wrapped":        {builtIn, nil, "data: " + strings.TrimSpace(wrap(pem))},
		"a known value of many lines":   {builtIn, known, document},
		"a known value, wrapped":        {builtIn, known, wrap(document)},
		"a known value in UTF-16":       {builtIn, known, strings.Join(strings.Split(word, ""), "\x00") + "\x00"},
		"a user's rule over many lines": {custom, nil, "opening\n" + document + "#closing"},
	} {
		t.Run(name, func(t *testing.T) {
			find := c.set.Find
			if c.known != nil {
				find = c.known.Find
			}
			values := func(text []byte) (found []string) {
				for _, m := range find(text) {
					found = append(found, m.Value.Reveal())
				}
				return found
			}
			around, random := prose(3000), rand.New(rand.NewPCG(1, 2))
			text := []byte(around + c.key + "\n" + around)
			want := values(text)
			if len(want) == 0 {
				t.Fatal("the whole text: got no match, want one")
			}
			for i := range 40 {
				at := len(around) + []int{0, len(c.key), random.IntN(len(c.key))}[min(i, 2)]
				earlier := random.IntN(at)
				changes := [][2]int{{earlier, earlier}, {at, at + i%3}}[i%2:]
				excerpt := c.set.Excerpt(nil, text, changes, c.known)
				if got := values(excerpt); !slices.Equal(got, want) || len(excerpt) >= len(text) {
					t.Fatalf("changes %v: got %d matches in %d of %d bytes, want %d in fewer", changes, len(got), len(excerpt), len(text), len(want))
				}
			}
		})
	}
}
