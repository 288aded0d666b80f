package engine_test

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestBadBaselineIsAnErrorThatShowsTheCause(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	for name, c := range map[string]struct{ file, old, text, expected string }{
		"failing test":   {"m_test.go", "Loose(2)", `t.Error("not today")`, "(TestLoose); fix that first:\n--- FAIL: TestLoose"},
		"broken test":    {"m_test.go", "Loose(2)", "Absent()", "the tests do not build:\n# example.com/m [example.com/m.test]\nm_test.go:11:32: undefined: Absent"},
		"broken source":  {"m.go", "n*5", "absent", "m.go:5:32: undefined: absent"},
		"syntax error":   {"m.go", "n*5", ")", "m.go:5"},
		"missing import": {"m_test.go", `import "testing"`, `import ("testing"; _ "example.com/m/absent")`, "example.com/m/absent does not build"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newModule(t, twoFunctions)
			m.edit(c.file, c.old, c.text)
			if r, err := m.open().Evaluate(t.Context(), engine.Request{}); r != nil || err == nil || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("actual %v, expected %q", err, c.expected)
			}
		})
	}
}

func TestFlakyTestIsNamedAndKillsNothing(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	for name, fails := range map[string]string{"in the baseline": "run%2 == 0", "among the mutants": "run > 2 && run%3 == 0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			m := newModule(t, twoFunctions+"-- only.go --\npackage m\n\nfunc Only(n int) int { return n + n }\n")
			m.write("mutation.toml", "max_workers = 1\nwritable = ['"+dir+"']\n")
			m.write("flaky_test.go", fmt.Sprintf(`package m

import ("os"; "testing")

func TestFlaky(t *testing.T) {
	Loose(Only(1))
	before, _ := os.ReadFile(%q)
	os.WriteFile(%[1]q, append(before, 0), 0o600)
	if run := len(before) + 1; %s {
		t.Fatal()
	}
}
`, dir+"/runs", fails))
			r := m.evaluate(engine.Request{})
			expectAll(t, r, "Checked", report.Killed)
			expectAll(t, r, "Loose", report.Survived)
			if name == "among the mutants" {
				// The counter's file is an outside service, whose earlier state explains a failure that does not repeat.
				expectAll(t, r, "Only", report.Survived)
				m.expectWarning("(.:TestFlaky) failed once under mutant")
				return
			}
			expectAll(t, r, "Only", report.RuntimeError)
			m.expectWarning("TestFlaky is flaky")
			if !slices.Equal(r.Run.FlakyTests, []string{".:TestFlaky"}) {
				t.Error(r.Run.FlakyTests)
			}
		})
	}
}

func TestSuiteThatHoldsAFixedPortRunsOneAtATime(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	m := newModule(t, twoFunctions+"-- mutation.toml --\nmax_workers = 4\n")
	m.write("port_test.go", fmt.Sprintf(`package m

import ("net"; "testing"; "time")

func TestPort(t *testing.T) {
	l, err := net.Listen("tcp", %q)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	time.Sleep(60 * time.Millisecond)
	Loose(1)
}
`, listener.Addr()))
	r := m.evaluate(engine.Request{})
	expectAll(t, r, "Checked", report.Killed)
	expectAll(t, r, "Loose", report.Survived)
	m.expectWarning("fail side by side (TestPort) and pass alone")
	m.expectWarning("one at a time")
}

func TestSlowerMutantIsNoTimeoutUntilTheLimit(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, `
-- mutation.toml --
max_workers = 4
-- m.go --
package m

import ("sync/atomic"; "time")

func Pause(quick bool, otherwise time.Duration) {
	if quick {
		return
	}
	time.Sleep(otherwise)
}

func Stall(quick bool, otherwise time.Duration) {
	if quick {
		return
	}
	time.Sleep(otherwise)
}

func Await(until time.Time, pause func()) {
	for time.Now().Before(until) {
		pause()
	}
}

func Poll(ready *atomic.Bool, pause func()) {
	for !ready.Load() {
		pause()
	}
}
-- m_test.go --
package m

import ("sync/atomic"; "testing"; "time")

func TestPoll(t *testing.T) {
	var ready atomic.Bool
	time.AfterFunc(200*time.Millisecond, func() { ready.Store(true) })
	Poll(&ready, func() { time.Sleep(50 * time.Millisecond) })
}

func TestPause(t *testing.T) { Pause(true, time.Second) }
func TestStall(t *testing.T) { Stall(true, time.Hour) }
func TestAwait(t *testing.T) { Await(time.Now().Add(400*time.Millisecond), func() { time.Sleep(50 * time.Millisecond) }) }
`)
	r := m.evaluate(engine.Request{})
	if pause, stall := countStatuses(r, "Pause"), countStatuses(r, "Stall"); pause[report.Timeout] != 0 || stall[report.Timeout] != 1 {
		t.Error(pause, stall)
	}
	expectAll(t, r, "Await", report.Survived)
	expectAll(t, r, "Poll", report.Survived)
}

func TestMutantThatOnlyItsSwitchesMakeSlowIsNoTimeout(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, `
-- m.go --
package m

func CountRounds(isQuick bool) int {
	if isQuick {
		return 300_000
	}
	return 24_000_000
}

func Mix(countRounds func(bool) int) (x int) {
	for range countRounds(true) {
		x += 1`+strings.Repeat(" ^ x>>3 + 5", 8)+`
	}
	return x
}
-- m_test.go --
package m

import "testing"

func TestMix(*testing.T) { Mix(CountRounds) }
`)
	expectAll(t, m.evaluate(engine.Request{}), "Mix", report.Survived)
}

func TestSwitchThatDoesNotCompileCostsOnlyItsOwnMutants(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	// A local name hides the probe.
	m := newModule(t, twoFunctions)
	m.edit("m.go", "{ return n*5 + 6 }", "{\n\t_thresh := n\n\treturn _thresh + n\n}")
	r := m.evaluate(engine.Request{})
	expectAll(t, r, "Checked", report.Killed)
	expectAll(t, r, "Loose", report.Survived)
	m.expectWarning("a switch does not compile")
	if narrowed := m.evaluate(engine.Request{File: func(string) bool { return true }}); formatStatuses(narrowed) != formatStatuses(r) {
		t.Errorf("from the cache:\n%s", formatStatuses(narrowed))
	}
}

func TestImportersAreBuiltOnlyForMutantsLeftUndetected(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, twoFunctions+`
-- user/user_test.go --
package user

import ("testing"; "example.com/m")

func TestLoose(t *testing.T) {
	if m.Loose(2) != 16 {
		t.Fatal()
	}
}
`)
	m.evaluate(engine.Request{Keep: func(_ string, m *report.Mutant) bool { return m.Subject == "Checked" }})
	if len(m.phases) != 2 {
		t.Errorf("expected one build and one trace, actual %q", m.phases)
	}
	expectAll(t, m.evaluate(engine.Request{}), "Loose", report.Killed)
	m.write("mutation.toml", `tests_dir = "own"`)
	expectAll(t, m.evaluate(engine.Request{}), "Loose", report.Survived)
}

func TestSurvivorThatCompilesToTheSameCodeIsSkippedOnRequest(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, `
-- mutation.toml --
skip_equivalent = true
disable_operators = ["return_zero", "statement_removal"]
-- m.go --
package m

func Dead(n int) int { x := n + n; x = n; return x }

func Live(n int) int { return n + n }

func Generic[T ~int](n T) T { return n + n }
-- m_test.go --
package m

import "testing"

func TestAll(t *testing.T) { Dead(1); Live(1); Generic(1) }
`)
	r := m.evaluate(engine.Request{})
	expectAll(t, r, "Dead", report.Ignored)
	expectAll(t, r, "Live", report.Survived)
	expectAll(t, r, "Generic", report.Survived)
}

func TestSurvivorNamesTheMissingInputAndTheMostFocusedTest(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, `
-- m.go --
package m

func Over(n, limit int) bool { return n > limit }

func other() {}
-- m_test.go --
package m

import "testing"

func TestBroad(t *testing.T)   { other(); Over(1, 5) }
func TestFocused(t *testing.T) { Over(9, 5) }
func TestSkips(t *testing.T)   { t.Skip() }
-- slow/slow_test.go --
//go:build slow

package slow
`)
	r := m.evaluate(engine.Request{})
	for _, mutant := range r.All() {
		if mutant.Operator == "boundary" && (mutant.StatusReason != "no test has `n == limit`: `n` was 1 and `limit` was 5, or 9 and 5" || mutant.Extend != ".:TestFocused" || len(mutant.CoveredBy) != 2) {
			t.Errorf("%+v", mutant.Result)
		}
	}
	if actual := fmt.Sprint(r.Run.SkippedTests, r.Run.ExcludedTestFiles, len(r.TestFiles["m_test.go"].Tests)); actual != "[.:TestSkips] [slow/slow_test.go] 2" {
		t.Error(actual)
	}
}

func TestAmongParallelTestsASurvivorNamesTheOneThatLeadsToIt(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, `
-- m.go --
package m

func Direct() int { return 5 }

func Outer() { inner() }

func inner() int { return 5 }

type Hidden struct{}

func (Hidden) String() string { _ = len("a") + 1; return "" }
-- m_test.go --
package m

import ("fmt"; "testing")

var table = []func(){Outer}

func help() { Direct() }

func TestPrints(t *testing.T)  { t.Parallel(); _ = fmt.Sprint(Hidden{}) }
func TestHelped(t *testing.T)  { t.Parallel(); help() }
func TestTable(t *testing.T)   { t.Parallel(); table[0]() }
func TestDirect(t *testing.T)  { t.Parallel(); Direct() }
`)
	actual := map[string]string{}
	for _, mutant := range m.evaluate(engine.Request{}).All() {
		actual[mutant.Subject] = mutant.Extend
	}
	if expected := "map[Direct:.:TestDirect Hidden.String:.:TestPrints Outer:.:TestTable inner:.:TestTable]"; fmt.Sprint(actual) != expected {
		t.Errorf("actual %v, expected %s", actual, expected)
	}
}

func TestMutantThatExhaustsMemoryIsStoppedAtTheCap(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	m := newModule(t, `
-- mutation.toml --
max_workers = 1
timeout_factor = 10000
-- m.go --
package m

func Endless() bool { return false }
-- m_test.go --
package m

import ("bytes"; "testing")

func TestHoard(t *testing.T) {
	var kept [][]byte
	for Endless() {
		kept = append(kept, bytes.Repeat([]byte{1}, 64<<20))
	}
}
`)
	for _, mutant := range m.evaluate(engine.Request{}).All() {
		if mutant.Status != report.Timeout || mutant.StatusReason != report.MemoryCapReason {
			t.Errorf("%+v", mutant.Result)
		}
	}
}

func TestFailureOfTheHostIsSuspiciousAndNotCached(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the failure is staged with a signal")
	}
	// The test stands in for the kernel's out-of-memory killer while a file exists.
	marker := t.TempDir()
	m := newModule(t, twoFunctions)
	m.edit("m_test.go", `import "testing"`, `import ("os"; "syscall"; "testing")`)
	m.edit("m_test.go", "Loose(2)", fmt.Sprintf("if _, err := os.Stat(%q); Loose(2) != 16 && err == nil { syscall.Kill(os.Getpid(), 9) }", marker))
	r := m.evaluate(engine.Request{})
	expectAll(t, r, "Checked", report.Killed)
	expectAll(t, r, "Loose", report.RuntimeError)
	if err := os.Remove(marker); err != nil {
		t.Fatal(err)
	}
	expectAll(t, m.evaluate(engine.Request{}), "Loose", report.Survived)
}

func TestSuiteWhoseChildCannotReachTheProbeRunsRebuiltMutants(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the child is started through /proc")
	}
	// A program in memory has no path that leads to the control file, as under a sandbox of the test's own.
	m := newModule(t, `
-- m.go --
package m

func Letter() string { return string(rune('a' + 16)) }
-- m_test.go --
package m

import ("fmt"; "os"; "os/exec"; "syscall"; "testing"; "unsafe")

func TestChild(t *testing.T) {
	if os.Getenv("CHILD") != "" {
		fmt.Print(Letter())
		return
	}
	self, _ := os.ReadFile("/proc/self/exe")
	fd, _, _ := syscall.Syscall(memfdCreate, uintptr(unsafe.Pointer(new(byte))), 0, 0)
	syscall.Write(int(fd), self)
	child := exec.Command(fmt.Sprint("/proc/self/fd/", fd), "-test.run=TestChild")
	child.Env = []string{"CHILD=1"}
	if output, err := child.CombinedOutput(); err != nil || output[0] != 'q' {
		t.Fatal(string(output), err)
	}
}
-- amd64_test.go --
//go:build amd64

package m

const memfdCreate = 319
-- other_test.go --
//go:build !amd64

package m

const memfdCreate = 279
`)
	expectAll(t, m.evaluate(engine.Request{}), "", report.Killed)
	m.expectWarning("TestChild: passes only without")
}
