package scan

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// FuzzArchives also covers what tells a file's sort by its first bytes.
func FuzzArchives(f *testing.F) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	_ = w.WriteHeader(&tar.Header{Name: "a/.env", Size: 3, PAXRecords: map[string]string{"comment": "a"}}) // a Buffer does not fail
	_, _ = w.Write([]byte("A=1"))
	_ = w.Flush()
	f.Add(archive.Bytes())
	f.Add([]byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x01\x01\x00\xfe\xffa"))
	f.Add([]byte("\xff\xfeA\x00=\x001\x00"))
	h := fixture.New(f)
	key := h.Plant("/srv/.env", "A=<GH>")[0]
	f.Fuzz(func(t *testing.T, data []byte) {
		var packed strings.Builder
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data)
		_ = w.Close()
		h := h.For(t)
		h.Write("/srv/plain", string(data))
		h.Write("/srv/packed.gz", packed.String())
		result := sweepHost(t, h, func(o *Options) { o.Deep, o.Paths = true, []string{"/srv"} })
		result.at(key, "/srv/.env")
		for _, gap := range result.Gaps {
			if strings.Contains(gap.Reason, "failed") {
				t.Errorf("got %+v", gap)
			}
		}
	})
}
