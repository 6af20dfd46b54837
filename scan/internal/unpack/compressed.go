package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/keysweep/keysweep/internal/host/places"
	"github.com/keysweep/keysweep/internal/limits"
	"github.com/keysweep/keysweep/internal/limits/gapcode"
)

// A codec is a format that compresses one stream.
type codec struct {
	name   string
	starts func(head []byte) bool
	// window, if set, returns how far back the stream says that it refers.
	window func(head []byte) int64
	// decode reads all the frames that follow one another, with a window of up to that size.
	decode func(raw *bufio.Reader, window int64) (decoder io.Reader, release func())
	// memory is what a decoder takes besides its window.
	memory int64
}

// usualWindow is enough for zstd up to -19 and xz up to -6. Decoders with it are reused.
const usualWindow = 8 << 20

// clearedPerByte is how many bytes of a new window are cleared in the time that one is unpacked and searched.
const clearedPerByte = 64

var (
	errWindow     = gapcode.Errorf(gapcode.Limit, "compressed with a window of more than %d MiB, or larger than at its start", limits.Window>>20)
	errDictionary = gapcode.Errorf(gapcode.Unsupported, "compressed with a dictionary or a filter that keysweep does not have")
)

func (c *codec) format() format { return format{name: c.name, starts: c.starts, open: c.open} }

func (c *codec) open(u *Unpacker, in input, at Place) remainder {
	var window int64
	if c.window != nil {
		window = max(c.window(peek(in.Reader, HeadSize)), usualWindow)
	}
	if window > limits.Window {
		u.fail(errWindow)
		return nothing
	}
	defer u.releaseTo(u.held)
	// A decoder may keep its window twice, and a large one is cleared before use.
	if !u.hold(2*window+c.memory) || !u.spend(max(window-usualWindow, 0)/clearedPerByte) {
		return nothing
	}
	decoder, release := c.decode(in.Reader, window)
	defer release()
	content := u.flow(decoder, func(err error) { u.fail(reasonFor(err, c.name+" file")) })
	at.Name = places.WithoutPackedSuffix(at.Name)
	u.read(content, nil, at)
	if drain(content); content.failed {
		return onlyText
	}
	if frames, ok := decoder.(*framesReader); ok && len(bytes.TrimLeft(frames.taken, "\x00")) > 0 {
		u.read(io.MultiReader(bytes.NewReader(frames.taken), in), nil, at.unnamed())
		return nothing
	}
	return anything
}

// reasonFor replaces a decoder's error, which may quote its input.
func reasonFor(err error, what string) error {
	if errors.Is(err, errWindow) || errors.Is(err, errDictionary) {
		return err
	}
	return damaged(what)
}
