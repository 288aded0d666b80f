//go:build go1.21

package probe

import (
	"runtime"
	"runtime/debug"
)

// Most tests keep a few megabytes alive and allocate far more, so that at Go's default they spend up to half of their time collecting.
const (
	defaultGCPercent = 100
	relaxedGCPercent = 400
	// maxRelaxedHeapBytes is the heap goal at which the default returns, so that limits on memory mean what they do under go test.
	maxRelaxedHeapBytes = 48 << 20
)

// A collectionWatcher is never reachable, so its finalizer runs after each collection. It allocates nothing, because a test may count allocations.
type collectionWatcher struct{ stats runtime.MemStats }

// relaxCollection makes garbage collection less frequent for as long as the heap is small.
func relaxCollection() {
	debug.SetGCPercent(relaxedGCPercent)
	runtime.SetFinalizer(new(collectionWatcher), checkHeapGoal)
}

func checkHeapGoal(watcher *collectionWatcher) {
	if runtime.ReadMemStats(&watcher.stats); watcher.stats.NextGC <= maxRelaxedHeapBytes {
		runtime.SetFinalizer(watcher, checkHeapGoal)
	} else {
		debug.SetGCPercent(defaultGCPercent)
	}
}
