package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
)

// gatewayLogs gives jq only the filter for denials and failures, with no join and no count.
func (b *bench) gatewayLogs() error {
	var tools []tool
	for _, size := range []int{100, 1000} {
		dir := b.path("logs", fmt.Sprint(size))
		if err := writeGatewayLogs(dir, size*megabyte); err != nil {
			return err
		}
		audit := []string{b.keysweep, "gateway", "audit", dir, "--window", "30d", "--state-dir", dir + ".state", "--format", "json"}
		if tools = append(tools, tool{label: fmt.Sprintf("keysweep, %d MB", size), argv: audit, check: checkAudit}); len(tools) == 1 {
			filter := `select(.decision == "denied" or .status >= 400) | .tool`
			tools = append(tools, tool{label: fmt.Sprintf("jq, %d MB", size), argv: []string{"jq", filter, dir + "/decisions.jsonl", dir + "/executions.jsonl"}})
		}
	}
	return b.compare("logs", tools...)
}

// writeGatewayLogs writes 50 calls a second by 20 agents for 50 people. The thousandth permit is never used.
func writeGatewayLogs(dir string, size int) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	decisionFile, err1 := os.Create(dir + "/decisions.jsonl")
	executionFile, err2 := os.Create(dir + "/executions.jsonl")
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	decisions, executions, random := bufio.NewWriter(decisionFile), bufio.NewWriter(executionFile), rand.New(rand.NewPCG(1, 1))
	start := time.Now().AddDate(0, 0, -20).UTC()
	for i, written := 0, 0; written < size; i++ {
		at, agent := start.Add(time.Duration(i/50)*time.Second).Format(time.RFC3339), random.IntN(20)
		call := fmt.Sprintf(`"tool":"tool_%d","call":"%032x","permit":"%016X"`, agent+random.IntN(10), random.Uint64(), random.Uint64())
		n, _ := fmt.Fprintf(decisions, `{"time":%q,"decision":"allowed","agent":"agent-%d","requester":"person-%d",%s}`+"\n", at, agent, random.IntN(50), call) // Flush has the error
		if written += n; i != 1000 {
			n, _ = fmt.Fprintf(executions, `{"time":%q,%s,"status":200}`+"\n", at, call)
			written += n
		}
	}
	return errors.Join(decisions.Flush(), executions.Flush(), decisionFile.Close(), executionFile.Close())
}

func checkAudit(output []byte) error {
	var result logaudit.Result
	if err := json.Unmarshal(output, &result); err != nil {
		return err
	}
	if len(result.Findings) != 1 || result.Findings[0].Kind != logaudit.NeverRan || result.Findings[0].Count != 1 {
		return fmt.Errorf("got %+v, want the one call that never ran", result.Findings)
	}
	return nil
}
