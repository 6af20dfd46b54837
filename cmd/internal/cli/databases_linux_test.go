package cli

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/sqlitefile"
)

const transcripts = "/home/agent/.codex/thread_history_1.sqlite"

// "holder DATABASE connected DIR" has a database open, and reads no row. With "starter" it stands for a restart
// command: it notes in DIR each time that it runs, and whether the database still had a key then.
func init() {
	if filepath.Base(os.Args[0]) != "holder" || len(os.Args) != 4 {
		return
	}
	switch database, role, dir := os.Args[1], os.Args[2], os.Args[3]; role {
	case "connected":
		allowReaders()
		file, err := os.Open(database)
		if err != nil {
			panic(err)
		}
		fmt.Println("ready")
		_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		file.Close()
		os.Exit(0)
	case "starter":
		data, _ := os.ReadFile(database)
		starts, _ := os.ReadFile(filepath.Join(dir, "starts"))
		_ = os.WriteFile(filepath.Join(dir, "starts"), fmt.Appendf(starts, "scrubbed=%t\n", strings.Contains(string(data), "xxxxxxxx")), 0o600)
		os.Exit(0)
	}
}

// connected returns a machine whose agent has a transcript with a key open.
func connected(t *testing.T) (m *machine, pid int) {
	m = newMachine(t, deleteNotion)
	key := m.plant(dotenv, "NOTION_API_TOKEN=<OPAQUE>\n")
	sqlitefile.Run(t, m.Path(transcripts), `PRAGMA journal_mode=WAL; CREATE TABLE thread_items(item_json); INSERT INTO thread_items VALUES ('it is `+key+`')`)
	m.declareRestart("holder", m.Path(transcripts), "starter", m.work)
	return m, m.order(order{Args: []string{"holder", m.Path(transcripts), "connected", m.work}})
}

func (m *machine) starts() string {
	starts, _ := os.ReadFile(m.file("starts"))
	return string(starts)
}

func TestTheAgentIsStoppedForItsDatabaseAndStartedAfterwards(t *testing.T) {
	t.Parallel()
	m, agent := connected(t)
	bystander := m.order(order{Args: []string{"holder"}})
	m.run(0, "plan", "-o", "plan.json")
	// The plan outlasts a restart of the agent.
	m.order(order{End: agent})
	agent = m.order(order{Args: []string{"holder", m.Path(transcripts), "connected", m.work}})
	m.has(m.revokeNow(0, "plan.json"), "2. done      Stop bot", "3. done      Overwrite NOTION_API_TOKEN in the database", "4. done      Restart bot")
	if running(agent) || !running(bystander) || m.starts() != "scrubbed=true\n" {
		t.Fatalf("agent running: %v, bystander running: %v, starts: %q", running(agent), running(bystander), m.starts())
	}
	m.silent()
}

func TestTheAgentIsStartedEvenIfItsDatabaseCannotBeChanged(t *testing.T) {
	t.Parallel()
	m, _ := connected(t)
	sqlitefile.Run(t, m.Path(transcripts), `CREATE VIRTUAL TABLE words USING fts5(a, content='')`)
	m.has(m.revokeNow(1), "3. manual    Overwrite", "cannot rebuild a full-text index", "4. done      Restart bot", "incomplete: some steps must be done by hand")
}

func TestADatabaseThatAnotherAccountHasOpenIsByHand(t *testing.T) {
	t.Parallel()
	m, other := connected(t)
	m.Write("/etc/passwd", fmt.Sprintf("agent:x:70001:70001::/home/agent:/bin/sh\ndeploy:x:%d:%d::/home/deploy:/bin/sh\n", os.Getuid(), os.Getgid()))
	m.has(m.revokeNow(1), "manual    BY HAND: deal with NOTION_API_TOKEN in "+transcripts, fmt.Sprintf("cannot stop pid %d ", other))
	if !running(other) || m.starts() != "" {
		t.Fatal("it was signalled, or the agent was restarted")
	}
	m.order(order{End: other})
	m.revokeNow(0)
	m.silent()
}

func TestAProcessThatMayBeEitherAgentsIsNotStopped(t *testing.T) {
	t.Parallel()
	m, either := connected(t)
	inventory, err := os.ReadFile(m.file("default-inventory.yaml"))
	m.Must(err)
	m.Must(os.WriteFile(m.file("default-inventory.yaml"), []byte(strings.TrimSuffix(string(inventory), "]")+", {name: coder, user: agent, "+acceptRoot+"}]"), 0o600))
	m.has(m.revokeNow(1), fmt.Sprintf("cannot stop pid %d ", either))
	if !running(either) || m.starts() != "" {
		t.Fatal("it was signalled, or an agent was restarted")
	}
}
