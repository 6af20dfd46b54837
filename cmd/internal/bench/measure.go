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
}

// compare runs the tools in turn, so that a change in the machine's load meets
// them all, and prints each one's cost as a multiple of the first one's too.
func (b *bench) compare(work string, tools ...tool) error {
	costs := make([][]cost, len(tools))
	for range max(b.runs, 1) {
		for i, t := range tools {
			c, err := b.measure(t)
			if err != nil {
				return fmt.Errorf("%s: %w", t.label, err)
			}
			costs[i] = append(costs[i], c)
		}
	}
	first := median(costs[0])
	for i, t := range tools {
		c := median(costs[i])
		fmt.Printf("%-11s %-26s %8.3f %8.3f %6.1f %9.0f %7.2f %7.2f\n", work, t.label, c.cpu.Seconds(), c.wall.Seconds(),
			c.cpu.Seconds()/c.wall.Seconds(), float64(c.peak)/(1<<20), c.cpu.Seconds()/first.cpu.Seconds(), c.wall.Seconds()/first.wall.Seconds())
	}
	return nil
}

func printHeader() {
	fmt.Printf("%-11s %-26s %8s %8s %6s %9s %7s %7s\n", "WORK", "TOOL", "CPU s", "WALL s", "CORES", "PEAK MiB", "CPU x", "WALL x")
}

func (b *bench) measure(t tool) (cost, error) {
	// Linux starts a child's peak at its parent's, so ours is brought down first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)

	var output, messages bytes.Buffer
	command := exec.Command(t.argv[0], t.argv[1:]...)
	command.Env, command.Dir = []string{"HOME=" + b.path("home")}, b.dir
	command.Stdout, command.Stderr = &output, &messages
	started := time.Now()
	err := command.Run()
	wall := time.Since(started)
	// To all three tools, 1 is an answer and no failure.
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
