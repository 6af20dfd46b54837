package revoke

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/declared"
)

// objectToDraft refuses while a file that declares one of the plan's keys or
// agents has a point marked DECIDE, since a draft's actions are only proposals.
func objectToDraft(settings declared.Settings, plan *Plan) error {
	var files []string
	for _, key := range plan.Keys {
		agent := settings.Agent(key.Agent)
		if files = append(files, agent.File); key.Agent == "" {
			files = append(files, agent.Key(key.Name).File)
		}
	}
	for _, name := range plan.Agents {
		files = append(files, settings.Agent(name).File)
	}
	var refusals []error
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if lines := settings.Undecided[file]; len(lines) > 0 {
			refusals = append(refusals, refuse("%q is still marked DECIDE on %s; run \"keysweep triage\", or answer each DECIDE comment and delete it, and plan again", file, wordLines(lines)))
		}
	}
	return errors.Join(refusals...)
}

func wordLines(lines []int) string {
	var numbers []string
	for _, line := range lines {
		numbers = append(numbers, strconv.Itoa(line))
	}
	if len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}
