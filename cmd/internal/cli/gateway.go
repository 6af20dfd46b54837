package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/gateway"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/text/display"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/reports"
)

func newGatewayCommand(shared *sharedFlags) *cobra.Command {
	s := &sweeper{sharedFlags: shared}
	check := &cobra.Command{
		Use:   "check [PROBE...]",
		Short: "Prove that each agent can reach its services through the gateway",
		Long: `Run the probes that the inventory lists, or only those named. Each probe is a real
call through the gateway, made with the agent's own identity. One harmless call is
then repeated with no identity, and the gateway must refuse it.

Take care with a denial probe ("expect: denied"): if the gateway fails to deny the
call, the tool really runs.`,
		Example: `  sudo keysweep gateway check
  sudo keysweep gateway check --agent infra-agent datadog`,
		RunE: s.checkGateway,
	}
	s.registerForReports(check)
	registerDebug(check)
	cmd := &cobra.Command{
		Use: "gateway", Short: "Point an agent at the MCP gateway, test it with real calls, list its tools, or read its logs", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New(`did you mean "keysweep gateway check"?`) },
	}
	cmd.AddCommand(check, newGatewayConnectCommand(shared), newGatewayToolsCommand(shared), newGatewayAuditCommand(shared))
	return cmd
}

// A probeReport is what gateway check prints as JSON.
type probeReport struct {
	Schema  string            `json:"schema"`
	Host    string            `json:"host"`
	Verdict inventory.Verdict `json:"verdict"`
	Started time.Time         `json:"started"`
	Probes  []inventory.Probe `json:"probes"`
}

func (s *sweeper) checkGateway(cmd *cobra.Command, names []string) error {
	if err := s.prepare(cmd); err != nil {
		return err
	}
	inv, err := s.loadInventory()
	if err != nil {
		return err
	}
	agents, err := s.agentsToProbe(inv, names)
	if err != nil {
		return err
	}
	out, err := s.openOutput(s.rules)
	if err != nil {
		return err
	}
	defer out.discard()
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	report := probeReport{Schema: "keysweep.probes/1", Host: s.host(), Started: time.Now().UTC().Truncate(time.Second)}
	checker, err := s.newChecker(ctx, cmd, inv, agents)
	if err != nil {
		return err
	}
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	report.Probes = checker.Check(ctx, agents)
	report.Verdict = gateway.Verdict(inventory.Clean, report.Probes)
	return exitFor(report.Verdict, out.write(func(w io.Writer) error {
		if s.format == "json" {
			return display.JSON(w, report)
		}
		return reports.ProbeTable(w, report.Probes, reports.TableOptions{Width: out.width(), Color: out.color()})
	}))
}

// agentsToProbe narrows by --agent and by names. Having nothing to probe is an error, as it would prove nothing.
func (f *sharedFlags) agentsToProbe(inv *inventory.Inventory, names []string) (agents []declared.Agent, err error) {
	if inv == nil {
		return nil, withHint(errors.New("there is no inventory, so there are no probes to run"), "give one with -i, or put it at "+defaultInventory)
	}
	known := map[string]bool{}
	for _, agent := range settingsOf(inv).Agents {
		if f.agent != "" && agent.Name != f.agent {
			continue
		}
		agent.Probes = slices.DeleteFunc(agent.Probes, func(p declared.Probe) bool {
			known[p.Name] = true
			return len(names) > 0 && !slices.Contains(names, p.Name)
		})
		agents = append(agents, agent)
	}
	for _, name := range names {
		if !known[name] {
			return nil, fmt.Errorf(`there is no probe %q; check its name under "probes:" in the inventory`, name)
		}
	}
	if len(known) == 0 {
		return nil, withHint(errors.New("there are no probes to run"), `"keysweep triage" writes one for each key that moves, and "keysweep help inventory" shows their form`)
	}
	return agents, nil
}

// keptOrEnvironment goes by the table of all agents, as they may share an identity.
func keptOrEnvironment(seen *inventory.Sweep) func(agent, name string) (secret.Value, error) {
	return gateway.KeptOrEnvironment(seen.Diff(inventory.DiffOptions{}).Keys, seen.Values)
}
