package process

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A waitKind classifies what a thread is doing.
type waitKind int

const (
	// unknownWait is any other system call, which may return at any time.
	unknownWait waitKind = iota
	running
	// futexWait has no timeout, and only a thread of the same process can end it.
	futexWait
	// timedFutexWait is where sysmon waits while every P is idle, and sleepWait where it waits otherwise.
	timedFutexWait
	sleepWait
	// pollWait is where Go's runtime waits for file descriptors and for its earliest timer.
	pollWait
)

// A threadState differs from an earlier one if the thread has run since.
type threadState struct {
	id            int
	kind          waitKind
	scheduleCount int64
	// pollDescriptor and pollTimeout are the arguments of a pollWait. A negative timeout is none.
	pollDescriptor int
	pollTimeout    time.Duration
}

type threadStates []threadState

func readThreadStates(pid int) (threads threadStates) {
	tasks := getProcDir(pid) + "/task/"
	for _, id := range listNumberedEntries(tasks) {
		task := tasks + strconv.Itoa(id)
		state := threadState{id: id}
		// A kernel that keeps no statistics shows zeros.
		if statistics := readProcFields(task + "/schedstat"); len(statistics) >= 3 && parseNumber(statistics[2]) > 0 {
			state = parseSystemCall(readProcFields(task + "/syscall"))
			state.id, state.scheduleCount = id, parseNumber(statistics[2])
		}
		threads = append(threads, state)
	}
	return threads
}

// parseSystemCall takes the fields of a thread's syscall file: the call's number, then its arguments.
func parseSystemCall(fields [][]byte) threadState {
	const (
		futexWaitPrivate, futexWaitBitsetPrivate, futexClockRealtime = 128, 137, 256
		minFieldCount                                                = 7
	)
	if len(fields) > 0 && (string(fields[0]) == "running" || string(fields[0]) == "-1") {
		return threadState{kind: running}
	}
	if len(fields) < minFieldCount {
		return threadState{}
	}
	getArgument := func(index int) uint64 {
		value, _ := strconv.ParseUint(string(fields[1+index]), 0, 64)
		return value
	}
	switch parseNumber(fields[0]) {
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_RESTART_SYSCALL:
		return threadState{kind: sleepWait}
	case unix.SYS_EPOLL_PWAIT:
		return threadState{kind: pollWait, pollDescriptor: int(getArgument(0)), pollTimeout: time.Duration(int32(getArgument(3))) * time.Millisecond}
	case unix.SYS_FUTEX:
		if getArgument(3) != 0 {
			return threadState{kind: timedFutexWait}
		}
		if operation := uint32(getArgument(1)) &^ futexClockRealtime; operation == futexWaitPrivate || operation == futexWaitBitsetPrivate {
			return threadState{kind: futexWait}
		}
	}
	return threadState{}
}

func (threads threadStates) findKind(kind waitKind) int {
	return slices.IndexFunc(threads, func(t threadState) bool { return t.kind == kind })
}

// isQuiescent reports whether runningCount threads run, and the rest are idle threads of Go's runtime.
// Of those only sysmon has a timeout, and it makes no goroutine runnable.
func (threads threadStates) isQuiescent(runningCount int) bool {
	var counts [pollWait + 1]int
	for _, t := range threads {
		counts[t.kind]++
	}
	sysmonKind := sleepWait
	if runningCount == 0 {
		sysmonKind = timedFutexWait
	}
	idleCount := counts[futexWait] + counts[pollWait]
	return counts[running] == runningCount && counts[sysmonKind] == 1 && idleCount > 0 && runningCount+1+idleCount == len(threads)
}

// hasWakeSource reports whether a timer is due within horizon, or a polled file descriptor may have a peer outside the process.
func (threads threadStates) hasWakeSource(pid int, horizon time.Duration) bool {
	return len(readProcFields(getProcDir(pid)+"/timers")) > 0 || slices.ContainsFunc(threads, func(t threadState) bool {
		return t.kind == pollWait && (t.pollTimeout >= 0 && t.pollTimeout <= horizon || hasExternalDescriptor(pid, t.pollDescriptor))
	})
}

// hasExternalDescriptor reports whether an epoll instance watches anything but anonymous pipes and event counters.
func hasExternalDescriptor(pid, pollDescriptor int) bool {
	info, err := os.ReadFile(getProcDir(pid) + "/fdinfo/" + strconv.Itoa(pollDescriptor))
	for line := range strings.Lines(string(info)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "tfd:" {
			target, _ := os.Readlink(getProcDir(pid) + "/fd/" + fields[1])
			if target != "anon_inode:[eventfd]" && !strings.HasPrefix(target, "pipe:") {
				return true
			}
		}
	}
	return err != nil
}
