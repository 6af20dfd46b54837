package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/gateway/logaudit"
)

// Saved is what some files hold.
type Saved struct {
	Damaged []Damage
	// Lone says that it is one machine's report, given by its name.
	Lone bool

	hosts []*Host
	// missing and maxAge are what a merged report was held to.
	missing []string
	maxAge  time.Duration
	// superseded are the reports that it left out.
	superseded []Superseded
	audits     []*logaudit.Result
	// digests has the SHA-256 of each file.
	digests []string
}

// Damage is a file that cannot be read as a report.
type Damage struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Empty reports whether no file held a report.
func (s *Saved) Empty() bool { return len(s.hosts)+len(s.missing) == 0 }

// Files puts each folder's .json files in its place. One that has none stays, as does "-", which is standard input.
func Files(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || err == nil && !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", path, causeOf(err))
		}
		before := len(files)
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".json") && !strings.HasPrefix(name, ".") {
				files = append(files, filepath.Join(path, name))
			}
		}
		if len(files) == before {
			files = append(files, path)
		}
	}
	return files, nil
}

// Load reads reports, and merged ones, on all cores.
func Load(paths []string) (*Saved, error) {
	files, err := Files(paths)
	if err != nil {
		return nil, err
	}
	each, next := make([]*Saved, len(files)), make(chan int)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := range next {
				var err error
				digest := sha256.New()
				if each[i], err = loadFile(files[i], digest); err != nil {
					each[i] = &Saved{Damaged: []Damage{{files[i], err.Error()}}}
				}
				each[i].digests = []string{hex.EncodeToString(digest.Sum(nil))}
			}
		})
	}
	for i := range files {
		next <- i
	}
	close(next)
	workers.Wait()
	all := &Saved{Lone: len(files) == 1 && slices.Equal(files, paths) && each[0].Lone}
	for _, one := range each {
		all.hosts, all.Damaged, all.missing = append(all.hosts, one.hosts...), append(all.Damaged, one.Damaged...), append(all.missing, one.missing...)
		all.superseded, all.digests = append(all.superseded, one.superseded...), append(all.digests, one.digests...)
		all.audits = append(all.audits, one.audits...)
		if all.maxAge == 0 || one.maxAge != 0 && one.maxAge < all.maxAge {
			all.maxAge = one.maxAge
		}
	}
	return all, nil
}

func loadFile(file string, digest io.Writer) (*Saved, error) {
	data, err := readText(file, digest)
	if errors.Is(err, syscall.EISDIR) {
		return nil, errors.New("it is a folder, from which no .json file was read")
	} else if err != nil {
		return nil, err
	}
	return decode(data, file)
}

const maxFileSize = 256 << 20

// readText copies the file's bytes, as they are stored, to raw.
func readText(name string, raw io.Writer) (data []byte, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return nil, causeOf(err)
		}
		defer file.Close()
	}
	if data, err = io.ReadAll(io.LimitReader(transform.NewReader(io.TeeReader(file, raw), unicode.BOMOverride(transform.Nop)), maxFileSize+1)); len(data) > maxFileSize {
		return nil, errors.New("it is larger than 256 MiB")
	}
	return data, causeOf(err)
}

// causeOf drops the path, which the caller shows.
func causeOf(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}
