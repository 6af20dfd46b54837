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
	"github.com/keysweep/keysweep/scan"
)

// A plant is a key, with a line of a file or a process in which it must be seen.
type plant struct {
	value, path string
	line, pid   int
}

// sweep runs keysweep on the folder root, as a host that has no process unless args name some.
func (b *bench) sweep(label, root string, planted []plant, args ...string) tool {
	return tool{
		label: label, argv: append(b.confined(root, args...), "--format", "json"),
		check: func(output []byte) error { return checkReport(output, root+".state", planted) },
	}
}

func (b *bench) confined(root string, args ...string) []string {
	return slices.Concat([]string{b.keysweep}, args, []string{"--root", root, "--state-dir", root + ".state"})
}

func containing(texts ...string) func(output []byte) error {
	return func(output []byte) error {
		for _, text := range texts {
			if !strings.Contains(string(output), text) {
				return fmt.Errorf("its output lacks %q", text)
			}
		}
		return nil
	}
}

func memoryRead(output []byte) (int64, error) {
	var report struct{ Coverage scan.Coverage }
	err := json.Unmarshal(output, &report)
	return report.Coverage.MemoryBytes, err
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
func (b *bench) besidePeers(work string, planted []plant) error {
	data := b.path(work, "root", "data")
	return b.compare(work, b.sweep("keysweep", b.path(work, "root"), planted, "scan", "/data"), betterleaks("dir", data),
		tool{label: "ripgrep", argv: append(strings.Fields(ripgrepCounting), b.path("literals"), data)})
}

// ripgrepCounting takes a file of literals next.
const ripgrepCounting = "rg --no-config -uuu --count --fixed-strings --file"

func betterleaks(command, folder string) tool {
	return tool{label: "betterleaks", argv: []string{"betterleaks", command, "--no-banner", "--redact", folder}}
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
