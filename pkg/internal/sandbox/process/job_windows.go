package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Supervisor owns all the processes of one run. Each command has a job object, whose processes
// Windows ends when its handle is closed, as it is when this process dies.
type Supervisor struct {
	dir     string
	mu      sync.Mutex
	lasting []windows.Handle
}

// NewSupervisor returns a Supervisor whose commands work on the disk of dir.
func NewSupervisor(dir string) (*Supervisor, error) { return &Supervisor{dir: dir}, nil }

// Close ends every process that is left.
func (f *Supervisor) Close() {
	for _, job := range f.lasting {
		_ = windows.CloseHandle(job)
	}
}

// EndOrphans has nothing to do: no process outlives its job's owner.
func EndOrphans(string) {}

// Runner runs one command at a time.
type Runner struct{ supervisor *Supervisor }

// NewRunner returns a Runner. Its commands are not confined.
func (f *Supervisor) NewRunner(int, []string) (*Runner, error) { return &Runner{f}, nil }

// Close frees the Runner.
func (r *Runner) Close() {}

func (r *Runner) runOnThread(_ bool, f func()) { f() }

type child struct {
	supervisor *Supervisor
	lasting    bool
	job        windows.Handle
	cmd        *exec.Cmd
	ended      chan struct{}
	// copied is closed when every writer has closed the pipe.
	copied chan struct{}
	output detachableWriter
	ran    time.Duration
}

// detachableWriter lets a process that lasts go on writing after its output has been taken.
type detachableWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *detachableWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(text)
}

func (w *detachableWriter) detach() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.to = io.Discard
}

func (r *Runner) start(command Command, output io.Writer) (*child, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	c := &child{supervisor: r.supervisor, lasting: command.Lasting, ended: make(chan struct{}), copied: make(chan struct{})}
	c.output.to = output
	go func() {
		defer close(c.copied)
		defer reader.Close()
		_, _ = io.Copy(&c.output, reader)
	}()

	c.cmd = exec.Command(command.Path, command.Args...)
	c.cmd.Dir, c.cmd.Env, c.cmd.Stdout, c.cmd.Stderr = command.Dir, command.Env, writer, writer
	// It starts suspended, so that it can start nothing before it is in the job.
	c.cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if err := c.cmd.Start(); err != nil {
		return nil, err
	}
	if err := c.enterJob(); err != nil {
		_, _, _ = c.cmd.Process.Kill(), c.cmd.Wait(), windows.CloseHandle(c.job)
		return nil, &os.PathError{Op: "start", Path: command.Path, Err: err}
	}
	go func() {
		defer close(c.ended)
		_ = c.cmd.Wait() // ProcessState has the outcome.
	}()
	return c, nil
}

func (c *child) enterJob() (err error) {
	if c.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	set, _, err := kernel32("SetInformationJobObject").Call(uintptr(c.job), windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), unsafe.Sizeof(limits))
	if set == 0 {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(c.cmd.Process.Pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(c.job, process); err != nil {
		return err
	}
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return errors.Join(errors.New("cannot resume the process"), windows.NTStatus(status))
	}
	return nil
}

func (c *child) wait(timeout time.Duration) (ended bool) {
	select {
	case <-c.ended:
		return true
	case <-time.After(timeout):
		return false
	}
}

// waitForOutput reports whether a process that has ended has failed, or else its output has been closed within timeout.
func (c *child) waitForOutput(timeout time.Duration) (isDone bool) {
	if !c.cmd.ProcessState.Success() {
		return true
	}
	select {
	case <-c.copied:
		return true
	case <-time.After(timeout):
		return false
	}
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Its times are in units of 100 ns.
type accounting struct {
	user, kernel, _, _ int64
	_, _, active, _    uint32
}

func queryJob[T accounting | windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION](job windows.Handle, class uintptr) T {
	info := new(T)
	_, _, _ = kernel32("QueryInformationJobObject").Call(uintptr(job), class, uintptr(unsafe.Pointer(info)), unsafe.Sizeof(*info), 0)
	return *info
}

func (c *child) queryAccounting() accounting {
	return queryJob[accounting](c.job, windows.JobObjectBasicAccountingInformation)
}

// sample gives the job's peak of committed memory for its resident memory: that is the figure a job keeps.
func (c *child) sample() usage {
	accounts, before := c.queryAccounting(), c.ran
	c.ran = time.Duration(accounts.user+accounts.kernel) * 100
	limits := queryJob[windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION](c.job, windows.JobObjectExtendedLimitInformation)
	return usage{ran: c.ran - before, resident: int64(limits.PeakJobMemoryUsed)}
}

func (c *child) finish(stopped bool) ending {
	peak := c.sample().resident
	timeout := time.Second
	if c.lasting && !stopped {
		timeout = 5 * tick
		c.supervisor.mu.Lock()
		c.supervisor.lasting = append(c.supervisor.lasting, c.job)
		c.supervisor.mu.Unlock()
	} else {
		_ = windows.TerminateJobObject(c.job, 1)
		// Files stay locked until the processes are really gone.
		for deadline := time.Now().Add(timeout); c.queryAccounting().active > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		_ = windows.CloseHandle(c.job)
	}
	<-c.ended
	select {
	case <-c.copied:
	case <-time.After(timeout):
	}
	c.output.detach()
	return ending{code: c.cmd.ProcessState.ExitCode(), cpu: c.ran, peak: peak}
}
