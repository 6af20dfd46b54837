package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// mostGCPercent is how far the heap may grow between collections, unless it is small.
var mostGCPercent atomic.Uint64

// paceCollection lets the heap grow by as much as a collection has to trace, and by 16 MB at least. Go's own pace
// collects too often while the rules load, and doubles the index of a million files, which has nothing to trace.
func paceCollection() {
	const leastRoom, smallestHeap = 16 << 20, 4 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	mostGCPercent.Store(100)
	var pace func(struct{})
	pace = func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, traced := max(heap[0].Value.Uint64(), smallestHeap), heap[1].Value.Uint64()
		// Large buffers have nothing to trace either, and must not be collected one by one.
		percent := min(max(100*traced/live, 25), mostGCPercent.Load())
		debug.SetGCPercent(int(max(percent, 100*leastRoom/live)))
		runtime.AddCleanup(new(*byte), pace, struct{}{}) // runs after the next collection
	}
	pace(struct{}{})
}
