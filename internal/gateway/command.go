package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/outbound"
)

func (c Checker) askCommand(ctx context.Context, k call, who caller) *answer {
	output, err := outbound.CommandOutput(ctx, k.Command, who.env, c.Gateway.MaxResponse)
	switch {
	case err == nil:
		return &answer{delivered: true, parts: []string{string(output)}}
	case ctx.Err() != nil:
		return &answer{late: true}
	case errors.Is(err, outbound.ErrTooMuchOutput):
		return &answer{broken: tooLarge(c.Gateway.MaxResponse)}
	case is[*exec.ExitError](err):
		return &answer{broken: finding{reasonCommandFailed, err.Error()}}
	}
	return &answer{broken: finding{reasonSetup, err.Error()}}
}

func (c Checker) overStdio(p declared.Probe) bool {
	return p.Tool != "" && p.URL == "" && c.Gateway.Command.Given()
}

// startGateway does the work of the SDK's CommandTransport, which has no place for a recorder.
func (c Checker) startGateway(ctx context.Context, who caller, t *recorder) (mcp.Transport, func(), error) {
	ctx, kill := context.WithCancel(ctx)
	var input io.WriteCloser
	output, outputEnd := io.Pipe()
	cmd, err := outbound.Command(ctx, c.Gateway.Command, who.env)
	if err == nil {
		cmd.Stdout = outputEnd
		input, _ = cmd.StdinPipe() // without a descriptor to spare, Start fails too
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, nil, fmt.Errorf("the gateway's command: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
		_ = cmd.Cancel() // the servers that it started, which would pile up with each probe
		t.note(anyTurn, func(r *record) {
			if r.final = true; !r.broken.failed() && len(messagesIn(r.received)) == 0 && ctx.Err() == nil {
				r.broken, r.turnedAway = finding{reasonUnreachable, "the gateway's command ended with " + cmd.ProcessState.String()}, who.anonymous && cmd.ProcessState.ExitCode() > 0
			}
		})
		_ = outputEnd.Close()
	}()
	end := func() {
		const grace = time.Second
		defer time.AfterFunc(grace, kill).Stop()
		_, _ = input.Close(), output.Close()
		<-ended
		kill()
	}
	return &mcp.IOTransport{Reader: t.reader(anyTurn, output), Writer: requestWriter{input, t, ended}}, end, nil
}

// A requestWriter starts a new record at each request.
type requestWriter struct {
	io.WriteCloser
	recorder *recorder
	ended    <-chan struct{}
}

func (w requestWriter) Write(p []byte) (int, error) {
	if isRequest(p) {
		w.recorder.begin()
	}
	w.recorder.trace.sent(p)
	n, err := w.WriteCloser.Write(p)
	if err != nil { // let the exit be recorded first; the probe's time limit ends this wait
		<-w.ended
	}
	return n, err
}
