package workerpool_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

type demand = workerpool.Demand

// newPool returns a pool with a memory budget of 100.
func newPool(coreCount, workerCount int) *workerpool.Pool {
	pool := workerpool.New(workerCount, false, 100)
	pool.CoreCount = coreCount
	return pool
}

// scheduleRuns queues the demands in order, and holds each lease for 1 s of a fake clock. It returns the second in which each began, and its worker.
func scheduleRuns(pool *workerpool.Pool, demands ...demand) (startSeconds, workers []int) {
	start := time.Now()
	startSeconds, workers = make([]int, len(demands)), make([]int, len(demands))
	var group sync.WaitGroup
	for i, d := range demands {
		group.Go(func() {
			lease := pool.Acquire(d)
			defer lease.Release()
			startSeconds[i], workers[i] = int(time.Since(start)/time.Second), lease.Worker
			time.Sleep(time.Second)
		})
		synctest.Wait()
	}
	group.Wait()
	return startSeconds, workers
}

func TestRunsStartAsSoonAsTheMachineMeetsTheirDemands(t *testing.T) {
	serial, exclusive := demand{IsSerial: true}, demand{IsExclusive: true}
	for name, c := range map[string]struct {
		coreCount, workerCount int
		demands                []demand
		expected               []int
	}{
		"cores":                          {2, 8, make([]demand, 5), []int{0, 0, 1, 1, 2}},
		"runs that sleep share a core":   {1, 8, slices.Repeat([]demand{{IdleShare: 0.75}}, 5), []int{0, 0, 0, 0, 1}},
		"workers":                        {1, 3, slices.Repeat([]demand{{IdleShare: 1}}, 4), []int{0, 0, 0, 1}},
		"serial runs let others pass":    {4, 4, []demand{serial, serial, {}, serial}, []int{0, 1, 0, 2}},
		"exclusive run blocks the queue": {4, 4, []demand{{}, exclusive, {}, {}}, []int{0, 1, 2, 2}},
		"memory":                         {4, 4, []demand{{Memory: 60}, {Memory: 40}, {Memory: 1}}, []int{0, 0, 1}},
		"large run blocks the queue":     {4, 4, []demand{{Memory: 1}, {Memory: 500}, {Memory: 1}}, []int{0, 1, 2}},
		"fixed worker":                   {4, 4, []demand{{Worker: 2}, {Worker: 2}, {}}, []int{0, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pool := newPool(c.coreCount, c.workerCount)
				for range 2 { // Releasing every lease restores the pool.
					actual, _ := scheduleRuns(pool, c.demands...)
					expect.Elements(t, actual, c.expected...)
				}
			})
		})
	}
}

func TestLowestFreeWorkerIsHandedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, workers := scheduleRuns(newPool(4, 4), demand{Worker: 2}, demand{}, demand{}, demand{})
		expect.Elements(t, workers, 2, 1, 3, 4)
	})
}

func TestIdleRunLendsItsCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := newPool(1, 4)
		sleeper := pool.Acquire(demand{})
		sleeper.SetIdle(true)
		actual, _ := scheduleRuns(pool, demand{}, demand{})
		expect.Elements(t, actual, 0, 1)
		sleeper.SetIdle(false)
		time.AfterFunc(5*time.Second, sleeper.Release)
		actual, _ = scheduleRuns(pool, demand{})
		expect.Elements(t, actual, 5)
	})
}

func TestPoolIsElasticOnlyWithoutMaxWorkers(t *testing.T) {
	coreCount := runtime.GOMAXPROCS(0)
	fixed, inelastic, elastic := workerpool.New(3, true, 0), workerpool.New(0, false, 0), workerpool.New(0, true, 0)
	expect.Elements(t, []int{fixed.CoreCount, fixed.WorkerCount, inelastic.CoreCount, inelastic.WorkerCount, elastic.CoreCount}, 3, 3, coreCount, coreCount, coreCount)
	expect.Equal(t, elastic.WorkerCount > coreCount || coreCount > 256, true)
}

func TestMemoryCapLeavesHeadroomWithinTheBudget(t *testing.T) {
	const mebibyte = 1 << 20
	for _, c := range []struct{ budget, baseline, expectedShare, expectedFull int64 }{
		{4096, 10, 1064, 2088}, {65536, 10, 2088, 2088}, {512, 10, 296, 512}, {100, 10, 256, 256}, {512, 400, 800, 800},
	} {
		pool := workerpool.New(4, false, c.budget*mebibyte)
		expect.Elements(t, []int64{pool.GetMemoryCap(c.baseline*mebibyte, false), pool.GetMemoryCap(c.baseline*mebibyte, true)}, c.expectedShare*mebibyte, c.expectedFull*mebibyte)
	}
}

func TestLeaseGrowsOnlyWithinTheMemoryBudget(t *testing.T) {
	pool := newPool(4, 4)
	first, second := pool.Acquire(demand{Memory: 10}), pool.Acquire(demand{Memory: 10})
	expect.Elements(t, []bool{first.GrowMemory(91), first.GrowMemory(90), second.GrowMemory(11)}, false, true, false)
	first.Release()
	expect.Equal(t, second.GrowMemory(100), true)
}
