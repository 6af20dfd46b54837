package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"
)

// A cost is what one run took. cpu is user and system time together, and peak is resident memory in bytes.
type cost struct {
	cpu, wall time.Duration
	peak      int64
}

// A tool is a command line, and a check of what it printed.
type tool struct {
	label string
	argv  []string
	check func(output []byte) error
	// before, if set, makes ready for each run.
	before func() error
}

// compare prints each tool's cost, and that as a multiple of the first one's.
func (b *bench) compare(work string, tools ...tool) error { return b.compareWith(0, work, tools...) }

func (b *bench) compareWith(unit int, work string, tools ...tool) error {
	costs, err := b.measureAll(tools)
	for i, c := range costs {
		printRow(work, tools[i].label, c, costs[unit])
	}
	return err
}

// measureAll runs the tools in turn, so that a change in the machine's load meets them all.
func (b *bench) measureAll(tools []tool) (medians []cost, _ error) {
	costs := make([][]cost, len(tools))
	for range max(b.runs, 1) {
		for i, t := range tools {
			c, err := b.measure(t)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", t.label, err)
			}
			costs[i] = append(costs[i], c)
		}
	}
	for _, c := range costs {
		medians = append(medians, median(c))
	}
	return medians, nil
}

func printRow(work, label string, c, unit cost) {
	fmt.Printf("%-11s %-26s %8.3f %8.3f %6.1f %9.0f %7.2f %7.2f\n", work, label, c.cpu.Seconds(), c.wall.Seconds(),
		c.cpu.Seconds()/c.wall.Seconds(), float64(c.peak)/(1<<20), c.cpu.Seconds()/unit.cpu.Seconds(), c.wall.Seconds()/unit.wall.Seconds())
}

func (b *bench) environment() []string {
	return []string{"HOME=" + b.path(ownHome), "PATH=" + os.Getenv("PATH")}
}

// settleTime is longer than the time for which the index distrusts a file that has changed.
const settleTime = 100 * time.Millisecond

func printHeader() {
	fmt.Printf("%-11s %-26s %8s %8s %6s %9s %7s %7s\n", "WORK", "TOOL", "CPU s", "WALL s", "CORES", "PEAK MiB", "CPU x", "WALL x")
}

func (b *bench) measure(t tool) (cost, error) {
	if t.before != nil {
		if err := t.before(); err != nil {
			return cost{}, err
		}
	}
	time.Sleep(settleTime)
	// Linux starts a child's peak at its parent's, so ours is brought down first.
	clear(b.source.lines)
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)

	var output, messages bytes.Buffer
	command := exec.Command(t.argv[0], t.argv[1:]...)
	command.Env, command.Dir = b.environment(), b.dir
	command.Stdout, command.Stderr = &output, &messages
	started := time.Now()
	err := command.Run()
	wall := time.Since(started)
	// To all the tools, 1 is an answer and no failure.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return cost{}, fmt.Errorf("%w: %s", err, bytes.TrimSpace(messages.Bytes()))
	}
	state := command.ProcessState
	c := cost{state.UserTime() + state.SystemTime(), wall, state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS == "linux" {
		c.peak <<= 10
	}
	if t.check == nil {
		return c, nil
	}
	return c, t.check(output.Bytes())
}

// median has the median of each time, and the highest peak.
func median(costs []cost) (m cost) {
	var cpu, wall []time.Duration
	for _, c := range costs {
		cpu, wall, m.peak = append(cpu, c.cpu), append(wall, c.wall), max(m.peak, c.peak)
	}
	slices.Sort(cpu)
	slices.Sort(wall)
	m.cpu, m.wall = cpu[len(cpu)/2], wall[len(wall)/2]
	return m
}
