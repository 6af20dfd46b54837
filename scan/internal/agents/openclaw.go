package agents

import (
	"cmp"
	"slices"

	"github.com/keysweep/keysweep/internal/host/runtimes"
)

// refineOpenClaw finds the folder of a named profile, and a home that OPENCLAW_HOME has moved.
func refineOpenClaw(l *launch) {
	if l.env["OPENCLAW_STATE_DIR"] != "" {
		return
	}
	l.home = l.absolute(cmp.Or(l.env["OPENCLAW_HOME"], "~"))
	layersIn := func(folder string) []layer {
		return l.layers([]string{"${OPENCLAW_CONFIG_PATH}", "~/" + folder + "/openclaw.json", "~/" + folder + "/exec-approvals.json"})
	}
	if profile := cmp.Or(l.value("--profile"), l.env["OPENCLAW_PROFILE"], "default"); profile != "default" {
		l.settings = layersIn(runtimes.OpenClaw.Folder + "-" + profile)
		return
	}
	// The daemon overwrites its command line, so it may be running any of the profiles.
	l.settings = layersIn(runtimes.OpenClaw.Folder)
	for _, folder := range l.variantsIn(l.home, l.runtime) {
		for _, found := range layersIn(folder) {
			if !slices.ContainsFunc(l.settings, func(earlier layer) bool { return earlier.path == found.path }) {
				found.beside = true
				l.settings = append(l.settings, found)
			}
		}
	}
}
