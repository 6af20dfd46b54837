package editor

import (
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
)

// WithoutServer returns a config without the MCP server whose settings are at field, or as it is
// if it has none there. The keys must be out of it already: any credential that is left there is to stay.
func (s *Editor) WithoutServer(file places.File, data []byte, name, field string) ([]byte, error) {
	text, encode, err := decode(data)
	if err != nil {
		return nil, refusal("%v", err)
	}
	entries, err := entriesOf(file.Format, text)
	if err != nil || !slices.Contains([]formats.Format{formats.JSON, formats.YAML, formats.TOML}, file.Format) {
		return nil, refusal("it cannot be read whole as JSON, YAML or TOML")
	}
	path, err := serverPath(entries, name, field)
	if err != nil || path == nil {
		return data, err
	}
	rest := formats.Without(file.Format, text, path)
	now, err := entriesOf(file.Format, rest)
	if err != nil {
		return nil, refusal("it would no longer be valid %s", file.Format)
	}
	others := slices.DeleteFunc(entries, func(e formats.Entry) bool { return formats.IsWithin(e.Path, path) })
	if !slices.EqualFunc(atomsOf(others), atomsOf(now), func(was, is atom) bool { return was.keys() == is.keys() && was.value == is.value }) {
		return nil, refusal("its settings cannot be told apart from the others")
	}
	has := countByValue(s.inDocument(file, rest).others)
	for value, count := range countByValue(s.inDocument(file, text).others) {
		if has[value] < count {
			return nil, refusal("it also has a credential that is to stay")
		}
	}
	return encode(rest), nil
}

// serverPath leads from a field back to its path. A name may have dots, so two paths can be written alike.
func serverPath(entries []formats.Entry, name, field string) (path []string, err error) {
	named := false
	for _, e := range entries {
		if !strings.HasPrefix(formats.Field(e.Path), field+".") {
			continue
		}
		for depth := 1; path == nil && depth < len(e.Path); depth++ {
			if formats.Field(e.Path[:depth]) == field {
				path = e.Path[:depth]
			}
		}
		if path == nil || !formats.IsWithin(e.Path, path) || e.Document > 0 {
			return nil, refusal("it cannot be told apart from another server")
		}
		named = named || e.Path[len(path)-1] == name || slices.Equal(e.Path[len(path):], []string{"name"}) && e.Value == name
	}
	if path != nil && !named {
		return nil, refusal("the list has no server of that name at %s", field)
	}
	return path, nil
}
