package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

const (
	homeFolder     = "/home/agent"
	transcriptSize = 10 * megabyte
	removedKeys    = 20
)

// Past these counts, a machine's files are hard links to earlier ones. That spares the disk, and a sweep reads each all the same.
const ownTranscripts, ownFiles = 300, 200_000

// A machine is a root folder with one account. A note holds a removed key, and its first transcript may hold undeclared ones.
type machine struct {
	root    string
	planted []plant
	// back is a removed key that is in the note.
	back string
}

func transcriptName(i int) string {
	return fmt.Sprintf("%s/.claude/projects/work-%d/session-%d.jsonl", homeFolder, i/30, i)
}

func sourceName(i int) string {
	return fmt.Sprintf("%s/work/project%d/package%d/file%d.go", homeFolder, i/2000, i/20, i)
}

func link(file, name string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.Link(file, name))
}

// writeMachine scales its counts. source gives the content of each source file.
func (b *bench) writeMachine(root string, transcripts, files int, undeclared bool, source func() string) (m *machine, err error) {
	m = &machine{root: root, back: mint.Opaque(40)}
	if m.planted, err = b.writeTranscript(root, transcriptName(0), transcriptSize, undeclared); err != nil {
		return nil, err
	}
	// The others are stretches of one long session, as making each anew would take longer than all the sweeps.
	if _, err := b.writeTranscript(root, "/pool", 3*transcriptSize, false); err != nil {
		return nil, err
	}
	pool, err := os.ReadFile(root + "/pool")
	err = cmp.Or(err, os.Remove(root+"/pool"))
	for i := 1; i < b.scaledCount(transcripts) && err == nil; i++ {
		if i >= ownTranscripts {
			err = link(root+transcriptName(1+i%(ownTranscripts-1)), root+transcriptName(i))
			continue
		}
		stretch := pool[b.source.random.IntN(len(pool)-transcriptSize):][:transcriptSize]
		err = writeFile(root+transcriptName(i), stretch[bytes.IndexByte(stretch, '\n')+1:bytes.LastIndexByte(stretch, '\n')+1])
	}
	for i := 0; i < b.scaledCount(files) && err == nil; i++ {
		if i < ownFiles {
			err = writeFile(root+sourceName(i), source())
		} else {
			err = link(root+sourceName(i%ownFiles), root+sourceName(i))
		}
	}
	note := plant{value: m.back, path: homeFolder + "/notes.txt", line: 1}
	m.planted = append(m.planted, note)
	return m, cmp.Or(err, writeFile(root+note.path, note.value+"\n"), writeFile(root+".yaml", "version: 1\n"),
		writeFile(root+"/etc/passwd", fmt.Sprintf("agent:x:%d:%d::%s:/bin/sh\n", os.Getuid(), os.Getgid(), homeFolder)))
}

// reset leaves a ledger of removed keys, and no index.
func (m *machine) reset() error {
	if err := os.RemoveAll(m.root + ".state"); err != nil {
		return err
	}
	return writeLedger(m.root+".state", m.back, removedKeys)
}

func (b *bench) verify(label string, m *machine, before func() error) tool {
	t := b.sweep(label, m.root, m.planted, "verify", "--inventory", m.root+".yaml")
	t.before = before
	return t
}

func (b *bench) home() error {
	m, err := b.writeMachine(b.path("home", "root"), 30, 8000, false, b.source.file)
	if err != nil {
		return err
	}
	leaky, err := b.writeMachine(b.path("home", "leaky"), 30, 8000, true, b.source.file)
	if err != nil {
		return err
	}
	return b.compare("home", b.verify("first verify", m, m.reset), b.verify("with undeclared keys", leaky, leaky.reset), betterleaks("dir", m.root))
}

func (b *bench) repeat() error {
	m, err := b.writeMachine(b.path("repeat", "root"), 300, 80_000, false, b.source.file)
	if err != nil {
		return err
	}
	grown := plant{value: m.back, path: transcriptName(b.scaledCount(300))}
	if _, err := b.writeTranscript(m.root, grown.path, transcriptSize+megabyte, false); err != nil {
		return err
	}
	text, err := os.ReadFile(m.root + grown.path)
	if err != nil {
		return err
	}
	grown.line = bytes.Count(text, []byte("\n")) + 1
	end := bytes.LastIndexByte(text[:transcriptSize], '\n') + 1
	added := string(text[end:]) + fmt.Sprintf(`{"text": "I tried %s again."}`+"\n", grown.value)

	first := b.verify("first verify", m, func() error { return cmp.Or(os.Truncate(m.root+grown.path, int64(end)), m.reset()) })
	appended := b.verify("repeat, 1 MB appended", &machine{root: m.root, planted: append(m.planted, grown)}, func() error { return appendFile(m.root+grown.path, added) })
	find := tool{label: "find -printf %C@", argv: []string{"find", m.root, "-printf", `%C@\n`}}
	return b.compareWith(1, "repeat", first, b.verify("repeat", m, nil), appended, find)
}

func (b *bench) million() error {
	m, err := b.writeMachine(b.path("million", "root"), 1, 1_000_000, false, func() string { return b.source.excerpt(5) })
	if err != nil {
		return err
	}
	return b.compare("million", b.verify("first verify", m, m.reset), b.verify("repeat", m, nil))
}

func (b *bench) large() error { return b.commands("large", 1) }
func (b *bench) huge() error  { return b.commands("huge", 10) }

// commands takes a machine through a removal, from no state folder on.
func (b *bench) commands(work string, times int) error {
	m, err := b.writeMachine(b.path(work, "root"), 300*times, 200_000*times, true, func() string { return b.source.excerpt(60) })
	if err != nil {
		return err
	}
	sleepers, err := b.startSleepers(b.scaledCount(2000 * times))
	if err != nil {
		return err
	}
	defer sleepers.stop()
	inventory, plan, report := m.root+".yaml", m.root+".plan.json", m.root+".report.json"
	command := func(label string, check func([]byte) error, args ...string) tool {
		return tool{label: label, check: check, argv: append(b.confined(m.root, args...), "--process-tree", sleepers.top())}
	}
	doomed, dotenv, log := mint.Opaque(40), homeFolder+"/work/.env", homeFolder+"/work/app.log"
	draft := command("init", containing("BENCH_API_KEY"), "init", "--user", "agent")
	draft.before = func() error {
		return cmp.Or(os.RemoveAll(m.root+".state"), os.RemoveAll(plan), writeFile(m.root+dotenv, "BENCH_API_KEY="+doomed+"\n"), writeFile(m.root+log, "sent "+doomed+"\n"),
			writeFile(inventory, "version: 1\nagents: [{name: bot, user: agent, keys: [{name: BENCH_API_KEY, action: delete}]}]\n"))
	}
	removed := func(output []byte) error {
		for _, name := range []string{dotenv, log} {
			if left, _ := os.ReadFile(m.root + name); strings.Contains(string(left), doomed) { // a file that has gone holds nothing
				return fmt.Errorf("the key is still in %s", name)
			}
		}
		return containing(`"status": "done"`)(output)
	}
	// With no ledger, the key in the note is not known.
	scan := b.sweep("scan, for the report", m.root, m.planted[:len(m.planted)-1], "scan", "--process-tree", sleepers.top())
	check := scan.check
	scan.check = func(output []byte) error { return cmp.Or(check(output), writeFile(report, output)) }
	return b.compare(work, draft,
		command("plan", containing(dotenv, log), "plan", "--inventory", inventory, "--output", plan),
		command("revoke", removed, "revoke", plan, "--inventory", inventory, "--yes", "--no-undo", "--settle", "0", "--format", "json"),
		scan, tool{label: "report", argv: []string{b.keysweep, "report", report, "--format", "html"}, check: containing(transcriptName(0))})
}
