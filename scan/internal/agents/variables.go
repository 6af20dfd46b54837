package agents

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/secret/classify"
	"github.com/keysweep/keysweep/internal/text/display"
)

// variableReference is a variable as one of the runtimes, or a shell, expands it.
var variableReference = regexp.MustCompile(`(?:\$\{?(?:env:)?|\{env:|\{\{ *secrets\.)([A-Za-z_]\w*)`)

// variablesOf returns those that a server takes from the agent. Some settings give only the name, as "docker run -e NAME" does.
func variablesOf(block config) string {
	named, own := map[string]bool{}, map[string]bool{}
	for _, s := range block {
		for _, value := range s.values {
			references := variableReference.FindAllStringSubmatch(value, -1)
			for _, reference := range references {
				named[reference[1]] = true
			}
			if classify.IsEnvName(value) {
				named[value] = true
			} else if len(s.path) > 0 && references == nil {
				own[s.path[len(s.path)-1]] = true
			}
		}
	}
	maps.DeleteFunc(named, func(name string, _ bool) bool { return own[name] || display.NameHoldsValue(name) })
	return strings.Join(slices.Sorted(maps.Keys(named)), " ")
}
