package stage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/keysweep/keysweep/examples/internal/gateway"
	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/examples/internal/supervisor"
)

// A Program is a name in the stage's bin.
type Program struct {
	Name, Arguments string
	// Purpose is empty for those that only the stage starts.
	Purpose string
	run     func(dir string, args []string) error
}

// Programs lists them all.
func Programs() []Program {
	return []Program{
		{"keysweep", "COMMAND...", "keysweep, confined to the scratch machine", withLayout(confinedKeysweep)},
		{"ask", "PERSON TOOL [NAME=VALUE...]", `has the agent call a tool for a person, or for "nobody"`, withLayout(ask)},
		{"approve", "PERSON REQUEST", "presses a denied call's button in Slack", withLayout(approve)},
		{"slack", "[replay]", "shows the Slack threads, or sends the last press again", withLayout(inSlack)},
		{"traffic", "", "replaces the gateway's logs with three days of calls", withLayout(traffic)},
		{"sign", "PERSON [forged]", "prints a requester's signed header", withLayout(sign)},
		{"switch", "[NAME]", "breaks the gateway, or lists the ways", withLayout(flipSwitch)},
		{"restart", "", "restarts the agent, and waits until it is ready", withLayout(restart)},
		{"supervisor", "PROGRAM", "", runSupervisor},
		{"agent", "", "", runAgent},
	}
}

var errUsage = errors.New("wrong arguments")

// RunProgram does not return if this process is one of a stage's programs.
func RunProgram() {
	self, _ := os.Executable() // with no name, it is none of them
	for _, p := range Programs() {
		if filepath.Base(self) != p.Name {
			continue
		}
		switch err := p.run(filepath.Dir(filepath.Dir(self)), os.Args[1:]); {
		case errors.Is(err, errUsage):
			fmt.Fprintln(os.Stderr, "usage: bin/"+p.Name, p.Arguments)
			os.Exit(2)
		case err != nil:
			fmt.Fprintf(os.Stderr, "%s: %v\n", p.Name, err)
			os.Exit(1)
		}
		syscall.Exit(0) // os.Exit would linger for a second under the race detector
	}
}

// installPrograms uses hard links, so that each process has its own name in a report.
func (s *Stage) installPrograms() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A copy, since keysweep refuses a program that others could replace.
	code, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	first := s.Path("bin/" + Programs()[0].Name)
	// A fork in the middle would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	err = writeFile(first, code, 0o700)
	syscall.ForkLock.RUnlock()
	for _, p := range Programs()[1:] {
		err = errors.Join(err, os.Link(first, s.Path("bin/"+p.Name)))
	}
	return err
}

func withLayout(run func(Layout, []string) error) func(string, []string) error {
	return func(dir string, args []string) error {
		layout, err := loadLayout(dir)
		if err != nil {
			return err
		}
		return run(layout, args)
	}
}

// Confinement returns the flags that bin/keysweep adds.
func (l Layout) Confinement() []string {
	return []string{"--root", l.Path(Root), "--process-tree", strconv.Itoa(l.SupervisorPID), "--state-dir", l.Path(StateDir)}
}

func confinedKeysweep(l Layout, args []string) error {
	argv := append(append([]string{l.Keysweep}, l.Confinement()...), args...)
	return fmt.Errorf("%s: %w", l.Keysweep, syscall.Exec(l.Keysweep, argv, l.environment(".")))
}

func restart(l Layout, args []string) error {
	if len(args) != 0 {
		return errUsage
	}
	if _, err := loopback.Send(context.Background(), http.MethodPost, l.SupervisorURL+supervisor.RestartPath, "", nil); err != nil {
		return err
	}
	return l.awaitAgent(context.Background())
}

func flipSwitch(l Layout, args []string) error {
	if len(args) > 1 {
		return errUsage
	}
	if len(args) == 1 {
		if err := l.SetSwitch(gateway.Switch(args[0])); err != nil {
			return err
		}
	}
	for _, s := range gateway.Switches {
		switch on := s.Name == l.currentSwitch(); {
		case len(args) == 0 && on:
			fmt.Printf("* %-15s %s\n", s.Name, s.Effect)
		case len(args) == 0:
			fmt.Printf("  %-15s %s\n", s.Name, s.Effect)
		case on:
			fmt.Printf("The gateway now %s.\n", s.Effect)
		}
	}
	return nil
}
