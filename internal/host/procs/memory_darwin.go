package procs

import (
	"errors"
	"io"
	"os"
)

// Memory cannot be read on macOS, which takes an entitlement for it.
type Memory struct {
	io.Reader
	Shared []OpenFile
	Secret bool
}

// OpenMemory always fails.
func OpenMemory(string, *Process) (*Memory, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Memory) Close() {}

// SameProgram reports whether p is this process.
func SameProgram(_ string, p *Process) bool { return p.PID == os.Getpid() }
