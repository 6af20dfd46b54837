package safewrite

import (
	"encoding/json"
	"io/fs"
	"os"
	"testing"
)

// removed removes the target and returns its Meta, by way of JSON.
func (h *host) removed() (meta Meta) {
	f := h.open(target)
	h.Must(remove(f))
	h.wantEntries(folder, nil)
	text, err := json.Marshal(f.Meta)
	h.Must(err)
	h.Must(json.Unmarshal(text, &meta))
	return meta
}

func (h *host) create(meta Meta) error { return h.root.Create(target, meta, []byte(original)) }

func TestCreateUndoesRemove(t *testing.T) {
	h := newHost(t)
	h.setXattr("user.note", "\x00\xff")
	h.Must(os.Chmod(h.Path(target), 0o400))
	want := h.open(target).Meta
	h.Must(h.create(h.removed()))
	h.wantOnly(original)
	h.wantMeta(want)
}

func TestCreateReplacesNothing(t *testing.T) {
	for want, occupy := range map[string]func(*host){
		added:    func(h *host) { h.Write(target, added) },
		"link":   func(h *host) { h.Link(target, h.Path("/other/made")) },
		"folder": func(h *host) { h.Must(os.Mkdir(h.Path(target), 0o755)) },
	} {
		t.Run(want, func(t *testing.T) {
			h := newHost(t)
			meta := h.removed()
			h.Must(os.Mkdir(h.Path("/other"), 0o755))
			h.at(checked, func() { occupy(h) })
			for range 2 {
				h.wantError(h.create(meta), fs.ErrExist)
				h.wantOnly(want)
			}
			h.wantEntries("/other", nil)
		})
	}
}

func TestCreateWantsTheFolderThatTheFileWasIn(t *testing.T) {
	h := newHost(t)
	meta := h.removed()
	h.at(draftReady, func() { h.rename(folder, "/moved") })
	h.wantError(h.create(meta), ErrChanged)
	h.wantError(h.create(meta), fs.ErrNotExist)
	h.wantEntries("/home", nil)
	h.Link(folder, "../moved")
	h.wantError(h.create(meta), ErrLink)
	h.wantEntries("/moved", nil)

	h.Must(os.Remove(h.Path(folder)))
	h.rename("/moved", folder)
	meta.Folder.UID++
	h.wantError(h.create(meta), ErrFolder)
	h.wantEntries(folder, nil)
}

func TestAnAttributeThatCannotBeSetMakesNoFile(t *testing.T) {
	h := newHost(t)
	meta := h.removed()
	meta.Xattrs = map[string][]byte{"user.walnut\x00": nil}
	if err := h.create(meta); err == nil || err.Error() != "cannot keep the extended attributes: invalid argument; the file was not made" {
		t.Errorf("got %v", err)
	}
	h.wantEntries(folder, nil)
}
