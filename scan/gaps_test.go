package scan

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestAGapSaysWhyInAFixedWord(t *testing.T) {
	for _, c := range []struct{ name, path, content, want string }{
		{"a cut gzip file", "/srv/a.log.gz", "\x1f\x8b\x08\x00 and no more", gapcode.Damaged},
		{"a config too large to parse", "/srv/config.ini", strings.Repeat("a=b\n", limits.ParseSize/4+1), gapcode.NotParsed},
		{"folders too deep", "/srv" + strings.Repeat("/d", limits.FolderDepth+2) + "/f", "text", gapcode.Limit},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := fixture.New(t)
			h.Write(c.path, c.content)
			if got := sweepHost(t, h, func(o *Options) { o.Deep = true }).Gaps; len(got) != 1 || got[0].Code != c.want {
				t.Errorf("%.40s gives the gaps %+v, want one with the code %q", c.path, got, c.want)
			}
		})
	}
}

func TestASweepThatEndsEarlySaysWhatEndedIt(t *testing.T) {
	late, stop := context.WithDeadline(t.Context(), time.Time{})
	defer stop()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, ctx := range map[string]context.Context{gapcode.Timeout: late, gapcode.Interrupted: cancelled} {
		t.Run(want, func(t *testing.T) {
			result, err := Sweep(ctx, Options{FingerprintKey: testKey, Root: fixture.New(t).Root})
			if err != nil || len(result.Gaps) != 1 || result.Gaps[0].Code != want {
				t.Errorf("got %+v and the error %v, want one gap with the code %q", result, err, want)
			}
		})
	}
}
