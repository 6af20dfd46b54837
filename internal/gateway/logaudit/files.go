package logaudit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// A logFile is open, or has the reason why not.
type logFile struct {
	path string
	file *os.File
	// content ends where the file did when it was opened.
	content io.Reader
	// growing says that its last line may be half written.
	growing bool
	changed time.Time
	err     error
}

// Files returns the logs that paths name: each file, and the files directly in each folder.
func Files(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || errors.Is(err, fs.ErrPermission) || err == nil && !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot read %q: %w", path, cause.Err)
		}
		before := len(files)
		for _, entry := range entries {
			name := filepath.Join(path, entry.Name())
			if info, err := os.Stat(name); !strings.HasPrefix(entry.Name(), ".") && (err != nil || info.Mode().IsRegular()) {
				files = append(files, name)
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%q holds no file", path)
		}
	}
	return files, nil
}

// openAll opens the logs at one moment. Otherwise one would run on, or be rotated, while another is read.
func openAll(paths []string, now time.Time) (logs []logFile) {
	seen := map[hostfs.ID]bool{}
	for _, path := range paths {
		if path == "-" {
			logs = append(logs, logFile{path: path, content: os.Stdin})
			continue
		}
		id := hostfs.IDOf(path)
		if seen[id] && id != (hostfs.ID{}) {
			continue
		}
		seen[id] = true
		log := logFile{path: path}
		if log.file, log.err = os.Open(path); log.err == nil {
			log.content = log.file
			if info, err := log.file.Stat(); err == nil && info.Mode().IsRegular() {
				log.content, log.growing = io.LimitReader(log.file, info.Size()), now.Sub(info.ModTime()).Abs() < 2*time.Second
				log.changed = info.ModTime()
			}
		}
		logs = append(logs, log)
	}
	return logs
}
