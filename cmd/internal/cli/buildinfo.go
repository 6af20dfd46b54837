package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the linker in .goreleaser.yaml, so that a binary and its package agree.
var release string

// buildInfo describes a build. What the build did not record is empty.
type buildInfo struct {
	// Version has no "v". It is "devel" where Go knew neither a module version nor a commit.
	Version string `json:"version"`
	Commit  string `json:"commit"`
	// Committed is the commit's time. That of the build would keep it from being reproduced.
	Committed string `json:"committed"`
	// Modified says that the work tree differed from the commit.
	Modified bool   `json:"modified"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// readBuildInfo describes this program.
func readBuildInfo() buildInfo {
	recorded, _ := debug.ReadBuildInfo()
	return describeBuild(release, cmp.Or(recorded, &debug.BuildInfo{}))
}

func describeBuild(release string, recorded *debug.BuildInfo) buildInfo {
	settings := map[string]string{}
	for _, setting := range recorded.Settings {
		settings[setting.Key] = setting.Value
	}
	module := strings.Trim(recorded.Main.Version, "()") // Go writes "(devel)"
	return buildInfo{
		Version: strings.TrimPrefix(cmp.Or(release, module, "devel"), "v"),
		Commit:  settings["vcs.revision"], Committed: settings["vcs.time"], Modified: settings["vcs.modified"] == "true",
		Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
}
