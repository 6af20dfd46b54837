package editor

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/keysweep/keysweep/internal/extract"
	"github.com/keysweep/keysweep/internal/formats"
	"github.com/keysweep/keysweep/internal/host/places"
)

// ErrConflict says that undoing an edit would overwrite or contradict a later one. It comes wrapped with the reason.
var ErrConflict = errors.New("the file has changed since the run")

func conflict(reason string) error { return fmt.Errorf("%w: %s", ErrConflict, reason) }

// Merge undoes an edit that turned before into after, in a file that has since
// become current. It returns current if what was taken out is back already.
func Merge(file places.File, before, after, current []byte) ([]byte, error) {
	switch {
	case bytes.Equal(current, after):
		return before, nil
	case bytes.Equal(current, before), bytes.Equal(before, after):
		return current, nil
	}
	b, _, errBefore := decode(before)
	a, _, errAfter := decode(after)
	c, encode, errCurrent := decode(current)
	if errors.Join(errBefore, errAfter, errCurrent) != nil {
		return nil, conflict("it is not valid UTF-16")
	}
	merged, err := mergeText(extract.FormatOf(file, b), b, a, c)
	if err != nil {
		return nil, err
	}
	return encode(merged), nil
}

func mergeText(format formats.Format, before, after, current []byte) ([]byte, error) {
	want, err := expect(format, before, after, current)
	if err != nil {
		return nil, err
	}
	if want.restores && want.check(current) == nil {
		return current, nil
	}
	r := reversal{before: string(before), after: string(after), current: string(current), checked: want.format != ""}
	refusal := errSamePlace
	if merged, ok := r.merge(); ok {
		if refusal = want.check(merged); refusal == nil {
			return merged, nil
		}
	}
	if format != formats.JSON || !want.restores {
		return nil, refusal
	}
	// A program may have written its JSON anew.
	merged, ok := formats.RestoreJSON(before, after, current)
	if !ok {
		return nil, refusal
	}
	if err := want.check(merged); err != nil {
		return nil, err
	}
	return merged, nil
}
