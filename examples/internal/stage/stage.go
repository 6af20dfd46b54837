// Package stage sets up a whole migration in a temporary folder: an agent's
// machine with a live agent, and round it Doppler, a service and a gateway.
//
// The servers run in the calling process. The programs in the folder's bin are
// copies of the calling executable, so its main or TestMain must begin with RunProgram.
//
// machine.txtar is the agent's machine, and operator.txtar has the inventory and the gateway's policy.
// $HTTPS_PROXY and $HTTP_PROXY point at a trap, so that a request to another machine fails the stage.
// The end-to-end tests use the same parts, through stagetest.
package stage

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/keysweep/keysweep/examples/internal/dopplerapi"
	"github.com/keysweep/keysweep/examples/internal/upstream"
	"github.com/keysweep/keysweep/internal/issuer/issuertest"
)

// A Stage is running until it is closed.
type Stage struct {
	Layout
	Upstream *upstream.Service
	Doppler  *dopplerapi.API
	// Issuers has the stand-ins for those of the agent's other keys, by name.
	Issuers map[string]*issuertest.Server
	// Keys has every value that was planted, by name.
	Keys map[string]string
	// OperatorToken may change any Doppler config. It is also in DopplerTokenFile.
	OperatorToken string

	issuerURLs map[string]string
	trap       trap
	stops      []func()
}

// Start returns once the agent is ready. If keysweep is empty, it builds that program.
func Start(ctx context.Context, keysweep string) (*Stage, error) {
	dir, err := os.MkdirTemp("", "keysweep-rehearsal-")
	if err != nil {
		return nil, err
	}
	s := &Stage{Layout: Layout{Dir: dir}}
	if err := s.start(ctx, keysweep); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Stage) start(ctx context.Context, keysweep string) error {
	// A process's paths have no links in them, and must be seen to lie under the root.
	dir, err := filepath.Abs(s.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	s.Dir = dir
	if keysweep == "" {
		s.Keysweep, err = BuildKeysweep(ctx, s.Dir)
	} else if s.Keysweep, err = filepath.Abs(keysweep); err == nil {
		_, err = exec.LookPath(s.Keysweep)
	}
	if err != nil {
		return err
	}
	for _, step := range []func() error{s.startServers, s.startIssuers, s.writeFiles, s.installPrograms, s.startSupervisor} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := s.save(); err != nil {
		return err
	}
	return s.awaitAgent(ctx)
}

// Close ends the processes and removes the folder. It also fails if anything tried to leave this machine.
func (s *Stage) Close() error {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
	s.stops = nil
	return errors.Join(s.trap.sprung(), os.RemoveAll(s.Dir))
}
