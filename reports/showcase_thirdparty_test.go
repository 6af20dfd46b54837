//go:build thirdparty

package reports

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

// showcase is a fleet in the middle of its migration, compared with the week before. The manual has its picture.
func showcase(t testing.TB) *Fleet {
	declared := fmt.Sprintf(`agents:
  - name: infra-agent
    user: agent
    owner: platform
    keys:
      - {name: SLACK_BOT_TOKEN, action: keep, kind: slack-bot-token, reason: posts deploy notices, expires: %s}
      - {name: ANTHROPIC_API_KEY, action: keep, kind: anthropic-api-key, reason: runs the model, expires: %s}
      - {name: GITHUB_TOKEN, action: move}
      - {name: DD_API_KEY, action: delete}
  - name: support-bot
    user: deploy
    owner: support
    keys:
      - {name: HELPDESK_SLACK_TOKEN, action: keep, kind: slack-bot-token, reason: answers customers, expires: %s}
ignore: [{path: /srv/fixtures/**, reason: test data}]
`, inDays(120), inDays(18), inDays(-9))
	slack, github := mint.SlackBot(), "GITHUB_TOKEN="+mint.GitHub()+"\n"
	var earlier, later []*inventory.Report
	for i := range 5 {
		kept := "SLACK_BOT_TOKEN=" + slack + "\nANTHROPIC_API_KEY=" + mint.Anthropic("api03") + "\n"
		own := declared
		if i > 1 {
			own = strings.Replace(own, inDays(-9), inDays(170), 1)
		}
		m := newMachine(t, fmt.Sprintf("agent-%02d", i+1), own, "/home/agent/.env", kept+github+"DD_API_KEY="+mint.Hex(32), "/home/deploy/.env", "HELPDESK_SLACK_TOKEN="+slack)
		before := m.sweep()
		before.Started = before.Started.AddDate(0, 0, -7)
		if m.Write("/home/agent/.env", kept); i == 0 {
			m.Write("/home/agent/.env", kept+github)
			m.Write("/home/agent/.bash_history", "export SLACK_BOT_TOKEN="+slack+"\n")
			m.Plant("/home/deploy/.config/tool/.env", "NOTION_API_KEY=<OPAQUE>")
		} else if i == 2 {
			m.refuse("DD_API_KEY", time.Now().Add(-26*time.Hour))
		}
		now := m.sweep()
		now.Probes = []inventory.Probe{{Agent: "infra-agent", Name: "github", Result: inventory.Pass, Cause: "the gateway listed the repositories"}}
		earlier, later = append(earlier, before), append(later, now)
	}
	options := LoadOptions{Hosts: strings.Fields("agent-01 agent-02 agent-03 agent-04 agent-05 agent-06"), Since: []string{saveAll(t, earlier...)}}
	f, err := Load([]string{saveAll(t, later...), saveAudit(t, failingAudit("infra-agent"))}, options)
	must(t, err)
	return f
}
