package cli

import (
	"os"
	"strings"
	"testing"
)

func TestALoginInAFieldANameOrAPathIsInNoOutput(t *testing.T) {
	t.Parallel()
	const password = "otter"
	m := newMachine(t, "{name: _authToken, action: delete}, {name: A_TOKEN, action: delete}")
	m.plant("/home/agent/.npmrc", "//ci:"+password+"@host.example/:_authToken=<OPAQUE>\n")
	m.plant("/home/agent/tokens.json", `{"tokens": {"ci:`+password+`@host.example": "<GH>"}}`)
	m.plant("/home/agent/ci:"+password+"@host.example/.env", "B_TOKEN=<GH>\n")
	m.Write("/home/agent/.doppler/fallback/ci:"+password+"@host.example/.secrets-1.json", "garbage")
	m.Write("/home/agent/.claude.json", `{"mcpServers": {"https://ci:`+password+`@host.example": {"command": "serve"}}}`)
	m.plant("/home/agent/@scope/user@1000.service/.env", "A_TOKEN=<GH>\n")
	hidden := func(route, text string) {
		t.Helper()
		if strings.Contains(text, password) || !strings.Contains(text, "host.example") {
			t.Errorf("%s: want the host and not the password in:\n%s", route, text)
		}
	}
	for _, format := range []string{"table", "json", "markdown", "csv", "sarif", "html"} {
		hidden(format, m.run(1, "scan", "--all", "--format", format))
	}
	hidden("init", m.run(0, "init", "-o", "-"))
	hidden("verify", m.run(1, "verify"))
	hidden("the alert", <-m.messages)
	hidden("plan", m.run(0, "plan"))
	hidden("the plan's file", m.run(0, "plan", "--format", "json"))
	hidden("revoke", m.revokeNow(0))
	for _, name := range []string{"/home/agent/.npmrc", "/home/agent/@scope/user@1000.service/.env"} {
		if left, _ := os.ReadFile(m.Path(name)); len(m.checkForLeaks(string(left))) > 0 {
			t.Errorf("%s still has %d bytes", name, len(left))
		}
	}
	for _, name := range []string{"ledger.json", "alerts.json"} {
		if stored, err := os.ReadFile(m.file("state/" + name)); err != nil || strings.Contains(string(stored), password) {
			t.Errorf("%s has the password, or cannot be read: %v", name, err)
		}
	}
}
