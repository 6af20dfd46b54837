package stage_test

import (
	"slices"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/gateway"
	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/examples/internal/upstream"
)

// outcomes has each probe's reason for failing, or else its result. The call with no identity is "anonymous".
type outcomes map[string]string

func check(t *testing.T, s *stage.Stage, wantCode int, probes ...string) outcomes {
	t.Helper()
	var report struct {
		Probes []struct {
			Name, Result, Reason string
			Anonymous            bool
		}
	}
	result, err := s.Report(t.Context(), &report, slices.Concat([]string{"bin/keysweep", "gateway", "check", "-i", stage.Inventory}, probes)...)
	if must(t, err); result.Code != wantCode {
		t.Errorf("gateway check exited with %d, want %d:\n%s", result.Code, wantCode, result.Output)
	}
	got := outcomes{}
	for _, p := range report.Probes {
		if p.Anonymous {
			p.Name = "anonymous"
		}
		if got[p.Name] = p.Result; p.Result == "fail" {
			got[p.Name] = p.Reason
		}
	}
	return got
}

func TestASoundGatewayPassesAndNothingRiskyRuns(t *testing.T) {
	s := stagetest.Start(t)
	got := check(t, s, 0)
	for _, name := range []string{"metrics", "tickets", "through-agent", "no-deploy", "wrong-role", "no-requester", "forged-requester", "anonymous"} {
		if got[name] != "pass" {
			t.Errorf("%s: %q", name, got[name])
		}
	}
	for path, want := range map[string]int{upstream.QueryMetrics: 1, upstream.ListTickets: 2, upstream.CloseTicket: 0, upstream.Deploy: 0} {
		if calls := s.Upstream.Calls(path); len(calls) != want {
			t.Errorf("%s got %d calls, want %d", path, len(calls), want)
		}
	}
}

// caught has, for each switch, the probes to make and what must come of them.
var caught = map[gateway.Switch]outcomes{
	gateway.StaleKey:      {"metrics": "wrapped-error", "through-agent": "wrapped-error"},
	gateway.ToolError:     {"metrics": "tool-error", "through-agent": "command-failed"},
	gateway.Empty:         {"metrics": "empty"},
	gateway.InputRequired: {"metrics": "input-required"},
	gateway.Oversized:     {"metrics": "too-large"},
	gateway.LoginPage:     {"metrics": "login-page", "no-deploy": "login-page"},
	gateway.Redirect:      {"metrics": "redirect", "no-deploy": "redirect"},
	gateway.Hang:          {"no-deploy": "timeout"},
	gateway.Outage:        {"metrics": "outage", "no-deploy": "outage"},
	gateway.Anonymous:     {"metrics": "pass", "anonymous": "not-denied"},
	gateway.AllowRisky:    {"no-deploy": "not-denied", "wrong-role": "pass"},
	gateway.IgnoreRole:    {"wrong-role": "not-denied", "no-requester": "pass"},
	gateway.AssumePerson:  {"no-requester": "not-denied", "forged-requester": "pass"},
	gateway.TrustUnsigned: {"forged-requester": "not-denied", "unsigned-requester": "not-denied", "no-requester": "pass"},
}

func TestEachSwitchIsCaught(t *testing.T) {
	s := stagetest.Start(t)
	edit(t, s, stage.Inventory, "    probes:\n", `    probes:
      - {name: unsigned-requester, headers: {X-Requester: alice}, tool: close_ticket, arguments: {ticket: 101, dry_run: true}, expect: denied}
`)
	for _, sw := range gateway.Switches {
		if sw.Name == gateway.Off || caught[sw.Name] == nil && audited[sw.Name] != nil {
			continue
		}
		t.Run(string(sw.Name), func(t *testing.T) {
			want := caught[sw.Name]
			if len(want) == 0 {
				t.Fatal("nothing says how this switch is caught")
			}
			if sw.Name == gateway.Hang {
				edit(t, s, stage.Inventory, "\ngateway:\n", "\ngateway:\n  timeout: 2s\n")
				defer edit(t, s, stage.Inventory, "  timeout: 2s\n", "")
			}
			var probes []string
			for name := range want {
				if name != "anonymous" {
					probes = append(probes, name)
				}
			}
			must(t, s.SetSwitch(sw.Name))
			got := check(t, s, 1, probes...)
			for name := range want {
				if got[name] != want[name] {
					t.Errorf("%s: got %q, want %q", name, got[name], want[name])
				}
			}
		})
	}
	// Each probe that was let through ran its write once, and was not repeated.
	for path, want := range map[string]int{upstream.Deploy: 1, upstream.CloseTicket: 4} {
		if calls := s.Upstream.Calls(path); len(calls) != want {
			t.Errorf("%s got %d calls, want %d", path, len(calls), want)
		}
	}
}
