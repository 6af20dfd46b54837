package safewrite

import (
	"io/fs"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

func TestOnlyAPlainPathToARegularFileOpens(t *testing.T) {
	h := newHost(t)
	h.Link("/last", "home/agent/.env")
	h.Link("/first", "home")
	h.Link("/home/middle", "agent")
	h.Link("/dangling", "nowhere")
	h.Must(unix.Mkfifo(h.Path("/pipe"), 0o600))
	for name, want := range map[string]error{
		"/last": ErrLink, "/first/agent/.env": ErrLink, "/home/middle/.env": ErrLink, "/dangling": ErrLink,
		"/pipe": hostfs.ErrSpecial, "/home": hostfs.ErrSpecial,
		"/absent": fs.ErrNotExist, "/absent/file": fs.ErrNotExist, target + "/below": fs.ErrNotExist, "/pipe/below": fs.ErrNotExist,
		"": fs.ErrInvalid, "/": fs.ErrInvalid, "home/agent/.env": fs.ErrInvalid, "/../etc/passwd": fs.ErrInvalid, "/home/..": fs.ErrInvalid,
	} {
		for _, open := range []func(string) (*File, error){h.root.Open, h.root.Inspect} {
			_, err := open(name)
			h.wantError(err, want)
		}
	}
}

func TestContentIsWholeOrRefused(t *testing.T) {
	h := newHost(t)
	f := h.open(target)
	if f.ID != hostfs.IDOf(h.Path(target)) || f.Links != 1 || f.Size != int64(len(original)) {
		t.Errorf("got %+v", f)
	}
	if content, err := f.Content(f.Size); string(content) != original || err != nil {
		t.Errorf("got %q, %v", content, err)
	}
	_, err := f.Content(f.Size - 1)
	h.wantError(err, ErrTooLarge)
}

func TestInspectionChangesNothing(t *testing.T) {
	h := newHost(t)
	leftover := targetTag + "left~"
	h.Must(os.Mkdir(h.Path(folder+"/"+leftover), 0o700))
	past := time.Unix(1e9, 0)
	h.Must(os.Chtimes(h.Path(target), past, past))
	f, err := h.root.Inspect(target)
	h.Must(err)
	defer func() { h.Must(f.Close()) }()
	_, err = f.Content(f.Size)
	h.Must(err)
	h.Must(f.Obstacle(true))
	h.Must(f.Obstacle(false))
	for _, operate := range operations {
		h.wantError(operate(f), errInspected)
	}
	var stat unix.Stat_t
	h.Must(unix.Stat(h.Path(target), &stat))
	if keepAccessTime != 0 && stat.Atim.Sec != past.Unix() {
		t.Error("the access time moved")
	}
	h.wantEntries(folder, map[string]string{".env": original, leftover: "folder"})
}

func TestAPathThatLeadsElsewhereSinceOpenIsLeftAlone(t *testing.T) {
	for name, divert := range map[string]func(*host){
		"file moved":    func(*host) {},
		"file replaced": func(h *host) { h.Write(target, original) },
		"link":          func(h *host) { h.Link(target, h.Path("/other/.env")) },
		"hard link":     func(h *host) { h.Must(os.Link(h.Path("/other/.env"), h.Path(target))) },
	} {
		t.Run(name, func(t *testing.T) {
			forEach(t, "replace remove overwrite", func(h *host, operate func(*File) error) {
				h.Write("/other/.env", original)
				f := h.open(target)
				h.rename(target, folder+"/moved")
				divert(h)
				before := h.entries(folder)
				h.wantError(operate(f), ErrChanged)
				h.wantEntries(folder, before)
				h.wantEntries("/other", map[string]string{".env": original})
			})
		})
	}
	t.Run("folder", func(t *testing.T) {
		forEach(t, "replace remove overwrite", func(h *host, operate func(*File) error) {
			h.Write("/other/.env", original)
			f := h.open(target)
			h.rename(folder, "/moved")
			h.Link(folder, h.Path("/other"))
			h.wantError(operate(f), ErrChanged)
			h.Must(os.Remove(h.Path(folder)))
			h.rename("/other", folder)
			h.wantError(operate(f), ErrChanged)
			h.wantOnly(original)
			h.wantEntries("/moved", map[string]string{".env": original})
		})
	})
}

func TestAFolderSwappedAfterTheLastCheckDoesNotDivertTheChange(t *testing.T) {
	forEach(t, "replace remove overwrite", func(h *host, operate func(*File) error) {
		h.Write("/other/.env", original)
		h.at(checked, func() {
			h.rename(folder, "/moved")
			h.Link(folder, h.Path("/other"))
		})
		h.Must(operate(h.open(target)))
		h.wantEntries("/other", map[string]string{".env": original})
		if got := h.entries("/moved"); len(got) > 1 || got[".env"] == original {
			h.t.Errorf("the planned folder holds %q", got)
		}
	})
}
