package stage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/fixture"
)

// A Result is what a command printed, on both streams in order, and its exit code.
type Result struct {
	Output string
	Code   int
}

// Run runs a program of the stage's, such as "bin/keysweep", in its folder. An
// exit code is no error. A planted value in the output is, and so is a request to the outside.
func (s *Stage) Run(ctx context.Context, command ...string) (Result, error) {
	var both bytes.Buffer
	return s.run(ctx, command, &both, &both)
}

// Report is Run with "--format json". It decodes standard output into report.
func (s *Stage) Report(ctx context.Context, report any, command ...string) (Result, error) {
	var stdout, stderr bytes.Buffer
	result, err := s.run(ctx, append(command[:len(command):len(command)], "--format", "json"), &stdout, &stderr)
	if err == nil && json.Unmarshal(stdout.Bytes(), report) != nil {
		err = fmt.Errorf("%s exited with %d and no report:\n%s", strings.Join(command, " "), result.Code, result.Output)
	}
	return result, err
}

func (s *Stage) run(ctx context.Context, command []string, stdout, stderr *bytes.Buffer) (Result, error) {
	cmd := exec.CommandContext(ctx, s.Path(command[0]), command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.Dir, s.environment("."), stdout, stderr
	endsWithItsChildren(cmd)
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = ctx.Err()
	}
	result := Result{stdout.String(), cmd.ProcessState.ExitCode()}
	if stderr != stdout {
		result.Output += stderr.String()
	}
	if err := s.CheckNoKeyIn(result.Output); err != nil {
		return Result{Code: result.Code}, fmt.Errorf("the output of %s: %w", strings.Join(command, " "), err)
	}
	return result, errors.Join(err, s.trap.sprung())
}

// CheckNoKeyIn fails if text has even a part of a planted value or of the operator's token.
func (s *Stage) CheckNoKeyIn(text string) error {
	for name, value := range s.Keys {
		if fixture.Leaked(text, value) {
			return fmt.Errorf("it shows the value of %s", name)
		}
	}
	if fixture.Leaked(text, s.OperatorToken) {
		return errors.New("it shows the operator's Doppler token")
	}
	return nil
}
