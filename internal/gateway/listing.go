package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/declared"
)

// A Tool is one that the gateway lists. Its texts are the server's: whatever could be a key is masked in them, and they are not escaped.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// ReadOnly is only the gateway's word.
	ReadOnly  bool       `json:"read_only"`
	Arguments []Argument `json:"arguments"`
}

// An Argument is one of a Tool's. Those that are required come first.
type Argument struct {
	Name string `json:"name"`
	// Type is that of JSON Schema. Several are joined with "|", and "any" stands for none.
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Description string `json:"description,omitempty"`
	// Choices are its only values, if the schema lists them.
	Choices []string `json:"choices,omitempty"`
}

// Tools lists the tools that the gateway shows to an agent, by name. It calls none.
func (c Checker) Tools(ctx context.Context, agent declared.Agent) ([]Tool, error) {
	k := call{Probe: declared.Probe{Name: "tools", Tool: "tools/list", Timeout: c.Gateway.Timeout}, agent: agent, listOnly: true}
	a := c.ask(ctx, k)
	if verdict := c.judgeContent(k, a); verdict.failed() {
		return nil, errors.New(a.mask.text(verdict.cause))
	}
	tools := []Tool{}
	for _, tool := range a.tools {
		tools = append(tools, Tool{
			Name: a.mask.text(tool.Name), Description: a.mask.text(cmp.Or(tool.Description, tool.Title)),
			ReadOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint, Arguments: argumentsOf(tool, a.mask),
		})
	}
	slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, nil
}

// A schema is as much of JSON Schema as is shown.
type schema struct {
	Type        any
	Description string
	Enum        []any
	AnyOf       []schema
	Required    []string
	Properties  map[string]schema
}

func argumentsOf(tool *mcp.Tool, m *mask) []Argument {
	var input schema
	written, _ := json.Marshal(tool.InputSchema) // it came from JSON
	_ = json.Unmarshal(written, &input)          // which goes on past a part of another form
	var required, optional []Argument
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		property := input.Properties[name]
		argument := Argument{
			Name: m.text(name), Type: m.text(cmp.Or(strings.Join(property.types(), "|"), "any")),
			Required: slices.Contains(input.Required, name), Description: m.text(property.Description),
		}
		for _, choice := range property.Enum {
			argument.Choices = append(argument.Choices, m.text(textOf(choice)))
		}
		if argument.Required {
			required = append(required, argument)
		} else {
			optional = append(optional, argument)
		}
	}
	return append(append([]Argument{}, required...), optional...)
}

func (s schema) types() (types []string) {
	listed, _ := s.Type.([]any)
	for _, name := range append(listed, s.Type) {
		if name, ok := name.(string); ok {
			types = append(types, name)
		}
	}
	for _, other := range s.AnyOf {
		types = append(types, other.types()...)
	}
	return types
}
