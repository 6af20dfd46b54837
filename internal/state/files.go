package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/keysweep/keysweep/internal/host/hostfs"
)

// ErrLocked says that another process holds a lock.
var ErrLocked = errors.New("locked")

// Lock takes the lock called name in the state folder dir, waiting for it if
// wait is set. Closing the file releases it, and so does the end of the process.
func Lock(dir, name string, wait bool) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, name+".lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	if err := hostfs.Retry(func() error { return unix.Flock(int(file.Fd()), how) }); err != nil {
		_ = file.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, err
	}
	return file, nil
}

// Replace writes a file whole or not at all: after a crash or on a full disk,
// the old one is still there. Two callers for one name need a lock between them.
func Replace(name string, data []byte, mode fs.FileMode) error {
	// A fixed name, so that crashes leave one draft and not many.
	draft := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+".new")
	_ = os.Remove(draft)
	err := writeSynced(draft, data, mode)
	if err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		_ = os.Remove(draft)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return fmt.Errorf("cannot write %q: %w", name, err)
	}
	return SyncDir(filepath.Dir(name))
}

// SyncDir makes the names in a folder outlast a power cut.
func SyncDir(name string) error {
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func writeSynced(name string, data []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
}
