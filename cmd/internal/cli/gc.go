package cli

import (
	"runtime"
	"runtime/debug"
)

// postponeCollection lets the heap grow to 16 MB before it is next collected.
// Loading the rules makes most of that, and collecting meanwhile is a third of a short sweep.
func postponeCollection() {
	const early = 400
	usual := debug.SetGCPercent(early)
	runtime.AddCleanup(new(*byte), func(usual int) {
		if current := debug.SetGCPercent(usual); current != early { // a command has chosen its own
			debug.SetGCPercent(current)
		}
	}, usual)
}
