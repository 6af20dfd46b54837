package editor

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"howett.net/plist"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/property"
)

// drawTree returns a document with the token here and there, and what it is to become.
func drawTree(t *rapid.T, token string, depth int) (tree, want map[string]any) {
	tree, want = map[string]any{}, map[string]any{}
	plain := rapid.OneOf(rapid.SampledFrom([]string{"", "a, b", "} ] #", "- x: y", "l1\nl2\n", "é'\"\\", "<&>", "// /*"}), rapid.StringMatching(`[a-z ]{1,6}`))
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c d", "é", "e.f", "g#"}), 0, 4, rapid.ID).Draw(t, "keys") {
		switch kind := rapid.IntRange(0, 7).Draw(t, "kind"); {
		case kind <= 1:
			tree[key] = rapid.SampledFrom([]string{token, "Bearer " + token, token + "\n"}).Draw(t, "secret")
		case kind == 2:
			tree[key], want[key] = []any{"--flag", token}, []any{"--flag", "▒"}
		case kind == 6:
			tree[key], want[key] = "redis://u:"+token+"@h", "redis://u@h"
		case kind == 3:
			all, kept := []any{}, []any{}
			pairs := rapid.Bool().Draw(t, "pairs")
			for i, secret := range rapid.SliceOfN(rapid.Bool(), 1, 3).Draw(t, "variables") {
				name, value := fmt.Sprint("V", i), map[bool]string{true: token, false: "on"}[secret]
				if all = append(all, name+"="+value); pairs {
					all[i] = map[string]any{"name": name, "value": value}
				}
				if !secret {
					kept = append(kept, all[i])
				}
			}
			tree["env"], want["env"] = all, kept
		case kind == 4 && depth > 0:
			tree[key], want[key] = drawTree(t, token, depth-1)
		case kind == 5 && depth > 0:
			item, kept := drawTree(t, token, depth-1)
			tree[key], want[key] = []any{item, map[string]any{"z": true}}, []any{kept, map[string]any{"z": true}}
		default:
			tree[key] = plain.Draw(t, "plain")
			want[key] = tree[key]
		}
	}
	return tree, want
}

// restyle gives YAML nodes styles and comments at random.
func restyle(t *rapid.T, n *yaml.Node, inFlow bool) {
	if n.Kind == yaml.ScalarNode && n.Tag == "!!str" {
		n.Style = rapid.SampledFrom([]yaml.Style{0, 0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle}).Draw(t, "style")
	} else if n.Kind != yaml.ScalarNode && rapid.IntRange(0, 3).Draw(t, "flow") == 0 {
		n.Style, inFlow = yaml.FlowStyle, true
	}
	for i, child := range n.Content {
		if restyle(t, child, inFlow); n.Kind == yaml.MappingNode && i%2 == 0 {
			child.Style &^= yaml.LiteralStyle | yaml.FoldedStyle
			if !inFlow && rapid.IntRange(0, 3).Draw(t, "comment") == 0 {
				child.HeadComment = "remark"
			}
		}
	}
}

// json5 writes a value with space, comments and last commas at random.
func json5(t *rapid.T, value any) string {
	gap := func() string {
		return rapid.SampledFrom([]string{"", "", " ", "\n  ", " /* remark, */ ", " // remark,\n"}).Draw(t, "gap")
	}
	var items []string
	brackets := "[]"
	switch value := value.(type) {
	case map[string]any:
		brackets = "{}"
		for _, key := range slices.Sorted(maps.Keys(value)) {
			items = append(items, fmt.Sprintf("%s%q: %s%s", gap(), key, json5(t, value[key]), gap()))
		}
	case []any:
		for _, item := range value {
			items = append(items, gap()+json5(t, item)+gap())
		}
	default:
		written, _ := json.Marshal(value) // a string or a boolean
		return strings.ReplaceAll(string(written), "/", `\/`)
	}
	return brackets[:1] + strings.Join(items, ",") + brackets[1:]
}

var remark = regexp.MustCompile(`/\* +remark, +\*/|// +remark,`)

var treeFormats = []struct {
	name  string
	write func(*rapid.T, any) ([]byte, error)
	read  func([]byte, any) error
}{
	{"a.json", func(t *rapid.T, tree any) ([]byte, error) {
		if rapid.Bool().Draw(t, "compact") {
			return json.Marshal(tree)
		}
		return json.MarshalIndent(tree, "", "\t")
	}, json.Unmarshal},
	{"a.jsonc", func(t *rapid.T, tree any) ([]byte, error) { return []byte(json5(t, tree)), nil }, func(data []byte, into any) error {
		return json.Unmarshal(remark.ReplaceAll(data, nil), into)
	}},
	{"a.yaml", func(t *rapid.T, tree any) ([]byte, error) {
		var top yaml.Node
		if err := top.Encode(tree); err != nil {
			return nil, err
		}
		restyle(t, &top, false)
		var out strings.Builder
		encoder := yaml.NewEncoder(&out)
		if encoder.SetIndent(rapid.IntRange(2, 4).Draw(t, "indent")); rapid.Bool().Draw(t, "unindented lists") {
			encoder.CompactSeqIndent()
		}
		err := encoder.Encode(&top)
		return []byte(out.String()), err
	}, yaml.Unmarshal},
	{"a.toml", func(t *rapid.T, tree any) ([]byte, error) {
		var out strings.Builder
		err := toml.NewEncoder(&out).SetTablesInline(rapid.Bool().Draw(t, "inline")).SetArraysMultiline(rapid.Bool().Draw(t, "multiline")).
			SetIndentTables(rapid.Bool().Draw(t, "indent")).Encode(tree)
		return []byte(out.String()), err
	}, toml.Unmarshal},
	{"a.plist", func(t *rapid.T, tree any) ([]byte, error) {
		return plist.MarshalIndent(tree, plist.XMLFormat, rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
	}, func(data []byte, into any) error {
		_, err := plist.Unmarshal(data, into)
		return err
	}},
}

// withoutEmptyEnv is for TOML, where an array of tables is no more than its elements.
func withoutEmptyEnv(value any) {
	switch value := value.(type) {
	case map[string]any:
		if list, ok := value["env"].([]any); ok && len(list) == 0 {
			delete(value, "env")
		}
		for _, child := range value {
			withoutEmptyEnv(child)
		}
	case []any:
		for _, item := range value {
			withoutEmptyEnv(item)
		}
	}
}

func TestAnotherParserReadsTheSameTreeWithoutTheValue(t *testing.T) {
	token := mint.GitHub()
	s := editorOf(token)
	for _, format := range treeFormats {
		property.Run(t, format.name, func(t *rapid.T) {
			tree, want := drawTree(t, token, 2)
			data, err := format.write(t, tree)
			if rapid.Bool().Draw(t, "CRLF") {
				data = []byte(strings.ReplaceAll(string(data), "\n", "\r\n"))
			}
			var read map[string]any
			if err != nil || format.read(data, &read) != nil || !reflect.DeepEqual(read, tree) {
				t.Skip("the library does not read what it wrote")
			}
			edit, err := s.Document(toolsFile(format.name), data)
			got := map[string]any{}
			if err == nil {
				err = format.read([]byte(marked(edit.Data)), &got)
			}
			if format.name == "a.toml" {
				withoutEmptyEnv([]any{got, want})
			}
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s\nbecame\n%s\n%v", data, edit.Data, err)
			}
			// The comments within a pair go with it.
			if !strings.Contains(string(data), "value") && strings.Count(string(data), "remark") != strings.Count(string(edit.Data), "remark") {
				t.Fatalf("%s\nlost a comment:\n%s", data, edit.Data)
			}
		})
	}
}

func TestMergeRestoresJSONThatItsProgramHasRewritten(t *testing.T) {
	token := mint.GitHub()
	s, file := editorOf(token), toolsFile("a.json")
	property.Check(t, func(t *rapid.T) {
		tree, _ := drawTree(t, token, 2)
		before := []byte(json5(t, tree))
		edit, err := s.Document(file, before)
		if err != nil {
			t.Fatal(err)
		}
		var rewritten map[string]any
		if err := treeFormats[1].read(edit.Data, &rewritten); err != nil {
			t.Fatal(err)
		}
		tree["added"], rewritten["added"] = "later", "later"
		current, _ := json.MarshalIndent(rewritten, "", " ") // of strings, lists and maps
		merged, err := Merge(file, before, edit.Data, current)
		var got map[string]any
		if err == nil {
			err = treeFormats[1].read(merged, &got)
		}
		if err != nil || !reflect.DeepEqual(got, tree) {
			t.Fatalf("%s\nwith\n%s\nbecame\n%s\n%v", before, current, merged, err)
		}
	})
}

// drawServers returns a list of which some items have the token, and that list after its items were shuffled, changed and added to.
func drawServers(t *rapid.T, token string) (before, current, want []any) {
	for i := range rapid.IntRange(1, 4).Draw(t, "servers") {
		server := map[string]any{"on": true, "url": fmt.Sprint("host", i)}
		later := maps.Clone(server)
		if rapid.Bool().Draw(t, "changed") {
			later["seen"] = true
		}
		restored := maps.Clone(later)
		if field := rapid.SampledFrom([]string{"", "auth", "token", "x"}).Draw(t, "field"); field != "" {
			server[field], restored[field] = token, token
		}
		if rapid.IntRange(0, 4).Draw(t, "old or new") > 0 || i == 0 {
			before = append(before, server)
		} else {
			restored = later
		}
		at := rapid.IntRange(0, len(current)).Draw(t, "position")
		current, want = slices.Insert(current, at, any(later)), slices.Insert(want, at, any(restored))
	}
	return before, current, want
}

func TestMergeNeverPutsAValueInAnotherItem(t *testing.T) {
	token := mint.GitHub()
	s := editorOf(token)
	for _, format := range treeFormats {
		property.Run(t, format.name, func(t *rapid.T) {
			var texts [2][]byte
			before, current, want := drawServers(t, token)
			for i, servers := range [][]any{before, current} {
				texts[i], _ = format.write(t, map[string]any{"servers": servers}) // of strings, lists and maps
			}
			edit, err := s.Document(toolsFile(format.name), texts[0])
			if err != nil {
				t.Fatal(err)
			}
			merged, err := Merge(toolsFile(format.name), texts[0], edit.Data, texts[1])
			if errors.Is(err, ErrConflict) {
				return
			}
			var got map[string]any
			if err != nil || format.read(merged, &got) != nil || !reflect.DeepEqual(got["servers"], want) {
				t.Fatalf("%s\nwith\n%s\nbecame\n%s\n%v", texts[0], texts[1], merged, err)
			}
		})
	}
}
