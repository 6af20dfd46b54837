package safewrite

import (
	"errors"
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

const (
	folder = "/home/agent"
	target = folder + "/.env"

	original = "KEPT=lantern\nGONE=walnut-tree-91\n"
	edited   = "KEPT=lantern\n"
	blanked  = "KEPT=lantern\nGONE=**************\n"
	added    = "ADDED=harbour\n"
)

var blank = []Patch{{int64(strings.Index(original, "walnut")), []byte("walnut-tree-91"), []byte("**************")}}

// operations are the changes to an open file, by name.
var operations = map[string]func(*File) error{
	"replace":   func(f *File) error { return f.Replace([]byte(original), []byte(edited)) },
	"remove":    func(f *File) error { return f.Remove([]byte(original)) },
	"overwrite": func(f *File) error { return f.Overwrite(blank) },
}

var replace, remove, overwrite = operations["replace"], operations["remove"], operations["overwrite"]

// A host is a made-up machine whose target holds the original.
type host struct {
	*fixture.Host
	t    *testing.T
	root *Root
}

func newHost(t *testing.T) *host {
	h := &host{Host: fixture.New(t), t: t}
	h.Write(target, original)
	h.openRoot()
	set(t, &grace, 0)
	return h
}

func (h *host) openRoot() {
	root, err := OpenRoot(h.Root)
	h.Must(err)
	h.root = root
	h.t.Cleanup(func() { _ = root.Close() })
}

func set[T any](t *testing.T, variable *T, value T) {
	before := *variable
	*variable = value
	t.Cleanup(func() { *variable = before })
}

// at has interfere run when an operation first reaches the step, which one must.
func (h *host) at(wanted step, interfere func()) {
	others, pending := reached, true
	set(h.t, &reached, func(now step) {
		others(now)
		if now == wanted && pending {
			pending = false
			interfere()
		}
	})
	h.t.Cleanup(func() {
		if pending {
			h.t.Errorf("never reached %q", wanted)
		}
	})
}

func (h *host) open(name string) *File {
	h.t.Helper()
	f, err := h.root.Open(name)
	h.Must(err)
	h.t.Cleanup(func() { _ = f.Close() })
	return f
}

func (h *host) read(name string) string {
	h.t.Helper()
	content, err := os.ReadFile(h.Path(name))
	h.Must(err)
	return string(content)
}

func (h *host) openForWriting() *os.File {
	file, err := os.OpenFile(h.Path(target), os.O_WRONLY|os.O_APPEND, 0)
	h.Must(err)
	h.t.Cleanup(func() { file.Close() })
	return file
}

func (h *host) finish(writer *os.File, text string) {
	_, err := writer.WriteString(text)
	h.Must(errors.Join(err, writer.Close()))
}

func (h *host) append(text string) { h.finish(h.openForWriting(), text) }

func (h *host) rename(from, to string) { h.Must(os.Rename(h.Path(from), h.Path(to))) }

// save writes as editors do, by renaming a new file over the old.
func (h *host) save(content string) {
	h.Write("/saved", content)
	h.rename("/saved", target)
}

// entries describes all that is in a folder.
func (h *host) entries(dir string) map[string]string {
	listed, err := os.ReadDir(h.Path(dir))
	h.Must(err)
	found := map[string]string{}
	for _, entry := range listed {
		switch name := entry.Name(); {
		case entry.IsDir():
			found[name] = "folder"
		case entry.Type().IsRegular():
			found[name] = h.read(path.Join(dir, name))
		default:
			found[name] = "link"
		}
	}
	return found
}

func (h *host) wantEntries(dir string, want map[string]string) {
	h.t.Helper()
	if got := h.entries(dir); !maps.Equal(got, want) {
		h.t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

// wantOnly checks the target, and that nothing lies beside it.
func (h *host) wantOnly(content string) {
	h.t.Helper()
	h.wantEntries(folder, map[string]string{".env": content})
}

func (h *host) wantError(err, want error) {
	h.t.Helper()
	if !errors.Is(err, want) {
		h.t.Errorf("got %v, want %v", err, want)
	}
	for _, private := range []string{"lantern", "walnut", "harbour", "agent"} {
		if err != nil && strings.Contains(err.Error(), private) {
			h.t.Errorf("the error quotes %q: %v", private, err)
		}
	}
}

func (h *host) wantConflict(err error, atPath, aside string) {
	h.t.Helper()
	conflict, ok := errors.AsType[*ConflictError](err)
	if !ok {
		h.t.Fatalf("got %v, want a conflict", err)
	}
	h.wantEntries(folder, map[string]string{".env": atPath, conflict.Aside: aside})
}

// stagePath returns the one stage beside the target.
func (h *host) stagePath() string {
	for name := range h.entries(folder) {
		if strings.HasPrefix(name, targetTag) {
			return path.Join(folder, name)
		}
	}
	h.t.Fatal("there is no stage")
	return ""
}

var targetTag = place{name: ".env"}.tag()

// forEach runs test on a new host for each of the named operations.
func forEach(t *testing.T, names string, test func(h *host, operate func(*File) error)) {
	for name := range strings.FieldsSeq(names) {
		t.Run(name, func(t *testing.T) { test(newHost(t), operations[name]) })
	}
}
