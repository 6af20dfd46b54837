package hostfs

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func rootOf(t *testing.T, h *fixture.Host) *FS {
	fs, err := New(h.Root)
	h.Must(err)
	t.Cleanup(func() { _ = fs.Close() })
	return fs
}

func TestLinksAreReadWithinTheRoot(t *testing.T) {
	h := fixture.New(t)
	h.Write("/a/b/file", "text")
	h.Link("/absolute", "/a/b")
	h.Link("/a/climbing", "../../../../a/b/file")
	h.Link("/loop", "loop")
	fs := rootOf(t, h)
	for _, name := range []string{"/absolute/file", "/a/climbing", "/../absolute/../b/./file"} {
		if resolved, _, err := fs.Stat(name); resolved != "/a/b/file" || err != nil {
			t.Errorf("%s: got %s, %v", name, resolved, err)
		}
	}
	for _, name := range []string{"/loop", "/a/b/file/below", "/a\x00b", "/dev/zero"} {
		if _, err := fs.Open(name); !Absent(err) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	if got := fs.Glob("/a*/f*/**", nil); !slices.Equal(got, []string{"/absolute/file"}) {
		t.Errorf("got %v", got)
	}
}

func TestCanReadGoesByTheFileAndEachFolderAboveIt(t *testing.T) {
	h := fixture.New(t)
	h.Write("/a/file", "")
	fs := rootOf(t, h)
	_, info, err := fs.Stat("/a/file")
	h.Must(err)
	const stranger = 70001
	for _, c := range []struct {
		folder, file os.FileMode
		groups       []uint32
		want         bool
	}{{0o755, 0o644, nil, true}, {0o755, 0o640, nil, false}, {0o755, 0o640, []uint32{info.GID}, true}, {0o750, 0o644, nil, false}, {0o711, 0o644, nil, true}} {
		for name, mode := range map[string]os.FileMode{h.Root: 0o755, h.Path("/a"): c.folder, h.Path("/a/file"): c.file} {
			h.Must(os.Chmod(name, mode))
		}
		if got := fs.CanRead("/a/file", stranger, c.groups); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAnAccountFileThatIsTooLargeGivesItsStartAndAnError(t *testing.T) {
	for _, name := range []string{"/etc/passwd", "/etc/group"} {
		h := fixture.New(t)
		h.Write("/etc/group", "")
		h.Must(os.Truncate(h.Path(name), limits.AccountFile+1))
		if accounts, err := rootOf(t, h).Accounts(); len(accounts) == 0 || !errors.Is(err, errTooManyAccounts) {
			t.Errorf("%s: got %d accounts and %v", name, len(accounts), err)
		}
	}
}
