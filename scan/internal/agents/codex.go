package agents

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/keysweep/keysweep/internal/formats"
)

// refineCodex drops the configs of a project that is not trusted, and puts
// overrides and the chosen profile before the files.
func refineCodex(l *launch) {
	if dir := l.value("--cd -C"); dir != "" {
		l.dir = l.absolute(dir)
		l.settings = l.layers(l.runtime.Settings)
	}
	if !codexTrusts(l) {
		l.settings = slices.DeleteFunc(l.settings, func(found layer) bool { return found.scope == ofProject })
	}
	var stronger []layer
	for _, override := range l.values("--config -c") {
		key, value, _ := strings.Cut(override, "=")
		if value = strings.TrimSpace(value); strings.IndexAny(value, `"'[{`) != 0 {
			value = strconv.Quote(value) // Codex takes what is not TOML as a string
		}
		stronger = append(stronger, layer{config: l.parse(l.commandLine(), formats.TOML, []byte(key+"="+value)), origin: "--config"})
	}
	profile := l.value("--profile -p")
	for _, found := range slices.Concat(stronger, l.settings) {
		profile = cmp.Or(profile, found.text("profile"))
	}
	if profile != "" {
		stronger = append(stronger, l.layers([]string{"${CODEX_HOME:-~/.codex}/" + profile + ".config.toml"})...)
		for _, found := range l.settings {
			stronger = append(stronger, layer{config: found.under("profiles", profile), path: found.path, within: []string{"profiles", profile}})
		}
	}
	afterManaged := 0
	if len(l.settings) > 0 && strings.HasSuffix(l.settings[0].path, "/managed_config.toml") {
		afterManaged = 1
	}
	l.settings = slices.Insert(l.settings, afterManaged, stronger...)
}

func codexTrusts(l *launch) bool {
	for _, dir := range upwardsFrom(l.dir) {
		for _, found := range l.settings {
			if level := found.under("projects", dir).text("trust_level"); level != "" && found.scope != ofProject {
				return level == "trusted"
			}
		}
	}
	return false
}
