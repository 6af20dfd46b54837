package cli

import (
	"strings"
	"testing"

	"github.com/keysweep/keysweep/revoke"
)

func TestTheSummaryNamesAKeyOfSeveralAgentsOnce(t *testing.T) {
	keys := []revoke.Key{{Agent: "a", Name: "A_KEY"}, {Agent: "a", Name: "B_KEY"}, {Agent: "b", Name: "A_KEY"}, {Agent: "b", Name: "B_KEY"}}
	summary := strings.Join(linesAfterSuccess("revoke", &revoke.Outcome{Run: "1", NotRevoked: keys}, nextCommands{}), "\n")
	if !strings.HasSuffix(summary, "a copy may still work: A_KEY, B_KEY.") {
		t.Error(summary)
	}
}
