package process

import (
	"errors"
	"math"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// CanConfine reports whether the kernel can limit where commands write.
func CanConfine() bool { return false }

func newConfinedThread([]string) (*confinedThread, error) { return nil, errors.ErrUnsupported }

// AvailableMemory returns the bytes that new processes can take without swapping.
func AvailableMemory() int64 {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	freePercent, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil {
		freePercent = 50
	}
	return int64(total / 100 * uint64(freePercent))
}

func newPipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err = unix.Pipe(ends[:]); err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	return ends, err
}

func newProcessAttributes(*int) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func useBatchScheduling() (restore func()) { return func() {} }

func getPeakMemory(child *syscall.Rusage) int64 { return child.Maxrss }

func listProcessIDs() (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", unix.Getuid())
	for i := range processes {
		pids = append(pids, int(processes[i].Proc.P_pid))
	}
	return pids
}

func readStatus(pid int) (process status, alive bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return status{}, false
	}
	return status{parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid), started: info.Proc.P_starttime.Nano()}, true
}

func readEnvironment(pid int) []byte {
	text, _ := unix.SysctlRaw("kern.procargs2", pid) // Another user's is unreadable, and not ours.
	return text
}

// taskInfo is struct proc_taskinfo of <sys/proc_info.h>.
type taskInfo struct {
	_, resident  uint64
	user, system uint64
	_            [2]uint64
	_            [10]int32
	running, _   int32
}

func readUsage(pid int) (resident int64, threads []thread) {
	const callPIDInfo, flavorTaskInfo = 2, 4
	var info taskInfo
	//nolint:staticcheck // The libc wrapper, proc_pidinfo, needs cgo.
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), flavorTaskInfo, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	if errno != 0 {
		return 0, nil
	}
	ran := time.Duration(info.user + info.system)
	if ticksPerSecond, err := unix.SysctlUint64("hw.tbfrequency"); err == nil {
		ran = time.Duration(float64(ran) / float64(ticksPerSecond) * float64(time.Second))
	}
	return int64(info.resident), []thread{{id: pid, ran: ran, runnable: info.running > 0}}
}

// readCPUClock reports false, since usageOf is one system call here.
func readCPUClock(int) (cpu time.Duration, ok bool) { return 0, false }

func readResident(pid int) int64 {
	resident, _ := readUsage(pid)
	return resident
}
