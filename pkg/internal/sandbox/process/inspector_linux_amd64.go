package process

import (
	"slices"
	"time"
)

const (
	// stepCost is the approximate CPU time of one single step, in the tracer and the tracee together.
	stepCost = 30 * time.Microsecond
	// cpuPerSearchCost is how many times the cost of a failed search the program must use before the next one.
	cpuPerSearchCost = 8
	// minStepCount and maxStepCount bound the single steps in which a cycle must first close.
	minStepCount, maxStepCount = 1 << 10, 1 << 15
	// maxResidentBytes bounds the memory that a search hashes.
	maxResidentBytes = 256 << 20
)

// An inspector looks for proof that a Go program cannot finish: each thread is blocked or is in a cycle
// of identical states, and no timer, peer or other process can wake a blocked one.
type inspector struct {
	child   *child
	watch   *watch
	started time.Time

	// isIdleInspected is set once an idle program has been inspected, until it runs again.
	isIdleInspected bool
	nextSearchCPU   time.Duration

	// tracees are stopped. They stay so between samples while a thread in a cycle can only wait for another to wake.
	tracees          []*tracee
	suspendedThreads threadStates
	suspendedAt      time.Time
	suspendedTime    time.Duration
}

func newInspector(c *child, w *watch) *inspector {
	return &inspector{child: c, watch: w, started: w.stepStarted}
}

// proveHang takes each sample, with the CPU time so far.
func (i *inspector) proveHang(used usage, cpu time.Duration) bool {
	command := i.child.command
	if command.Inspection == nil || command.Limit == nil || i.child.reaped {
		return false
	}
	if i.tracees != nil {
		now := time.Now()
		i.suspendedTime, i.suspendedAt = i.suspendedTime+now.Sub(i.suspendedAt), now
		if !slices.Equal(readThreadStates(i.child.root), i.suspendedThreads) {
			i.resumeThreads()
		}
		return false
	}
	if used.runnable || used.ran > 0 {
		i.isIdleInspected = false
		return cpu >= i.nextSearchCPU && used.resident <= maxResidentBytes && command.Inspection.IsOverBaseline() && i.proveCycle(cpu)
	}
	if i.isIdleInspected {
		return false
	}
	i.isIdleInspected = true
	threads := readThreadStates(i.child.root)
	return threads.isQuiescent(0) && i.isOnlyProcess() && !i.canWake(threads)
}

// getSuspendedTime returns the CPU time that a suspended thread would have spent in its cycle.
func (i *inspector) getSuspendedTime() time.Duration { return i.suspendedTime }

// resumeThreads must be called before the child is killed, since its exit waits for the tracer.
func (i *inspector) resumeThreads() {
	for _, t := range i.tracees {
		t.detachThread()
	}
	i.tracees, i.suspendedThreads = nil, nil
}

func (i *inspector) isOnlyProcess() bool {
	i.child.search()
	return len(i.child.members) == 1
}

// canWake reports whether a blocked thread may run before the wall limit, or has run since threads was read.
func (i *inspector) canWake(threads threadStates) bool {
	_, limit := i.child.command.Limit()
	// A poll's timeout counts from its start, which is no earlier than the start of the process.
	return threads.hasWakeSource(i.child.root, limit+time.Since(i.started)) || !slices.Equal(readThreadStates(i.child.root), threads)
}

// proveCycle searches the only running thread for a cycle. If another thread may yet end the cycle, it leaves the thread suspended.
func (i *inspector) proveCycle(cpu time.Duration) bool {
	pid, address := i.child.root, i.child.command.Inspection.GetMaxProcsAddress()
	threads := readThreadStates(pid)
	if address == 0 || !threads.isQuiescent(1) {
		return false
	}
	started := time.Now()
	threads, isCycle := i.searchRunningThread(threads, address, cpu)
	i.watch.stepStarted = i.watch.stepStarted.Add(time.Since(started)) // The search does not count against the wall limit.
	if !isCycle || !i.isOnlyProcess() {
		i.resumeThreads()
		return false
	}
	i.nextSearchCPU, i.suspendedThreads, i.suspendedAt = 0, threads, time.Now()
	return !i.canWake(threads)
}

// searchRunningThread stops the running thread and sysmon, and returns the states of all threads after the search.
func (i *inspector) searchRunningThread(threads threadStates, maxProcsAddress uint64, cpu time.Duration) (_ threadStates, isCycle bool) {
	pid := i.child.root
	// sysmon is stopped first, because it preempts the other thread and writes to memory.
	for _, kind := range []waitKind{sleepWait, running} {
		t, isStopped := attachThread(pid, threads[threads.findKind(kind)].id)
		if t != nil {
			i.tracees = append(i.tracees, t)
		}
		if !isStopped {
			return nil, false
		}
	}
	target := i.tracees[1]
	threads = readThreadStates(pid)
	// With one P, the running goroutine hides the runnable goroutines and the timers from the kernel.
	if !threads.isQuiescent(1) || threads[threads.findKind(running)].id != target.id || readInt32(pid, maxProcsAddress) < 2 {
		return nil, false
	}
	var current threadStates
	search := cycleSearch{
		tracee: target, stepLimit: min(max(int(cpu/cpuPerSearchCost/stepCost), minStepCount), maxStepCount),
		isUndisturbed: func() bool {
			current = readThreadStates(pid)
			return slices.EqualFunc(current, threads, func(a, b threadState) bool { return a == b || a.id == target.id && b.id == target.id })
		},
	}
	isCycle = search.findCycle()
	i.nextSearchCPU = cpu + cpuPerSearchCost*search.cost
	return current, isCycle
}
