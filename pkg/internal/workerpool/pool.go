// Package workerpool schedules processes by CPU and memory, and runs tasks concurrently.
package workerpool

import (
	"runtime"
	"slices"
	"sync"
)

// workersPerCore bounds the workers that are added while others sleep. It is also the number of load units in a core.
const workersPerCore = 16

// Pool hands out worker numbers in order of arrival, keeping the cores busy and all workers within the memory budget.
type Pool struct {
	// CoreCount bounds the workers that use the CPU, and WorkerCount all workers.
	CoreCount, WorkerCount int
	MemoryBudget           int64

	mu             sync.Mutex
	waiters        []*waiter
	isTaken        []bool
	load           int
	reservedMemory int64
	runningCount   int
	// isSerialTaken is one flag for all suites, since two of them may use the same port.
	isSerialTaken, isExclusiveTaken bool
}

// Demand is what a run needs of the machine.
type Demand struct {
	// IsSerial runs overlap no other serial run, and IsExclusive runs none at all.
	IsSerial, IsExclusive bool
	Memory                int64
	// IdleShare is the part of its time that the run is expected to sleep.
	IdleShare float64
	// Worker is 0 for any.
	Worker int
}

type waiter struct {
	Demand
	granted chan int
}

// New returns a pool of maxWorkers, or for 0 of one worker for each core. isElastic then adds more while tests sleep.
func New(maxWorkers int, isElastic bool, memoryBudget int64) *Pool {
	p := &Pool{CoreCount: maxWorkers, WorkerCount: maxWorkers, MemoryBudget: memoryBudget}
	if maxWorkers == 0 {
		p.CoreCount, p.WorkerCount = runtime.GOMAXPROCS(0), runtime.GOMAXPROCS(0)
		if isElastic {
			p.WorkerCount *= min(workersPerCore, max(1, 512/p.CoreCount))
		}
	}
	p.isTaken = make([]bool, p.WorkerCount+1)
	return p
}

// Lease is a worker that has been handed out.
type Lease struct {
	// Worker counts from 1.
	Worker int
	pool   *Pool
	demand Demand
}

// Acquire waits until the machine can meet the demand. Every holder ends soon after its context does, so it takes none.
func (p *Pool) Acquire(demand Demand) *Lease {
	w := &waiter{demand, make(chan int, 1)}
	p.update(func() { p.waiters = append(p.waiters, w) })
	return &Lease{<-w.granted, p, demand}
}

// Release returns the worker.
func (l *Lease) Release() {
	p := l.pool
	p.update(func() { p.updateUsage(l.Worker, l.demand, false) })
}

// GrowMemory raises the lease's memory to total bytes, and reports false if the budget has no room for that now.
func (l *Lease) GrowMemory(total int64) (isGranted bool) {
	p := l.pool
	p.update(func() {
		if extra := total - l.demand.Memory; p.reservedMemory+extra <= p.MemoryBudget {
			p.reservedMemory, l.demand.Memory, isGranted = p.reservedMemory+extra, total, true
		}
	})
	return isGranted
}

// SetIdle lends a sleeping run's share of the cores to others, or takes it back.
func (l *Lease) SetIdle(isIdle bool) {
	p, load := l.pool, l.pool.getLoad(l.demand)
	if isIdle {
		load = -load
	}
	p.update(func() { p.load += load })
}

func (p *Pool) getLoad(demand Demand) int { return max(1, int(workersPerCore*(1-demand.IdleShare))) }

func (p *Pool) updateUsage(worker int, demand Demand, isTaken bool) {
	sign := -1
	if isTaken {
		sign = 1
	}
	p.isTaken[worker], p.runningCount = isTaken, p.runningCount+sign
	p.load, p.reservedMemory = p.load+sign*p.getLoad(demand), p.reservedMemory+int64(sign)*demand.Memory
	if demand.IsSerial {
		p.isSerialTaken = isTaken
	}
	if demand.IsExclusive {
		p.isExclusiveTaken = isTaken
	}
}

// update makes a change, and then admits the waiters that fit.
func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	for i := 0; i < len(p.waiters) && p.load < p.CoreCount*workersPerCore && !p.isExclusiveTaken; i++ {
		w := p.waiters[i]
		if w.IsExclusive && p.runningCount > 0 || p.reservedMemory > 0 && p.reservedMemory+w.Memory > p.MemoryBudget {
			return // Later waiters would starve it.
		}
		if worker := p.findFreeWorker(w.Worker); worker > 0 && (!w.IsSerial || !p.isSerialTaken) {
			p.updateUsage(worker, w.Demand, true)
			w.granted <- worker
			p.waiters = slices.Delete(p.waiters, i, i+1)
			i--
		}
	}
}

// findFreeWorker returns 0 if there is none.
func (p *Pool) findFreeWorker(required int) int {
	for worker := 1; worker <= p.WorkerCount; worker++ {
		if !p.isTaken[worker] && (required == 0 || required == worker) {
			return worker
		}
	}
	return 0
}

const (
	// fullHeadroom is above Go's 1 GB limit on a stack, so that endless recursion ends as it does under go test.
	fullHeadroom = 2 << 30
	minHeadroom  = 256 << 20
)

// GetMemoryCap returns the cap for tests that peaked at baseline: one worker's share of the machine, or the full cap.
func (p *Pool) GetMemoryCap(baseline int64, isFull bool) int64 {
	headroom := min(max(p.MemoryBudget/int64(p.WorkerCount), minHeadroom), fullHeadroom)
	if isFull {
		headroom = fullHeadroom
	}
	return max(min(4*baseline+headroom, p.MemoryBudget), 2*baseline, minHeadroom)
}
