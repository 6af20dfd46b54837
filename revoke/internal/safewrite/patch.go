package safewrite

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"runtime/debug"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const wordSize = 8

var errFault = errors.New("cannot write to the file: the disk is full or failing, or the file keeps being cut short")

var mapFile = unix.Mmap

// apply goes through a shared mapping, where comparing and writing are one
// step. A write(2) could land just after the file was cut short or rewritten,
// and would then pad it with zeros or spoil the new text. It would also clear
// setuid, setgid and capabilities, which a mapping leaves alone.
func (p Patch) apply(file *os.File) error {
	start := int(p.Offset % int64(os.Getpagesize()))
	length := (start + len(p.Old) + wordSize - 1) / wordSize * wordSize
	mapped, err := mapFile(fd(file), p.Offset-int64(start), length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return failed("change a file in place on this file system", err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	// A fault does not say why. One from a file that was cut short and has grown again does not last.
	for range 3 {
		if err := p.swapWords(mapped, start); !errors.Is(err, errFault) {
			return cmp.Or(err, unix.Msync(mapped, unix.MS_ASYNC))
		}
		if _, err := p.check(file); err != nil {
			return err
		}
	}
	return errFault
}

func (p Patch) swapWords(mapped []byte, start int) (err error) {
	// A page past the end of the file, or with no room on the disk, faults.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errFault
		default:
			panic(cause)
		}
	}()
	word := func(at int) *uint64 { return (*uint64)(unsafe.Pointer(&mapped[at])) }
	first, end := start-start%wordSize, start+len(p.Old)
	// On tmpfs the file's time moves only if the first touch of a page is a write.
	atomic.AddUint64(word(first), 0)
	// As a whole first, since a word at the edge may have too few bytes to tell by.
	if !p.fits(mapped[start:end], 0) {
		return ErrChanged
	}
	for at := first; at < end; {
		before := atomic.LoadUint64(word(at))
		text := binary.NativeEndian.AppendUint64(nil, before)
		from, to := max(at, start), min(at+wordSize, end)
		if !p.fits(text[from-at:to-at], from-start) {
			return ErrChanged
		}
		copy(text[from-at:to-at], p.New[from-start:])
		reached(patching)
		if atomic.CompareAndSwapUint64(word(at), before, binary.NativeEndian.Uint64(text)) {
			at += wordSize
		}
	}
	return nil
}
