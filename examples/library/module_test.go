package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// An otherModule is where the compiler refuses everything under keysweep's "internal" folders.
type otherModule struct {
	*fixture.Host
	t        *testing.T
	checkout string
}

func newOtherModule(t *testing.T) otherModule {
	m := otherModule{Host: fixture.New(t), t: t}
	var err error
	m.checkout, err = filepath.Abs("../..")
	m.Must(err)
	// With keysweep's own requirements and sums, nothing has to be fetched.
	requirements := regexp.MustCompile(`(?m)^module .*$`).ReplaceAllString(m.source("go.mod"), "module example.com/audit")
	m.Write("/go.mod", requirements+fmt.Sprintf("\nrequire github.com/keysweep/keysweep v0.0.0\nreplace github.com/keysweep/keysweep => %q\n", m.checkout))
	m.Write("/go.sum", m.source("go.sum"))
	return m
}

func (m otherModule) source(name string) string {
	text, err := os.ReadFile(filepath.Join(m.checkout, name))
	m.Must(err)
	return string(text)
}

func (m otherModule) goCommand(args ...string) string {
	command := exec.CommandContext(m.t.Context(), "go", args...)
	command.Dir, command.Env = m.Root, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOFLAGS=-buildvcs=false")
	output, err := command.CombinedOutput()
	if err != nil {
		m.t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

func TestAProgramInAnotherModuleSweepsDiffsAndRenders(t *testing.T) {
	m, toDelete, undeclared := newOtherModule(t), mint.GitHub(), mint.SlackBot()
	m.Write("/main.go", m.source("examples/library/main.go"))
	m.Write("/inventory.yaml", "version: 1\nkeys: [{name: GITHUB_TOKEN, action: delete}]\n")
	m.Write("/bot/.env", "GITHUB_TOKEN="+toDelete+"\nSLACK_BOT_TOKEN="+undeclared+"\n")

	report := m.goCommand("run", ".", "inventory.yaml", "state", "bot")
	for _, want := range []string{`GITHUB_TOKEN.*pending`, `SLACK_BOT_TOKEN.*unexpected`} {
		if !regexp.MustCompile(want).MatchString(report) {
			t.Errorf("the report has no row like %q:\n%s", want, report)
		}
	}
	if strings.Contains(report, toDelete) || strings.Contains(report, undeclared) {
		t.Error("the report shows a key's value, want only fingerprints")
	}
}

func TestTheExamplesOfEachPackageRunInAnotherModule(t *testing.T) {
	m, want := newOtherModule(t), 0
	m.Write("/testdata/report-1.json", m.source("reports/testdata/report-1.json"))
	// One test binary for all is quicker to link, and needs names that differ.
	for _, library := range []string{"rules", "scan", "inventory", "reports", "revoke"} {
		examples := m.source(library + "/example_test.go")
		want += strings.Count(examples, "func Example")
		m.Write("/"+library+"_test.go", strings.NewReplacer("package "+library+"_test", "package audit", "func Example", "func Example_"+library).Replace(examples))
	}
	if output := m.goCommand("test", "-v", "-vet=off", "-count=1"); strings.Count(output, "--- PASS") != want {
		t.Errorf("want %d examples to pass:\n%s", want, output)
	}
}
