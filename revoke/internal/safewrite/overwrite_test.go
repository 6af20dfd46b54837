package safewrite

import (
	"io/fs"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestOverwriteRepeatsAndReverses(t *testing.T) {
	h := newHost(t)
	h.Write(target, strings.Replace(original, "alnut", "*l**t", 1)) // as after a torn write
	past := time.Unix(1e9, 0)
	h.Must(os.Chtimes(h.Path(target), past, past))
	f := h.open(target)
	for range 2 {
		h.Must(overwrite(f))
		h.wantOnly(blanked)
	}
	h.Must(f.Overwrite([]Patch{{blank[0].Offset, blank[0].New, blank[0].Old}}))
	h.wantOnly(original)
	if info, err := os.Stat(h.Path(target)); err != nil || !info.ModTime().After(past) || h.open(target).ID != f.ID {
		t.Errorf("the time stood still, or the inode is another: %v", err)
	}
}

func TestOverwriteAtEveryAlignment(t *testing.T) {
	h := newHost(t)
	page := os.Getpagesize()
	want := []byte(strings.Repeat("abcdefg", 23*page)[:160*page+3])
	h.Write(target, string(want))
	var patches []Patch
	add := func(from, to int) {
		p := Patch{int64(from), []byte(string(want[from:to])), []byte(strings.ToUpper(string(want[from:to])))}
		patches = append(patches, p)
		copy(want[from:], p.New)
	}
	for i := range 9 * 17 { // every start around a page's end, and every length up to two words
		from := (i+1)*page - i%9
		add(from, from+i/9)
	}
	add(0, 1)
	add(1, 2)
	add(157*page+5, len(want))
	h.Must(h.open(target).Overwrite(patches))
	if h.read(target) != string(want) {
		t.Error("the content differs")
	}
}

func TestOverwriteChecksEveryPatchFirst(t *testing.T) {
	h := newHost(t)
	good := Patch{0, []byte("KEPT"), []byte("****")}
	for _, c := range []struct {
		bad  Patch
		want error
	}{
		{Patch{5, []byte("lantErn"), []byte("*******")}, ErrChanged},
		{Patch{int64(len(original)) - 1, []byte("\n\x00"), []byte("**")}, ErrChanged},
		{Patch{5, []byte("lantern"), []byte("*")}, fs.ErrInvalid},
		{Patch{3, []byte("T="), []byte("**")}, fs.ErrInvalid},
		{Patch{-1, []byte("K"), []byte("*")}, fs.ErrInvalid},
	} {
		h.wantError(h.open(target).Overwrite([]Patch{good, c.bad}), c.want)
		h.wantOnly(original)
	}
}

func TestOverwriteSparesAFileThatIsRewrittenMeanwhile(t *testing.T) {
	for name, content := range map[string]string{"emptied": "", "shorter": added, "longer": strings.Repeat(added, 4)} {
		for _, moment := range []step{checked, patching} { // the second is after the very last comparison
			t.Run(name+" when "+string(moment), func(t *testing.T) {
				h := newHost(t)
				h.at(moment, func() { h.Write(target, content) })
				h.wantError(overwrite(h.open(target)), ErrChanged)
				h.wantOnly(content)
			})
		}
	}
}

func TestOverwriteBesideARacingAppender(t *testing.T) {
	h := newHost(t)
	const lines = 150
	log, f := h.openForWriting(), h.open(target)
	appended := make(chan int, lines)
	var writer sync.WaitGroup
	writer.Go(func() {
		defer close(appended)
		for line := 1; line <= lines; line++ {
			if _, err := log.WriteString(original); err != nil {
				t.Error(err)
			}
			appended <- line
		}
	})
	for line := range appended {
		p := blank[0]
		p.Offset += int64(line * len(original))
		h.Must(f.Overwrite([]Patch{p}))
	}
	writer.Wait()
	h.wantOnly(original + strings.Repeat(blanked, lines))
}

func TestOverwriteNeedsEveryNameInThePlan(t *testing.T) {
	h := newHost(t)
	before := h.open(target)
	for _, name := range []string{"/other/second", "/other/third"} {
		h.Must(os.Link(h.Path(target), h.Path(name)))
	}
	h.Link("/other/link", "third")
	h.Write("/other/copy", original)
	f := h.open(target)
	h.wantError(overwrite(before), ErrHardLinked)
	h.wantError(f.Obstacle(true), ErrHardLinked)
	h.wantError(f.Overwrite(blank, target, "/other/second", "/other/second", "/other/link", "/other/copy", "/absent/file"), ErrHardLinked)
	h.wantOnly(original)
	h.Must(f.Obstacle(false))
	h.Must(f.Obstacle(true, "/other/second", "/other/third"))
	h.Must(f.Overwrite(blank, "/other/second", "/other/third", "/other/copy"))
	h.wantEntries("/other", map[string]string{"second": blanked, "third": blanked, "link": "link", "copy": original})
}

func TestOverwriteKeepsSetuid(t *testing.T) {
	h := newHost(t)
	h.Must(unix.Chmod(h.Path(target), 0o6750))
	f := h.open(target)
	h.Must(overwrite(f))
	h.wantMeta(f.Meta)
}

func TestOverwriteRefusesAFileThatCannotBeMapped(t *testing.T) {
	h := newHost(t)
	set(t, &mapFile, func(int, int64, int, int, int) ([]byte, error) { return nil, unix.ENODEV })
	h.wantError(overwrite(h.open(target)), unix.ENODEV)
	h.wantOnly(original)
}

func TestOverwriteWritesToNoFileThatIsSwappedIn(t *testing.T) {
	for name, link := range map[string]func(from, to string) error{"symbolic": os.Symlink, "hard": os.Link} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.Write("/other/.env", original)
			h.at(reopening, func() {
				h.rename(target, "/moved")
				h.Must(link(h.Path("/other/.env"), h.Path(target)))
			})
			h.wantError(overwrite(h.open(target)), ErrChanged)
			h.wantEntries("/other", map[string]string{".env": original})
		})
	}
}
