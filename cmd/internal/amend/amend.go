// Package amend changes an inventory in place: a file, a folder of files, or one that does not exist yet. Start at Edit.
package amend

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/cmd/internal/yamledit"
	"github.com/keysweep/keysweep/internal/declared"
	"github.com/keysweep/keysweep/internal/host/hostfs"
	"github.com/keysweep/keysweep/internal/state"
	"github.com/keysweep/keysweep/inventory"
)

const emptyInventory = "version: 1\n"

// An Editor collects the changes of one Edit. After one has failed, it makes no more.
type Editor struct {
	path     string
	settings declared.Settings
	// read has the text of each file that exists, and files those that can be changed. unfit says why the others cannot.
	read  map[string]string
	files map[string]*yamledit.File
	unfit map[string]error
	err   error
}

// Load returns the inventory at path, or an empty one if there is none yet.
func Load(path string) (*inventory.Inventory, error) {
	inv, err := inventory.Load(path)
	if _, absent := os.Lstat(path); errors.Is(absent, fs.ErrNotExist) || errors.Is(err, inventory.ErrNoFiles) {
		return inventory.LoadEdited(path, map[string]string{firstFile(path): emptyInventory})
	}
	return inv, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func firstFile(path string) string {
	if isFolder(path) {
		return filepath.Join(path, "inventory.yaml")
	}
	return path
}

// Edit reads the inventory at path, and has change change it. It writes only if the result
// is a valid inventory. It returns that, and the names of the files that it has written.
func Edit(path string, change func(*Editor)) (inv *inventory.Inventory, written []string, err error) {
	lock, err := lockFolder(filepath.Dir(firstFile(path)))
	if err != nil {
		return nil, nil, err
	}
	defer lock.Close()
	e, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	if change(e); e.err == nil {
		inv, e.err = e.check()
	}
	if e.err == nil {
		e.tidy(declared.SettingsOf(inv))
	}
	if e.err == nil {
		_, e.err = e.check()
	}
	if e.err != nil {
		return nil, nil, e.err
	}
	edited := e.edited()
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		if err := e.write(name, edited[name]); err != nil {
			return nil, written, err
		}
		written = append(written, name)
	}
	inv, err = Load(path)
	return inv, written, err
}

// lockFolder keeps two commands from each losing the other's change. It needs no file of its own.
func lockFolder(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// Any account that can read the folder can lock it, so the wait has an end. write then still notices most changes.
	const tries, pause = 100, 50 * time.Millisecond
	for range tries {
		if err = unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
		time.Sleep(pause)
	}
	return folder, nil
}

// Open reads an inventory, to look at. Only Edit saves changes.
func Open(path string) (*Editor, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%q is not a file or a folder, so it cannot be changed", path)
	}
	inv, err := Load(path)
	if err != nil {
		return nil, err
	}
	e := &Editor{path: path, settings: declared.SettingsOf(inv), read: map[string]string{}, files: map[string]*yamledit.File{}, unfit: map[string]error{}}
	for name := range e.settings.Undecided { // which has every file
		data, err := os.ReadFile(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		e.read[name] = string(data)
		if file, err := yamledit.Parse(string(data)); err != nil {
			e.unfit[name] = fmt.Errorf("%q cannot be changed: %w", name, err)
		} else {
			e.files[name] = file
		}
	}
	return e, nil
}

func (e *Editor) edited() map[string]string {
	edited := map[string]string{}
	for name, file := range e.files {
		if file.String() != e.read[name] {
			edited[name] = file.String()
		}
	}
	return edited
}

func (e *Editor) check() (*inventory.Inventory, error) {
	if len(e.edited()) == 0 {
		return Load(e.path)
	}
	inv, err := inventory.LoadEdited(e.path, e.edited())
	if err != nil {
		return nil, fmt.Errorf("the inventory would not be valid after this change:\n%w", err)
	}
	return inv, nil
}

// write keeps the file's mode and owner, and any link to it.
func (e *Editor) write(name, text string) error {
	if now, _ := os.ReadFile(name); string(now) != e.read[name] { // a new file reads as empty
		return fmt.Errorf("%q was changed by someone else meanwhile; try again", name)
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err = state.Replace(name, []byte(text), 0o600); err != nil {
			return err
		} else if err = hostfs.CheckTrusted(name); err != nil {
			_ = os.Remove(name) // no command would read it there
		}
		return err
	}
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	if err == nil {
		err = state.Replace(name, []byte(text), info.Mode().Perm())
	}
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if err := os.Lchown(name, int(owner.Uid), int(owner.Gid)); os.Geteuid() == 0 { // only root can give a file away
		return err
	}
	return nil
}

func (e *Editor) fail(format string, args ...any) { e.err = cmp.Or(e.err, fmt.Errorf(format, args...)) }
