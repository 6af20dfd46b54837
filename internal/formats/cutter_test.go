package formats

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

var positions = regexp.MustCompile(`\[\d+\]`)

// entriesIn leaves out the positions in lists, which start again in each piece.
func entriesIn(t *testing.T, format Format, pieces ...[]byte) (entries []string) {
	t.Helper()
	for _, piece := range pieces {
		if !readers[format](string(piece), visitor{entry: func(e Entry) {
			for _, word := range append(e.Words, Word{Value: e.Value}) {
				entries = append(entries, positions.ReplaceAllString(Field(e.Path), "")+" "+e.Name+"="+word.Value)
			}
		}}) {
			t.Fatalf("%s that starts %.200q is not valid", format, piece)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

func cutUp(format Format, text []byte) (pieces [][]byte, whole bool) {
	c := NewCutter(format, func(piece Piece) { pieces = append(pieces, piece.Text) })
	_, _ = c.Write(text)
	return pieces, c.End()
}

// treeOf makes about size bytes of lists, maps and pairs.
func treeOf(random *rand.Rand, size int) any {
	if size < 100 {
		awkward := []string{"a, b", `"}`, "it's ]", "// c", "/* d", "e\\", "- f", "# g", "h\n  i: j\n---\nk"}
		return map[string]string{"value": fmt.Sprint(random.Int(), awkward[random.IntN(len(awkward))]), "name": fmt.Sprint("n", random.Int())}
	}
	var items []any
	fields := map[string]any{}
	for size > 0 {
		part := 1 + random.IntN(size)
		items, size = append(items, treeOf(random, part*9/10)), size-part
		fields[fmt.Sprint("f", random.Int())] = items[len(items)-1]
	}
	return []any{items, fields}[random.IntN(2)]
}

func TestThePiecesHaveTheEntriesOfTheWhole(t *testing.T) {
	for seed := range uint64(4) {
		tree := treeOf(rand.New(rand.NewPCG(seed, 1)), limits.PieceSize)
		compact, _ := json.Marshal(tree)
		indented, _ := json.MarshalIndent(tree, "", "\t")
		commented := strings.ReplaceAll(string(indented), ",\n", ", /* it's [ */ // \" {,\n")
		asYAML, _ := yaml.Marshal(tree)
		for format, texts := range map[Format][]string{
			JSON: {string(compact), commented, string(compact) + "\n" + string(indented)},
			YAML: {string(asYAML), string(asYAML) + "---\n# a note\n\n" + string(asYAML)},
		} {
			for i, text := range texts {
				pieces, whole := cutUp(format, []byte(text))
				if !whole || len(pieces) < 2 || !slices.Equal(entriesIn(t, format, pieces...), entriesIn(t, format, []byte(text))) {
					t.Errorf("seed %d, %s %d: %d pieces of %d bytes differ from the whole", seed, format, i, len(pieces), len(text))
				}
			}
		}
	}
}

func TestTheEndOfAWindowIsNoFaultInAScript(t *testing.T) {
	const script = "a 'b\nc' \"d\ne\" `f\ng` $(h\ni) ${j:-\nk} \\\nl |\nm &&\nn\no=(\np\n)\nq() {\nif r\nthen\ncase s in\nt)\nu;;\nesac\nfi\n}\n" +
		"cat <<E <<'F'\nv\nE\nw\nF\ncat <<-\"E\" <<\\F\n\tx\n\tE\ny\nF\n[[ a &&\nb ]]\n((1 +\n2))\nfor z in a\ndo\n:\ndone\n"
	text := strings.Repeat(":\n", 5000)
	for line := range strings.Lines(script) {
		text += line
		if s := scriptSeam([]byte(text)); s.atFault || !parseShell(origin.Text{String: text[:s.end]}, 1, visitor{entry: func(Entry) {}}) || s.end == 0 {
			t.Errorf("after %q, there is a seam at %d, and a fault is %t", line, s.end, s.atFault)
		}
	}
}

func FuzzCutter(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text, "[{\"a\": [1],\n")
	}
	f.Fuzz(func(t *testing.T, start, repeated string) {
		text := []byte(start + strings.Repeat(repeated, 2*limits.PieceSize/(len(repeated)+1)))
		for _, format := range []Format{JSON, YAML, INI, Shell} {
			pieces, whole := cutUp(format, text)
			if size := len(slices.Concat(pieces...)); size > 4*len(text) || whole && size < len(text)-len(pieces) {
				t.Errorf("%s: %d bytes gave %d, in %d pieces", format, len(text), size, len(pieces))
			}
		}
	})
}
