package outbound

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// ErrTooMuchOutput says that a command printed more than its limit.
var ErrTooMuchOutput = errors.New("it printed too much")

// Command refuses a program that the audited user could replace. The command gets
// env, and of our own environment nothing that could be a key. The end of ctx kills it and its children.
func Command(ctx context.Context, command declared.Command, env []string) (*exec.Cmd, error) {
	program := command.Words[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(command.Dir, program)
	}
	program, err := exec.LookPath(program)
	if err == nil {
		err = hostfs.CheckTrusted(program)
	}
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, command.Words[1:]...)
	cmd.Dir, cmd.Env = command.Dir, []string{}
	for _, name := range []string{"PATH", "HOME", "LANG"} {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	// A session of its own also keeps a program of the agent's from the operator's terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // a child that it leaves behind may keep its output open
	return cmd, nil
}

// CommandOutput runs a command to its end, and kills the children that it leaves.
// Its error stream is dropped, as it may hold a key.
func CommandOutput(ctx context.Context, command declared.Command, env []string, limit int64) ([]byte, error) {
	return PipeThrough(ctx, command, env, nil, limit)
}

// PipeThrough is Output for a command that reads input.
func PipeThrough(outer context.Context, command declared.Command, env []string, input io.Reader, limit int64) ([]byte, error) {
	ctx, kill := context.WithCancel(outer)
	defer kill()
	cmd, err := Command(ctx, command, env)
	if err != nil {
		return nil, err
	}
	output := &boundedBuffer{room: limit, full: kill}
	cmd.Stdin, cmd.Stdout = input, output
	if err = cmd.Run(); cmd.Process != nil {
		_ = cmd.Cancel()
	}
	switch {
	case output.room < 0:
		return nil, ErrTooMuchOutput
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return output.data.Bytes(), nil
	case outer.Err() != nil:
		return nil, errors.New("it did not end in time")
	case cmd.ProcessState != nil:
		return nil, fmt.Errorf("it ended with %w; run it by hand to see why", err)
	}
	return nil, err
}

type boundedBuffer struct {
	data bytes.Buffer
	room int64
	full func()
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.room -= int64(len(p)); b.room < 0 {
		b.full()
		return 0, ErrTooMuchOutput
	}
	return b.data.Write(p)
}
