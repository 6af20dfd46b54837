package safewrite

import (
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestReplaceKeepsMetaAndMovesTheTimes(t *testing.T) {
	for _, mode := range []uint32{0o644, 0o400, 0o6750} {
		h := newHost(t)
		h.setXattr("user.note", "text")
		h.setXattr("user.empty", "")
		h.Must(unix.Chmod(h.Path(target), mode))
		past := time.Unix(1e9, 0)
		for _, name := range []string{target, folder} {
			h.Must(os.Chtimes(h.Path(name), past, past))
		}
		f := h.open(target)
		h.Must(replace(f))
		h.wantOnly(edited)
		h.wantMeta(f.Meta)
		if f.Mode != mode {
			t.Errorf("got mode %o, want %o", f.Mode, mode)
		}
		for _, name := range []string{target, folder} {
			if info, err := os.Stat(h.Path(name)); err != nil || !info.ModTime().After(past) {
				t.Errorf("the time of %s stood still: %v", name, err)
			}
		}
	}
}

// setXattr does nothing where the temporary folder cannot hold one.
func (h *host) setXattr(attribute, value string) {
	if err := unix.Setxattr(h.Path(target), attribute, []byte(value), 0); !unsupported(err) {
		h.Must(err)
		if got, ok := h.open(target).Xattrs[attribute]; !ok || string(got) != value {
			h.t.Errorf("%s reads as %q", attribute, got)
		}
	}
}

func (h *host) wantMeta(want Meta) {
	h.t.Helper()
	if got := h.open(target).Meta; !reflect.DeepEqual(got, want) {
		h.t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTheLongestNameCanBeChanged(t *testing.T) {
	forEach(t, "replace remove", func(h *host, operate func(*File) error) {
		name := strings.Repeat("n", 255)
		h.Write("/long/"+name, original)
		h.Must(operate(h.open("/long/" + name)))
		if got := h.entries("/long"); len(got) > 1 || got[name] == original {
			h.t.Errorf("got %q", got)
		}
	})
}

func TestOtherNamesOfTheFileStay(t *testing.T) {
	forEach(t, "replace remove", func(h *host, operate func(*File) error) {
		h.Must(os.Link(h.Path(target), h.Path("/other/name")))
		h.Must(operate(h.open(target)))
		h.wantEntries("/other", map[string]string{"name": original})
		if h.entries(folder)[".env"] == original {
			h.t.Error("the planned name was not changed")
		}
	})
}

func TestTheStageIsPrivateAndHiddenAtEveryStep(t *testing.T) {
	h := newHost(t)
	defer unix.Umask(unix.Umask(0))
	for _, s := range []step{stageMade, draftOpened, draftWritten, draftReady, noted, checked, swapped, waited} {
		h.at(s, func() {
			info, err := os.Lstat(h.Path(h.stagePath()))
			h.Must(err)
			if name := info.Name(); info.Mode().Perm() != 0o700 || name[0] != '.' || !strings.HasSuffix(name, "~") || len(h.entries(folder)) != 2 {
				t.Errorf("%s: %s is %v, among %q", s, name, info.Mode(), h.entries(folder))
			}
		})
	}
	h.Must(replace(h.open(target)))
}

func TestThingsNamedLikeAStageAreLeftAlone(t *testing.T) {
	h := newHost(t)
	like, slot := folder+"/"+targetTag, targetTag+"slot~"
	h.Write("/private/"+slot, "text")
	h.Must(os.Chmod(h.Path("/private"), 0o700))
	h.Link(like+"link~", h.Path("/private"))
	h.Write(like+"file~", "text")
	h.Write(like+"open~/"+slot, "text")
	h.Must(os.Chmod(h.Path(like+"open~"), 0o755))
	h.Write(like+"renamed~/precious", "text")
	h.Must(os.Chmod(h.Path(like+"renamed~"), 0o700))
	want := h.entries(folder)
	want[".env"] = edited
	h.Must(replace(h.open(target)))
	h.wantEntries(folder, want)
	h.wantEntries("/private", map[string]string{slot: "text"})
	h.wantEntries(like+"open~", map[string]string{slot: "text"})
	h.wantEntries(like+"renamed~", map[string]string{"precious": "text"})
}

func TestAStageThatIsSwappedGetsNoDraft(t *testing.T) {
	for want, substitute := range map[error]func(h *host, stage string){
		ErrChanged: func(h *host, stage string) { h.Link(stage, h.Path("/other")) },
		errNotPrivate: func(h *host, stage string) {
			h.Must(os.Mkdir(h.Path(stage), 0o700))
			h.Must(os.Chmod(h.Path(stage), 0o755))
		},
	} {
		t.Run(want.Error(), func(t *testing.T) {
			h := newHost(t)
			h.Must(os.Mkdir(h.Path("/other"), 0o700))
			h.at(stageMade, func() {
				stage := h.stagePath()
				h.Must(os.Remove(h.Path(stage)))
				substitute(h, stage)
			})
			h.wantError(replace(h.open(target)), want)
			h.wantEntries("/other", nil)
			if got := h.read(target); got != original {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAFileSystemWithOnlyPlainRenames(t *testing.T) {
	h := newHost(t)
	set(t, &renameWith, func(int, string, int, string, uint) error { return unix.EINVAL })
	f := h.open(target)
	h.Must(replace(f))
	h.wantOnly(edited)

	h.at(checked, func() { h.save(added) })
	h.wantError(h.open(target).Remove([]byte(edited)), ErrChanged)
	h.wantOnly(added)
	h.Must(h.open(target).Remove([]byte(added)))

	h.Must(h.root.Create(target, f.Meta, []byte(original)))
	h.wantOnly(original)
	h.at(checked, func() { h.Write(folder+"/new", added) })
	h.wantError(h.root.Create(folder+"/new", f.Meta, nil), fs.ErrExist)
	h.wantEntries(folder, map[string]string{".env": original, "new": added})
}

func TestAFailedSwapLeavesTheOriginal(t *testing.T) {
	h := newHost(t)
	set(t, &renameWith, func(int, string, int, string, uint) error { return unix.EIO })
	h.wantError(replace(h.open(target)), unix.EIO)
	h.wantOnly(original)
}
