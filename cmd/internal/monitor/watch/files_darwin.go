package watch

import "errors"

// fileEvents watches nothing on macOS.
type fileEvents struct{ told bool }

func newFileEvents(string) *fileEvents { return &fileEvents{} }

func (*fileEvents) close()           {}
func (*fileEvents) add(string, bool) {}

func (f *fileEvents) collect() (changed map[string]bool, complete bool, trouble error) {
	if !f.told {
		f.told, trouble = true, errors.New("on macOS, files and processes are not watched; changes are found only by the full sweeps")
	}
	return nil, true, trouble
}

func (*fileEvents) reachedThrough([]int) bool { return false }
