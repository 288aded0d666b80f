// Package process runs commands within limits of time, memory and output, and leaves none of their processes behind.
package process

import (
	"context"
	"io"
	"time"
)

// Command is a process to run.
type Command struct {
	// Path is absolute. Args does not include it.
	Path string
	Args []string
	Dir  string
	Env  []string
	// Limit is polled about every 10 ms. The clock restarts whenever step changes, and leaves out time spent waiting
	// for a busy CPU. Nil is no limit. All callbacks run on a confined thread, where they cannot open a file for writing.
	Limit func() (step int, limit time.Duration)
	// ShouldStop, if set, is polled with the CPU time so far and the resident bytes. The command then counts as hung.
	ShouldStop func(cpu time.Duration, resident int64) bool
	// Inspection, if set, lets a command count as hung before its Limit, on proof that it cannot finish.
	Inspection *Inspection
	// WaitDelay is how long a successful command's children may keep its output open, as in exec.Cmd.
	WaitDelay time.Duration
	// Output, if set, also receives all output.
	Output io.Writer
	// MemoryCap bounds the bytes resident in the whole tree; 0 is none.
	MemoryCap int64
	// RaiseMemoryCap, if set, returns the cap for a tree that has exceeded MemoryCap.
	RaiseMemoryCap func() int64
	// Idle, if set, is told when the tree stops or resumes using CPU. It is last told false.
	Idle func(idle bool)
	// Poll, if set, is called about as often as Limit.
	Poll func()
	// Spawns asks for a search for processes that left the process group, even after a short run.
	Spawns bool
	// Unconfined lifts the Runner's limits on writing.
	Unconfined bool
	// Lasting lets the processes that the command leaves behind live until the Supervisor is closed.
	Lasting bool
}

// Result is how a command ended.
type Result struct {
	// ExitCode is 128 plus the signal's number for a process that a signal ended.
	ExitCode int
	// Output is the head and tail of stdout and stderr together.
	Output           []byte
	Hung, OverMemory bool
	// HeldOutput is set if the output was still open after WaitDelay.
	HeldOutput bool
	// HostFailure says why the host is to blame for a failure, if it is.
	HostFailure string
	Wall, CPU   time.Duration
	// PeakMemory may be 0 for a command that ends within milliseconds.
	PeakMemory int64
}

// tick is how often a running command is looked at. Most test processes end before the first.
const tick = 10 * time.Millisecond

// usage is what a process tree did since it was last looked at, and what it holds now.
type usage struct {
	// ran is time on a CPU, and waited is time in line for one. Both are summed over threads.
	ran, waited time.Duration
	runnable    bool
	resident    int64
}

// ending is what the system says of a process that has ended.
type ending struct {
	code   int
	killed bool
	cpu    time.Duration
	peak   int64
}

// Run runs the command to its end, or to a limit. The error says that ctx ended, or that nothing could be started.
// A Runner runs one command at a time.
func (r *Runner) Run(ctx context.Context, command Command) (result Result, err error) {
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	r.runOnThread(command.Unconfined, func() { result, err = r.supervise(ctx, command) })
	return result, err
}

func (r *Runner) supervise(ctx context.Context, command Command) (Result, error) {
	var (
		output boundedOutput
		result Result
	)
	started := time.Now()
	writer := io.Writer(&output)
	if command.Output != nil {
		writer = io.MultiWriter(writer, command.Output)
	}
	child, err := r.start(command, writer)
	if err != nil {
		return Result{}, err
	}
	watch := newWatch(command, started)
	inspector := newInspector(child, watch)
	stopped := false
	var cpu time.Duration
	var exited time.Time
	for !stopped {
		if exited.IsZero() && child.wait(tick) {
			exited = time.Now()
		}
		if !exited.IsZero() && (command.WaitDelay == 0 || child.waitForOutput(tick)) {
			break
		}
		if command.Poll != nil {
			command.Poll()
		}
		used := child.sample()
		result.PeakMemory = max(result.PeakMemory, used.resident)
		if used.resident > command.MemoryCap && command.RaiseMemoryCap != nil {
			command.MemoryCap = command.RaiseMemoryCap()
		}
		result.OverMemory = command.MemoryCap > 0 && used.resident > command.MemoryCap
		cpu += used.ran
		isOverLimit := watch.observe(time.Now(), used) || command.ShouldStop != nil && command.ShouldStop(cpu+inspector.getSuspendedTime(), used.resident)
		result.Hung = !result.OverMemory && (isOverLimit || inspector.proveHang(used, cpu))
		result.HeldOutput = !exited.IsZero() && time.Since(exited) > command.WaitDelay
		stopped = result.Hung || result.OverMemory || result.HeldOutput || ctx.Err() != nil
	}
	result.Wall = time.Since(started)
	inspector.resumeThreads()
	end := child.finish(stopped)
	watch.setIdle(false)

	result.ExitCode, result.CPU, result.Output = end.code, end.cpu, output.getBytes()
	result.PeakMemory = max(result.PeakMemory, end.peak)
	if (end.code != 0 || stopped) && ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	if end.code != 0 && !stopped {
		result.HostFailure = describeHostFailure(end.killed, result.Output, getFreeDisk(r.supervisor.dir))
	}
	return result, nil
}
