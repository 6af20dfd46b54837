package expiry

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/formats/sqlite"
	"github.com/keysweep/keysweep/internal/secret"
)

const (
	// maxNested is how deep JSON within a value is read, as in a sweep.
	maxNested = 3
	// maxSiblings is far more than a login has.
	maxSiblings = 200
)

// A setting is a named value of an object, a section or a row.
type setting struct{ name, value string }

// A visitor takes a setting, with its field as a sweep writes it and something that tells its parent from all others.
type visitor func(parent []string, field string, s setting)

// siblings returns the name that value has at field, and all settings of its parent.
// It returns none if the field is there twice, as it can be in a file of several documents.
func siblings(value secret.Value, format formats.Format, field string, text []byte) (name string, all []setting) {
	var home []string
	var times int
	walk(format, text, func(parent []string, at string, s setting) {
		if at == field && strings.TrimPrefix(s.value, "Bearer ") == value.Reveal() {
			home, name = slices.Clone(parent), s.name
			times++
		}
	})
	if times != 1 {
		return "", nil
	}
	times = 0
	walk(format, text, func(parent []string, at string, s setting) {
		if len(all) <= maxSiblings && slices.Equal(parent, home) {
			if all = append(all, s); at == field {
				times++
			}
		}
	})
	if times != 1 || len(all) > maxSiblings {
		return "", nil
	}
	return name, all
}

func walk(format formats.Format, text []byte, visit visitor) {
	if !sqlite.IsDatabase(text) {
		walkEntries(format, text, nil, 0, visit)
		return
	}
	// A damaged database gives fewer rows, and so no date.
	_ = sqlite.ReadDatabase(context.Background(), bytes.NewReader(text), int64(len(text)), func(cell sqlite.Cell) {
		if !cell.Deleted && cell.Key != "" {
			visit([]string{cell.Table, cell.Key}, cell.Table+"."+cell.Column, setting{cell.Column, string(cell.Value)})
		}
	})
}

func walkEntries(format formats.Format, text []byte, outer []string, depth int, visit visitor) {
	// What comes before a fault will do.
	_ = formats.Parse(format, text, func(e formats.Entry) {
		if len(e.Path) == 0 || e.Words != nil {
			return
		}
		path := slices.Concat(outer, e.Path)
		visit(path[:len(path)-1], formats.Field(path), setting{e.Name, e.Value})
		if depth < maxNested && strings.HasPrefix(e.Value, "{") {
			walkEntries(formats.JSON, []byte(e.Value), path, depth+1, visit)
		}
	})
}
