//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// stalling is a module in which the mutants of Last make a test start a child and wait for good.
// Both hold a named pipe open, so its reader learns when they are up, and when the last of them is gone.
const stalling = `
-- go.mod --
module stalling
go 1.25
-- mutation.toml --
timeout_factor = 10000
max_workers = 1
writable = ["MEETING"]
worker_teardown = ["touch", "MEETING/torn-down"]
-- a.go --
package a

func First(a, b int) int { return a + b }

func Last(a, b int) int { return a * b }
-- a_test.go --
package a

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestFirst(t *testing.T) {
	if First(2, 3) != 5 {
		t.Fail()
	}
}

func TestLast(t *testing.T) {
	time.Sleep(10 * time.Millisecond) // With the timeout factor, this allows 100 s.
	if Last(2, 3) == 6 {
		return
	}
	if pipe, err := os.OpenFile("MEETING/pipe", os.O_WRONLY, 0); err == nil {
		child := exec.Command("sh", "-c", "trap '' INT TERM; echo; exec sleep 120")
		child.Stdout = pipe
		child.Run()
	}
	t.Fail()
}
`

// stalledRun is a run that is in the middle of a mutant that will not end.
type stalledRun struct {
	*checkout
	meeting string
	pipe    *os.File
	pid     int
	ended   chan *os.ProcessState
}

func stall(t *testing.T, command func(*checkout) *exec.Cmd) *stalledRun {
	t.Helper()
	r := &stalledRun{meeting: t.TempDir(), ended: make(chan *os.ProcessState, 1)}
	r.checkout = newCheckout(t, strings.ReplaceAll(stalling, "MEETING", r.meeting))
	path := filepath.Join(r.meeting, "pipe")
	must(t, syscall.Mkfifo(path, 0o600))

	var output bytes.Buffer
	cmd := command(r.checkout)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	r.pid = cmd.Process.Pid
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	go func() {
		_ = cmd.Wait() // It also waits for every process that shares the output.
		r.ended <- cmd.ProcessState
	}()
	up := make(chan error, 1)
	go func() {
		var err error
		if r.pipe, err = os.Open(path); err == nil {
			_, err = r.pipe.Read(make([]byte, 1))
		}
		up <- err
	}()
	select {
	case err := <-up:
		must(t, err)
		t.Cleanup(func() { _ = r.pipe.Close() })
	case state := <-r.ended:
		t.Fatalf("the run ended by itself: %v\n%s", state, &output)
	}
	must(t, os.Remove(path)) // A later run does not stall.
	return r
}

// endsPromptly waits for the run and for the tests' processes, and returns the run's exit code.
func (r *stalledRun) endsPromptly() int {
	r.Helper()
	deadline, gone := time.After(3*time.Second), make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, r.pipe)
		close(gone)
	}()
	select {
	case <-gone:
	case <-deadline:
		r.Fatal("a test's process is still running")
	}
	select {
	case state := <-r.ended:
		return state.ExitCode()
	case <-deadline:
		r.Fatal("thresh is still running")
		return 0
	}
}

func (r *stalledRun) stoppedCleanly() {
	r.Helper()
	if _, counts := r.readStatuses(); counts["Killed"] == 0 || counts["Pending"] == 0 || len(counts) != 2 {
		r.Errorf("expected only killed and pending mutants, actual %v", counts)
	}
	r.exits(3, "floor")
	r.tempIsEmpty()
	_, err := os.Stat(filepath.Join(r.meeting, "torn-down"))
	must(r.T, err)
}

func underCLI(c *checkout) *exec.Cmd { return c.command("thresh", "mutate") }

func TestSignalsStopARunCleanly(t *testing.T) {
	for _, signals := range [][]syscall.Signal{
		{syscall.SIGINT}, {syscall.SIGTERM}, {syscall.SIGINT, syscall.SIGINT}, {syscall.SIGTERM, syscall.SIGTERM},
	} {
		t.Run(fmt.Sprint(signals), func(t *testing.T) {
			r := stall(t, underCLI)
			for _, signal := range signals {
				must(t, syscall.Kill(r.pid, signal))
				time.Sleep(2 * time.Millisecond) // Two at once would be delivered as one.
			}
			if code := r.endsPromptly(); code != 130 {
				t.Errorf("exit code %d", code)
			}
			r.stoppedCleanly()
		})
	}
}

func TestKilledRunLeavesNoProcessAndTheNextClearsUp(t *testing.T) {
	r := stall(t, underCLI)
	must(t, syscall.Kill(r.pid, syscall.SIGKILL))
	r.endsPromptly()
	r.exits(0, "mutate")
	r.tempIsEmpty()
}

func TestSecondRunLeavesTheFirstAlone(t *testing.T) {
	r := stall(t, underCLI)
	r.exits(0, "mutate", "--mutate-all")
	if statuses, counts := r.readStatuses(); counts["Killed"] != len(statuses) {
		t.Errorf("the second run's statuses: %v", counts)
	}
	_ = r.pipe.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
	if _, err := r.pipe.Read(make([]byte, 1)); !os.IsTimeout(err) {
		t.Errorf("the first run's test is gone: %v", err)
	}
	_ = r.pipe.SetReadDeadline(time.Time{})
	must(t, syscall.Kill(r.pid, syscall.SIGINT))
	r.endsPromptly()
	r.stoppedCleanly()
}

func TestRunUnderMageEndsWithMage(t *testing.T) {
	mage, err := exec.Command("go", "tool", "-n", "mage").Output()
	must(t, err)
	cache := t.TempDir()
	underMage := func(c *checkout) *exec.Cmd {
		cmd := c.command(strings.TrimSpace(string(mage)), "mutate", "-cwd="+c.dir)
		cmd.Dir, cmd.Env = "../..", append(cmd.Env, "MAGEFILE_CACHE="+cache, "MAGEFILE_HASHFAST=1")
		return cmd
	}
	t.Run("Ctrl-C", func(t *testing.T) {
		r := stall(t, underMage)
		must(t, syscall.Kill(-r.pid, syscall.SIGINT))
		if code := r.endsPromptly(); code != 130 {
			t.Errorf("exit code %d", code)
		}
		r.stoppedCleanly()
	})
	t.Run("killed", func(t *testing.T) {
		r := stall(t, underMage)
		must(t, syscall.Kill(r.pid, syscall.SIGKILL))
		r.endsPromptly()
		r.stoppedCleanly()
	})
}
