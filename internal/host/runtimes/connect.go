package runtimes

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// GatewayName is what the gateway is called among a runtime's MCP servers.
const GatewayName = "gateway"

// A Gateway is what a runtime is to be told. It has a URL with Headers, or a Command with Env.
// It holds no secret: in Headers and Env, ${NAME} stands for a variable of the agent's.
type Gateway struct {
	URL          string
	SSE          bool
	Command      []string
	Headers, Env map[string]string
}

// A Setup is a Command to run as the agent, or Lines to add to its File. It is empty if no way is known.
type Setup struct {
	Command     []string
	File, Lines string
}

// Reference matches a ${NAME}.
var Reference = regexp.MustCompile(`\$\{([^{}]+)\}`)

// Variables returns the names that the gateway's headers and variables refer to.
func (g Gateway) Variables() (names []string) {
	for _, values := range []map[string]string{g.Headers, g.Env} {
		for _, value := range values {
			for _, match := range Reference.FindAllStringSubmatch(value, -1) {
				names = append(names, match[1])
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// referring writes each reference in a runtime's own form, in which NAME is the variable.
func (g Gateway) referring(form string) Gateway {
	rewrite := func(values map[string]string) map[string]string {
		values = maps.Clone(values)
		for name, value := range values {
			values[name] = Reference.ReplaceAllStringFunc(value, func(written string) string {
				return strings.Replace(form, "NAME", written[2:len(written)-1], 1)
			})
		}
		return values
	}
	g.Headers, g.Env = rewrite(g.Headers), rewrite(g.Env)
	return g
}

// transport takes the runtime's word for streamable HTTP.
func (g Gateway) transport(streamable string) string {
	if g.SSE {
		return "sse"
	}
	return streamable
}

// flags gives a flag once for each of values.
func flags(flag, between string, values map[string]string) (words []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		words = append(words, flag, name+between+values[name])
	}
	return words
}

// mcpAdd is the command that Claude Code has, and that other runtimes have taken over. Flags that take several values come last.
func (g Gateway) mcpAdd(start string) Setup {
	if g.URL == "" {
		return Setup{Command: slices.Concat(strings.Fields(start), []string{GatewayName}, flags("--env", "=", g.Env), []string{"--"}, g.Command)}
	}
	return Setup{Command: slices.Concat(strings.Fields(start), []string{"--transport", g.transport("http"), GatewayName, g.URL}, flags("--header", ": ", g.Headers))}
}

type object = map[string]any

// filled leaves out the empty lists and mappings.
func filled(fields object) object {
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		list, isList := value.([]string)
		mapping, isMapping := value.(map[string]string)
		return isList && len(list) == 0 || isMapping && len(mapping) == 0
	})
	return fields
}

// entry is the usual form of a server in a config.
func (g Gateway) entry() object {
	if g.URL == "" {
		return filled(object{"command": g.Command[0], "args": g.Command[1:], "env": g.Env})
	}
	return filled(object{"url": g.URL, "headers": g.Headers})
}

func asJSON(config object, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(config) // it has only text
	return strings.TrimSpace(text.String())
}

func asYAML(config object) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(config) // it has only text
	return strings.TrimSpace(text.String())
}
