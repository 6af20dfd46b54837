package scan

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestAPipeIsNeverOpened(t *testing.T) {
	h := fixture.New(t)
	pipe := h.Path("/home/agent/.env")
	h.Must(unix.Mkfifo(pipe, 0o600))
	h.Link("/home/agent/to-pipe.env", ".env")
	h.Link("/home/agent/loop", "loop")
	h.Link("/home/agent/here", ".")
	h.Write("/home/agent/.bashrc", "source ~/.env")
	written := make(chan error)
	go func() { written <- os.WriteFile(pipe, []byte("still here"), 0) }()
	result := sweepHost(t, h)
	result.only()
	result.noGaps()
	if data, err := os.ReadFile(pipe); err != nil || <-written != nil || string(data) != "still here" || result.skipped(skippedSpecial) != 2 {
		t.Errorf("the writer was disturbed: %q, %v; skipped %+v", data, err, result.Coverage.Skipped)
	}
}

func TestASparseFileCostsOnlyWhatItHolds(t *testing.T) {
	h := fixture.New(t)
	token := mint.GitHub()
	file, err := os.Create(h.Path("/home/agent/disk.log"))
	h.Must(err)
	_, err = file.WriteAt([]byte(token), 10<<30)
	h.Must(err)
	h.Must(file.Truncate(20 << 30))
	h.Must(file.Close())
	result := sweepHost(t, h)
	if result.only(token); result.Coverage.Bytes > 64<<20 {
		t.Errorf("read %d bytes", result.Coverage.Bytes)
	}
}

func TestASweepThatIsCutShortHasAGap(t *testing.T) {
	h := fixture.New(t)
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	result, err := Sweep(ctx, Options{FingerprintKey: testKey, Root: h.Root})
	if err != nil || len(result.Gaps) != 1 || !strings.Contains(result.Gaps[0].Reason, "time limit") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestWhatIsPassedOverIsStated(t *testing.T) {
	h := fixture.New(t)
	h.Plant("/home/agent/a/node_modules/b/.env", "X=<GH>")
	h.Plant("/home/agent/.venv/lib/python3.12/site-packages/c.py", "X='<GH>'")
	h.Plant("/root/state/note", "<GH>")
	own := h.Plant("/home/agent/vendor/acme.env", "X=<GH>")
	result := sweepHost(t, h, func(o *Options) { o.StateDir = h.Path("/root/state") })
	result.only(own...)
	if result.skipped(skippedDiscovery) != 2 || result.skipped(skippedState) != 1 ||
		!slices.Contains(result.Coverage.NotCovered, "processes") {
		t.Errorf("coverage: %+v", result.Coverage)
	}
}
