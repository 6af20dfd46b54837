//go:build hostile

// Package hostile_test sweeps machines that were made to exhaust keysweep, with
// the real program, and logs its time and memory. docs/reference/measurements.md has the command.
package hostile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
	"github.com/keysweep/keysweep/inventory"
)

// A trial is one machine. Each also has a real key in a file of its own, which must be reported.
type trial struct {
	name  string
	build func(m *machine)
	// gap is part of the reason of a gap that there must be. If it is empty, there must be none.
	gap string
}

type machine struct {
	*fixture.Host
	t              *testing.T
	program, state string
	flags          []string
	// wanted has the values that must be reported, each with its file.
	wanted map[string]string
}

func TestTrials(t *testing.T) {
	program := filepath.Join(t.TempDir(), "keysweep")
	if output, err := exec.Command("go", "build", "-o", program, "../../keysweep").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, trial := range slices.Concat(parserTrials, readerTrials, archiveTrials, packedTrials, diskTrials, matcherTrials, floodTrials) {
		t.Run(trial.name, func(t *testing.T) {
			m := &machine{Host: fixture.New(t), t: t, program: program, state: t.TempDir(), wanted: map[string]string{}}
			trial.build(m)
			m.Write("/srv/zebra/.env", "GITHUB_TOKEN="+m.want("/srv/zebra/.env", mint.GitHub())+"\n")
			m.check(m.sweep(), trial.gap)
		})
	}
}

func (m *machine) want(name, value string) string {
	m.wanted[value] = name
	return value
}

func (m *machine) fingerprint(value string, flags ...string) string {
	command := exec.Command(m.program, append([]string{"fingerprint", "--state-dir", m.state}, flags...)...)
	command.Stdin = strings.NewReader(value)
	output, err := command.Output()
	m.Must(err)
	return strings.Fields(string(output))[0]
}

// sweep has GNU time measure the program, as a child's own count of memory starts at its parent's.
func (m *machine) sweep() (report inventory.Report) {
	usage := filepath.Join(m.t.TempDir(), "usage")
	command := exec.Command("prlimit", append([]string{"--data=4000000000", "time", "-q", "-o", usage, "-f", "%e %U %S %M", "timeout", "300",
		m.program, "scan", "--root", m.Root, "--state-dir", m.state, "--format", "json"}, m.flags...)...)
	var problems bytes.Buffer
	command.Env, command.Stderr = []string{"PATH=" + os.Getenv("PATH")}, &problems
	output, exit := command.Output()
	text, err := os.ReadFile(usage)
	m.Must(err)
	var wall, user, system, peak float64
	_, err = fmt.Sscan(string(text), &wall, &user, &system, &peak)
	m.Must(err)
	err = json.Unmarshal(output, &report)
	m.t.Logf("%.1f s, %.1f s of CPU, %.0f MiB; %d rows and %d gaps in %d KiB", wall, user+system, peak/1024, len(report.Keys), len(report.Gaps), len(output)>>10)
	if err != nil {
		m.t.Fatalf("no report: %v: %.200s", exit, &problems)
	}
	return report
}

func (m *machine) check(report inventory.Report, gap string) {
	for value, name := range m.wanted {
		fingerprint := m.fingerprint(value)
		if !slices.ContainsFunc(report.Keys, func(row inventory.Row) bool {
			return row.Fingerprint == fingerprint && slices.ContainsFunc(row.Sightings, func(s inventory.Sighting) bool { return s.Path == name })
		}) {
			m.t.Errorf("a key in %s is not reported", name)
		}
	}
	var reasons []string
	for _, g := range report.Gaps {
		reasons = append(reasons, g.Reason)
	}
	slices.Sort(reasons)
	if all := strings.Join(slices.Compact(reasons), "; "); !strings.Contains(all, gap) || gap == "" && all != "" || strings.Contains(all, "keysweep failed") {
		m.t.Errorf("want the gap %q, got %.400q", gap, all)
	}
}

// fill repeats piece up to size bytes.
func fill(size int, piece string) string { return strings.Repeat(piece, size/len(piece)) }

// numbered joins what piece makes of each number below count.
func numbered(count int, piece func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(piece(i))
	}
	return text.String()
}

// counting repeats format, with the number in place of <i> and the next in place of <j>.
func counting(count int, format string) string {
	return numbered(count, func(i int) string {
		return strings.NewReplacer("<i>", fmt.Sprint(i), "<j>", fmt.Sprint(i+1)).Replace(format)
	})
}

// file makes a machine with one file, in the agent's home unless its name is absolute.
func file(name string, content func() string) func(*machine) {
	return func(m *machine) {
		if !filepath.IsAbs(name) {
			name = home + name
		}
		m.Write(name, content())
	}
}

const home = "/home/agent/"
