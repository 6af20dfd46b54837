package editor

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/testkit/property"
)

// The formats' own libraries write each config and read what is left of it.
func TestTakingOutAServerLeavesAllElseAsItWas(t *testing.T) {
	type object = map[string]any
	syntaxes := []struct {
		format formats.Format
		write  func(any) ([]byte, error)
		read   func([]byte, any) error
	}{
		{formats.JSON, json.Marshal, json.Unmarshal},
		{formats.JSON, func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "  ") }, json.Unmarshal},
		{formats.YAML, yaml.Marshal, yaml.Unmarshal},
		{formats.TOML, toml.Marshal, toml.Unmarshal},
	}
	values := rapid.SampledFrom([]any{"", "a # b", "two\nlines\n", "[servers.x]", true, []string{}, []string{"-y", "}"}, object{}, object{"A": "1", "b": object{"c": ""}}})
	settings := rapid.MapOf(rapid.SampledFrom([]string{"args", "env", "zone"}), values)
	s := editorOf()
	property.Check(t, func(t *rapid.T) {
		syntax, servers := syntaxes[rapid.IntRange(0, len(syntaxes)-1).Draw(t, "syntax")], object{}
		names := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "ab", "b c", "x.y", "é"}), 2, 4, rapid.ID).Draw(t, "names")
		for _, name := range names {
			server := settings.Draw(t, name)
			server["command"], servers[name] = "run", server
		}
		config := object{"first": "1", "servers": servers, "z": object{"last": "2"}}
		before, _ := syntax.write(config)
		if rapid.Bool().Draw(t, "CRLF") {
			before = []byte(strings.ReplaceAll(string(before), "\n", "\r\n"))
		}
		var file places.File
		file.Format = syntax.format
		after, err := s.WithoutServer(file, before, names[0], "servers."+names[0])
		var got, want object
		if err != nil || syntax.read(before, &want) != nil || syntax.read(after, &got) != nil {
			t.Fatalf("without %q, got %v and\n%s\nfrom\n%s", names[0], err, after, before)
		}
		if delete(want["servers"].(object), names[0]); !reflect.DeepEqual(got, want) {
			t.Fatalf("without %q, got\n%s\nfrom\n%s", names[0], after, before)
		}
	})
}
