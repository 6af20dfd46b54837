package scan

import (
	"archive/tar"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/packtest"
	"github.com/keysweep/keysweep/rules"
)

func deep(o *Options) { o.Deep = true }

func zipped(text string) string { return packtest.Gzip(text + strings.Repeat("\n", 100)) }

func TestDeepReadsTheFilesInAnArchive(t *testing.T) {
	h := fixture.New(t)
	password, token := mint.Password(), mint.GitHub()
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	for name, content := range map[string]string{"agent/.netrc": "password " + password, "logs/a.log.gz": zipped(token)} {
		h.Must(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		h.Must(err)
	}
	h.Must(archive.Close())
	h.Write("/home/agent/b.tgz", zipped(packed.String())+"\x00\x00\x00\x00")
	for _, adjust := range []func(*Options){deep, func(o *Options) { declared.GuideOf(o).Revisit = []string{"/home/agent/b.tgz"} }} {
		result := sweepHost(t, h, adjust)
		result.only(password, token)
		if result.noGaps(); result.at(token, "/home/agent/b.tgz").Field != "logs/a.log.gz" {
			t.Errorf("got %+v", result.Keys)
		}
	}
}

func TestADamagedGzipFileGivesItsStartAndAGap(t *testing.T) {
	h := fixture.New(t)
	key := mint.GitHub()
	whole := zipped(key + "\n" + mint.Hex(100_000))
	h.Write("/tmp/cut.gz", whole[:len(whole)-1000])
	result := sweepHost(t, h, deep)
	if result.only(key); len(result.Gaps) != 1 || result.Gaps[0].Reason != "a damaged gzip file" {
		t.Errorf("gaps: %+v", result.Gaps)
	}
}

func TestTextWithTarsMarkIsNoArchive(t *testing.T) {
	h := fixture.New(t)
	key := h.Plant("/tmp/headers.js", strings.Repeat(" ", 256)+"'ustar\\x00'\n<GH>")[0]
	result := sweepHost(t, h, deep)
	result.only(key)
	result.noGaps()
}

func TestAFloodOfTokensDoesNotBuryARemovedKey(t *testing.T) {
	h := fixture.New(t)
	removed := mint.Opaque(32)
	h.Plant("/tmp/flood", strings.Repeat("<GH>\n", 1100)+removed)
	sweepHost(t, h, func(o *Options) { declared.GuideOf(o).Traces = []string{rules.Trace(testKey, rules.NewValue(removed))} }).at(removed, "/tmp/flood")
}

func TestAQuickLookReadsOnlyWhatChanged(t *testing.T) {
	h := fixture.New(t)
	h.Plant("/home/agent/.env", "X=<GH>")
	keys := slices.Concat(h.Plant("/tmp/new/a", "<GH>"), h.Plant("/tmp/large", "<GH|decoy>"+strings.Repeat(" ", 100)+"<GH>"))
	result := sweepHost(t, h, func(o *Options) {
		o.Changes = &Changes{Paths: []string{"/tmp/new", "/tmp/large", "/tmp/gone"}, From: map[string]int64{"/tmp/large": 50}}
	})
	result.only(keys...)
	if result.noGaps(); result.Coverage.Whole {
		t.Error("it passed for a whole sweep")
	}
}
