package cli

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestEachWayOfBuilding(t *testing.T) {
	const commit, at = "0123abc", "2026-01-02T03:04:05Z"
	checkout := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "vcs.time", Value: at}, {Key: "vcs.modified", Value: modified}}
	}
	for name, c := range map[string]struct {
		release, module string
		settings        []debug.BuildSetting
		want            buildInfo
	}{
		"a snapshot":              {"1.2.4-dev.0123abc", "v1.2.4-0.2026", checkout("false"), buildInfo{Version: "1.2.4-dev.0123abc", Commit: commit, Committed: at}},
		"go build, with edits":    {"", "v1.2.3+dirty", checkout("true"), buildInfo{Version: "1.2.3+dirty", Commit: commit, Committed: at, Modified: true}},
		"go install of a version": {"", "v1.2.3", nil, buildInfo{Version: "1.2.3"}},
		"go build without git":    {"", "(devel)", nil, buildInfo{Version: "devel"}},
		"nothing recorded":        {"", "", nil, buildInfo{Version: "devel"}},
	} {
		c.want.Go, c.want.Platform = runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH
		if got := describeBuild(c.release, &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
