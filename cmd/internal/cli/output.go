package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/term"

	"github.com/keysweep/keysweep/internal/text/display"
)

// An output is standard output, a device or pipe, or a draft that replaces a file once it is whole.
type output struct {
	*os.File
	// replaces is the name that a draft gets.
	replaces string
	// onlyNew says that no file may have that name.
	onlyNew bool
}

// openOutput fails before the work is done, and leaves an earlier file as it is
// until then.
func (f *sharedFlags) openOutput(inputs ...string) (*output, error) {
	name := f.output
	if name == "" || name == "-" || name == "/dev/stdout" {
		return &output{File: os.Stdout}, nil
	}
	if err := f.refuseOverwrite("--output", name, inputs...); err != nil {
		return nil, err
	}
	out := &output{}
	// Renaming also means that a link which someone has left at that name is not followed.
	info, err := os.Lstat(name)
	descriptor := slices.Contains([]string{"/dev", "/dev/fd", "/proc/self/fd"}, filepath.Dir(name))
	if descriptor || err == nil && !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		out.File, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	} else {
		out.File, err = os.CreateTemp(filepath.Dir(name), ".keysweep-*")
		out.replaces = name
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot write %q: %w", name, cause.Err)
	}
	return out, err
}

// createOutput is openOutput for a file that must not exist yet.
func (f *sharedFlags) createOutput() (*output, error) {
	out, err := f.openOutput()
	if err != nil || out.replaces == "" {
		return out, err
	}
	if _, err := os.Lstat(out.replaces); err == nil {
		out.discard()
		return nil, withHint(fmt.Errorf("%q already exists, and was not overwritten", out.replaces), "give another name with -o")
	}
	out.onlyNew = true
	return out, nil
}

func (f *sharedFlags) writeOutput(render func(io.Writer) error) error {
	out, err := f.openOutput()
	if err != nil {
		return err
	}
	defer out.discard()
	return out.write(render)
}

func (o *output) write(render func(io.Writer) error) error {
	if err := render(o.File); err != nil || o.replaces == "" {
		return err
	}
	if err := errors.Join(o.Sync(), o.Close()); err != nil {
		return err
	}
	if o.onlyNew { // unlike a rename, this fails if the name has been taken meanwhile
		return os.Link(o.Name(), o.replaces)
	}
	return os.Rename(o.Name(), o.replaces)
}

// discard removes a draft that was not finished.
func (o *output) discard() {
	if o.replaces != "" {
		_ = o.Close()
		_ = os.Remove(o.Name())
	}
}

// width is zero for a file or a pipe, where a wrapped path could not be searched for.
func (o *output) width() int {
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		return columns
	}
	columns, _, _ := term.GetSize(int(o.Fd()))
	return max(columns, 0)
}

func (o *output) color() bool { return isTerminal(o.File) && os.Getenv("NO_COLOR") == "" }

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// A progressLine is redrawn in place, and only on a terminal.
type progressLine struct {
	to    io.Writer
	drawn bool
}

func newProgressLine(to *os.File) *progressLine {
	if !isTerminal(to) {
		return &progressLine{to: io.Discard}
	}
	return &progressLine{to: to}
}

const eraseLine = "\r\x1b[K"

func (p *progressLine) show(files int, bytes int64) {
	p.drawn = true
	_, _ = fmt.Fprintf(p.to, "%sSweeping: %s, %s", eraseLine, display.Count(files, "file"), display.Size(bytes))
}

func (p *progressLine) erase() {
	if p.drawn {
		_, _ = io.WriteString(p.to, eraseLine)
	}
}
