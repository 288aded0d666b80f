//go:build unix

package process

import "time"

// thread is what a thread has used since it started. Where threads cannot be told apart it is a whole process.
type thread struct {
	id          int
	ran, waited time.Duration
	runnable    bool
}

// A sampler holds what a tree's last sample saw.
type sampler struct {
	// startsProcesses is set if the tree is expected to grow.
	startsProcesses bool
	sampleCount     int
	sampledAt       time.Time
	last            usage
	threads         map[int]thread
	// clock is the root's CPU clock, and unattributed what has been inferred from it since the threads were read.
	clock        time.Duration
	unattributed usage
}

const (
	// threadInterval bounds the samples between two readings of the threads, and between two searches of a tree that
	// starts processes. Any other tree is searched every searchInterval samples.
	threadInterval, searchInterval = 8, 64
	// A process that runs for more than one part in busyShare of the time is taken to wait for a CPU during the rest.
	busyShare = 4
	// forkTime is less than it takes to start a process, and more than a sleeper's timers use between samples.
	forkTime = 100 * time.Microsecond
)

func (t *tree) sample() (used usage) {
	if t.sampleCount++; t.sampleCount == 1 {
		t.members, t.last.runnable = map[int]bool{t.root: true}, true
	}
	used, isClear := t.sampleClock()
	if !isClear {
		used = t.sampleThreads()
	}
	// A tree that has just gone quiet may be waiting for a new child, which must be seen before the tree counts as idle.
	hasGoneQuiet := !used.runnable && (t.last.runnable || used.ran > forkTime)
	if hasGoneQuiet || t.sampleCount%searchInterval == 0 || (t.startsProcesses || len(t.members) > 1) && t.sampleCount%threadInterval == 0 {
		known := t.members
		t.search()
		for pid := range t.members {
			used.runnable = used.runnable || !known[pid]
		}
	}
	t.last = used
	return used
}

// sampleClock takes a tenth of the system calls of sampleThreads. isClear is set if the tree is one process
// that is busy, or has stayed asleep.
func (t *tree) sampleClock() (used usage, isClear bool) {
	clock, hasClock := readCPUClock(t.root)
	now := time.Now()
	ran, elapsed := clock-t.clock, now.Sub(t.sampledAt)
	t.clock, t.sampledAt = clock, now
	switch {
	case !hasClock || len(t.members) != 1 || !t.members[t.root] || t.sampleCount%threadInterval == 0:
	case ran == 0 && !t.last.runnable:
		return usage{resident: t.last.resident}, true
	case busyShare*ran > elapsed:
		used = usage{ran: ran, waited: max(elapsed-ran, 0), runnable: true, resident: readResident(t.root)}
		t.unattributed.ran, t.unattributed.waited = t.unattributed.ran+used.ran, t.unattributed.waited+used.waited
		return used, true
	}
	return usage{}, false
}

func (t *tree) sampleThreads() (used usage) {
	threads := make(map[int]thread, len(t.threads))
	for pid := range t.members {
		resident, current := readUsage(pid)
		used.resident += resident
		for _, now := range current {
			before := t.threads[now.id]
			used.ran += max(now.ran-before.ran, 0)
			used.waited += max(now.waited-before.waited, 0)
			used.runnable = used.runnable || now.runnable
			threads[now.id] = now
		}
	}
	// The clock is exact, whereas a running thread's count lags by up to a scheduler tick.
	inferred := t.unattributed
	t.threads, t.unattributed = threads, usage{ran: max(inferred.ran-used.ran, 0)}
	used.ran, used.waited = max(used.ran-inferred.ran, 0), max(used.waited-inferred.waited, 0)
	return used
}
