package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/keysweep/keysweep/cmd/internal/monitor/alert"
	"github.com/keysweep/keysweep/inventory"
	"github.com/keysweep/keysweep/rules"
	"github.com/keysweep/keysweep/scan"
)

// Each sweep of watch runs in a process of its own. Go cannot wipe the copies
// that it makes of a value, but a process that ends leaves none, and no garbage.

const (
	workerFlag   = "worker"
	quickTimeout = 30 * time.Second
)

type workerJob struct {
	Changes       *scan.Changes
	Own, OwnFiles []string
}

// A workerMessage is a place that has been visited, or else the last, with the outcome.
type workerMessage struct {
	Path   string
	Folder bool
	Done   bool
	Report *inventory.Report
	Error  string
	// CPU is what the worker has used, as it may not have ended yet.
	CPU time.Duration
}

func (m *monitor) sweepInWorker(ctx context.Context, changes *scan.Changes, visited func(string, bool)) (alert.Run, time.Duration) {
	run := alert.Run{Started: time.Now().UTC(), Quick: changes != nil}
	job := workerJob{Changes: changes, OwnFiles: m.options.OwnFiles}
	for _, own := range m.options.Own {
		job.Own = append(job.Own, own.Reveal())
	}
	last, err := runWorker(ctx, job, visited)
	if run.Report = last.Report; !last.Done {
		run.Err = fmt.Errorf("the sweep's process failed: %w", err)
		last.CPU = time.Since(run.Started)
	} else if last.Error != "" {
		run.Err = errors.New(last.Error)
	}
	return run, last.CPU
}

func runWorker(ctx context.Context, job workerJob, visited func(string, bool)) (last workerMessage, err error) {
	program := "/proc/self/exe" // this very program, even after an upgrade
	if runtime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return last, err
		}
	}
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(job); err != nil {
		return last, err
	}
	worker := exec.CommandContext(ctx, program)
	worker.Args, worker.Stdin = slices.Concat(os.Args, []string{"--" + workerFlag}), &input
	output, err := worker.StdoutPipe()
	if err == nil {
		err = worker.Start()
	}
	if err != nil {
		return last, err
	}
	for decoder := gob.NewDecoder(bufio.NewReader(output)); err == nil && !last.Done; {
		last = workerMessage{}
		if err = decoder.Decode(&last); last.Path != "" {
			visited(last.Path, last.Folder)
		}
	}
	if last.Done { // it may be stuck in a read that its time limit left behind
		go func() { _ = worker.Wait() }()
		return last, nil
	}
	return last, cmp.Or(worker.Wait(), err)
}

func (m *monitor) work(cmd *cobra.Command) error {
	var job workerJob
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	if err := m.check(cmd); err != nil {
		return err
	}
	for i, own := range job.Own {
		m.own(rules.NewValue(own), job.OwnFiles[i])
	}
	if m.options.Changes = job.Changes; job.Changes != nil {
		m.timeout, m.options.SkipMemory = quickTimeout, true
	} else {
		m.recallFindings()
	}
	var sending sync.Mutex
	encoder := gob.NewEncoder(os.Stdout)
	send := func(message workerMessage) error {
		sending.Lock()
		defer sending.Unlock()
		return encoder.Encode(message)
	}
	m.options.Visited = func(path string, folder bool) { _ = send(workerMessage{Path: path, Folder: folder}) }
	report, err := m.sweep(cmd.Context())
	last := workerMessage{Done: true, Report: report, CPU: cpuTime()}
	if err != nil {
		last.Error = err.Error()
	}
	return send(last)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
