package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// A busyFile is written until stop is closed. A key that comes from keys goes into it, and stays.
type busyFile struct {
	label, path string
	make        func(name string) error
	keepBusy    func(name string, keys <-chan string, stop <-chan struct{}) error
}

func (b *bench) watchDatabase() error {
	const rowSize = 2000
	rows := b.scaledCount(235 * megabyte / 2048) // two fill a page
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	row := func() string { return quote(strings.ToValidUTF8(b.source.prose(rowSize)[:rowSize], "")) }
	run := func(name string, next func() string) error {
		statements, writer := io.Pipe()
		defer statements.Close() //nolint:errcheck // a pipe gives none
		go func() {
			var err error
			for text := next(); text != "" && err == nil; text = next() {
				_, err = io.WriteString(writer, text+";\n")
			}
			writer.CloseWithError(err)
		}()
		sqlite := b.command("sqlite3", "-bail", name)
		sqlite.Stdin = statements
		return sqlite.Run()
	}
	var texts []string
	for range 500 {
		texts = append(texts, row())
	}
	return b.watch("watch-db", busyFile{
		label: "a database", path: homeFolder + "/.local/share/app/state.db",
		make: func(name string) error {
			script := "CREATE TABLE messages(body TEXT); INSERT INTO messages VALUES (" + strings.Join(texts, "), (") + ");" +
				fmt.Sprintf("INSERT INTO messages SELECT a.body FROM messages a, messages b LIMIT %d;", max(rows-len(texts), 0))
			sqlite := b.command("sqlite3", "-bail", name)
			sqlite.Stdin = strings.NewReader(script)
			return sqlite.Run()
		},
		keepBusy: func(name string, keys <-chan string, stop <-chan struct{}) error {
			i := 0
			return run(name, func() string {
				select {
				case <-stop:
					return ""
				case key := <-keys:
					return "UPDATE messages SET body = 'I tried " + key + " again' WHERE rowid = 1"
				case <-time.After(5 * time.Millisecond):
					i++
					return fmt.Sprintf("UPDATE messages SET body = %s WHERE rowid = %d", texts[i%len(texts)], 2+i*7919%rows)
				}
			})
		},
	})
}

func (b *bench) watchJSON() error {
	var entries []string
	for range b.scaledCount(5000) {
		entries = append(entries, b.source.prose(1000))
	}
	history, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	write := func(name, note string) error {
		return writeFile(name, fmt.Sprintf(`{"saved": %d, "note": %q, "history": %s}`, time.Now().UnixNano(), note, history))
	}
	return b.watch("watch-json", busyFile{
		label: "JSON", path: homeFolder + "/.config/app/state.json",
		make: func(name string) error { return write(name, "") },
		keepBusy: func(name string, keys <-chan string, stop <-chan struct{}) (err error) {
			for note := ""; err == nil; err = cmp.Or(write(name+".new", note), os.Rename(name+".new", name)) {
				select {
				case <-stop:
					return nil
				case note = <-keys:
				case <-time.After(200 * time.Millisecond):
				}
			}
			return err
		},
	})
}

// watch counts the CPU time of watch and its workers while a file is busy, and then times two alerts.
func (b *bench) watch(work string, file busyFile) (err error) {
	root := b.path(work, "root")
	if err := cmp.Or(writeFile(root+file.path, ""), file.make(root+file.path), writeFile(root+".yaml", "version: 1\n"), writeLedger(root+".state", mint.Opaque(40), removedKeys)); err != nil {
		return err
	}
	command := b.command(b.confined(root, "watch", "--inventory", root+".yaml", "--format", "json")...)
	printed, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer printed.Close()
	command.Stdout, command.Stderr = writer, writer
	watcher, err := startGroup(command)
	if err = cmp.Or(err, writer.Close()); err != nil {
		return err
	}
	defer watcher.stop()
	lines := bufio.NewReader(printed)
	awaitLine := func(text string) (line string, err error) {
		_ = printed.SetReadDeadline(time.Now().Add(10 * time.Minute)) // a pipe takes one
		for !strings.Contains(line, text) {
			if line, err = lines.ReadString('\n'); err != nil {
				return "", fmt.Errorf("watch did not print %q: %w", text, err)
			}
		}
		return line, nil
	}
	if _, err := awaitLine("keysweep: watching"); err != nil {
		return err
	}
	time.Sleep(time.Second) // for the first sweep's worker to be waited for

	keys, stop, stopped := make(chan string, 1), make(chan struct{}), make(chan error)
	go func() { stopped <- file.keepBusy(root+file.path, keys, stop) }()
	defer func() {
		close(stop)
		err = errors.Join(err, <-stopped)
	}()
	window := max(time.Duration(b.scale*float64(5*time.Minute)), 10*time.Second)
	before, errBefore := cpuWithChildren(watcher.top())
	time.Sleep(window)
	after, errAfter := cpuWithChildren(watcher.top())
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return err
	}
	fmt.Printf("%-11s beside %s: %.1f%% of a core over %s\n", work, file.label, 100*(after-before).Seconds()/window.Seconds(), window)

	keys <- mint.GitHub()
	keyWritten, other := time.Now(), file.path+".txt"
	if err := writeFile(root+other, mint.GitHub()); err != nil {
		return err
	}
	var inOther, inBusy time.Duration
	for inOther == 0 || inBusy == 0 {
		line, err := awaitLine(file.path)
		if err != nil {
			return err
		}
		if inOther == 0 && strings.Contains(line, other) {
			inOther = time.Since(keyWritten)
		}
		if inBusy == 0 && strings.Contains(strings.ReplaceAll(line, other, ""), file.path) {
			inBusy = time.Since(keyWritten)
		}
	}
	fmt.Printf("%-11s alert after %.1f s for a key in another file, and %.1f s in the busy one\n", work, inOther.Seconds(), inBusy.Seconds())
	return nil
}

// cpuWithChildren counts the children that have ended. It needs Linux.
func cpuWithChildren(pid string) (total time.Duration, _ error) {
	const firstTime, perTick = 11, 10 * time.Millisecond
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	if err != nil {
		return 0, err
	}
	for _, field := range strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))[firstTime:][:4] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * perTick
	}
	return total, nil
}
