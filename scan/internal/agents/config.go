package agents

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

const (
	settingCost = 200
	wordCost    = 16
	overspent   = "the account has too much config to read"
	// maxDepth is that of the deepest setting of use: projects.DIR.mcpServers.NAME.env.VARIABLE.
	maxDepth = 6
)

// A config is the settings of a file, in their order.
type config []setting

// A setting has one value, or a list of them.
type setting struct {
	path   []string
	values []string
}

// parse keeps what can be read of data, and notes a gap at name for the rest.
func (r reader) parse(name string, format formats.Format, data []byte) (parsed config) {
	s, uid := r.search, r.account.UID
	s.spent[uid] += len(data)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad UTF-16 is replaced, not refused
	err := formats.Parse(format, data, func(e formats.Entry) {
		if len(e.Path) > maxDepth || s.spent[uid] > limits.AccountConfig {
			return
		}
		s.spent[uid] += settingCost + wordCost*len(e.Words)
		values := []string{e.Value}
		if len(e.Words) > 0 {
			values = wordsOf(e)
		}
		if last := len(parsed) - 1; e.FirstWord > 0 {
			parsed[last].values = append(parsed[last].values, values...)
			return
		}
		parsed = append(parsed, setting{slices.Clone(e.Path), values})
	})
	if err != nil {
		s.gap(name, gapcode.Of(err), err.Error())
	} else if s.spent[uid] > limits.AccountConfig {
		s.gap(name, gapcode.Limit, overspent)
	}
	return parsed
}

func wordsOf(e formats.Entry) (words []string) {
	for _, word := range e.Words {
		words = append(words, word.Value)
	}
	return words
}

// under returns the settings at and below a path, with that taken off.
func (c config) under(path ...string) (inner config) {
	for _, s := range c {
		if len(s.path) >= len(path) && slices.Equal(s.path[:len(path)], path) {
			inner = append(inner, setting{s.path[len(path):], s.values})
		}
	}
	return inner
}

// keysOf returns the path of a setting. One in quotes is a single key, which may have dots.
func keysOf(dotted string) []string {
	if key := strings.Trim(dotted, `"`); key != dotted {
		return []string{key}
	}
	return strings.Split(dotted, ".")
}

// list returns the values of a setting such as "mcp.excluded". As in the programs, the last of two wins.
func (c config) list(dotted string) []string {
	path := keysOf(dotted)
	for _, s := range slices.Backward(c) {
		if slices.Equal(s.path, path) {
			return s.values
		}
	}
	return nil
}

func (c config) text(dotted string) string { return strings.Join(c.list(dotted), " ") }

// split returns the top-level keys in their order, and what is under each.
func (c config) split() (keys []string, parts map[string]config) {
	parts = map[string]config{}
	for _, s := range c {
		if len(s.path) == 0 {
			continue
		}
		key := s.path[0]
		if parts[key] == nil {
			keys = append(keys, key)
		}
		parts[key] = append(parts[key], setting{s.path[1:], s.values})
	}
	return keys, parts
}
