package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func newPipe() (ends [2]int, err error) {
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	return ends, err
}

func newProcessAttributes(exit *int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL, PidFD: exit}
}

// useBatchScheduling gives the processes that this thread starts, until restore, a policy under which a thread that wakes
// preempts no other. Go's scheduler wakes threads so often that this saves a tenth of the time while all cores are busy.
func useBatchScheduling() (restore func()) {
	original, err := unix.SchedGetAttr(0, 0)
	if err != nil || original.Policy != unix.SCHED_NORMAL {
		return func() {}
	}
	_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: original.Nice}, 0) // A refusal costs only time.
	return func() { _ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: original.Nice}, 0) }
}

// getPeakMemory is 0 when the figure may be thresh's own: a child shares its parent's memory until exec, and keeps that peak.
func getPeakMemory(child *syscall.Rusage) int64 {
	var self syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &self) != nil || child.Maxrss <= self.Maxrss {
		return 0
	}
	return int64(child.Maxrss) << 10 //nolint:unconvert // It is 32 bits wide on some machines.
}

func listProcessIDs() []int { return listNumberedEntries("/proc") }

func listNumberedEntries(dir string) (numbers []int) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var buffer [8 << 10]byte
	for {
		size, _ := unix.ReadDirent(fd, buffer[:])
		if size <= 0 {
			return numbers
		}
		_, _, names := unix.ParseDirent(buffer[:size], -1, nil)
		for _, name := range names {
			if number, err := strconv.Atoi(name); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
}

// readProcFields reads a one-line file of /proc, from after the command's name if it has one. It takes
// three system calls where os.ReadFile takes ten, and a sample reads dozens of such files.
func readProcFields(path string) [][]byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	line := make([]byte, 512)
	size, _ := unix.Read(fd, line)
	line = line[:max(size, 0)]
	return bytes.Fields(line[bytes.LastIndexByte(line, ')')+1:])
}

// The fields of a stat file, counted from after the command's name.
const (
	statState          = 0
	statParent         = 1
	statGroup          = 2
	statUserTime       = 11
	statSystemTime     = 12
	statThreads        = 17
	statStarted        = 19
	statSize           = 20
	statResident       = 21
	statCodeEnd        = 24
	statEnvironment    = 47
	statEnvironmentEnd = 48
)

// clockTick is the unit of the times in a stat file.
const clockTick = 10 * time.Millisecond

func parseNumber(field []byte) int64 {
	value, _ := strconv.ParseInt(string(field), 10, 64)
	return value
}

func getProcDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

func readStat(pid int) [][]byte { return readProcFields(getProcDir(pid) + "/stat") }

func readStatus(pid int) (process status, alive bool) {
	stat := readStat(pid)
	// A zombie's other threads may still be on their way out, holding its files.
	if len(stat) <= statStarted || string(stat[statState]) == "Z" && parseNumber(stat[statThreads]) <= 1 {
		return status{}, false
	}
	return status{parent: int(parseNumber(stat[statParent])), group: int(parseNumber(stat[statGroup])), started: parseNumber(stat[statStarted])}, true
}

// execTime is ample for a process to load a program on a busy machine.
const execTime = time.Second

// readEnvironment waits out an exec, during which an environment reads as empty or cut short.
func readEnvironment(pid int) []byte {
	for deadline := time.Now().Add(execTime); ; time.Sleep(forkTime) {
		text, err := os.ReadFile(getProcDir(pid) + "/environ") // Another user's is unreadable, and not ours.
		// An emulated kernel may tell so little that every process seems to be loading.
		if err != nil || !mayOverlapExec(pid, len(text)) || time.Now().After(deadline) || isLoading(readStat(os.Getpid())) {
			return text
		}
	}
}

// mayOverlapExec reports whether an exec may have spoilt a reading of so many bytes of environment.
func mayOverlapExec(pid, read int) bool {
	stat := readStat(pid)
	if len(stat) <= statEnvironmentEnd {
		return false
	}
	start, end := parseNumber(stat[statEnvironment]), parseNumber(stat[statEnvironmentEnd]) // Both are 0 if they are hidden from us.
	return isLoading(stat) || end != 0 && end-start != int64(read)
}

// isLoading goes by the end of the program's code, which an exec sets last.
func isLoading(stat [][]byte) bool {
	return len(stat) > statCodeEnd && parseNumber(stat[statSize]) != 0 && parseNumber(stat[statCodeEnd]) == 0
}

func readUsage(pid int) (resident int64, threads []thread) {
	tasks := getProcDir(pid) + "/task/"
	for _, id := range listNumberedEntries(tasks) {
		task := tasks + strconv.Itoa(id)
		stat := readProcFields(task + "/stat")
		if len(stat) <= statResident {
			continue
		}
		resident = max(resident, parseNumber(stat[statResident])*int64(os.Getpagesize()))
		used := thread{id: id, runnable: string(stat[statState]) == "R"}
		if times := readProcFields(task + "/schedstat"); len(times) >= 2 {
			used.ran, used.waited = time.Duration(parseNumber(times[0])), time.Duration(parseNumber(times[1]))
		} else {
			used.ran = time.Duration(parseNumber(stat[statUserTime])+parseNumber(stat[statSystemTime])) * clockTick
		}
		threads = append(threads, used)
	}
	return resident, threads
}

// readCPUClock returns the CPU time of all threads of a process, as clock_getcpuclockid(3) would name it.
func readCPUClock(pid int) (cpu time.Duration, ok bool) {
	const clockTypeBits, schedulerClock = 3, 2
	var now unix.Timespec
	err := unix.ClockGettime(int32(^pid<<clockTypeBits|schedulerClock), &now)
	return time.Duration(now.Nano()), err == nil
}

func readResident(pid int) int64 {
	if fields := readProcFields(getProcDir(pid) + "/statm"); len(fields) > 1 {
		return parseNumber(fields[1]) * int64(os.Getpagesize())
	}
	return 0
}
