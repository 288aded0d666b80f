//go:build unix

package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
)

// TestMain lets the test binary play a thresh that runs inside a test.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "nested" {
		os.Exit(m.Run())
	}
	root, _ := os.Getwd()
	s, err := Open(Options{Root: root})
	if err != nil {
		panic(err)
	}
	w, _ := s.Worker(context.Background(), 1)
	r, err := w.Run(context.Background(), Command{Path: "sh", Args: []string{"-c", `exec 2>/dev/null; rm a.go && echo inner; rm "$0/a.go" || echo refused`, root}})
	fmt.Print(string(r.Output), errors.Join(err, s.Close()))
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("actual %v, expected an error with %q", err, word)
		}
	}
}

// machine has its own home and temp directories, and a checkout inside that temporary directory.
type machine struct {
	*testing.T
	Options
	home, temp string
	warnings   []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	dir := mirror.Resolve(t.TempDir())
	m := &machine{T: t, home: dir + "/home", temp: dir + "/tmp"}
	m.Root = m.temp + "/my project"
	m.Needed = []string{m.Root}
	m.Warn = func(text string) { m.warnings = append(m.warnings, text) }
	m.write(m.Root+"/a.go", "package a")
	m.write(m.home+"/letter", "dear")
	t.Setenv("HOME", m.home)
	t.Setenv("TMPDIR", m.temp)
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "DOCKER_CONFIG", "GOTMPDIR", "GOWORK", "GOENV", "GIT_CONFIG_GLOBAL"} {
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	return m
}

func (m *machine) write(path, text string) {
	must(m, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)))
}

func (m *machine) read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (m *machine) lanes() int {
	lanes, _ := filepath.Glob(m.temp + "/thresh-*")
	return len(lanes)
}

func (m *machine) open() *Sandbox { return m.keep(Open(m.Options)) }

func (m *machine) keep(s *Sandbox, err error) *Sandbox {
	m.Helper()
	must(m, err)
	m.Cleanup(func() { must(m, s.Close()) })
	return s
}

func (m *machine) worker(s *Sandbox, n int) *Worker {
	m.Helper()
	w, err := s.Worker(m.Context(), n)
	must(m, err)
	return w
}

func (m *machine) run(w *Worker, command Command) string {
	m.Helper()
	r, err := w.Run(m.Context(), command)
	must(m, err)
	return strings.TrimSpace(string(r.Output))
}

func script(text string, args ...string) Command {
	return Command{Path: "sh", Args: append([]string{"-c", "exec 2>/dev/null; " + text, "sh"}, args...)}
}

func needLandlock(t *testing.T) {
	t.Helper()
	if !process.CanConfine() {
		t.Skip("this system has no Landlock")
	}
}

func TestDamageStaysInOneWorkerUntilRestore(t *testing.T) {
	for _, enforced := range []bool{false, process.CanConfine()} {
		m := newMachine(t)
		s := m.keep(open(m.Options, enforced))
		equal(t, s.Enforced(), enforced)
		first, second := m.worker(s, 1), m.worker(s, 2)
		look := script(`cat a.go; ls "$HOME" | grep litter; ls "$TMPDIR" | grep litter`)
		m.run(first, script(`rm -r "$PWD" "$HOME"; touch "$TMPDIR/litter"`))
		equal(t, m.run(second, look), "package a")
		must(t, first.Restore())
		equal(t, m.run(first, look), "package a")

		must(t, first.Write(m.Root+"/a.go", []byte("edited")))
		equal(t, m.run(first, look), "edited")
		equal(t, m.read(m.Root+"/a.go")+m.read(s.BuildPath(m.Root+"/a.go"))+m.read(m.home+"/letter"), "package apackage adear")
		must(t, s.Close())
		equal(t, m.lanes(), 0)
	}
}

func TestKernelRefusesWritesOutsideTheGrants(t *testing.T) {
	needLandlock(t)
	m := newMachine(t)
	m.GoEnv = map[string]string{"GOCACHE": m.home + "/cache", "GOMODCACHE": m.temp, "GOPATH": m.home + "/go"}
	m.Writable = []string{m.home + "/data", m.home + "/log", m.home + "/missing"}
	for _, name := range []string{"cache/x", "data/x", "log", "go/pkg/sumdb/x"} {
		m.write(m.home+"/"+name, "")
	}
	s := m.open()
	w, other := m.worker(s, 1), m.worker(s, 2)
	for path, expected := range map[string]string{
		m.home + "/cache/y": "yes", m.home + "/data/y": "yes", m.home + "/log": "yes", m.home + "/go/pkg/sumdb/y": "yes",
		w.ControlFile(): "yes", "/dev/null": "yes",
		m.Root + "/a.go": "", m.home + "/letter": "", m.temp + "/x": "", m.home + "/go/x": "", s.Scratch() + "/x": "",
		s.BuildPath(m.Root) + "/a.go": "", other.Path(m.Root) + "/a.go": "", other.ControlFile(): "",
	} {
		if actual := m.run(w, script(`echo x > "$1" && echo yes`, path)); actual != expected {
			t.Errorf("writing %s: actual %q, expected %q", path, actual, expected)
		}
	}
	equal(t, m.run(w, script(`rm "$1" || cat "$1"`, w.ControlFile())), "x")
	equal(t, strings.Join(m.warnings, "\n"), "writable: "+m.home+"/missing does not exist, so tests cannot write there; create it first")

	unconfined := script(`touch "$1" && echo yes`, m.temp+"/x")
	unconfined.Unconfined = true
	equal(t, m.run(w, unconfined), "yes")
}

func TestWritableMayNotHoldTheProject(t *testing.T) {
	m := newMachine(t)
	must(t, os.Symlink(m.temp, m.home+"/link"))
	for _, path := range []string{m.Root, m.temp, m.home + "/link"} {
		m.Writable = []string{path}
		_, err := Open(m.Options)
		mentions(t, err, "writable: "+path)
		equal(t, exitcode.FromError(err), exitcode.Usage)
	}
	equal(t, m.lanes(), 0)
}

func TestScratchAvoidsATempDirThatTestsCanWrite(t *testing.T) {
	m := newMachine(t)
	equal(t, chooseTempRoot(m.Root, nil), m.temp)
	equal(t, chooseTempRoot(m.home, []string{m.temp}), mirror.Resolve("/tmp"))
	equal(t, chooseTempRoot(m.temp, nil), mirror.Resolve("/tmp"))
	equal(t, chooseTempRoot(m.Root, []string{"/"}), m.temp)
	t.Setenv("TMPDIR", m.temp+"/gone")
	_, err := Open(m.Options)
	mentions(t, err, "TMPDIR", "gone")
}

func TestRunsAtOnceGetTheirOwnLanesAndLaterRunsTheSame(t *testing.T) {
	m := newMachine(t)
	first, second := m.open(), m.open()
	if first.Scratch() == second.Scratch() {
		t.Fatal("two runs share a directory")
	}
	m.write(second.Scratch()+"/x", "kept")
	must(t, first.Close())
	equal(t, m.open().Scratch(), first.Scratch())
	equal(t, m.read(second.Scratch()+"/x"), "kept")
}

func TestOpenClearsOnlyLanesThatWereAbandoned(t *testing.T) {
	m := newMachine(t)
	m.Setup = []string{"sh", "-c", `mkfifo "$HOME/alive"; sleep 60 1<>"$HOME/alive" &`}
	dead := m.keep(open(m.Options, false))
	m.worker(dead, 1)
	alive, err := os.Open(m.home + "/alive")
	must(t, err)
	defer alive.Close()
	must(t, dead.lane.lock.Close())
	dead.stop(errClosed)
	defer dead.supervisor.Close()

	m.Root = m.home
	planted, open, users, empty := getLaneDir(m.temp, m.Root, 0), getLaneDir(m.temp, m.Root, 1), getLaneDir(m.temp, m.Root, 2), getLaneDir(m.temp, m.Root, 3)
	for _, file := range []string{m.temp + "/target/" + lockName, open + "/" + lockName, users + "/notes"} {
		m.write(file, "kept")
	}
	must(t, errors.Join(os.Symlink(m.temp+"/target", planted), os.Chmod(open, 0o777), os.Mkdir(empty, 0o700)))

	equal(t, m.open().lane.dir, empty)
	equal(t, m.read(planted+"/"+lockName)+m.read(open+"/"+lockName)+m.read(users+"/notes"), "keptkeptkept")
	equal(t, m.lanes(), 4)
	_ = alive.SetReadDeadline(time.Now().Add(5 * time.Second))
	_, err = alive.Read(make([]byte, 1))
	mentions(t, err, "EOF")
}

func TestCopiesLeaveOutWhatThreshWrites(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{".thresh/store", "out/reports/mutation/index.html", "out/reports/lint", "thresh-0123abcd/x"} {
		m.write(m.Root+"/"+name, "")
	}
	equal(t, m.run(m.worker(m.open(), 1), script("find . -type f | sort")), "./a.go\n./out/reports/lint")
}

func TestEnvironmentIsPrivateWithSettingsCarriedOver(t *testing.T) {
	m := newMachine(t)
	m.GoEnv = map[string]string{"GOROOT": m.home + "/goroot", "GOCACHE": m.home + "/cache", "GOENV": m.home + "/env"}
	for name, text := range map[string]string{
		"goroot/bin/go": "#!/bin/sh\necho own go", "env": "GOFLAGS=-x", ".docker/config.json": "", ".testcontainers.properties": "ryuk=1",
		".gitconfig": "[user]\nname = A\n[commit]\ngpgsign = true", "xdg/git/config": "[user]\nemail = a@example.com", "xdg/git/ignore": "*.o",
	} {
		m.write(m.home+"/"+name, text)
	}
	m.write(m.Root+"/sub/tool", "#!/bin/sh\necho tool")
	t.Setenv("XDG_CONFIG_HOME", m.home+"/xdg")
	t.Setenv("GOENV", m.home+"/env")
	t.Setenv("GOWORK", m.Root+"/go.work")
	t.Setenv("DOCKER_HOST", "kept")
	t.Setenv("HOMELY", "kept")
	w := m.worker(m.open(), 7)
	dirPath := filepath.Dir(w.ControlFile())
	for text, expected := range map[string]string{
		`echo $THRESH_WORKER $DOCKER_HOST $HOMELY $DOCKER_CONFIG $GOCACHE`: "7 kept kept " + m.home + "/.docker " + m.home + "/cache",
		`echo $HOME $TMPDIR $XDG_CONFIG_HOME ${XDG_CACHE_HOME-unset}`:      strings.ReplaceAll("@/home "+w.TempDir()+" @/home/.config unset", "@", dirPath+"/box"),
		`echo "$GOWORK"`: w.Path(m.Root + "/go.work"),
		`echo x >> "$GOENV"; cat "$GOENV" ~/.testcontainers.properties ~/.config/git/ignore`: "GOFLAGS=-xx\nryuk=1*.o",
		`git config user.name; git config user.email; git config commit.gpgsign`:             "A\na@example.com\nfalse",
		`cat "$(dirname "$GOENV")/telemetry/mode"`:                                           "off",
	} {
		equal(t, m.run(w, script(text)), expected)
	}
	equal(t, m.run(w, Command{Path: "go"}), "own go")
	equal(t, m.run(w, Command{Path: "./tool", Dir: m.Root + "/sub"}), "tool")
	equal(t, m.run(w, Command{Path: "printenv", Args: []string{"PWD"}, Dir: m.Root + "/sub"}), w.Path(m.Root+"/sub"))
	equal(t, m.run(w, Command{Path: "printenv", Args: []string{"HOMELY"}, Env: []string{"HOMELY=1", "HOMELY=2"}}), "2")
	_, err := w.Run(t.Context(), Command{Path: "tool", Dir: m.Root + "/sub"})
	mentions(t, err, `"tool"`, "no such program")
}

func TestRunPassesLimitsOnAndReportsReads(t *testing.T) {
	m := newMachine(t)
	w := m.worker(m.open(), 1)
	r, files, err := w.RunObserved(t.Context(), script("cat a.go; exit 2"), true)
	must(t, err)
	equal(t, r.ExitCode, 2)
	equal(t, files.ReadsKnown, runtime.GOOS == "linux")
	equal(t, files.IsCopyIntact, runtime.GOOS == "linux")
	if files.ReadsKnown {
		equal(t, strings.Join(files.Reads, " "), m.Root+"/a.go")
	}
	_, files, _ = w.RunObserved(t.Context(), script("touch new"), false)
	equal(t, files.IsCopyIntact || files.ReadsKnown, false)
	r, _ = w.Run(t.Context(), Command{Path: "sleep", Args: []string{"60"}, Limit: func() (int, time.Duration) { return 0, time.Millisecond }})
	equal(t, r.Hung, true)
	r, _ = w.Run(t.Context(), Command{Path: "sleep", Args: []string{"60"}, MemoryCap: 1})
	equal(t, r.OverMemory, true)
}

func TestInstalledBinaryUsesTheWorkersCopyAndOutlastsDamage(t *testing.T) {
	m := newMachine(t)
	s := m.keep(open(m.Options, false))
	w := m.worker(s, 12)
	binary := s.Scratch() + "/a.test"
	m.write(binary, "#!/bin/sh\necho '"+s.BuildPath(m.Root)+"'")
	path, err := w.Install(binary)
	must(t, err)
	equal(t, filepath.Base(path), "a.test")
	equal(t, mirror.Within(filepath.Dir(w.ControlFile()), path), true)
	for _, damage := range []string{"true", `chmod 600 "$1"`, `echo exit > "$1"`, `rm "$1"`} {
		m.run(w, script(damage, path))
		equal(t, m.run(w, Command{Path: path}), w.Path(m.Root))
	}

	held, err := os.Open(path)
	must(t, err)
	defer held.Close()
	_, err = w.Install(binary)
	before, _ := held.Stat()
	after, _ := os.Stat(path)
	equal(t, err == nil && os.SameFile(before, after), true)

	m.write(binary, "#!/bin/sh\necho rebuilt")
	_, err = w.Install(binary)
	must(t, err)
	equal(t, m.run(w, Command{Path: path}), "rebuilt")
	w.Uninstall(binary)
	_, err = w.Run(t.Context(), Command{Path: path})
	equal(t, errors.Is(err, os.ErrNotExist), true)
	_, err = w.Install(binary + ".gone")
	mentions(t, err, "a.test.gone")
}

func TestPathsAreReplacedAcrossChunks(t *testing.T) {
	for offset := installChunk - 8; offset <= installChunk; offset++ {
		text := strings.Repeat("x", offset) + "/000/000" + strings.Repeat("y", installChunk)
		var actual bytes.Buffer
		must(t, copyReplacing(&actual, strings.NewReader(text), []byte("/000"), []byte("/001")))
		if actual.String() != strings.ReplaceAll(text, "/000", "/001") {
			t.Errorf("wrong text with a path at %d", offset)
		}
	}
	mentions(t, copyReplacing(&bytes.Buffer{}, iotest.ErrReader(os.ErrClosed), []byte("a"), []byte("b")), "closed")
}

func TestCopyEverythingTakesEffectAtTheNextRestore(t *testing.T) {
	m := newMachine(t)
	equal(t, m.open().CopyEverything(), false)

	m.write(m.Root+"/huge", "")
	m.write(m.Root+"/vast", "")
	must(t, errors.Join(os.Truncate(m.Root+"/huge", 9<<20), os.Truncate(m.Root+"/vast", 5<<30)))
	s := m.open()
	w := m.worker(s, 1)
	isCopy := script("test -f huge && test ! -L huge && echo copied")
	equal(t, m.run(w, isCopy), "")
	equal(t, s.CopyEverything(), true)
	equal(t, s.CopyEverything(), false)
	must(t, w.Restore())
	equal(t, m.run(w, isCopy), "copied")
	equal(t, strings.Join(m.warnings, "\n"), "too large to copy for each worker: "+m.Root+"/vast")
}

func TestEachWorkerIsSetUpAndTornDownOnce(t *testing.T) {
	m := newMachine(t)
	m.write(m.Root+"/hook", "#!/bin/sh\ntouch litter; echo $1 >> ~/log$THRESH_WORKER")
	m.Setup, m.Teardown = []string{"./hook", "up"}, []string{"./hook", "down"}
	s := m.open()
	var started sync.WaitGroup
	for i := range 128 {
		started.Go(func() {
			if _, err := s.Worker(t.Context(), i/2+1); err != nil {
				t.Error(err)
			}
		})
	}
	started.Wait()
	equal(t, m.run(m.worker(s, 64), script("ls; rm hook")), "a.go\nhook")
	must(t, s.Close())
	for n := 1; n <= 64; n++ {
		equal(t, m.read(fmt.Sprint(m.home, "/log", n)), "up\ndown\n")
	}
	equal(t, len(m.warnings), 0)
}

func TestFailedSetupIsAnErrorAndStillTornDown(t *testing.T) {
	m := newMachine(t)
	m.Setup, m.Teardown = []string{"sh", "-c", "echo no database; exit 3"}, []string{"sh", "-c", "echo nothing to drop; exit 1"}
	s := m.open()
	for range 2 {
		_, err := s.Worker(t.Context(), 2)
		mentions(t, err, "worker_setup", "worker 2", "exit status 3", "no database")
	}
	must(t, s.Close())
	mentions(t, errors.New(strings.Join(m.warnings, "\n")), "worker_teardown", "nothing to drop")
}

func TestCloseStopsCommandsAndHurriesTeardown(t *testing.T) {
	m := newMachine(t)
	m.Teardown = []string{"sh", "-c", "echo begun > ~/log; sleep 60"}
	s := m.open()
	w := m.worker(s, 1)
	running, stopped := make(chan struct{}), make(chan error)
	announce := sync.OnceFunc(func() { close(running) })
	go func() {
		_, err := w.Run(t.Context(), Command{Path: "sleep", Args: []string{"60"}, Idle: func(bool) { announce() }})
		stopped <- err
	}()
	<-running
	must(t, s.Close())
	equal(t, <-stopped, errClosed)
	equal(t, m.read(m.home+"/log"), "begun\n")
	mentions(t, errors.New(strings.Join(m.warnings, "\n")), "stopped after 2s")
	equal(t, w.Restore(), errClosed)
	_, err := s.Worker(t.Context(), 2)
	equal(t, err, errClosed)
	equal(t, m.lanes(), 0)
}

func TestWorkerNumbersAreBoundedAndCancellingIsNotFinal(t *testing.T) {
	m := newMachine(t)
	s := m.open()
	for _, n := range []int{0, config.MaxWorkerCount + 1} {
		_, err := s.Worker(t.Context(), n)
		equal(t, exitcode.FromError(err), exitcode.Usage)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Worker(ctx, config.MaxWorkerCount)
	equal(t, err, context.Canceled)
	equal(t, len(m.worker(s, config.MaxWorkerCount).Path(m.Root)), len(s.BuildPath(m.Root)))
}

func TestSandboxNestsInsideItself(t *testing.T) {
	needLandlock(t)
	m := newMachine(t)
	self, _ := os.Executable()
	equal(t, m.run(m.worker(m.open(), 1), Command{Path: self, Args: []string{"nested"}, Env: []string{"GOCOVERDIR=."}}), "inner\nrefused\n<nil>")
}

func TestMemoryBudgetLeavesRoom(t *testing.T) {
	if budget, available := MemoryBudget(), process.AvailableMemory(); budget >= available || budget < available/2 {
		t.Errorf("%d of %d", budget, available)
	}
}

func BenchmarkRunAndRestore(b *testing.B) {
	path, _ := exec.LookPath("true")
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			must(b, exec.Command(path).Run())
		}
	})
	b.Run("sandboxed", func(b *testing.B) {
		s, err := Open(Options{Root: b.TempDir()})
		must(b, err)
		w, err := s.Worker(b.Context(), 1)
		for b.Loop() && err == nil {
			_, err = w.Run(b.Context(), Command{Path: path})
			err = errors.Join(err, w.Restore())
		}
		must(b, errors.Join(err, s.Close()))
	})
}
