package watch

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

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

func TestABusyFileDoesNotOverflowTheKernelsQueue(t *testing.T) {
	h := fixture.New(t)
	h.Write("/a/busy", "")
	files := newFileEvents(h.Path("/"))
	defer files.close()
	files.add("/a", true)
	files.add("/a/busy", false) // so that each write is two events, which the kernel cannot join
	busy, err := os.OpenFile(h.Path("/a/busy"), os.O_WRONLY, 0)
	h.Must(err)
	defer busy.Close()
	for range 5 { // a queue holds 16,384 events by default
		for range 3000 {
			_, err = busy.WriteAt([]byte("x"), 0)
			h.Must(err)
		}
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if queued, _ := unix.IoctlGetInt(files.fd, unix.TIOCINQ); queued == 0 {
				break
			}
		}
	}
	h.Write("/a/other", "x")
	files.drain()
	if changed, complete, _ := files.collect(); !complete || !changed["/a/other"] || !changed["/a/busy"] {
		t.Errorf("got %v and complete=%t, want both files and no loss", changed, complete)
	}
}
