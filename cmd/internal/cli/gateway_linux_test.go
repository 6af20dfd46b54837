package cli

import (
	"io"
	"net/http"
	"os"
	ossignal "os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestAPathThatBreaksLaterRaisesAnAlert(t *testing.T) {
	m := newMachine(t, "")
	token := m.plant(dotenv, "GATEWAY_TOKEN=<OPAQUE>\n")
	var stale atomic.Bool
	var deploys atomic.Int32
	gateway := m.Serve(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/deploy":
			deploys.Add(1)
			w.WriteHeader(http.StatusForbidden)
		case stale.Load():
			_, _ = io.WriteString(w, `{"series": [], "error": "invalid key `+token+`"}`)
		default:
			_, _ = io.WriteString(w, `{"series": [1]}`)
		}
	})
	m.has(m.run(2, "gateway", "check"), "no probes to run")
	m.has(m.run(2, "verify", "--probe"), "no probes to run")
	m.alerted("no probes to run")
	declare := func(pinned string) {
		m.Must(os.WriteFile(m.file("default-inventory.yaml"), []byte(`version: 1
gateway: {url: "`+gateway+`"}
agents:
  - name: bot
    user: agent
    `+acceptRoot+`
    headers: {Authorization: "Bearer ${GATEWAY_TOKEN}"}
    probes:
      - {name: metrics, http: {url: /query}, expect: {contains: series}}
      - {name: no-deploy, http: {method: POST, url: /deploy}, expect: denied}
    keys: [{name: GATEWAY_TOKEN, action: keep, reason: r, `+pinned+`}]`), 0o600))
	}
	declare("kind: secret")
	m.has(m.run(0, "gateway", "check"), "AGENT  PROBE", "metrics (no identity)  pass", "3 probes passed")
	m.has(m.run(0, "gateway", "check", "metrics", "--format", "json"), `"schema": "keysweep.probes/1"`, `"verdict": "clean"`, `"anonymous": true`)
	m.has(m.run(2, "gateway", "check", "metrix"), `no probe "metrix"`)
	if output := m.run(0, "verify", "--probe"); output != "" || deploys.Load() != 1 {
		t.Errorf("after %d denial probes, verify said: %s", deploys.Load(), output)
	}
	m.alerted("recovered")

	stale.Store(true)
	m.has(m.run(1, "verify", "--probe", "--metrics", "keysweep.prom"), "the gateway reported success, but the answer contains an error; it looks like a rejected key", "1 probe failed")
	m.alerted("probe metrics of bot: fail")
	metrics, _ := os.ReadFile(m.file("keysweep.prom"))
	m.has(string(metrics), `keysweep_failed_probes{sweep="usual"} 1`)
	m.silent() // a run with no probes neither sees it nor ends it
	m.run(1, "verify", "--probe")
	m.notAlerted()
	stale.Store(false)
	m.run(0, "verify", "--probe")
	m.alerted("recovered")

	declare("fingerprint: 0123456789abcdef")
	m.has(m.run(1, "gateway", "check"), "does not match the inventory, so it was not sent")
}

func TestASignalDuringAProbeIsNoFailureOfTheGateway(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		m, asked := newMachine(t, ""), make(chan bool, 1)
		gateway := m.Serve(func(_ http.ResponseWriter, r *http.Request) {
			asked <- true
			<-r.Context().Done()
		})
		inventory := "version: 1\nagents: [{name: bot, probes: [{name: p, http: {url: '" + gateway + "'}, expect: {contains: ok}}]}]"
		m.Must(os.WriteFile(m.file("default-inventory.yaml"), []byte(inventory), 0o600))
		// Else a child would inherit SIGHUP as ignored from a test that runs under nohup.
		ossignal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		var output strings.Builder
		verify := m.command("verify", "--probe", "--format", "json")
		verify.Stdout = &output
		m.Must(verify.Start())
		<-asked
		m.Must(verify.Process.Signal(signal))
		if _ = verify.Wait(); verify.ProcessState.ExitCode() != exitGaps {
			t.Errorf("after %v: %v", signal, verify.ProcessState)
		}
		m.has(output.String(), `"probes": []`, "the probes were interrupted")
		ossignal.Reset(syscall.SIGHUP)
	}
}
