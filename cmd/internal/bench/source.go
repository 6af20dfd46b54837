package main

import (
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// goSource lends the corpora real code and prose: the Go distribution's, less its tests and generated files.
type goSource struct {
	root   string
	files  []string
	random *rand.Rand
	// lines has the files that have been read. It is dropped before a measurement, whose peak would include it.
	lines map[string][]string
}

func findGoSource() (*goSource, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	s := &goSource{root: strings.TrimSpace(string(root)), lines: map[string][]string{}, random: rand.New(rand.NewPCG(1, 2))}
	err = filepath.WalkDir(filepath.Join(s.root, "src"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Size() > 4<<10 && info.Size() < 64<<10 && entry.Name()[0] != 'z' {
			s.files = append(s.files, name)
		}
		return err
	})
	if err == nil && len(s.files) == 0 {
		err = errors.New("the Go distribution has no source")
	}
	return s, err
}

func (s *goSource) name() string { return s.files[s.random.IntN(len(s.files))] }

// file returns all of some file.
func (s *goSource) file() string { return s.excerpt(math.MaxInt32) }

// excerpt returns up to n lines of some file.
func (s *goSource) excerpt(n int) string {
	name := s.name()
	if s.lines[name] == nil {
		text, err := os.ReadFile(name)
		if err != nil {
			panic(err) // it was there a moment ago
		}
		s.lines[name] = strings.SplitAfter(string(text), "\n")
	}
	lines := s.lines[name]
	first := s.random.IntN(max(len(lines)-n, 1))
	return strings.Join(lines[first:min(first+n, len(lines))], "")
}

// prose returns comments, as running text of at least size bytes.
func (s *goSource) prose(size int) string {
	var text strings.Builder
	for text.Len() < size {
		for line := range strings.Lines(s.excerpt(200)) {
			if comment, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok && text.Len() < size {
				text.WriteString(comment + " ")
			}
		}
		text.WriteString("\n\n")
	}
	return text.String()
}
