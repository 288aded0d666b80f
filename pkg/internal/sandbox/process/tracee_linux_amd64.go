package process

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A tracee is a thread under ptrace. Only the thread that attached may use it.
type tracee struct {
	pid, id int
	// pendingSignal was intercepted, and is delivered on detaching.
	pendingSignal int32
}

// attachThread returns nil if the kernel refuses. Any other tracee must be detached.
func attachThread(pid, id int) (t *tracee, isStopped bool) {
	if unix.PtraceSeize(id) != nil {
		return nil, false
	}
	t = &tracee{pid: pid, id: id}
	return t, unix.PtraceInterrupt(id) == nil && t.waitForStop(unix.PTRACE_EVENT_STOP<<8|int32(unix.SIGTRAP))
}

// executeInstruction reports false if a signal or the thread's exit came first.
func (t *tracee) executeInstruction() bool {
	return unix.PtraceSingleStep(t.id) == nil && t.waitForStop(int32(unix.SIGTRAP))
}

// childSignalInfo is siginfo_t as waitid fills it.
type childSignalInfo struct {
	_      [6]int32
	status int32
	_      [25]int32
}

// waitForStop does not wait for an exit, whose status belongs to child.reap.
func (t *tracee) waitForStop(expectedStatus int32) bool {
	var info childSignalInfo
	err := retryInterrupted(func() error {
		return unix.Waitid(unix.P_PID, t.id, (*unix.Siginfo)(unsafe.Pointer(&info)), unix.WSTOPPED|unix.WALL, nil)
	})
	if isSignalDelivery := info.status>>8 == 0; err == nil && info.status != expectedStatus && isSignalDelivery {
		t.pendingSignal = info.status
	}
	return err == nil && info.status == expectedStatus
}

func (t *tracee) detachThread() {
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_DETACH, uintptr(t.id), 0, uintptr(t.pendingSignal), 0, 0)
	if errno != 0 && t.id != t.pid { // The thread is exiting, and the process cannot be reaped before it.
		_ = retryInterrupted(func() error {
			_, err := unix.Wait4(t.id, nil, unix.WALL, nil)
			return err
		})
	}
}

// readFloatRegisters fills registers with the x87 and SSE state.
func (t *tracee) readFloatRegisters(registers *[512]byte) bool {
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GETFPREGS, uintptr(t.id), 0, uintptr(unsafe.Pointer(registers)), 0, 0)
	return errno == 0
}

func retryInterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
