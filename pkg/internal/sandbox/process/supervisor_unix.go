//go:build unix

package process

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// markPrefix starts the name of a variable that every process of a Supervisor inherits. The rest is when its owner
// started and a random part, so a Supervisor inside another's process adds its mark to the outer one.
const markPrefix = "THRESH_RUN_"

// watchdogScript waits for its standard input to close, which the kernel does however thresh dies. It then ends
// the process groups on record in the directory $1, and on Linux whatever carries the mark $2.
const watchdogScript = `trap '' INT TERM HUP
read -r _
for record in "$1"/*; do
	read -r group <"$record" && [ "$group" -gt 1 ] && kill -s KILL -- "-$group"
done
for pause in 0 0.02 0.2; do
	sleep $pause # A process that is loading a program shows no environment.
	for file in $(grep -lsF "$2=" /proc/[0-9]*/environ); do
		file=${file%/environ}
		kill -s KILL "${file#/proc/}"
	done
done`

// Supervisor owns all the processes of one run. None of them outlives Close, or the death of this process.
type Supervisor struct {
	dir, mark string
	since     int64
	watchdog  *exec.Cmd
	lifeline  io.Closer
}

// NewSupervisor keeps its records in dir, which is absolute.
func NewSupervisor(dir string) (*Supervisor, error) {
	self, _ := readStatus(os.Getpid())
	f := &Supervisor{mark: fmt.Sprintf("%s%dx%s", markPrefix, self.started, rand.Text()), since: self.started}
	f.dir = filepath.Join(dir, f.mark)
	if err := os.Mkdir(f.dir, 0o700); err != nil {
		return nil, err
	}
	f.watchdog = exec.Command("/bin/sh", "-c", watchdogScript, "thresh-watchdog", f.dir, f.mark)
	f.watchdog.Dir = "/"
	f.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if f.lifeline, err = f.watchdog.StdinPipe(); err == nil {
		err = f.watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the watchdog that ends tests if thresh is killed: %w", err)
	}
	return f, nil
}

// Close ends every process that is left.
func (f *Supervisor) Close() {
	endMarked(f.mark, f.since)
	_ = f.watchdog.Process.Kill()
	_ = f.watchdog.Wait() // It reports the kill.
}

// EndOrphans ends the processes of supervisors that kept their records in dir, and whose owner has died.
func EndOrphans(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var since int64
		if _, err := fmt.Sscanf(entry.Name(), markPrefix+"%d", &since); err == nil {
			endMarked(entry.Name(), since)
		}
	}
}

func endMarked(mark string, since int64) {
	(&tree{mark: []byte(mark + "="), since: since, foreignSet: &foreignSet{}}).end()
}

// Runner runs one command at a time.
type Runner struct {
	supervisor *Supervisor
	mark       string
	// record holds the running command's process group, for the watchdog.
	record *os.File
	null   *os.File
	// confinedThread is nil when commands are not confined.
	confinedThread *confinedThread
	foreignSet     foreignSet
	buffer         [32 << 10]byte
}

// NewRunner returns the Supervisor's runner number n. Where CanConfine, and writable is not nil,
// its commands can write only to those files and under those directories.
func (f *Supervisor) NewRunner(n int, writable []string) (r *Runner, err error) {
	r = &Runner{supervisor: f, mark: fmt.Sprintf("%s=%d.", f.mark, n)}
	var recordErr, nullErr error
	r.record, recordErr = os.Create(filepath.Join(f.dir, strconv.Itoa(n)))
	r.null, nullErr = os.Open(os.DevNull)
	if writable != nil {
		r.confinedThread, err = newConfinedThread(writable)
	}
	if err = errors.Join(err, recordErr, nullErr); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close frees the Runner, which must not be running a command.
func (r *Runner) Close() {
	if r.confinedThread != nil {
		close(r.confinedThread.work)
	}
	_, _ = r.record.Close(), r.null.Close()
}

func (r *Runner) recordGroup(group int) {
	_, _ = r.record.WriteAt(fmt.Appendf(nil, "%-10d\n", group), 0) // Without it the watchdog still has the mark.
}

func getFreeDisk(dir string) uint64 {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil {
		return tightDisk
	}
	return disk.Bavail * uint64(disk.Bsize)
}
