//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// confinedThread is a thread that has given up rights for good. The processes that it starts inherit that.
type confinedThread struct {
	work chan func()
	// scoped is set when the thread can signal only what it started.
	scoped bool
}

// runOnThread runs f on a thread that lives at least as long as f: Linux ends a child when its parent thread ends.
func (r *Runner) runOnThread(unconfined bool, f func()) {
	if r.confinedThread == nil || unconfined {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		f()
		return
	}
	done := make(chan struct{})
	r.confinedThread.work <- func() {
		defer close(done)
		f()
	}
	<-done
}

// child is a running command. It is driven by plain system calls from one thread, because
// goroutines for its output and its end would add a good part of a short test's run time.
type child struct {
	tree
	runner  *Runner
	command Command
	output  io.Writer
	// pipe is -1 once every writer has closed it. exit becomes readable when the process ends; -1 if unsupported.
	pipe, exit int

	reaped bool
	status syscall.WaitStatus
	rusage syscall.Rusage
}

func (r *Runner) start(command Command, output io.Writer) (*child, error) {
	pipe, err := newPipe()
	if err != nil {
		return nil, os.NewSyscallError("pipe", err)
	}
	defer unix.Close(pipe[1])
	mark := r.mark + "run"
	if command.Lasting {
		mark = r.mark + "lasting"
	}
	scoped := r.confinedThread != nil && r.confinedThread.scoped && !command.Unconfined
	c := &child{
		tree:   tree{mark: []byte(mark), since: r.supervisor.since, scoped: scoped, foreignSet: &r.foreignSet, sampler: sampler{startsProcesses: command.Spawns, sampledAt: time.Now()}},
		runner: r, command: command, output: output, pipe: pipe[0], exit: -1,
	}
	attributes := &syscall.ProcAttr{
		Dir:   command.Dir,
		Env:   append(slices.Clip(command.Env), mark),
		Files: []uintptr{r.null.Fd(), uintptr(pipe[1]), uintptr(pipe[1])},
		Sys:   newProcessAttributes(&c.exit),
	}
	defer useBatchScheduling()()
	// A binary that was just written is busy until every process forked meanwhile has dropped the descriptor.
	for pause := time.Millisecond; ; pause *= 2 {
		c.root, err = syscall.ForkExec(command.Path, append([]string{command.Path}, command.Args...), attributes)
		if !errors.Is(err, syscall.ETXTBSY) || pause > time.Second {
			break
		}
		time.Sleep(pause)
	}
	if err != nil {
		_ = unix.Close(c.pipe)
		return nil, &os.PathError{Op: "start", Path: command.Path, Err: err}
	}
	r.recordGroup(c.root)
	return c, nil
}

// wait collects output until the process ends, which it reports, or for at most timeout.
func (c *child) wait(timeout time.Duration) (ended bool) {
	for deadline := time.Now().Add(timeout); timeout > 0; timeout = time.Until(deadline) {
		if c.pipe < 0 && c.exit < 0 {
			timeout = time.Millisecond // Nothing is left to announce the end.
		}
		ready := []unix.PollFd{{Fd: int32(c.pipe), Events: unix.POLLIN}, {Fd: int32(c.exit), Events: unix.POLLIN}}
		_, _ = unix.Poll(ready, int((timeout+time.Millisecond-1)/time.Millisecond)) // Interrupted is as good as timed out.
		if ready[0].Revents != 0 {
			c.read()
		}
		if (c.exit < 0 || ready[1].Revents != 0) && c.reap(syscall.WNOHANG) {
			return true
		}
	}
	return false
}

// waitForOutput reports whether a process that has ended has failed, or else its output has been closed within timeout.
func (c *child) waitForOutput(timeout time.Duration) (isDone bool) {
	if c.drain(); c.pipe >= 0 && c.status.ExitStatus() == 0 {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(c.pipe), Events: unix.POLLIN}}, int(timeout.Milliseconds()))
		c.drain()
		return c.pipe < 0
	}
	return true
}

func (c *child) read() {
	size, err := unix.Read(c.pipe, c.runner.buffer[:])
	if size > 0 {
		_, _ = c.output.Write(c.runner.buffer[:size])
	} else if !errors.Is(err, unix.EINTR) {
		_ = unix.Close(c.pipe)
		c.pipe = -1
	}
}

// drain reads what is in the pipe. It is bounded, since a process may still be writing.
func (c *child) drain() {
	for range 64 {
		if c.pipe < 0 {
			return
		}
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(c.pipe), Events: unix.POLLIN}}, 0)
		if err == nil && ready == 0 {
			return
		} else if err == nil {
			c.read()
		}
	}
}

func (c *child) reap(options int) bool {
	for !c.reaped {
		pid, err := syscall.Wait4(c.root, &c.status, options, &c.rusage)
		if pid == 0 && err == nil {
			break
		}
		c.reaped = !errors.Is(err, syscall.EINTR)
	}
	return c.reaped
}

// finish ends what is left of the tree, and frees the child.
func (c *child) finish(stopped bool) ending {
	c.drain()
	if c.command.Lasting && !stopped {
		c.release()
	} else {
		c.kill(stopped)
	}
	c.runner.recordGroup(0)
	for _, fd := range []int{c.pipe, c.exit} {
		if fd >= 0 {
			_ = unix.Close(fd)
		}
	}
	end := ending{
		code: c.status.ExitStatus(),
		cpu:  time.Duration(c.rusage.Utime.Nano() + c.rusage.Stime.Nano()),
		peak: getPeakMemory(&c.rusage),
	}
	if c.status.Signaled() {
		end.code, end.killed = 128+int(c.status.Signal()), c.status.Signal() == syscall.SIGKILL
	}
	return end
}

func (c *child) kill(stopped bool) {
	// The search costs as much as a short test, so it waits for a sign that there is something to find.
	if stopped || c.command.Spawns || c.sampleCount > 0 || c.pipe >= 0 || unix.Kill(-c.root, 0) == nil {
		c.end()
	}
	if !c.reaped {
		_ = unix.Kill(c.root, unix.SIGKILL)
		c.reap(0)
	}
	c.drain()
}

// release keeps reading the pipe, so that a server left running does not die of writing to it.
func (c *child) release() {
	if c.pipe < 0 {
		return
	}
	pipe := os.NewFile(uintptr(c.pipe), "output")
	c.pipe = -1
	go func() {
		defer pipe.Close()
		_, _ = io.Copy(io.Discard, pipe)
	}()
}
