package watch

import "errors"

// fileEvents watches nothing on macOS.
type fileEvents struct{ told bool }

func newFileEvents(string) *fileEvents { return &fileEvents{} }

func (*fileEvents) close()           {}
func (*fileEvents) add(string, bool) {}

func (f *fileEvents) collect(map[string]bool) (complete bool, trouble error) {
	if !f.told {
		f.told, trouble = true, errors.New("on macOS no file or process is watched; there are only the full sweeps")
	}
	return true, trouble
}

func (*fileEvents) reachedThrough([]int) bool { return false }
