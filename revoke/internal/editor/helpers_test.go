package editor

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/rules"
)

var ruleSet = sync.OnceValue(func() *rules.Set {
	set, err := rules.New()
	if err != nil {
		panic(err)
	}
	return set
})

// namesInTests are those under which a guessable value is declared.
var namesInTests = strings.Fields("password --password PGPASSWORD DB_PASSWORD JWT_SECRET SMTP_PASSWORD db_password DOOR postgres")

// editorOf is for keys whose entries list the file, so that only doubt keeps one from being replaced.
func editorOf(texts ...string) *Editor { return editorFor(true, texts) }

func unlisted(texts ...string) *Editor { return editorFor(false, texts) }

func editorFor(listed bool, texts []string) *Editor {
	var keys []Key
	for _, text := range texts {
		shaped := slices.ContainsFunc(ruleSet().Find([]byte(text)), func(m rules.Match) bool { return !classify.IsGenericKind(m.Kind) })
		keys = append(keys, Key{Value: secret.New(text), Names: append(namesInTests, "curl --user"), Shaped: shaped, Listed: listed})
	}
	return New(ruleSet(), keys)
}

func (e Edit) count(ways ...Method) (n int) {
	for _, place := range e.Places {
		if slices.Contains(ways, place.Method) {
			n++
		}
	}
	return n
}

var anyFiller = regexp.MustCompile(classify.FillerPattern)

// marked writes each filler as "▒".
func marked(text []byte) string { return anyFiller.ReplaceAllString(string(text), "▒") }

func fileAt(name string) places.File { return places.Identify("/home/agent/"+name, "") }

// toolsFile is a known tool's config, from which entries are taken out.
func toolsFile(name string) places.File {
	file := fileAt(name)
	file.Tool, file.Role = "a tool", cmp.Or(file.Role, places.Config)
	return file
}

// filled is fixture.Fill with values that are sure to be searched for in any text.
func filled(template string) (string, []string) {
	for {
		text, keys := fixture.Fill(template)
		if !slices.ContainsFunc(keys, func(key string) bool { return !classify.IsDistinctive(key) }) {
			return text, keys
		}
	}
}

// fits compares a text with a pattern in which "█" is a blank, "▒" is filler, and "…" anything within a line.
func fits(text []byte, pattern string) bool {
	expression := strings.NewReplacer("█", "x{3,}", "▒", classify.FillerPattern, "…", ".*").Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile(`\A` + expression + `\z`).Match(text)
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// patched applies patches, which must be in order and true to the text.
func patched(t failer, text []byte, patches []Patch) []byte {
	t.Helper()
	out, reached := bytes.Clone(text), int64(0)
	for _, p := range patches {
		if p.Offset < reached || len(p.Old) != len(p.New) || !bytes.HasPrefix(text[p.Offset:], p.Old) {
			t.Fatalf("bad %v", p)
		}
		reached = p.Offset + int64(copy(out[p.Offset:], p.New))
	}
	return out
}

func blanked(t failer, s *Editor, name, text string) ([]byte, error) {
	t.Helper()
	patches, _, err := s.Blanks(context.Background(), fileAt(name), strings.NewReader(text), int64(len(text)))
	return patched(t, []byte(text), patches), err
}
