package probe

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
)

func collectAndGetGCPercent() uint64 {
	runtime.GC()
	time.Sleep(time.Millisecond) // Finalizers run on a goroutine of their own.
	samples := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestCollectionIsRelaxedUntilTheHeapIsLarge(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(defaultGCPercent))
	reserveHugePages()
	relaxCollection()
	expect.Equal(t, collectAndGetGCPercent(), relaxedGCPercent)
	live := make([]byte, maxRelaxedHeapBytes)
	for deadline := time.Now().Add(time.Minute); collectAndGetGCPercent() != defaultGCPercent; {
		if time.Now().After(deadline) {
			t.Fatal("the collector is still relaxed with a large heap")
		}
	}
	runtime.KeepAlive(live)
}
