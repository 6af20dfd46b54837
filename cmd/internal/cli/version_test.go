package cli

import (
	"strings"
	"testing"
)

func TestVersionTableOfAnEditedCheckout(t *testing.T) {
	build := buildInfo{Version: "1.2.3+dirty", Commit: "0123abc", Committed: "2026-01-02T03:04:05Z", Modified: true, Go: "go1.26.0", Platform: "linux/arm64"}
	const want = `keysweep   1.2.3+dirty
commit     0123abc (modified)
committed  2026-01-02T03:04:05Z
go         go1.26.0
platform   linux/arm64
`
	var got strings.Builder
	if err := printVersion(&got, "table", build); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, got.String())
	}
}
