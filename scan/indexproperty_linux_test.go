package scan

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/internal/testkit/packtest"
	"github.com/keysweep/keysweep/rules"
)

var indexHistories = flag.Int("index.histories", 4, "how many seeded histories of a machine the index is tried on")

// A history is a machine that is changed at random between sweeps.
type history struct {
	*indexedHost
	random *rand.Rand
	// Only the rules find a shaped key; the second may be the login's. A plain one is found once a config names it, or the ledger has it.
	shaped, plain []string
	guide         declared.Guide
}

var historyFiles = []string{
	"/home/agent/notes.txt", "/home/agent/app/.env", "/home/agent/app/settings.json", "/home/agent/app/main.c", "/home/agent/app/logs/run.log",
	"/home/agent/.codex/sessions/a.jsonl", "/home/agent/app/node_modules/lib/index.js", "/data/export.txt", "/data/old/backup.zip", "/var/log/app.log",
	"/opt/tool",
}

func pick[T any](h *history, from []T) T { return from[h.random.IntN(len(from))] }

// line is mostly harmless.
func (h *history) line() string {
	switch value := pick(h, h.plain); h.random.IntN(9) {
	case 0:
		return "saw " + pick(h, h.shaped) + "\n"
	case 1:
		return "SERVICE_TOKEN=" + value + "\n"
	case 2, 3:
		return "it printed " + value + " twice\n"
	case 4:
		return "BUILD_FLAVOUR=vanilla\n"
	}
	return fmt.Sprintf("line %d of nothing\n", h.random.IntN(1000))
}

func (h *history) content(name string) string {
	padding := func() string { return strings.Repeat("some more words\n", h.random.IntN(2*extract.ChunkSize/16)) }
	switch {
	case strings.HasSuffix(name, ".zip"):
		return packtest.Zip(zip.Store, "a.txt", h.line(), "b.txt", strings.Repeat("filler\n", smallestInParts/4), "c.env", h.line(), "d.txt", h.line())
	case name == "/opt/tool":
		return "\x7fELF" + padding()
	case strings.Contains(name, ".log") || strings.HasSuffix(name, ".jsonl"):
		return padding() + h.line() + padding() + h.line() + padding()
	}
	return h.line() + strings.Repeat("\n", 200) // room to write in place
}

func (h *history) files() (names []string) {
	h.Must(filepath.WalkDir(h.Root, func(name string, entry fs.DirEntry, err error) error {
		if name = strings.TrimPrefix(name, h.Root); err == nil && entry.Type().IsRegular() && !strings.HasPrefix(name, "/etc/") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// change does one thing to the machine, or to what the sweep is told, and says what.
func (h *history) change() string {
	other := pick(h, historyFiles)
	name := pick(h, append(h.files(), other))
	before, err := os.Stat(h.Path(name))
	if err != nil {
		h.Write(name, h.content(name))
		return "create " + name
	}
	writeAt := func(offset int64) {
		file, err := os.OpenFile(h.Path(name), os.O_WRONLY, 0)
		h.Must(err)
		_, err = file.WriteAt([]byte("\n"+pick(h, []string{h.line(), "saw " + h.shaped[0] + " too\n"})), offset)
		h.Must(err)
		h.Must(file.Close())
	}
	switch h.random.IntN(14) {
	case 12, 13: // a rotating login's value is always new, and so the exception for those does not show
		h.shaped[1] = mint.Opaque(36)
		h.Write(login, "API_TOKEN="+h.shaped[1]+"\n")
		return "rotate the login"
	case 0:
		h.Write(other, h.content(other))
		return "write " + other
	case 1, 2:
		writeAt(before.Size())
		return "append to " + name
	case 3, 4: // at times across the edge of a chunk
		writeAt(min(pick(h, []int64{h.random.Int64N(before.Size() + 1), extract.ChunkSize + limits.Overlap - 20}), max(before.Size()-80, 0)))
		h.Must(os.Chtimes(h.Path(name), before.ModTime(), before.ModTime()))
		return "overwrite, and restore the times of, " + name
	case 5:
		writeAt(h.random.Int64N(before.Size() + 1))
		writeAt(before.Size() + 100)
		return "overwrite and append to " + name
	case 6:
		h.Must(os.Truncate(h.Path(name), h.random.Int64N(before.Size()+1)))
		return "truncate " + name
	case 7:
		h.Must(os.Rename(h.Path(name), h.Path(other)))
		return "rename " + name + " to " + other
	case 8:
		_ = os.Link(h.Path(name), h.Path(other+".copy")) // it may be there
		return "link " + name + " to " + other
	case 9:
		_ = os.Rename(h.Path(pick(h, []string{"/home/agent/app/node_modules", "/data/old", "/home/agent/app/logs"})), h.Path("/srv/"+fmt.Sprint(h.random.Int()))) // it may be gone
		return "move a folder"
	case 10:
		h.Must(os.Remove(h.Path(name)))
		return "remove " + name
	}
	value := secret.New(pick(h, h.plain))
	h.guide = pick(h, []declared.Guide{
		{}, {Names: []string{"BUILD_FLAVOUR"}}, {Traces: []string{rules.Trace(testKey, value)}}, {Fingerprints: []string{secret.Fingerprint(testKey, value)}},
	})
	return "declare something else"
}

func (h *history) guided(o *Options) {
	*declared.GuideOf(o) = h.guide
	rotating(o)
}

// cutShort ends a sweep after it has been to some folders.
func (h *history) cutShort() {
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	left := h.random.IntN(8)
	options := Options{FingerprintKey: testKey, StateDir: h.state, Root: h.Root, SkipMemory: true, Visited: func(_ string, folder bool) {
		if folder {
			if left--; left < 0 {
				cancel()
			}
		}
	}}
	h.guided(&options)
	_, err := Sweep(ctx, options)
	h.Must(err)
}

func rowsOf(s swept) string {
	text, _ := json.MarshalIndent([]any{s.Keys, s.Gaps, s.Coverage.Skipped, s.Coverage.Files}, "", " ")
	return string(text)
}

// checkEveryCopyIsListed does not rely on another sweep: a key that is found at all is found in each plain file that has it.
func (h *history) checkEveryCopyIsListed(result swept, steps []string) {
	for _, name := range h.files() {
		data, err := os.ReadFile(h.Path(name))
		h.Must(err)
		for _, value := range slices.Concat(h.shaped, h.plain) {
			key := result.key(value)
			if key.Fingerprint != "" && !bytes.HasPrefix(data, []byte("PK")) && !bytes.HasPrefix(data, []byte("\x7fELF")) && bytes.Contains(data, []byte(" "+value+" ")) &&
				!slices.ContainsFunc(key.Sightings, func(seen Sighting) bool { return seen.Path == name }) {
				h.t.Fatalf("a copy in %s is not listed, after %q", name, steps)
			}
		}
	}
}

func TestASweepGivesTheSameRowsWithTheIndexAsWithout(t *testing.T) {
	for seed := range uint64(*indexHistories) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := &history{indexedHost: newIndexedHost(t), random: rand.New(rand.NewPCG(seed, 0))}
			h.shaped, h.plain = []string{mint.GitHub(), mint.SlackBot()}, []string{mint.Opaque(32), mint.Opaque(40), mint.Opaque(16)}
			for _, name := range historyFiles {
				h.Write(name, h.content(name))
			}
			var steps []string
			unchanged := 0
			for range 20 {
				for range h.random.IntN(3) {
					steps = append(steps, h.change())
				}
				if h.random.IntN(4) > 0 { // else the changes are too new to be indexed
					settle()
				}
				if h.random.IntN(5) == 0 {
					h.cutShort()
					steps = append(steps, "a sweep that is cut short")
				}
				with, without := sweepHost(t, h.Host, h.guided, h.indexed), sweepHost(t, h.Host, h.guided)
				if steps = append(steps, "sweep"); rowsOf(with) != rowsOf(without) {
					t.Fatalf("after %q, the rows with the index are\n%s\nand without it\n%s", steps, rowsOf(with), rowsOf(without))
				}
				h.checkEveryCopyIsListed(with, steps)
				unchanged += with.Coverage.Index.UnchangedFiles
			}
			if unchanged == 0 {
				t.Error("the index spared no file, so nothing was compared")
			}
		})
	}
}
