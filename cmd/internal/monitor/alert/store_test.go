package alert

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAStuckRunDoesNotHoldUpAnAlertForEver(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	synctest.Test(t, func(t *testing.T) {
		stuck, next := &Store{Dir: dir}, &Store{Dir: dir}
		for _, store := range []*Store{stuck, next} {
			if err := store.Open(); err != nil {
				t.Fatal(err)
			}
			defer store.Close()
		}
		if err := next.Save(next.Tracker()); err == nil || !strings.Contains(err.Error(), "has held the lock") {
			t.Errorf("got %v, want an error about the lock", err)
		}
	})
}

func TestAFolderThatOthersCanWriteIsLeftAlone(t *testing.T) {
	store := &Store{Dir: t.TempDir()}
	if err := os.Chmod(store.Dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := store.Open(); err != nil {
		t.Fatal(err)
	}
	err := store.Save(&Tracker{Outbox: []string{"unsent"}})
	store.Close()
	if entries, _ := os.ReadDir(store.Dir); err == nil || len(entries) > 0 {
		t.Errorf("got %v and the files %v, want an error and none", err, entries)
	}
	if outbox := store.Tracker().Outbox; len(outbox) != 1 {
		t.Errorf("the outbox is %q, want it kept in memory", outbox)
	}
}
