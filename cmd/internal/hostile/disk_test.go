//go:build hostile

package hostile_test

import (
	"archive/tar"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/keysweep/keysweep/internal/testkit/packtest"
)

func deep(build func(*machine)) func(*machine) {
	return func(m *machine) {
		m.flags = append(m.flags, "--deep")
		build(m)
	}
}

// bomb is gzip of gzip of a terabyte of lines.
func bomb() string {
	return packtest.Gzip(strings.Repeat(packtest.Gzip(strings.Repeat(packtest.Gzip(fill(64<<20, "a line\n")), 128)), 128))
}

var archiveTrials = []trial{
	{"gzip-bomb", deep(file("a.gz", bomb)), "grows"},
	{"gzip-bombs", deep(func(m *machine) {
		content := bomb()
		for i := range 100 {
			m.Write(fmt.Sprintf(home+"%d.gz", i), content)
		}
	}), "grows"},
	{"gzip-layers", deep(file("a.gz", func() (text string) {
		for range 100 {
			text = packtest.Gzip(text + "x")
		}
		return text
	})), "deep"},
	{"tar-members", deep(file("a.tar.gz", func() string {
		var archive strings.Builder
		w := tar.NewWriter(&archive)
		_ = w.WriteHeader(&tar.Header{Name: "a.json", Size: 2}) // a Builder does not fail
		_, _ = io.WriteString(w, "{}")
		_ = w.Flush()
		return packtest.Gzip(strings.Repeat(packtest.Gzip(strings.Repeat(archive.String(), 10_000)), 100))
	})), "grows"},
}

var diskTrials = []trial{
	{"million-files", func(m *machine) {
		// Links spare the disk, and each name is read all the same.
		for i := range 1_000_000 {
			name := fmt.Sprintf("%s/tmp/%d", m.Root, i)
			if i%1000 == 0 {
				m.Write(fmt.Sprint("/tmp/", i), "some text\n")
			} else {
				m.Must(os.Link(fmt.Sprintf("%s/tmp/%d", m.Root, i-i%1000), name))
			}
		}
	}, ""},
	{"deep-folders", func(m *machine) { m.descend(3000, "d", func(*os.Root) {}) }, "deep"},
	{"long-paths", func(m *machine) {
		m.descend(190, strings.Repeat("n", 255), func(dir *os.Root) {
			for i := range 20 {
				m.Must(dir.WriteFile(fmt.Sprint(i, ".env"), []byte("DB_PASSWORD=hunter\n"), 0o644))
			}
		})
	}, "path of more"},
	{"link-chains", func(m *machine) {
		m.Write(home+"0", "text")
		for i := range 50_000 {
			m.Link(fmt.Sprint(home, i+1), fmt.Sprint(i))
		}
	}, ""},
	{"linked-folders", func(m *machine) {
		for i := range 50_000 {
			m.Write(fmt.Sprintf("/data/%d/a", i), "")
			m.Link(fmt.Sprint("/tmp/", i), fmt.Sprint("/data/", i))
		}
	}, ""},
	{"growing-file", func(m *machine) {
		log, err := os.Create(m.Path(home + "a.log"))
		m.Must(err)
		lines := fill(1<<20, "a line\n")
		_, err = log.WriteString(strings.Repeat(lines, 100))
		m.Must(err)
		go func() {
			defer log.Close()
			for i := 0; i < 4000 && m.t.Context().Err() == nil; i++ {
				_, _ = log.WriteString(lines) // a full disk only ends the growth
			}
		}()
	}, ""},
}

// descend makes folders within folders, past the length of a path that the kernel takes.
func (m *machine) descend(levels int, name string, at func(*os.Root)) {
	dir, err := os.OpenRoot(filepath.Dir(m.Path(home + "a")))
	m.Must(err)
	for range levels {
		m.Must(dir.Mkdir(name, 0o755))
		next, err := dir.OpenRoot(name)
		m.Must(err)
		m.Must(dir.Close())
		dir = next
		at(dir)
	}
	m.Must(dir.Close())
}
