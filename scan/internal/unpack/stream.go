package unpack

import (
	"errors"
	"io"

	"github.com/keysweep/keysweep/internal/limits"
)

// Stream is File for input that can be read only once. Its budget grows with what it has given.
func (u *Unpacker) Stream(name string, r io.Reader, visit Visitor) {
	u.left += layerCost
	u.read(readerFunc(func(p []byte) (int, error) {
		if u.stopped {
			return 0, io.EOF
		}
		n, err := r.Read(p)
		u.left += limits.Expansion * int64(n)
		if u.spend(int64(n)); err != nil && !errors.Is(err, io.EOF) {
			u.stop(err)
			err = io.EOF
		}
		return n, err
	}), nil, Place{Name: name, visit: visit})
}
