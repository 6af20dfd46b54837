package stage_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/gateway"
	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/internal/gateway/logaudit"
)

// audited has all that "gateway audit" reports after bin/traffic, for the switches that show in the logs.
var audited = map[gateway.Switch][]string{
	gateway.Off:      {},
	gateway.StaleKey: {"failing-tool close_ticket", "failing-tool list_tickets", "failing-tool query_metrics"},
	gateway.DropCalls: {
		"never-ran close_ticket by infra-agent", "never-ran list_tickets by infra-agent", "never-ran query_metrics by infra-agent", "never-ran list_tickets by report-agent",
	},
	gateway.SkipDecision: {"no-decision close_ticket", "no-decision list_tickets", "no-decision query_metrics"},
	gateway.RunTwice: {
		"ran-twice close_ticket by infra-agent", "ran-twice list_tickets by infra-agent", "ran-twice query_metrics by infra-agent", "ran-twice list_tickets by report-agent",
	},
	gateway.LoseRoles:   {"denial-rise infra-agent"},
	gateway.Anonymous:   {"unknown-agent guest"},
	gateway.ForgetAgent: {"silent-agent report-agent"},
}

func runWell(t *testing.T, s *stage.Stage, wantCode int, command string) string {
	t.Helper()
	result, err := s.Run(t.Context(), strings.Fields(command)...)
	if must(t, err); result.Code != wantCode {
		t.Fatalf("%s exited with %d, want %d:\n%s", command, result.Code, wantCode, result.Output)
	}
	return result.Output
}

func auditLogs(t *testing.T, s *stage.Stage, wantCode int) (audit logaudit.Result) {
	t.Helper()
	result, err := s.Report(t.Context(), &audit, "bin/keysweep", "gateway", "audit", stage.ExecutionLog, stage.DecisionLog, "--fleet", stage.Inventory, "--fleet", stage.SecondInventory)
	if must(t, err); result.Code != wantCode || len(audit.Gaps) > 0 {
		t.Errorf("gateway audit exited with %d, want %d and no gap:\n%s", result.Code, wantCode, result.Output)
	}
	return audit
}

func TestTheAuditReportsEachFaultInTheGatewaysLogsAndNothingInHealthyOnes(t *testing.T) {
	s := stagetest.Start(t)
	seen := map[logaudit.Kind]bool{}
	for _, sw := range gateway.Switches {
		want := audited[sw.Name]
		if want == nil {
			continue
		}
		t.Run(string(sw.Name), func(t *testing.T) {
			must(t, s.SetSwitch(sw.Name))
			runWell(t, s, 0, "bin/traffic")
			var got []string
			for _, f := range auditLogs(t, s, min(len(want), 1)).Findings {
				got, seen[f.Kind] = append(got, string(f.Kind)+" "+f.Subject()), true
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
	if len(seen) != len(logaudit.Kinds) {
		t.Errorf("the switches caused %v, want each of %v", seen, logaudit.Kinds)
	}
}

func TestTheAuditNamesWhoPressedTheButton(t *testing.T) {
	const deploy = "bin/ask alice deploy service=checkout version=v42"
	s := stagetest.Start(t)
	runWell(t, s, 0, "bin/traffic")
	request := regexp.MustCompile(`approve request (\w+)`).FindStringSubmatch(runWell(t, s, 1, deploy))[1]
	runWell(t, s, 1, "bin/approve alice "+request)
	runWell(t, s, 0, "bin/approve lena "+request)
	runWell(t, s, 0, deploy)
	calls := auditLogs(t, s, 0).Calls
	want := logaudit.Calls{Requester: "alice", Agent: "infra-agent", Tool: "deploy", Approver: "lena", Allowed: 1, Last: calls[0].Last}
	if calls[0] != want || calls[1].Approver != "" {
		t.Errorf("the table starts with %+v, want %+v as its one approved row", calls[:2], want)
	}
}

func TestKeysweepDoesNotLinkSlacksLibrary(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", stage.KeysweepPackage).Output()
	if must(t, err); strings.Contains(string(packages), "slack-go") {
		t.Error("keysweep imports slack-go, which is for the rehearsal alone")
	}
}

func TestTheAuditAlertsOnceAndAgainWhenItIsMended(t *testing.T) {
	s := stagetest.Start(t)
	messages := make(chan string, 10)
	url, stop, err := loopback.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- string(body)
	}))
	must(t, err)
	defer stop()
	must(t, os.WriteFile(s.Path(stage.StateDir+"/webhook"), []byte(url), 0o600))
	for _, step := range []struct {
		on       gateway.Switch
		wantCode int
		want     string
	}{{gateway.Off, 0, ""}, {gateway.LoseRoles, 1, "denial-rise: infra-agent: 15 denials"}, {gateway.LoseRoles, 1, ""}, {gateway.Off, 0, "recovered"}} {
		must(t, s.SetSwitch(step.on))
		runWell(t, s, 0, "bin/traffic")
		runWell(t, s, step.wantCode, "bin/keysweep gateway audit "+stage.DecisionLog+" "+stage.ExecutionLog)
		got := ""
		for len(messages) > 0 {
			got += <-messages
		}
		if !strings.Contains(got, step.want) || (got == "") != (step.want == "") {
			t.Errorf("with the switch %s, the webhook got %q, want %q", step.on, got, step.want)
		}
	}
}
