package schedule

import (
	"testing"
	"time"
)

func TestAPathThatAPlistWouldAlterIsRefused(t *testing.T) {
	for _, path := range []string{"/a\x01", "/a\xff", "/a\ufffe", "/a\uffff"} {
		if _, err := For("launchd", Job{Name: "job", Command: []string{path}, Every: time.Minute}); err == nil {
			t.Errorf("%q was taken", path)
		}
	}
}
