package inventory

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/secret/classify"
)

// A decoder fills the format's structs from YAML nodes. The library's own
// decoding would quote values in its errors, and keeps no positions.
type decoder struct {
	file  string
	found *problems
}

func decodeDocument(file string, top *yaml.Node, found *problems) *document {
	d := &document{}
	var fieldProblems problems
	decoder{file, &fieldProblems}.value(top, reflect.ValueOf(d).Elem(), "the file")
	switch at := (position{file: file, line: top.Line}); {
	case d.Version > formatVersion: // its other fields may well be unknown here
		found.add(at, "this keysweep reads version %d of the format, not %d; upgrade keysweep", formatVersion, d.Version)
	case d.Version < formatVersion && len(fieldProblems) == 0:
		found.add(at, `no version; add "version: %d" at the top`, formatVersion)
	default:
		*found = append(*found, fieldProblems...)
	}
	return d
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func (d decoder) problem(n *yaml.Node, format string, args ...any) {
	d.found.add(position{file: d.file, line: n.Line}, format, args...)
}

func (d decoder) value(n *yaml.Node, into reflect.Value, name string) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if isNull(n) {
		return
	}
	switch target := into.Addr().Interface().(type) {
	case *date, *string, *int, *bool, *size, *time.Duration:
		d.scalar(n, target, name)
	case *json.RawMessage:
		d.asJSON(n, target, name)
	case *expectation:
		if target.denied = strings.EqualFold(n.Value, "denied"); !target.denied && n.Kind == yaml.ScalarNode {
			d.problem(n, `%s must be "denied", or have fields such as {contains: ...}`, name)
		} else if !target.denied {
			d.fields(n, into, name)
		}
	case *map[string]string:
		if n.Decode(target) != nil {
			d.problem(n, "%s must be fields with values, each given once", name)
		}
	default:
		d.compound(n, into, name)
	}
}

func (d decoder) scalar(n *yaml.Node, target any, name string) {
	if n.Kind != yaml.ScalarNode {
		d.problem(n, "%s must be a single value; put it in quotes if it starts with a bracket", name)
		return
	}
	var err error
	// The text is taken as written: a fingerprint such as 1234567890123e45 is no number.
	switch text := strings.TrimSpace(n.Value); target := target.(type) {
	case *string:
		*target = text
	case *date:
		if *target, err = parseDate(text); err != nil {
			d.problem(n, "%s %v", name, err)
		}
	case *size:
		if *target, err = parseSize(text); err != nil {
			d.problem(n, "%s %v", name, err)
		}
	case *time.Duration:
		if *target, err = declared.ParseDuration(text); err != nil {
			d.problem(n, "%s %v", name, err)
		}
	case *int:
		if *target, err = strconv.Atoi(strings.TrimSuffix(text, ".0")); err != nil {
			d.problem(n, "%s must be a whole number", name)
		}
	case *bool:
		if yaml.Unmarshal([]byte(strings.ToLower(text)), target) != nil {
			d.problem(n, "%s must be true or false", name)
		}
	}
}

func (d decoder) asJSON(n *yaml.Node, target *json.RawMessage, name string) {
	var value any
	keepAsText(n, map[*yaml.Node]bool{})
	err := n.Decode(&value)
	if err == nil {
		*target, err = json.Marshal(value)
	}
	if err != nil {
		d.problem(n, "%s cannot be written as JSON; give each field once, and quote what is text", name)
	}
}

// keepAsText leaves as written the dates and the keys that JSON has no type for.
func keepAsText(n *yaml.Node, seen map[*yaml.Node]bool) {
	if n == nil || seen[n] {
		return
	}
	if seen[n] = true; n.ShortTag() == "!!timestamp" {
		n.Tag = "!!str"
	}
	keepAsText(n.Alias, seen)
	for i, child := range n.Content {
		if keepAsText(child, seen); n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Value != "<<" {
			child.Tag = "!!str"
		}
	}
}

func (d decoder) compound(n *yaml.Node, into reflect.Value, name string) {
	switch {
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(n, into.Elem(), name)
	case into.Kind() == reflect.Struct:
		d.fields(n, into, name)
	case n.Kind == yaml.ScalarNode && into.Type().Elem().Kind() == reflect.String:
		into.Set(reflect.ValueOf([]string{strings.TrimSpace(n.Value)}))
	case n.Kind != yaml.SequenceNode:
		d.problem(n, `%s must be a list; start each item with "- "`, name)
	default:
		for _, item := range n.Content {
			element := reflect.New(into.Type().Elem()).Elem()
			if d.value(item, element, "an item of "+name); !isNull(item) && (element.Kind() != reflect.Pointer || !element.IsNil()) {
				into.Set(reflect.Append(into, element))
			}
		}
	}
}

func (d decoder) fields(n *yaml.Node, into reflect.Value, name string) {
	byKey := map[string]reflect.Value{}
	for field, value := range into.Fields() {
		if field.IsExported() {
			byKey[snakeCase(field.Name)] = value
		}
	}
	known := slices.Sorted(maps.Keys(byKey))
	firstAt := map[string]int{}
	*into.Addr().Interface().(interface{ where() *position }).where() = position{d.file, n.Line, firstAt}
	if n.Kind != yaml.MappingNode {
		d.problem(n, "%s must have fields: %s", name, strings.Join(known, ", "))
		return
	}
	for pair := range slices.Chunk(withMerges(n), 2) {
		key := snakeCase(pair[0].Value)
		field, ok := byKey[key]
		switch {
		case !ok:
			d.problem(pair[0], "unknown field %s in %s; %s", shown(pair[0].Value), name, suggestion(key, known))
		case firstAt[key] == 0:
			firstAt[key] = pair[0].Line
			// An empty one would switch a safeguard off unnoticed.
			if isNull(pair[1]) && field.Type() == reflect.TypeFor[*approval]() {
				d.problem(pair[0], `"approval" is empty; indent its fields under it, or remove it`)
			}
			d.value(pair[1], field, strconv.Quote(key))
		case slices.Contains(n.Content, pair[0]):
			d.problem(pair[0], "%q is given twice, first on line %d; remove one", key, firstAt[key])
		}
	}
}

// withMerges returns a mapping's keys and values, and after them those that "<<" brings in.
func withMerges(n *yaml.Node) []*yaml.Node {
	var own, merged []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Value == "<<" && pair[1].Kind == yaml.AliasNode && pair[1].Alias.Kind == yaml.MappingNode {
			merged = append(merged, pair[1].Alias.Content...)
		} else {
			own = append(own, pair...)
		}
	}
	return append(own, merged...)
}

func snakeCase(name string) string { return strings.Join(classify.Words(name), "_") }

// shown quotes a name, unless it may be a secret that was pasted in the wrong place.
func shown(name string) string {
	if len(name) > 64 || classify.IsUnguessable(name) || strings.ContainsAny(name, "=:") {
		return "(not shown)"
	}
	return strconv.Quote(name)
}

func suggestion(typed string, known []string) string {
	for _, candidate := range known {
		if typo(typed, candidate) {
			return fmt.Sprintf("did you mean %q?", candidate)
		}
	}
	return "remove it, or use one of: " + strings.Join(known, ", ")
}

// typo reports whether two words differ in one stretch of at most two letters.
func typo(a, b string) bool {
	longest := max(len(a), len(b))
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= min(2, longest/2)
}
