package scan

import (
	"archive/zip"
	"crypto"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/packtest"
)

func TestAPackedCopySaysWhereItIs(t *testing.T) {
	key := mint.GitHub()
	id := packtest.ID(crypto.SHA1, "blob", key)
	for _, c := range []struct {
		name, path, content string
		want                Sighting
	}{
		{"a transcript", "/tmp/a.jsonl.zst", packtest.Zstd("\n" + key), Sighting{Role: places.Transcript, Line: 2, Encoding: "zstd", Packing: "zstd"}},
		{"a rotated log", "/tmp/syslog.2.xz", packtest.XZ(key), Sighting{Role: places.Log, Line: 1, Encoding: "xz", Packing: "xz"}},
		{"a zip in a tar", "/tmp/a", packtest.Tar("b", packtest.Zip(zip.Deflate, "c", key)), Sighting{Role: places.Backup, Line: 1, Field: "c", Encoding: "zip", Packing: "tar/zip", Member: "b!c"}},
		{"a git object", "/srv/r/.git/objects/ab/cd", packtest.Loose("blob", key), Sighting{Role: places.Backup, Line: 1, Field: "blob " + id[:12], Encoding: "git", Packing: "git", Member: "blob " + id}},
		{"a journal left by a crash", "/tmp/a.journal~", packtest.Journal(0, packtest.LZ4Field(key+strings.Repeat(" ", 600))), Sighting{Role: places.Log, Encoding: "journal", Packing: "journal"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := fixture.New(t)
			h.Write(c.path, c.content)
			for how, adjust := range map[string]func(*Options){
				"a sweep":                 func(*Options) {},
				"a look after it's grown": func(o *Options) { o.Changes = &Changes{Paths: []string{c.path}, From: map[string]int64{c.path: 20}} },
			} {
				result := sweepHost(t, h, adjust)
				result.noGaps()
				got, want := result.at(key, c.path), c.want
				if got.Role != want.Role || got.Line != want.Line || got.Field != want.Field || got.Encoding != want.Encoding || got.Packing != want.Packing || got.Member != want.Member {
					t.Errorf("%s of %s: got %+v, want %+v", how, c.path, got, want)
				}
			}
		})
	}
}

func TestGitObjectsGiveOnlyShapesAndKnownValues(t *testing.T) {
	h := fixture.New(t)
	known := h.Plant("/home/agent/.env", "A_TOKEN=<OPAQUE>")[0]
	shaped := mint.GitHub()
	flood, _ := fixture.Fill(strings.Repeat("B_TOKEN=<OPAQUE>\n", limits.Values+1) + "C_TOKEN=" + mint.Opaque(2*limits.ValueSize))
	h.Write("/srv/object", packtest.Loose("blob", flood+"\n"+known+"\n"+shaped))
	result := sweepHost(t, h)
	result.only(known, shaped)
	result.at(known, "/srv/object")
	result.noGaps()
}

func TestALargeProgramInAnArchiveIsSkipped(t *testing.T) {
	h := fixture.New(t)
	h.Write("/srv/a", packtest.Gzip(packtest.Tar("program", "\x7fELF"+strings.Repeat("\x00", limits.MediaSize)+mint.GitHub())))
	result := sweepHost(t, h)
	if result.only(); result.skipped(places.Programs) != 1 {
		t.Errorf("got the skips %+v, want one of %s", result.Coverage.Skipped, places.Programs)
	}
}

func TestALargeFileThatOnlyStartsLikeAnArchiveIsRead(t *testing.T) {
	h := fixture.New(t)
	key := h.Plant("/srv/a", "BZh9"+strings.Repeat(" ", limits.MediaSize)+"<GH>")[0]
	result := sweepHost(t, h)
	result.only(key)
	result.noGaps()
}

func TestAKeyThatADeltaCompletesIsFoundInEachLaterObject(t *testing.T) {
	h := fixture.New(t)
	known, shaped := h.Plant("/home/agent/.env", "A_TOKEN=<OPAQUE>")[0], mint.GitHub()
	pack := &packtest.Pack{Hash: crypto.SHA1}
	for _, key := range []string{known, shaped} {
		base := strings.Repeat("a line of plain words\n", 5000) + key[:10]
		completed := pack.OnOffset(pack.Blob(base), packtest.Delta(len(base), 1, key[10:]+"\n"))
		pack.OnOffset(completed, packtest.Delta(len(base)+len(key[10:])+1, 1, "one more\n"))
	}
	h.Write("/srv/pack", pack.String())
	result := sweepHost(t, h)
	result.only(known, shaped)
	for _, key := range []string{known, shaped} {
		if got := slices.DeleteFunc(result.key(key).Sightings, func(s Sighting) bool { return s.Member == "" }); len(got) != 2 {
			t.Errorf("got a key in %d objects, want the one that completes it and the next", len(got))
		}
	}
}
