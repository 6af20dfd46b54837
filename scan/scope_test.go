package scan

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

func TestEachPlaceIsSearchedForWhatItsKindCallsFor(t *testing.T) {
	const never, whenDeep, always = 0, 1, 2
	for _, c := range []struct {
		name, path, private string
		unknown, known      int
	}{
		{"a log", "/var/log/app.log", "", always, always},
		{"a backup", "/var/backups/env.bak", "", always, always},
		{"a volume", "/data/a/b/c/d/e/note", "", always, always},
		{"a local share", "/usr/local/share/note", "", always, always},
		{"a dependency tree", "/srv/app/node_modules/.cache/a/b.json", "", whenDeep, always},
		{"a package cache", "/var/cache/apt/archives/note", "", whenDeep, always},
		{"a runtime's own program", "/home/agent/.cache/copilot/pkg/1/index.js", "", whenDeep, always},
		{"an image that an agent can read", "/var/lib/docker/overlay2/1/diff/app/note", "", always, always},
		{"installed code in such an image", "/var/lib/docker/overlay2/1/diff/app/node_modules/a.js", "", whenDeep, always},
		{"an image that no agent can read", "/var/lib/docker/overlay2/1/diff/app/note", "/var/lib/docker", whenDeep, whenDeep},
		{"tables that no agent can read", "/var/lib/postgresql/17/main/base/1/2", "/var/lib/postgresql/17/main", whenDeep, whenDeep},
		{"the distribution", "/usr/share/doc/example", "", never, never},
		{"the distribution in an image", "/var/lib/docker/overlay2/1/diff/usr/lib/example", "", never, never},
	} {
		for _, isDeep := range []bool{false, true} {
			t.Run(fmt.Sprint(c.name, ", deep ", isDeep), func(t *testing.T) {
				h, unknown, removed := fixture.New(t), mint.GitHub(), mint.Opaque(30)
				h.Write("/var/lib/postgresql/17/main/PG_VERSION", "17")
				h.Write(c.path, unknown+" "+removed+"\n")
				if h.Must(os.Chmod(h.Root, 0o755)); c.private != "" {
					h.Must(os.Chmod(h.Path(c.private), 0o700))
				}
				result := sweepHost(t, h, func(o *Options) {
					o.Deep, declared.GuideOf(o).Readers = isDeep, []string{"80001"}
					declared.GuideOf(o).Traces = []string{rules.Trace(testKey, rules.NewValue(removed))}
				})
				result.noGaps()
				for value, when := range map[string]int{unknown: c.unknown, removed: c.known} {
					if got, want := len(result.key(value).Sightings) > 0, when == always || when == whenDeep && isDeep; got != want {
						t.Errorf("in %s, the key (known: %v) is found: %v, want %v", c.path, value == removed, got, want)
					}
				}
			})
		}
	}
}

func TestInstalledCodeIsSearchedForEachSortOfKnownKey(t *testing.T) {
	h, pinned, elsewhere := fixture.New(t), mint.Opaque(40), mint.GitHub()
	const name = "/srv/app/node_modules/a/.env"
	h.Write("/srv/note", elsewhere)
	h.Write(name, "A_TOKEN="+pinned+"\nB_TOKEN="+elsewhere+"\nTEST_TOKEN="+mint.GitHub()+"\n")
	h.Write("/srv/app/node_modules/a/damaged.gz", "\x1f\x8b\x08 and no more")
	result := sweepHost(t, h, func(o *Options) {
		declared.GuideOf(o).Fingerprints, declared.GuideOf(o).Revisit = []string{fingerprintOf(pinned)}, []string{name}
	})
	result.only(pinned, elsewhere)
	result.at(pinned, name)
	result.at(elsewhere, name)
	result.noGaps()
}

func TestASkippedPathIsReadOnlyWhenItIsGiven(t *testing.T) {
	h := fixture.New(t)
	h.Must(os.Chmod(h.Root, 0o755))
	inside, beside := h.Plant("/data/big/a/vars", "A=<GH>"), h.Plant("/data/bigger/note", "<GH>")
	h.Write("/root/.bashrc", "source /data/big/a/vars\n")
	h.Link("/root/link", "/data/big")
	h.Write("/data/private/note", "")
	h.Must(os.Chmod(h.Path("/data/private"), 0o700))
	h.Link("/data/turned", "/data/bigger")
	skip := func(o *Options) {
		declared.GuideOf(o).Skip, declared.GuideOf(o).Readers = []string{"/data/big", "/data/private", "/data/turned"}, []string{"80001"}
	}
	result := sweepHost(t, h, skip)
	result.only(beside...)
	if result.noGaps(); len(result.SkipReaders["/data/big"]) != 1 || len(result.SkipReaders["/data/private"]) != 0 {
		t.Errorf("the readers are %v, want one of /data/big and none of /data/private", result.SkipReaders)
	}
	sweepHost(t, h, skip, func(o *Options) { o.Paths = []string{"/data/big/a"} }).only(inside...)
}

func TestASweepThatIsCutShortNamesTheFoldersThatItHasNotRead(t *testing.T) {
	h := fixture.New(t)
	for _, name := range []string{"/home/agent/a", "/srv/app/b", "/var/lib/app/c/d", "/var/log/e", "/data/f/g", "/usr/share/h"} {
		h.Write(name, "text")
	}
	h.Must(os.Mkdir(h.Path("/opt"), 0o755))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := Sweep(ctx, Options{FingerprintKey: testKey, Root: h.Root, Visited: func(name string, _ bool) {
		if name == "/srv/app" {
			cancel()
		}
	}})
	h.Must(err)
	for folder, want := range map[string]bool{"/srv": true, "/var/lib/app": true, "/var/log/e": true, "/data": true, "/opt": false, "/usr/share": false, "/": false} {
		if got := slices.Contains(result.Coverage.Unread, folder); got != want {
			t.Errorf("cut short in /srv, the sweep calls %q unread; %s is among them: %v, want %v", result.Coverage.Unread, folder, got, want)
		}
	}
}

func TestAFileThatIsRenamedDuringTheWalkIsStillRead(t *testing.T) {
	h := fixture.New(t)
	h.Write("/srv/logs/a/first", "")
	key := h.Plant("/srv/logs/b.log", "<GH>")[0]
	var renamed bool
	sweepHost(t, h, func(o *Options) {
		o.Visited = func(name string, _ bool) {
			if name == "/srv/logs/a" && !renamed {
				time.Sleep(20 * time.Millisecond) // past the resolution of the file system's clock
				renamed = os.Rename(h.Path("/srv/logs/b.log"), h.Path("/srv/logs/b.log.1")) == nil
			}
		}
	}).at(key, "/srv/logs/b.log.1")
}

func TestARemovedKeyIsMaskedInThePathOfAGap(t *testing.T) {
	h, removed := fixture.New(t), mint.Opaque(16)
	h.Write("/data/"+removed+"/a.7z", "7z\xbc\xaf\x27\x1c and so on")
	result := sweepHost(t, h, func(o *Options) { declared.GuideOf(o).Traces = []string{rules.Trace(testKey, rules.NewValue(removed))} })
	if shown := fmt.Sprint(result.Result); len(result.Gaps) != 1 || strings.Contains(shown, removed) || len(result.key(removed).Sightings) != 1 {
		t.Errorf("a folder named after a removed key gives %s, want one gap and one sighting, with the name masked", shown)
	}
}

func TestACompressedFileThatEndsEarlyIsAGapOnlyOnceItIsClosed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is being written")
	}
	h, whole := fixture.New(t), zipped("a log\n")
	writer, err := os.Create(h.Path("/var/backups/a.gz"))
	h.Must(err)
	_, err = writer.WriteString(whole[:len(whole)-4])
	h.Must(err)
	sweepHost(t, h).noGaps()
	h.Must(writer.Close())
	if gaps := sweepHost(t, h).Gaps; len(gaps) != 1 {
		t.Errorf("once it is closed, the gaps are %+v, want one", gaps)
	}
}
