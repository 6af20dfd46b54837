package unpack

import (
	"errors"
	"io"
	"sync/atomic"

	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// layerCost is what opening anything counts for, in bytes, however small it is.
const layerCost = 4 << 10

// A Reserve is what files draw on once they are past their own allowance, or a
// thousand bombs would each get the whole. The zero value is full.
type Reserve struct{ spent atomic.Int64 }

// A budget bounds one file's time, as the bytes that it may still give, and its memory.
type budget struct {
	left   int64
	shared *Reserve
	held   int64
	large  bool
}

var (
	errGrows  = gapcode.Errorf(gapcode.Limit, "an archive that grows more than %d times", limits.Expansion)
	errMemory = gapcode.Errorf(gapcode.Limit, "an archive that needs more than %d MiB of memory to open", limits.UnpackMemory>>20)
	// errPanic stands in for a panic, whose message could quote the file.
	errPanic = gapcode.Errorf(gapcode.InternalError, "keysweep failed while unpacking it; please report this")
)

// spend counts work on size bytes, and reports whether to go on.
func (u *Unpacker) spend(size int64) bool {
	over := max(size-u.left, 0)
	u.left -= size - over
	if err := u.ctx.Err(); err != nil {
		u.stop(err)
	} else if over > 0 && u.shared.spent.Add(over) > limits.Unpacked {
		u.stop(errGrows)
	}
	return !u.stopped
}

var largeSlots = make(chan struct{}, limits.LargeUnpacks)

// hold reports whether size more bytes may be kept in memory until release.
// It may wait for another file, so it must not be called while a Visitor
// reads: that has a share of the search, which the other file needs to finish.
func (u *Unpacker) hold(size int64) bool {
	if size < 0 || size > limits.UnpackMemory-u.held {
		u.fail(errMemory)
		return false
	}
	if u.held+size > limits.LargeUnpack && !u.large {
		select {
		case largeSlots <- struct{}{}:
			u.large = true
		case <-u.ctx.Done():
			u.stop(u.ctx.Err())
			return false
		}
	}
	u.held += size
	return true
}

// releaseTo lets go of all that was held since u.held had this value.
func (u *Unpacker) releaseTo(held int64) { u.held = held }

func (u *Unpacker) leaveLargeSlot() {
	if u.large {
		<-largeSlots
		u.large = false
	}
}

// A meteredFile counts what is read of a file, as its holes take no room on the disk.
type meteredFile struct {
	u    *Unpacker
	file io.ReaderAt
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	if f.u.stopped {
		return 0, io.EOF
	}
	n, err := f.file.ReadAt(p, offset)
	if f.u.spend(int64(n)); err != nil && !errors.Is(err, io.EOF) {
		f.u.stop(err)
		err = io.EOF
	}
	return n, err
}

// A flow counts what a decoder gives. It ends quietly where that fails or has
// given too much, so that what came before is still searched.
type flow struct {
	u       *Unpacker
	decoder io.Reader
	onFault func(error)
	ended   bool
	failed  bool
}

func (u *Unpacker) flow(decoder io.Reader, onFault func(error)) *flow {
	return &flow{u: u, decoder: decoder, onFault: onFault}
}

// failAs is for a flow whose every fault has the one reason.
func (u *Unpacker) failAs(reason error) func(error) { return func(error) { u.fail(reason) } }

func (f *flow) Read(p []byte) (n int, err error) {
	if f.ended || f.u.stopped {
		return 0, io.EOF
	}
	// A Visitor may read on a goroutine of its own, where a panic would end the program.
	defer func() {
		if recover() != nil {
			f.u.stop(errPanic)
			n, err = 0, io.EOF
		}
	}()
	n, err = f.decoder.Read(p)
	if f.u.spend(int64(n)); err == nil {
		return n, nil
	}
	if f.ended, f.failed = true, !errors.Is(err, io.EOF); f.failed {
		f.onFault(err)
	}
	return n, io.EOF
}
