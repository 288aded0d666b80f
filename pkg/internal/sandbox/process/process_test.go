//go:build unix

package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary, which scripts call $SELF, play the programs that a shell cannot.
func TestMain(m *testing.M) {
	switch role := os.Args[len(os.Args)-1]; role {
	case "hog":
		memory := make([]byte, 96<<20)
		for i := 0; i < len(memory); i += 4096 {
			memory[i] = 1
		}
		time.Sleep(time.Minute)
	case "stray", "bare-stray":
		// It leaves the group, the session and the output pipe. A bare one also drops the environment.
		cmd := exec.Command("/bin/sleep", "60")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if role == "bare-stray" {
			cmd.Env = []string{}
		}
		if cmd.Start() == nil {
			fmt.Println(cmd.Process.Pid)
		}
		if os.Getenv("STAY") != "" {
			_ = cmd.Wait()
		}
	case "owner":
		dir, _ := os.Getwd()
		supervisor, _ := NewSupervisor(dir)
		runner, _ := supervisor.NewRunner(1, nil)
		_, _ = runner.Run(context.Background(), shell(dir, `env -i /bin/sleep 60 & echo $$ $! $("$SELF" stray) > t; mv t pids; wait`))
	default:
		os.Exit(m.Run())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shell(dir, script string) Command {
	self, _ := os.Executable()
	return Command{Path: "/bin/sh", Args: []string{"-c", script}, Dir: dir, Env: append(os.Environ(), "SELF="+self, "GOCOVERDIR="+dir)}
}

type bench struct {
	*testing.T
	*Runner
	dir string
}

func newBench(t *testing.T, confined bool) bench {
	t.Helper()
	dir := t.TempDir()
	var writable []string
	if confined {
		if !CanConfine() {
			t.Skip("this system has no Landlock")
		}
		writable = []string{dir, os.DevNull}
	}
	supervisor, err := NewSupervisor(t.TempDir())
	must(t, err)
	runner, err := supervisor.NewRunner(1, writable)
	must(t, err)
	t.Cleanup(func() {
		runner.Close()
		supervisor.Close()
	})
	return bench{t, runner, dir}
}

func (b bench) run(script string, adjust ...func(*Command)) Result {
	b.Helper()
	command := shell(b.dir, script)
	for _, f := range adjust {
		f(&command)
	}
	ctx, cancel := context.WithTimeout(b.Context(), 20*time.Second)
	defer cancel()
	result, err := b.Runner.Run(ctx, command)
	must(b.T, err)
	return result
}

// hangOnceThereIs makes a command hang as soon as it has made the file.
func (b bench) hangOnceThereIs(file string) func(*Command) {
	return func(c *Command) {
		c.Limit = func() (int, time.Duration) {
			if _, err := os.Stat(filepath.Join(b.dir, file)); err != nil {
				return 0, time.Hour
			}
			return 1, ms
		}
	}
}

// living returns those of the listed processes that are alive.
func living(t *testing.T, list []byte) (alive []int) {
	t.Helper()
	for field := range strings.SplitSeq(strings.Join(strings.Fields(string(list)), " "), " ") {
		pid, err := strconv.Atoi(field)
		must(t, err)
		if _, is := readStatus(pid); is {
			alive = append(alive, pid)
		}
	}
	return alive
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(2 * ms) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

func TestResultTellsHowTheCommandEnded(t *testing.T) {
	b := newBench(t, false)
	for script, want := range map[string]string{
		"echo out; echo err >&2; cat; exit 3":      `3 "out\nerr\n" false`,
		"exec >&- 2>&-; sleep 0.03":                `0 "" false`,
		"kill -s TERM $$":                          `143 "" false`,
		"kill -s KILL $$":                          `137 "" true`,
		"echo fork/exec x: cannot allocate memory": `0 "fork/exec x: cannot allocate memory\n" false`,
	} {
		r := b.run(script)
		if got := fmt.Sprintf("%d %q %v", r.ExitCode, r.Output, r.HostFailure != ""); got != want || r.Wall <= 0 || r.Hung || r.OverMemory {
			t.Errorf("%s: got %s, want %s; %+v", script, got, want, r)
		}
	}
}

func TestFloodOfOutputIsBounded(t *testing.T) {
	r := newBench(t, false).run("echo first; yes | head -c 5000000; echo last")
	if text := string(r.Output); len(text) > 3*keptOutput || !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, "y\nlast\n") {
		t.Errorf("kept %d bytes, with the wrong ends", len(text))
	}
}

func TestCommandThatCannotStartIsAnError(t *testing.T) {
	b := newBench(t, false)
	if _, err := b.Runner.Run(t.Context(), Command{Path: "/no/such"}); !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "/no/such") {
		t.Errorf("got %v", err)
	}
}

func TestBinaryStillOpenForWritingIsWaitedFor(t *testing.T) {
	b := newBench(t, false)
	file, err := os.OpenFile(filepath.Join(b.dir, "new"), os.O_WRONLY|os.O_CREATE, 0o700)
	must(t, err)
	_, err = file.WriteString("#!/bin/sh\nexit 4\n")
	must(t, err)
	time.AfterFunc(10*ms, func() { _ = file.Close() })
	if r, err := b.Runner.Run(t.Context(), Command{Path: file.Name()}); err != nil || r.ExitCode != 4 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestRunsLeakNoDescriptors(t *testing.T) {
	b := newBench(t, false)
	next := func() (fds [4]uintptr) {
		for i := range fds {
			file, err := os.Open(os.DevNull)
			must(t, err)
			defer file.Close()
			fds[i] = file.Fd()
		}
		return fds
	}
	before := next()
	for range 5 {
		b.run("sleep 60 &")
		_, _ = b.Runner.Run(t.Context(), Command{Path: "/no/such"})
	}
	if after := next(); after[3] > before[3] {
		t.Errorf("free descriptors went from %v to %v", before, after)
	}
}

func TestNothingOutlivesItsCommand(t *testing.T) {
	for _, confined := range []bool{false, true} {
		t.Run(fmt.Sprint("confined=", confined), func(t *testing.T) {
			b := newBench(t, confined)
			bystander := exec.Command("sleep", "60")
			must(t, bystander.Start())
			defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()

			results := map[string]Result{
				"in the group":  b.run("env -i sleep 60 >/dev/null 2>&1 & echo $!"),
				"out of it":     b.run(`"$SELF" stray`, func(c *Command) { c.Spawns = true }),
				"in a long run": b.run(`"$SELF" stray; sleep 0.05`),
				"of a hang":     b.run(`STAY=1 "$SELF" bare-stray | (read p; echo $$ $p; touch up; sleep 60)`, b.hangOnceThereIs("up")),
			}
			if confined && b.confinedThread.scoped {
				results["with no mark or parent"] = b.run(`"$SELF" bare-stray`, func(c *Command) { c.Spawns = true })
			}
			for name, r := range results {
				if alive := living(t, r.Output); alive != nil || r.Hung != (name == "of a hang") || r.HostFailure != "" {
					t.Errorf("process %s: alive %v; %+v", name, alive, r)
				}
			}
			if _, alive := readStatus(bystander.Process.Pid); !alive {
				t.Error("a process of someone else's was ended")
			}
		})
	}
}

func TestCancellingEndsTheTree(t *testing.T) {
	b := newBench(t, false)
	cause := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	command := shell(b.dir, "sleep 60 & echo $$ $!; touch up; wait")
	command.Poll = func() {
		if _, err := os.Stat(b.dir + "/up"); err == nil {
			cancel(cause)
		}
	}
	if r, err := b.Runner.Run(ctx, command); !errors.Is(err, cause) || living(t, r.Output) != nil || r.Wall > 10*time.Second {
		t.Errorf("got %+v, %v", r, err)
	}
	if _, err := b.Runner.Run(ctx, shell(b.dir, "true")); !errors.Is(err, cause) {
		t.Errorf("a later command: %v", err)
	}
}

func TestMemoryCapCountsTheWholeTree(t *testing.T) {
	const limit = 150 << 20
	r := newBench(t, false).run(`"$SELF" hog & "$SELF" hog; wait`, func(c *Command) { c.MemoryCap = limit })
	if !r.OverMemory || r.Hung || r.HostFailure != "" || r.PeakMemory <= limit || r.PeakMemory > 4*limit || r.ExitCode == 0 {
		t.Errorf("got %+v", r)
	}
}

func TestSleepIsIdleAndABusyChildIsNot(t *testing.T) {
	b := newBench(t, false)
	var told []bool
	listen := func(c *Command) { c.Idle = func(idle bool) { told = append(told, idle) } }
	if r := b.run("sleep 0.25", listen); len(told) < 2 || !told[0] || told[len(told)-1] || r.Wall < 250*ms || r.PeakMemory == 0 {
		t.Errorf("a sleeper: told %v; %+v", told, r)
	}
	told = nil
	r := b.run("(while :; do :; done); true", listen, func(c *Command) { c.Limit = func() (int, time.Duration) { return 0, 80 * ms } })
	if slices.Contains(told, true) || !r.Hung || r.Wall < 80*ms {
		t.Errorf("a spinner: told %v; %+v", told, r)
	}
}

func TestSamplesAddUpToTheCPUTimeUsed(t *testing.T) {
	b := newBench(t, false)
	c, err := b.start(shell(b.dir, "while :; do :; done"), &boundedOutput{})
	must(t, err)
	var ran time.Duration
	eventually(t, "it has run", func() bool {
		ran += c.sample().ran
		return ran > 60*ms
	})
	if cpu := c.finish(true).cpu; cpu < ran*3/4 || cpu > ran+200*ms {
		t.Errorf("sampled %v of %v", ran, cpu)
	}
}

func TestLastingProcessesEndWithTheSupervisor(t *testing.T) {
	b := newBench(t, false)
	server := b.run(`(while [ ! -e go ]; do sleep 0.01; done; echo log; touch logged; exec sleep 60) & echo $!`, func(c *Command) { c.Lasting = true }).Output
	b.run("touch go", func(c *Command) { c.Spawns = true })
	eventually(t, "the server has written to its output", func() bool { return b.run("test -e logged").ExitCode == 0 })
	if living(t, server) == nil {
		t.Error("it did not last")
	}
	b.supervisor.Close()
	if living(t, server) != nil {
		t.Error("it outlived the supervisor")
	}
}

func TestOrphansOfASupervisorAreEndedFromItsRecords(t *testing.T) {
	b, other := newBench(t, false), newBench(t, false)
	lasting := func(c *Command) { c.Lasting = true }
	orphan, bystander := b.run(`"$SELF" stray`, lasting).Output, other.run(`"$SELF" stray`, lasting).Output
	EndOrphans(filepath.Dir(b.supervisor.dir))
	if living(t, orphan) != nil || living(t, bystander) == nil {
		t.Errorf("alive: orphan %v, bystander %v", living(t, orphan), living(t, bystander))
	}
}

func TestOrphanIsEndedWhileItChangesProgram(t *testing.T) {
	const restless = `export again='[ $0 -gt 0 ] && exec /bin/sh -c "$again" $(($0-1))'; /bin/sh -c "$again" 20000 >/dev/null 2>&1 & echo $!`
	b := newBench(t, false)
	for range 40 {
		orphan := b.run(restless, func(c *Command) { c.Lasting = true }).Output
		EndOrphans(filepath.Dir(b.supervisor.dir))
		if left := living(t, orphan); left != nil {
			t.Fatalf("%v is alive", left)
		}
	}
}

func TestNothingOutlivesAKilledOwner(t *testing.T) {
	self, _ := os.Executable()
	owner := exec.Command(self, "owner")
	owner.Dir = t.TempDir()
	must(t, owner.Start())
	var pids []byte
	eventually(t, "the processes are up", func() bool {
		pids, _ = os.ReadFile(owner.Dir + "/pids")
		return pids != nil
	})
	if len(living(t, pids)) != 3 {
		t.Errorf("want three live processes among %s", pids)
	}
	_, _ = owner.Process.Kill(), owner.Wait()
	if runtime.GOOS != "linux" {
		EndOrphans(owner.Dir) // Elsewhere the one that left the group waits for the next run.
	}
	eventually(t, "they have ended", func() bool { return living(t, pids) == nil })
}

func TestConfinedCommandsWriteOnlyWhereGranted(t *testing.T) {
	b, outside := newBench(t, true), t.TempDir()
	must(t, errors.Join(os.WriteFile(outside+"/file", []byte("safe"), 0o600), os.Mkdir(outside+"/dir", 0o700)))
	for _, script := range []string{
		"echo x >> file", ": > file", "rm file", "rmdir dir", "touch new", "mkdir new", "ln -s file new", "mkfifo new",
		"mv file " + b.dir, "ln file " + b.dir,
	} {
		if r := b.run("cd " + outside + " && " + script); r.ExitCode == 0 {
			t.Errorf("%s was allowed", script)
		}
	}
	if r := b.run("mkdir a b && echo x > a/f && ln a/f b/g && mv a b/ && rm -r b && echo > /dev/null && cat " + outside + "/file"); string(r.Output) != "safe" {
		t.Errorf("ordinary work: %s", r.Output)
	}
	if r := b.run("rm "+outside+"/file", func(c *Command) { c.Unconfined = true }); r.ExitCode != 0 {
		t.Errorf("unconfined: %s", r.Output)
	}
	if r := b.run("kill -0 $PPID"); b.confinedThread.scoped && r.ExitCode == 0 {
		t.Error("a test may signal thresh")
	}
	must(t, os.WriteFile(outside+"/own", nil, 0o600))
	if _, err := b.supervisor.NewRunner(2, []string{outside + "/gone"}); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("granting what is not there: %v", err)
	}
}
