//go:build thirdparty

package gateway

import (
	"bufio"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// onLoopback keeps the server from listening on every interface, and has it print the port that it got.
const onLoopback = `const server = require("net").Server.prototype, listen = server.listen;
server.listen = function () { return listen.call(this, 0, "127.0.0.1", () => console.log("\nport " + this.address().port)) }`

func TestTheProtocolMakersServerOverEachTransport(t *testing.T) {
	h := fixture.New(t)
	program, err := exec.LookPath("mcp-server-everything")
	h.Must(err)
	program, err = filepath.EvalSymlinks(program)
	h.Must(err)
	h.Write("loopback.cjs", onLoopback)
	start := func(transport string) string {
		server := exec.CommandContext(t.Context(), "node", "--require", h.Path("loopback.cjs"), program, transport)
		server.Env = []string{"LANG=C"} // one of its tools returns its environment
		output, err := server.StdoutPipe()
		h.Must(err)
		h.Must(server.Start())
		t.Cleanup(func() { _ = server.Wait() })
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if port, ok := strings.CutPrefix(lines.Text(), "port "); ok {
				return "http://127.0.0.1:" + port
			}
		}
		t.Fatal("the server did not start")
		return ""
	}
	t.Setenv("DOPPLER_TOKEN", upstreamKey)
	for gateway, anonymous := range map[string]string{
		"url: '" + start("streamableHttp") + "/mcp'":      "not-denied",
		"url: '" + start("sse") + "/sse', transport: sse": "not-denied",
		"command: [node, '" + program + "', stdio]":       "skipped",
	} {
		expect(t, check(t, gateway, `probes: [
			{name: text, tool: echo, arguments: {message: hello}, expect: {pattern: '^Echo: hello$'}},
			{name: path, tool: get-structured-content, arguments: {location: Chicago}, expect: {path: $.temperature, pattern: '^\d+$'}},
			{name: environment, tool: get-env, expect: {contains: DOPPLER_TOKEN}},
			{name: arguments, tool: echo, expect: {contains: message}},
			{name: misspelt, tool: ecko, expect: denied},
			{name: allowed, tool: echo, arguments: {message: hello}, expect: denied},
			{name: slow, tool: trigger-long-running-operation, arguments: {duration: 60, steps: 1}, timeout: 2s, expect: {contains: completed}}]`),
			"pass pass unexpected-content tool-error unknown-tool not-denied timeout "+anonymous)
	}
}
