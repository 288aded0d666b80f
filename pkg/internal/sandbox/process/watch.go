package process

import (
	"runtime"
	"time"
)

const (
	// ceiling bounds the allowance for a busy machine: a step hangs at this many times its limit, whatever the load.
	ceiling = 10
	// idleAfter is how long a tree must be quiet to count as idle.
	idleAfter = 20 * time.Millisecond
	// quietShare is the part of the time, as a divisor, that a sleeping program's timers may still use.
	quietShare = 10
)

// watch decides from samples whether a command is idle, and whether it hangs.
type watch struct {
	command Command
	cores   int

	step        int
	stepStarted time.Time
	ran, waited time.Duration

	sampled, lastBusy time.Time
	idle              bool
}

func newWatch(command Command, started time.Time) *watch {
	return &watch{command: command, cores: runtime.NumCPU(), stepStarted: started, sampled: started, lastBusy: started}
}

func (w *watch) observe(now time.Time, used usage) (hung bool) {
	if used.runnable || used.ran > now.Sub(w.sampled)/quietShare {
		w.lastBusy = now
	}
	if used.runnable && used.ran == 0 && used.waited == 0 { // The kernel reports a wait only once it is over.
		used.waited = now.Sub(w.sampled)
	}
	w.sampled = now
	w.setIdle(now.Sub(w.lastBusy) >= idleAfter)

	if w.command.Limit == nil {
		return false
	}
	step, limit := w.command.Limit()
	if step != w.step {
		w.step, w.stepStarted, w.ran, w.waited = step, now, 0, 0
		return false
	}
	w.ran += used.ran
	w.waited += used.waited
	// Each term is a time that the step would have taken at least, with the machine to itself.
	elapsed := now.Sub(w.stepStarted)
	return max(elapsed-w.waited, w.ran/time.Duration(w.cores), elapsed/ceiling) > limit
}

func (w *watch) setIdle(idle bool) {
	if idle != w.idle && w.command.Idle != nil {
		w.command.Idle(idle)
	}
	w.idle = idle
}
