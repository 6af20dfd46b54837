package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/mint"
)

// command is for a program that helps to make a corpus.
func (b *bench) command(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env, command.Stderr = b.environment(), os.Stderr
	return command
}

func (b *bench) git() error {
	root, keys := b.path("git", "root"), []string{mint.GitHub(), mint.GitHub()}
	repository := root + "/data/r.git"
	history, writer := io.Pipe()
	go func() { writer.CloseWithError(b.writeHistory(writer, b.scaledCount(10_000), keys)) }()
	importer := b.command("git", "-C", repository, "fast-import", "--quiet")
	importer.Stdin = history
	// The repack chooses deltas as in a repository that has been cloned.
	for _, command := range []*exec.Cmd{b.command("git", "init", "-q", "--bare", "-b", "main", repository), importer, b.command("git", "-C", repository, "repack", "-adfq")} {
		if err := command.Run(); err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
	}
	packs, err := filepath.Glob(repository + "/objects/pack/*.pack")
	if len(packs) != 1 {
		return cmp.Or(err, fmt.Errorf("git made %d packs", len(packs)))
	}
	var planted []plant
	for _, key := range keys {
		planted = append(planted, plant{value: key, path: strings.TrimPrefix(packs[0], root), line: 2})
	}
	return b.compare("git", b.sweep("keysweep", root, planted, "scan", "/data"), betterleaks("git", repository))
}

// writeHistory gives git fast-import commits that each add or edit four files, some files far more often than others.
// Each key is in the second line of one version of one file.
func (b *bench) writeHistory(to io.Writer, commits int, keys []string) error {
	out, random := bufio.NewWriter(to), b.source.random
	write := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush gives the error
	data := func(text string) { write("data %d\n%s\n", len(text), text) }
	var files [][]string
	for commit := range commits {
		write("commit refs/heads/main\ncommitter A <a@example.org> %d +0000\n", 1_700_000_000+commit*3600)
		data(b.source.prose(100))
		for change := range 4 {
			i := random.IntN(1 + random.IntN(max(len(files), 1)))
			if len(files) == 0 || random.IntN(12) == 0 {
				i, files = len(files), append(files, strings.SplitAfter(b.source.file(), "\n"))
			}
			for range 1 + random.IntN(3) {
				at := random.IntN(len(files[i]))
				files[i] = slices.Replace(files[i], at, min(at+random.IntN(10), len(files[i])), strings.SplitAfter(b.source.excerpt(1+random.IntN(10)), "\n")...)
			}
			text := strings.Join(files[i], "")
			if change == 3 && len(keys) > 0 && commit >= commits/(len(keys)+1) {
				text, keys = "\n// "+keys[0]+"\n"+text, keys[1:]
			}
			write("M 100644 inline package%d/file%d.go\n", i/30, i)
			data(text)
		}
	}
	return out.Flush()
}

func (b *bench) zstd() error {
	root := b.path("zstd", "root")
	var planted []plant
	var files []string
	for i := range b.scaledCount(30) {
		name := fmt.Sprintf("/data/session%d.jsonl", i)
		keys, err := b.writeTranscript(root, name, transcriptSize, i == 0)
		if err := cmp.Or(err, b.command("zstd", "-q", "--rm", root+name).Run()); err != nil {
			return err
		}
		for _, key := range keys {
			key.path += ".zst"
			planted = append(planted, key)
		}
		files = append(files, root+name+".zst")
	}
	pipeline := slices.Concat([]string{"sh", "-c", `zstd -dc "$@" | ` + ripgrepCounting + ` "$0"`, b.path("literals")}, files)
	return b.compare("zstd", b.sweep("keysweep", root, planted, "scan", "/data"), tool{label: "zstd -d | ripgrep", argv: pipeline})
}
