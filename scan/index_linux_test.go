package scan

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/host/procs"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/rules"
)

type indexedHost struct {
	*fixture.Host
	t     *testing.T
	state string
}

func newIndexedHost(t *testing.T) *indexedHost {
	h := &indexedHost{fixture.New(t), t, t.TempDir()}
	root, err := hostfs.New(h.Root)
	h.Must(err)
	defer func() { h.Must(root.Close()) }()
	top, err := root.Open("/")
	h.Must(err)
	defer top.Close()
	if top.Stamping() != hostfs.Stamped {
		t.Skip("the files of the temporary folder are never indexed; set TMPDIR to one on a disk")
	}
	return h
}

func (h *indexedHost) indexed(o *Options) { o.StateDir = h.state }

// settle waits until what has been written is old enough for the index.
func settle() { time.Sleep(clockTick + 10*time.Millisecond) }

func (h *indexedHost) sweep(adjust ...func(*Options)) swept {
	h.t.Helper()
	settle()
	return sweepHost(h.t, h.Host, append(adjust, h.indexed)...)
}

func (s swept) wantRead(files int, why string) {
	s.t.Helper()
	if got := s.Coverage.Files - s.Coverage.Index.UnchangedFiles; got != files {
		s.t.Errorf("%s: %d of %d files were read, want %d", why, got, s.Coverage.Files, files)
	}
}

func (s swept) wantAllRead(why string) {
	s.t.Helper()
	s.wantRead(s.Coverage.Files, why)
}

func retired(values ...string) func(*Options) {
	return func(o *Options) {
		for _, value := range values {
			declared.GuideOf(o).Traces = append(declared.GuideOf(o).Traces, rules.Trace(testKey, secret.New(value)))
		}
	}
}

func (h *indexedHost) file() string {
	names, _ := filepath.Glob(filepath.Join(h.state, "index-*"))
	if len(names) != 1 {
		h.t.Fatalf("the state folder has the indexes %q, want one", names)
	}
	return names[0]
}

func TestARepeatReadsOnlyWhatHasChangedOrHoldsAKey(t *testing.T) {
	h := newIndexedHost(t)
	key := h.Plant("/home/agent/.env", "API_TOKEN=<OPAQUE>\n")[0]
	for _, name := range []string{"/home/agent/notes.txt", "/data/a.txt", "/home/agent/node_modules/a/index.js"} {
		h.Write(name, "nothing here\n")
	}
	first := h.sweep()
	first.wantAllRead("at first")
	repeat := h.sweep()
	repeat.wantRead(1, "with nothing changed")
	if use := repeat.Coverage.Index; use.State != "used" || repeat.Coverage.Files != first.Coverage.Files || repeat.Coverage.Bytes != first.Coverage.Bytes || !use.OldestRead.Equal(first.Started) {
		t.Errorf("the repeat covers %+v with %+v, and the first sweep %+v at %v", repeat.Coverage, use, first.Coverage, first.Started)
	}
	h.Write("/data/a.txt", "now "+key+"\n")
	changed := h.sweep()
	changed.wantRead(2, "after one write")
	changed.at(key, "/data/a.txt")
	if deep := h.sweep(func(o *Options) { o.Deep = true }); deep.Coverage.Index != nil {
		t.Errorf("a deep sweep used the index: %+v", deep.Coverage.Index)
	}
}

func TestAnEntryHoldsOnlyForWhatItWasSearchedWith(t *testing.T) {
	value := mint.Opaque(32)
	for name, adjust := range map[string]func(*Options){
		"a retired key":          retired(value),
		"a declared fingerprint": func(o *Options) { declared.GuideOf(o).Fingerprints = []string{fingerprintOf(value)} },
		"a declared name":        func(o *Options) { declared.GuideOf(o).Names = []string{"COLOUR"} },
		"a new rule":             func(o *Options) { o.Rules = []rules.Rule{{Kind: "colour", Pattern: `COLOUR=(\w{32})`}} },
	} {
		t.Run(name, func(t *testing.T) {
			h := newIndexedHost(t)
			h.Write("/data/app/.env", "COLOUR="+value+"\n")
			h.Write("/home/agent/node_modules/a/index.js", "// "+value+"\n")
			h.sweep(retired(mint.Opaque(32))).only()
			result := h.sweep(adjust)
			result.at(value, "/data/app/.env")
			result.at(value, "/home/agent/node_modules/a/index.js")
		})
	}
}

func TestANewNameLeadsBackOnlyToFilesWithSettings(t *testing.T) {
	h := newIndexedHost(t)
	h.Write("/data/notes.txt", "nothing here\n")
	for _, name := range []string{"/data/app/.env", "/home/agent/node_modules/a/.env"} {
		h.Write(name, "COLOUR=green\n")
	}
	key := mint.Opaque(32)
	h.sweep(retired(key))
	h.sweep(retired(key), func(o *Options) { declared.GuideOf(o).Names = []string{"FLAVOUR"} }).wantRead(1, "with a new name")
}

func TestAValueThatWasSearchedForCostsNothingWhenItReturnsOrIsRetired(t *testing.T) {
	h := newIndexedHost(t)
	key := "K" + mint.Opaque(31)
	h.Write("/data/a.txt", "nothing here\n")
	h.Write("/home/agent/.env", "API_TOKEN="+key+"\n")
	h.sweep()
	h.Must(os.Remove(h.Path("/home/agent/.env")))
	h.sweep().wantRead(0, "without the key")
	h.sweep(retired(key)).wantRead(0, "with the key in the ledger")
	h.Write("/home/agent/.env", "API_TOKEN="+key+"\n")
	h.sweep().wantRead(1, "with the key back")
}

const login = "/home/agent/.env"

func TestTheNewValueOfARotatingLoginIsSearchedForOnlyInNewFiles(t *testing.T) {
	h := newIndexedHost(t)
	h.Write("/data/a.txt", "nothing here\n")
	h.Plant(login, "API_TOKEN=<OPAQUE>\n")
	h.sweep(rotating)
	for i := range 45 { // more often than the index has room for searches
		token := h.Plant(login, "API_TOKEN=<OPAQUE>\n")[0]
		h.Write("/data/leak.txt", "it printed "+token+"\n")
		h.Write(fmt.Sprintf("/data/%d.txt", i), "nothing here\n")
		result := h.sweep(rotating)
		result.wantRead(3, fmt.Sprint("after rotation ", i))
		result.at(token, "/data/leak.txt")
	}
	h.sweep(rotating).wantRead(2, "between rotations")
}

func rotating(o *Options) {
	declared.GuideOf(o).Rotates = func(place declared.Place, _ string) bool { return place.Path == login }
}

func TestAnOldValueThatIsPutInARotatingLoginIsNotExemptForLong(t *testing.T) {
	const log = "/data/run.log"
	for name, after := range map[string]func(h *indexedHost, old string) swept{
		"it is retired":            func(h *indexedHost, old string) swept { return h.sweep(rotating, retired(old)) },
		"its entry stops rotating": func(h *indexedHost, _ string) swept { return h.sweep() },
		"the file is read afresh": func(h *indexedHost, _ string) swept {
			h.Must(os.Chmod(h.Path(log), 0o600))
			return h.sweep(rotating)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h, old := newIndexedHost(t), mint.Opaque(32)
			h.Write(log, strings.Repeat("words\n", extract.ChunkSize/4)+"it printed "+old+"\n"+strings.Repeat("words\n", extract.ChunkSize/4))
			h.Plant(login, "API_TOKEN=<OPAQUE>\n")
			h.sweep(rotating)
			h.Write(login, "API_TOKEN="+old+"\n")
			h.sweep(rotating).wantRead(1, "at first")
			after(h, old).at(old, log)
		})
	}
}

func TestATokenThatRotatesDuringASweepIsFoundInWhatThatSweepReadLater(t *testing.T) {
	h, token := newIndexedHost(t), mint.Opaque(32)
	h.Plant(login, "API_TOKEN=<OPAQUE>\n")
	h.Write("/data/run.log", "nothing yet\n")
	h.Write("/opt/app/.envrc", "source_env /data/last.env\n") // followed once the login has been read
	h.sweep(rotating, func(o *Options) {
		o.Visited = func(name string, _ bool) {
			if name == "/data/last.env" {
				h.Write(login, "API_TOKEN="+token+"\n")
				h.Write("/data/run.log", "it printed "+token+"\n"+strings.Repeat("words\n", extract.ChunkSize/2))
			}
		}
	})
	h.sweep(rotating).at(token, "/data/run.log")
}

func TestASecondWriteThroughAMappingIsSeen(t *testing.T) {
	h := newIndexedHost(t)
	h.Write("/data/shared.bin", strings.Repeat(" ", 4096))
	file, err := os.OpenFile(h.Path("/data/shared.bin"), os.O_RDWR, 0)
	h.Must(err)
	memory, err := unix.Mmap(int(file.Fd()), 0, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	h.Must(err)
	h.Must(file.Close())
	copy(memory, "first")
	h.sweep().only()
	key := mint.GitHub()
	copy(memory[100:], key)
	h.Must(unix.Munmap(memory))
	h.sweep().only(key)
}

func TestMappingsAreThoseThatAreShared(t *testing.T) {
	h := fixture.New(t)
	ids := map[int]hostfs.ID{}
	for _, flags := range []int{unix.MAP_SHARED, unix.MAP_PRIVATE} {
		name := fmt.Sprint("/data/mapped ", flags)
		h.Write(name, "text")
		file, err := os.Open(h.Path(name))
		h.Must(err)
		memory, err := unix.Mmap(int(file.Fd()), 0, 4, unix.PROT_READ, flags)
		h.Must(err)
		h.Must(file.Close())
		defer func() { h.Must(unix.Munmap(memory)) }()
		ids[flags] = hostfs.IDOf(h.Path(name))
	}
	self := &procs.Process{PID: os.Getpid()}
	procs.Inspect(t.Context(), "/proc", "", self)
	mapped := (&procs.Table{ByPID: map[int]*procs.Process{self.PID: self}}).Mappings("/proc")
	if !mapped.Has(ids[unix.MAP_SHARED]) || mapped.Has(ids[unix.MAP_PRIVATE]) {
		t.Errorf("has the shared file: %v, and the private one: %v; want only the first", mapped.Has(ids[unix.MAP_SHARED]), mapped.Has(ids[unix.MAP_PRIVATE]))
	}
}

func TestAFileThatHasJustChangedIsNotIndexed(t *testing.T) {
	h := newIndexedHost(t)
	h.sweep()
	// It changes after the sweep has begun, and before it is read.
	h.sweep(func(o *Options) {
		o.Visited = func(name string, _ bool) {
			if name == "/etc" {
				h.Write("/data/a.txt", "nothing here\n")
			}
		}
	})
	h.sweep().wantRead(1, "next")
	h.sweep().wantRead(0, "then")
}

func TestFilesInMemoryAreNotIndexed(t *testing.T) {
	root, err := os.MkdirTemp("/dev/shm", "keysweep-test")
	if err != nil {
		t.Skip("there is no tmpfs to write to")
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	h := &indexedHost{fixture.New(t), t, t.TempDir()}
	h.Root = root
	h.Write("/data/a.txt", "nothing here\n")
	h.sweep()
	h.sweep().wantRead(1, "on tmpfs")
}

func TestADamagedIndexIsMadeAnew(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty": func([]byte) []byte { return nil }, "cut": func(data []byte) []byte { return data[:len(data)-5] },
		"one bit": func(data []byte) []byte { data[len(data)-20] ^= 1; return data },
	} {
		t.Run(name, func(t *testing.T) {
			h := newIndexedHost(t)
			h.sweep()
			data, err := os.ReadFile(h.file())
			h.Must(err)
			h.Must(os.WriteFile(h.file(), damage(data), 0o600))
			result := h.sweep()
			if result.wantAllRead("with a damaged index"); result.Coverage.Index.State != "damaged" {
				t.Errorf("the index is %+v, want it damaged", result.Coverage.Index)
			}
			h.sweep().wantRead(0, "after that")
		})
	}
}

func TestTheIndexShowsNoValueAndNoPath(t *testing.T) {
	h := newIndexedHost(t)
	key := mint.GitHub()
	h.Write("/data/"+key+"/notes-of-tuesday.txt", strings.Repeat("words\n", extract.ChunkSize)+key)
	h.sweep()
	data, err := os.ReadFile(h.file())
	h.Must(err)
	if fixture.Leaked(string(data), key) || bytes.Contains(data, []byte("tuesday")) || bytes.Contains(data, []byte(fingerprintOf(key))) {
		t.Error("the index shows a value, a path or a fingerprint")
	}
}

func TestASweepThatIsCutShortKeepsWhatItHasIndexed(t *testing.T) {
	h := newIndexedHost(t)
	h.Write("/home/agent/settings.json", "{}\n")
	h.Write("/home/agent/notes.txt", "nothing here\n")
	h.Write("/opt/app/settings.json", "{}\n")
	h.Write("/opt/app/.envrc", "source_env /data/last.env\n") // followed once the other configs have been read
	h.Write("/data/last.env", "A=1\n")
	settle()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cut, err := Sweep(ctx, Options{FingerprintKey: testKey, StateDir: h.state, Root: h.Root, Visited: func(name string, _ bool) {
		if name == "/data/last.env" {
			cancel()
		}
	}})
	h.Must(err)
	if unread := strings.Join(cut.Coverage.Unread, " "); !strings.Contains(unread, "/home") || !strings.Contains(unread, "/data") {
		t.Errorf("the unread folders are %q, want the home with a file that waited, and /data", unread)
	}
	if next := h.sweep(); next.Coverage.Index.UnchangedFiles < 2 {
		t.Errorf("the next sweep found %+v, want the two configs unchanged", next.Coverage.Index)
	}
}

func TestAFolderThatMovesWhileItsFilesWaitIsStillRead(t *testing.T) {
	h := fixture.New(t)
	key := h.Plant("/home/agent/a/notes.txt", "saw <GH>\n")[0]
	result := sweepHost(t, h, func(o *Options) {
		o.Visited = func(name string, _ bool) {
			if name == "/etc" {
				h.Must(os.Rename(h.Path("/home/agent/a"), h.Path("/home/agent/b")))
			}
		}
	})
	result.at(key, "/home/agent/b/notes.txt")
}
