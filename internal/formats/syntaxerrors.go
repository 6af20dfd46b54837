package formats

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/text/origin"
)

// Faults counts what a strict program would hold against data, though Parse
// lets it pass. An edit must not add to them.
func Faults(format Format, data []byte) int {
	if tooLarge(format, data) || format == Dotenv && tooLarge(Shell, data) || format == TOML && len(data) > limits.StrictTOML {
		return 0
	}
	faults, valid := 0, true
	text := lineEnds.Replace(string(data))
	switch format {
	case JSON:
		top, _ := jsonTree(text)
		faults, valid = top.jsonFaults(text), json.Valid(data)
	case YAML:
		decoder := yaml.NewDecoder(strings.NewReader(text))
		for document := new(yaml.Node); survives(func() error { return decoder.Decode(document) }); {
			faults += yamlFaults(document)
		}
	case TOML:
		valid = survives(func() error { return toml.Unmarshal([]byte(text), new(any)) })
	case Shell, Dotenv: // many a .env is read by a shell
		valid = parseShell(origin.Text{String: text}, 1, visitor{entry: func(Entry) {}})
	}
	if !valid {
		faults++
	}
	return faults
}

// yamlFaults counts repeated keys. The library's own check for them takes quadratic time.
func yamlFaults(n *yaml.Node) (count int) {
	keys := map[string]bool{}
	for i, child := range n.Content {
		if count += yamlFaults(child); n.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			if keys[child.Value] {
				count++
			}
			keys[child.Value] = true
		}
	}
	return count
}

var json5Scalar = regexp.MustCompile(`\A(?:["'\d.+-]|true|false|null|Infinity|NaN)`)

// jsonFaults counts repeated keys, missing commas and bare words, which no dialect allows.
func (n *node) jsonFaults(text string) (count int) {
	if n.kind == mapping {
		count = len(n.children) - len(n.byKey())
	} else if n.kind == scalar && !json5Scalar.MatchString(text[n.at.Start:]) {
		count++
	}
	for i := range n.children {
		if i > 0 && !strings.HasPrefix(text[skipFiller(text, n.children[i-1].at.End, ""):], ",") {
			count++
		}
		count += n.children[i].jsonFaults(text)
	}
	return count
}
