//go:build agents

package realagents

import (
	"bytes"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// copiesOf searches the host with none of keysweep's code: its files, the compressed blobs of its
// databases, git's objects, and each environment and command line. It returns the places of each value.
func (h *host) copiesOf(t *testing.T, values []string) map[string][]string {
	copies := map[string][]string{}
	search := func(place string, data []byte) {
		for _, value := range values {
			if bytes.Contains(data, []byte(value)) && !slices.Contains(copies[value], place) {
				copies[value] = append(copies[value], place)
			}
		}
	}
	h.For(t).Must(filepath.WalkDir(h.Root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // the agents are running
		case entry.IsDir() && entry.Name() == "objects":
			objects, _ := exec.Command("git", "--git-dir", filepath.Dir(name), "cat-file", "--batch", "--batch-all-objects").Output() // it may be no repository
			search(name, objects)
		case entry.Type().IsRegular():
			data, _ := os.ReadFile(name)
			if search(name, data); bytes.HasPrefix(data, []byte("SQLite format 3")) {
				search(name+" (a blob)", blobsOf(t, name))
			}
		}
		return nil
	}))
	search("a process", []byte(h.asRoot(t, 0, "cat /proc/[0-9]*/{environ,cmdline} || true")))
	return copies
}

var zstdBlob = regexp.MustCompile(`(?i)X'(28b52ffd[0-9a-f]+)'`)

// blobsOf dumps a copy of the database, so as to take no lock from its agent.
func blobsOf(t *testing.T, database string) (unpacked []byte) {
	copied := filepath.Join(t.TempDir(), "copy")
	for _, suffix := range []string{"", "-wal"} {
		if data, err := os.ReadFile(database + suffix); err == nil && os.WriteFile(copied+suffix, data, 0o600) != nil {
			t.Fatalf("cannot copy %s", database)
		}
	}
	dump, err := exec.Command("sqlite3", copied, ".dump").Output()
	if err != nil {
		t.Fatalf("sqlite3 %s .dump: %v", database, err)
	}
	for _, blob := range zstdBlob.FindAllSubmatch(dump, -1) {
		reader, err := zstd.NewReader(hex.NewDecoder(bytes.NewReader(blob[1])))
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(reader)
		if reader.Close(); err != nil {
			t.Errorf("a blob of %s does not open: %v", database, err)
		}
		unpacked = append(unpacked, text...)
	}
	return unpacked
}
