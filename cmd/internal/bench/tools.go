package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/betterleaks/betterleaks/config"

	"github.com/keysweep/keysweep/internal/secret"
	"github.com/keysweep/keysweep/internal/state"
)

// A plant is a key, with a line of a file or a process in which it must be seen.
type plant struct {
	value, path string
	line, pid   int
}

// sweep runs keysweep on the folder root, as a host that has no process unless args name some.
func (b *bench) sweep(label, root string, planted []plant, args ...string) tool {
	stateDir := root + ".state"
	argv := slices.Concat([]string{b.keysweep}, args, []string{"--root", root, "--state-dir", stateDir, "--format", "json"})
	return tool{label, argv, func(output []byte) error { return checkReport(output, stateDir, planted) }}
}

func checkReport(output []byte, stateDir string, planted []plant) error {
	var report struct {
		Keys []struct {
			Fingerprint string
			Sightings   []struct {
				Path      string
				Line, PID int
			}
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return err
	}
	key, err := state.FingerprintKey(stateDir)
	if err != nil {
		return err
	}
	seen := map[plant]bool{}
	for _, row := range report.Keys {
		for _, s := range row.Sightings {
			seen[plant{row.Fingerprint, s.Path, s.Line, s.PID}] = true
		}
	}
	for _, p := range planted {
		if p.value = secret.Fingerprint(key, secret.New(p.value)); !seen[p] {
			return fmt.Errorf("lost the key at %q, line %d, process %d", p.path, p.line, p.pid)
		}
	}
	return nil
}

// besidePeers gives the three tools the same folder, which is /data to keysweep.
func (b *bench) besidePeers(work string, planted []plant, paths ...string) error {
	data := b.path(work, "data")
	return b.compare(work, b.sweep("keysweep", b.path(work), planted, append([]string{"scan"}, paths...)...),
		tool{label: "betterleaks", argv: []string{"betterleaks", "dir", "--no-banner", "--redact", data}},
		tool{label: "ripgrep", argv: []string{"rg", "--no-config", "-uuu", "--count", "--fixed-strings", "--file", b.path("literals"), data}})
}

// writeLiterals gives ripgrep the first 300 of the catalogue's keywords that have four characters or more.
func (b *bench) writeLiterals() error {
	catalogue, err := config.Default()
	if err != nil {
		return err
	}
	var literals []string
	for _, id := range catalogue.OrderedRules {
		for _, keyword := range catalogue.Rules[id].Keywords {
			if len(keyword) >= 4 && len(literals) < 300 && !slices.Contains(literals, keyword) {
				literals = append(literals, keyword)
			}
		}
	}
	return os.WriteFile(b.path("literals"), []byte(strings.Join(literals, "\n")+"\n"), 0o600)
}
