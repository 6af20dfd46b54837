package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// A group is a process of ours with its children.
type group struct{ *exec.Cmd }

func startGroup(command *exec.Cmd) (group, error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return group{command}, command.Start()
}

func (g group) top() string { return strconv.Itoa(g.Process.Pid) }

func (g group) stop() {
	_ = syscall.Kill(-g.Process.Pid, syscall.SIGKILL)
	_ = g.Wait()
}

// A holder is a group that has started, and a key in one of its processes.
type holder struct {
	group
	key plant
}

// startHolder waits for the command to print the id of the process that holds the key.
func (b *bench) startHolder(command *exec.Cmd, key string) (h holder, err error) {
	command.Env, command.Dir, command.Stderr = append(command.Env, "PATH=/usr/bin:/bin"), b.path(ownHome), nil
	ready, err := command.StdoutPipe()
	if err != nil {
		return h, err
	}
	if h.group, err = startGroup(command); err != nil {
		return h, err
	}
	h.key.value = key
	if _, err = fmt.Fscan(bufio.NewReader(ready), &h.key.pid); err != nil {
		h.stop()
		return h, fmt.Errorf("%s did not start: %w", command.Path, err)
	}
	return h, nil
}

func (b *bench) startSleepers(n int) (holder, error) {
	token := mint.GitHub()
	parent := exec.Command("sh", "-c", `i=1; while [ $i -lt "$0" ]; do sleep 86400 & i=$((i+1)); done; echo $!; wait`, strconv.Itoa(max(n, 2)))
	parent.Env = []string{"GITHUB_TOKEN=" + token}
	return b.startHolder(parent, token)
}

func (b *bench) processes() error {
	var started []holder
	defer func() {
		for _, h := range started {
			h.stop()
		}
	}()
	return b.scaled("processes", 100, func(root string, n int) (tool, error) {
		h, err := b.startSleepers(n)
		if err != nil {
			return tool{}, err
		}
		started = append(started, h)
		return b.sweep(fmt.Sprintf("%d processes, with memory", n), root, []plant{h.key}, "scan", "--process-tree", h.top()), os.MkdirAll(root, 0o700)
	})
}

// memory takes the cost of a sweep without memory from that of one with it.
func (b *bench) memory() error {
	top, root := strconv.Itoa(b.processTree), b.path("memory", "root")
	var planted []plant
	if b.heaps != "" {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		key, command := mint.GitHub(), exec.Command(self, "-"+holdFlag, "-heaps", b.heaps)
		input, err := command.StdinPipe()
		if err != nil {
			return err
		}
		go fmt.Fprintln(input, key) //nolint:errcheck // the holder then fails to start
		h, err := b.startHolder(command, key)
		if err != nil {
			return err
		}
		defer h.stop()
		top, planted = h.top(), []plant{h.key}
	} else if b.processTree == 0 {
		fmt.Println("memory      left out: it needs -heaps or -process-tree")
		return nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	with := b.sweep("with memory", root, planted, "scan", "--process-tree", top)
	check, size := with.check, int64(0)
	with.check = func(output []byte) (err error) {
		if size, err = memoryRead(output); err == nil && size == 0 {
			err = errors.New("no memory was read")
		}
		return cmp.Or(err, check(output))
	}
	costs, err := b.measureAll([]tool{with, b.sweep("without", root, nil, "scan", "--process-tree", top, "--memory=false")})
	if err == nil {
		printRow("memory", with.label, costs[0], costs[0])
		printRow("memory", "without", costs[1], costs[0])
		fmt.Printf("memory      %.2f GB, at %.2f GB/s a core\n", float64(size)/1e9, float64(size)/1e9/(costs[0].cpu-costs[1].cpu).Seconds())
	}
	return err
}

const holdFlag = "hold"

// hold keeps the heap dumps in its memory, with the line that it is given, until its input ends.
func hold(folder string) error {
	key, err := bufio.NewReader(os.Stdin).ReadBytes('\n')
	if err != nil {
		return err
	}
	dumps, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	held := [][]byte{key}
	for _, dump := range dumps {
		heap, err := os.ReadFile(filepath.Join(folder, dump.Name()))
		if err != nil {
			return err
		}
		held = append(held, heap)
	}
	fmt.Println(os.Getpid())
	_, err = io.Copy(io.Discard, os.Stdin)
	runtime.KeepAlive(held)
	return err
}
