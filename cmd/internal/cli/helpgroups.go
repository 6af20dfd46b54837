package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// helpGroups are the stages of the job, in order. Help lists any other command after them.
var helpGroups = []struct {
	id, title string
	commands  []string
}{
	{"sweep", "Sweep: find the keys", []string{"scan"}},
	{"declare", "Declare: say which keys stay and which go", []string{"triage", "init", "fingerprint", "inventory"}},
	{"migrate", "Migrate: prove that the gateway works, then remove the keys", []string{"gateway", "plan", "approve", "revoke", "undo", "finalize"}},
	{"monitor", "Monitor: check that no key comes back", []string{"verify", "watch", "schedule"}},
	{"review", "Review: show what was found and done", []string{"log", "report"}},
}

// Within a group, help lists the commands in the order in which they were added.
func init() { cobra.EnableCommandSorting = false }

func groupCommands(root *cobra.Command) {
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(group.commands, cmd.Name()) {
				cmd.GroupID = group.id
			}
		}
	}
}
