package stage_test

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/keysweep/keysweep/examples/internal/loopback"
	"github.com/keysweep/keysweep/examples/internal/stage"
	"github.com/keysweep/keysweep/examples/internal/stage/stagetest"
	"github.com/keysweep/keysweep/internal/testkit/mint"
)

func TestMain(m *testing.M) { stagetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, s *stage.Stage, command string) string {
	t.Helper()
	result, err := s.Run(t.Context(), strings.Fields(command)...)
	if must(t, err); result.Code != 0 {
		t.Fatalf("%s exited with %d:\n%s", command, result.Code, result.Output)
	}
	return result.Output
}

func edit(t *testing.T, s *stage.Stage, name, from, to string) {
	t.Helper()
	data, err := os.ReadFile(s.Path(name))
	if must(t, err); !strings.Contains(string(data), from) {
		t.Fatalf("%s lacks what was to be replaced", name)
	}
	must(t, os.WriteFile(s.Path(name), []byte(strings.ReplaceAll(string(data), from, to)), 0o600))
}

func TestTheStageKeepsToItself(t *testing.T) {
	callersOwn := mint.GitHub()
	t.Setenv("GITHUB_TOKEN", callersOwn)
	s, err := stage.Start(t.Context(), stagetest.Keysweep(t))
	must(t, err)
	defer func() { _ = s.Close() }()

	must(t, os.WriteFile(s.Path("env"), []byte("#!/bin/sh\nexport -p\n"), 0o700))
	env := run(t, s, "env")
	if strings.Contains(env, callersOwn) || strings.Count(env, s.TrapURL) != 2 {
		t.Error("a command has the caller's variables, or lacks the trap as its proxies")
	}

	must(t, os.WriteFile(s.Path("leak"), []byte("#!/bin/sh\nread -r line <doppler-token; echo $line >&2\n"), 0o700))
	if result, err := s.Run(t.Context(), "leak"); err == nil || result.Output != "" {
		t.Error("a token in the output went unnoticed")
	}

	_, err = loopback.Send(t.Context(), http.MethodGet, s.TrapURL, "", nil)
	must(t, err)
	_, runErr := s.Run(t.Context(), "bin/switch")
	for _, err := range []error{runErr, s.Close()} {
		if err == nil || !strings.Contains(err.Error(), "tried to reach") {
			t.Errorf("after a request to the trap: %v", err)
		}
	}

	if _, err := os.Stat(s.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is left: %v", err)
	}
	if err := syscall.Kill(-s.SupervisorPID, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("a process of the supervisor's group is left: %v", err)
	}
}
