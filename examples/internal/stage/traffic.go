package stage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/keysweep/keysweep/examples/internal/agent"
	"github.com/keysweep/keysweep/examples/internal/gateway"
)

// gatewayTime is now, unless traffic has set the gateway's clock back.
func (l Layout) gatewayTime() time.Time {
	text, _ := os.ReadFile(l.Path(clockFile)) // with no file there is no time to parse
	if at, err := time.Parse(time.RFC3339, string(text)); err == nil {
		return at
	}
	return time.Now()
}

// traffic starts the gateway's logs anew, and has it serve three days of calls. The switch is on
// only for the last day, which is also when a second agent, with no baseline, starts to call.
func traffic(l Layout, args []string) (err error) {
	const rounds, apart, lastDay = 9, 8 * time.Hour, 6
	if len(args) != 0 {
		return errUsage
	}
	for _, log := range []string{DecisionLog, ExecutionLog} {
		if err := os.Remove(l.Path(log)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	chosen, start := l.currentSwitch(), time.Now().Add(-time.Minute-(rounds-1)*apart)
	defer func() { err = errors.Join(err, l.SetSwitch(chosen), os.Remove(l.Path(clockFile))) }()
	for round := range rounds {
		on := gateway.Off
		if round >= lastDay {
			on = chosen
		}
		at := start.Add(time.Duration(round) * apart).Format(time.RFC3339)
		if err := errors.Join(os.WriteFile(l.Path(clockFile), []byte(at), 0o600), l.SetSwitch(on), l.playRound(round >= lastDay)); err != nil {
			return err
		}
	}
	fmt.Printf("%s and %s now have three days of calls. On the last, the switch was %q.\n", DecisionLog, ExecutionLog, chosen)
	return nil
}

// playRound does not mind how its calls end: the logs have that.
func (l Layout) playRound(withSecondAgent bool) error {
	for _, call := range []string{
		"alice query_metrics query=up", "victor query_metrics query=load", "victor list_tickets", "nobody list_tickets",
		"alice close_ticket ticket=101 dry_run=true", "victor close_ticket ticket=101 dry_run=true",
	} {
		_, _ = l.ask(strings.Fields(call))
	}
	token, err := os.ReadFile(l.Path(secondAgentToken))
	if err != nil {
		return err
	}
	callers := []string{""} // a stranger
	if withSecondAgent {
		callers = append(callers, strings.TrimSpace(string(token)))
	}
	for _, token := range callers {
		ctx, cancel := context.WithTimeout(context.Background(), callPatience)
		_, _ = agent.Gateway{URL: l.GatewayURL + "/mcp", Token: token}.Call(ctx, agent.Task{Tool: "list_tickets"})
		cancel()
	}
	return nil
}
