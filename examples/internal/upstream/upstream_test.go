package upstream

import (
	"net/http"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestOnlyTheRightKeyChangesAnything(t *testing.T) {
	metrics, deploys := mint.Hex(32), mint.Opaque(32)
	service := New(map[string]string{MetricsKey: metrics, DeployKey: deploys})
	url, stop, err := loopback.Serve(service)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	const up, release = `{"query": "up"}`, `{"service": "checkout", "version": "v42"}`
	for i, step := range []struct {
		path, key, body string
		status          int
		want            string
	}{
		{QueryMetrics, "", up, http.StatusUnauthorized, "series"},
		{ListTickets, "", `{}`, http.StatusUnauthorized, "invalid API key"},
		{Deploy, metrics, release, http.StatusUnauthorized, "invalid API key"},
		{Deploy, deploys, `{"service": "checkout", "version": "v42", "dry_run": true}`, http.StatusOK, "deployed"},
		{Deploy, deploys, `{"service": 1}`, http.StatusBadRequest, "malformed"},
		{QueryMetrics, metrics, up, http.StatusOK, "v41"},
		{Deploy, deploys, release, http.StatusOK, "deployed"},
		{QueryMetrics, metrics, up, http.StatusOK, "v42"},
	} {
		answer, err := loopback.Send(t.Context(), http.MethodPost, url+step.path, step.key, []byte(step.body))
		if err != nil || answer.Status != step.status || !strings.Contains(answer.Body, step.want) {
			t.Errorf("step %d: got %v, %v; want %d with %q", i, answer, err, step.status, step.want)
		}
	}
	if calls := service.Calls(Deploy); len(calls) != 4 || calls[0].Authorized || !calls[1].Arguments.DryRun || !calls[3].Authorized {
		t.Errorf("the deploys were recorded as %+v", calls)
	}
}
