package watch

import (
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

func TestTheEndOfAContainersGuideIsNoticedOnce(t *testing.T) {
	h := fixture.New(t)
	h.Write("/proc/7/root/app/.env", "")
	h.Write("/home/agent/.env", "")
	h.Link("/proc/8/root", "../..") // a service that shares the machine's folders
	files := newFileEvents(h.Path("/"))
	defer files.close()
	for _, folder := range []string{"/home/agent", "/proc/7/root/app", "/proc/8/root/home/agent"} {
		files.add(folder, true)
	}
	if files.reachedThrough([]int{8, 9}) || !files.reachedThrough([]int{7}) || files.reachedThrough([]int{7}) {
		t.Error("only the first end of process 7 calls for a sweep")
	}
}
