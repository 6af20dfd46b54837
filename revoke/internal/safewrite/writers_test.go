package safewrite

import (
	"os"
	"testing"
)

func TestAnEditBeforeTheSwapIsKept(t *testing.T) {
	const sameLength = "KEPT=harbour\nGONE=walnut-tree-91\n"
	for name, c := range map[string]struct {
		edit func(*host)
		want string
	}{
		"rewritten": {func(h *host) { h.Write(target, sameLength) }, sameLength},
		"appended":  {func(h *host) { h.append(added) }, original + added},
		"emptied":   {func(h *host) { h.Write(target, "") }, ""},
		"saved":     {func(h *host) { h.save(added) }, added},
		"chmod":     {func(h *host) { h.Must(os.Chmod(h.Path(target), 0o400)) }, original},
	} {
		t.Run(name, func(t *testing.T) {
			forEach(t, "replace remove", func(h *host, operate func(*File) error) {
				h.at(noted, func() { c.edit(h) })
				h.wantError(operate(h.open(target)), ErrChanged)
				h.wantOnly(c.want)
			})
		})
	}
}

func TestWhatIsSwappedOutByMistakeGoesBack(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*host)
		want map[string]string
	}{
		"saved":   {func(h *host) { h.save(added) }, map[string]string{".env": added}},
		"chmod":   {func(h *host) { h.Must(os.Chmod(h.Path(target), 0o400)) }, map[string]string{".env": original}},
		"deleted": {func(h *host) { h.rename(target, "/away") }, nil},
		"link":    {func(h *host) { h.rename(target, "/away"); h.Link(target, h.Path("/away")) }, map[string]string{".env": "link"}},
		"folder":  {func(h *host) { h.rename(target, "/away"); h.Write(target+"/inner", "") }, map[string]string{".env": "folder"}},
	} {
		t.Run(name, func(t *testing.T) {
			forEach(t, "replace remove", func(h *host, operate func(*File) error) {
				h.at(checked, func() { c.edit(h) })
				h.wantError(operate(h.open(target)), ErrChanged)
				h.wantEntries(folder, c.want)
				if away, moved := h.entries("/")["away"]; moved && away != original {
					h.t.Errorf("the moved file holds %q", away)
				}
			})
		})
	}
}

func TestAnEditAfterTheSwapIsKept(t *testing.T) {
	h := newHost(t)
	h.at(swapped, func() { h.append(added) })
	h.Must(replace(h.open(target)))
	h.wantOnly(edited + added)
}

func TestEditsOfBothVersionsAreBothKept(t *testing.T) {
	const first, second = "FIRST=1\n", "SECOND=2\n"
	t.Run("before the swap back", func(t *testing.T) {
		forEach(t, "replace remove", func(h *host, operate func(*File) error) {
			h.at(checked, func() { h.save(first) })
			h.at(swapped, func() { h.Write(target, second) })
			h.wantConflict(operate(h.open(target)), second, first)
		})
	})
	t.Run("in the instant of the swap back", func(t *testing.T) {
		h := newHost(t)
		h.at(checked, func() { h.save(first) })
		h.at(swappingBack, func() { h.append(second) })
		h.wantConflict(replace(h.open(target)), first, edited+second)
	})
}
