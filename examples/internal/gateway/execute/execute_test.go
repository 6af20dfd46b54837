package execute

import (
	"context"
	"crypto/ed25519"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/keysweep/keysweep/examples/internal/gateway/permit"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestOnlyAFreshUnusedPermitForTheExactCallRunsIt(t *testing.T) {
	h, now, key := fixture.New(t), time.Now(), mint.Opaque(32)
	var calls atomic.Int32
	echo := Route{KeyName: "KEY", URL: h.Serve(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		_, _ = io.WriteString(w, r.Header.Get("Authorization"))
	})}
	public, private, _ := ed25519.GenerateKey(nil)
	_, stranger, _ := ed25519.GenerateKey(nil)
	executor := Executor{
		Permits: permit.NewChecker(public),
		Keys:    func(context.Context) (map[string]string, error) { return map[string]string{"KEY": key}, nil },
		Routes:  map[string]Route{"deploy": echo, "destroy": echo},
		Log:     h.Path("log"),
	}
	call := permit.Call{Tool: "deploy", Arguments: `{"version":"v1"}`}
	good, _, _ := permit.Issue(private, call, now)
	forged, _, _ := permit.Issue(stranger, call, now)
	for i, try := range []struct {
		permit string
		call   permit.Call
		after  time.Duration
		want   string
	}{
		{"", call, 0, "no valid signature"},
		{forged, call, 0, "no valid signature"},
		{good, permit.Call{Tool: "destroy", Arguments: call.Arguments}, 0, "another call"},
		{good, permit.Call{Tool: call.Tool, Arguments: `{"version":"v2"}`}, 0, "another call"},
		{good, call, permit.Lifetime, "expired"},
		{good, call, 0, "Bearer [redacted]"},
		{good, call, 0, "has been used"},
		{good, call, permit.Lifetime - time.Second, "has been used"},
	} {
		answer, err := executor.Execute(t.Context(), try.permit, try.call, now.Add(try.after))
		if err != nil {
			answer.Body = err.Error()
		}
		if !strings.Contains(answer.Body, try.want) {
			t.Errorf("try %d gave %q, want %q", i, answer.Body, try.want)
		}
	}
	if calls.Load() != 1 {
		t.Errorf("the service got %d calls", calls.Load())
	}
}
