package probe

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

// sampleVariable names the control file of a child process. Tests that fail on purpose run there, because
// package testing counts their failures for -failfast.
const sampleVariable = "PROBE_SAMPLE_CONTROL"

// The indexes of the sample tests.
const (
	passes = iota
	failsWithMutant
	failsAlways
	failsOnce
	writesWithMutant
	writesAlways
	writesAndFailsOnce
	panicsWithMutant
	failsInTable
	failsInGoroutine
	setsEnvironment
)

func printEvent(format string, args ...any) { fmt.Fprintf(standardOutput, "\n# "+format+"\n", args...) }

// TestSampleProcess is the child process of runSample. It does what the instrumenter adds to a package's tests.
func TestSampleProcess(t *testing.T) {
	if os.Getenv(sampleVariable) == "" {
		t.Skip("runs only as a child process")
	}
	s, err := Map(os.Getenv(sampleVariable))
	expect.NoError(t, err)
	useShared(s)
	state, queue, hasFailed := 0, make(chan int), false
	RegisterVariable("state", &state)
	RegisterVariable("queue", &queue)
	runBody := func(t *testing.T, index int32) {
		t.Helper()
		isMutated := Is(key)
		printEvent("%d %t", s.CurrentTest, isMutated)
		if isMutated != (s.Phase == RunningMutated) && isInScript {
			printEvent("unexpected phase %d", s.Phase)
		}
		isFirstFailure := (index == failsOnce || index == writesAndFailsOnce) && !hasFailed
		if index == writesAlways || index == writesWithMutant && isMutated || index == writesAndFailsOnce && isFirstFailure {
			state++
		} else if index == writesAndFailsOnce && isMutated {
			state--
		}
		switch {
		case index == failsAlways, index == failsWithMutant && isMutated, isFirstFailure:
			hasFailed = true
			t.Fail()
		case index == panicsWithMutant && isMutated:
			panic("nil map")
		case index == setsEnvironment:
			expect.NoError(t, os.Unsetenv(sampleVariable))
		case index == failsInTable:
			runFailingTable(t)
		case index == failsInGoroutine:
			done := make(chan bool)
			go func() { runFailingTable(t); close(done) }()
			<-done
		}
	}
	newTest := func(index int32) func(*testing.T) {
		return func(t *testing.T) { //nolint:thelper // It is a test.
			if Begin(t, index, t.Name()) {
				defer LeaveTest(t, EnterTest(t))
				runBody(t, index)
			}
		}
	}
	if !HasScript() {
		t.Run("only", newTest(s.Script[0].Test))
		return
	}
	for index := range int32(setsEnvironment + 1) {
		RegisterTest(index, t.Name(), newTest(index))
	}
	for range 2 {
		if Begin(t, 0, t.Name()) {
			printEvent("a test ran outside the script")
		}
	}
}

// runFailingTable fails in the second of three rows, if the mutant is active.
func runFailingTable(t *testing.T) {
	t.Helper()
	for row := range 3 {
		if WasHit() {
			EndIfFailed()
		}
		printEvent("row %d %t", row, WasHit())
		if Is(key) && row == 1 {
			t.Fail()
		}
	}
}

// runSample runs TestSampleProcess, in which activations 1 and 5 both have the mutant key. It returns the shared memory, the
// printed events and the whole output.
func runSample(t *testing.T, header Header, steps ...Step) (s *Shared, events, output string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), ControlFile)
	s = mapControlFile(t, path)
	s.Header = header
	copy(s.Activations[1:], []uint32{1, 1, key, 7, 1, 1, key, 7})
	copy(s.Script[:], steps)
	executable, err := os.Executable()
	expect.NoError(t, err)
	child := exec.CommandContext(t.Context(), executable, "-test.run=^TestSampleProcess$", "-test.timeout=1m")
	// With one thread, the goroutine of a test has exited before the state is compared.
	child.Env = append(os.Environ(), sampleVariable+"="+path, "GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0")
	text, _ := child.CombinedOutput() // A failure shows in the output.
	output = strings.NewReplacer(OutputStart, "\n# start\n", OutputEnd, "\n# end\n").Replace(string(text))
	var printed []string
	for line := range strings.Lines(output) {
		if event, isEvent := strings.CutPrefix(line, "# "); isEvent {
			printed = append(printed, strings.TrimSpace(event))
		}
	}
	return s, strings.Join(printed, ", "), output
}

// expectScript runs the steps, with a comparison of the state. Each step must end as it is given.
func expectScript(t *testing.T, expectedEvents string, steps ...Step) (*Shared, string) {
	t.Helper()
	script := make([]Step, len(steps))
	for i, step := range steps {
		script[i] = Step{Test: step.Test, Activation: step.Activation, Kind: step.Kind}
	}
	s, events, output := runSample(t, Header{ScriptLength: uint32(len(steps)), ChecksState: true, EndsEarly: true}, script...)
	expect.Equal(t, events, expectedEvents)
	expect.Elements(t, s.Script[:len(steps)], steps...)
	expect.Elements(t, []int{int(s.Phase), int(s.CurrentTest), int(s.Activation), int(s.Lock)}, Finished, Outside, 0, 0)
	return s, output
}

// listLoggedSteps returns the index of each step that has a log entry.
func listLoggedSteps(s *Shared) (steps []uint32) {
	for log := s.Log[:s.LogLength]; len(log) > 0; log = log[EntryHead+log[EntryFunctionCount]+log[EntryCellCount]:] {
		if log[EntryBoundary] == StepEnded {
			steps = append(steps, log[EntrySubject])
		}
	}
	return steps
}

func TestScriptRunsEachStepWithItsMutants(t *testing.T) {
	s, _ := expectScript(t, "0 false, 1 true, 0 true, 1 false",
		Step{Test: passes, Kind: Advance, Outcome: Passed},
		Step{Test: failsWithMutant, Activation: 1, Kind: Attempt, Outcome: Failed},
		Step{Test: passes, Activation: 1, Kind: AttemptKill, Outcome: Passed},
		Step{Test: failsWithMutant, Kind: Observe, Outcome: Passed})
	expect.Elements(t, listLoggedSteps(s), 3)
	expect.Elements(t, s.Log[EntryBoundary:][:2], TestBegan, 1<<32+Outside)
	expect.Elements[any](t, []any{s.ScriptIndex, s.Boundaries, s.HasRunMutant}, uint32(4), uint32(5), true)
	expect.Equal(t, string(s.Events[:s.EventsLength]), string(rune(OpaqueVariable))+"queue\x00")
}

func TestScriptConfirmsAKillAndThenSkipsItsActivation(t *testing.T) {
	s, _ := expectScript(t, "1 true, 1 false, start, 1 true, end, 0 true, 0 true",
		Step{Test: failsWithMutant, Activation: 1, Kind: AttemptKill, Outcome: Failed},
		Step{Test: passes, Activation: 1, Kind: AttemptKill, Outcome: NotRun},
		Step{Test: passes, Activation: 1, Kind: Attempt, Outcome: Passed},
		Step{Test: passes, Activation: 5, Kind: AttemptKill, Outcome: Passed})
	expect.Elements(t, listLoggedSteps(s), 0)
}

func TestScriptGoesOnAfterAFailureThatDoesNotRepeat(t *testing.T) {
	expectScript(t, "3 true, 3 false, start, 3 true, 0 true",
		Step{Test: failsOnce, Activation: 1, Kind: AttemptKill, Outcome: NotRepeated},
		Step{Test: passes, Activation: 1, Kind: AttemptKill, Outcome: Passed})
}

func TestScriptEndsAtAFailedControlRun(t *testing.T) {
	expectScript(t, "2 true, 2 false", Step{Test: failsAlways, Activation: 1, Kind: AttemptKill, Outcome: ControlFailed}, Step{})
}

func TestScriptEndsAtAFailureWithoutAMutant(t *testing.T) {
	s, _ := expectScript(t, "2 false", Step{Test: failsAlways, Kind: Advance, Outcome: Failed}, Step{})
	expect.Equal(t, s.HasRunMutant, false)
}

func TestScriptEndsOnlyWhenAMutantChangesTheState(t *testing.T) {
	expectScript(t, "5 false, 0 true, 5 false, 0 true, 4 true",
		Step{Test: writesAlways, Kind: Observe, Outcome: Passed, ChangedState: true},
		Step{Test: passes, Activation: 1, Kind: Attempt, Outcome: Passed},
		Step{Test: writesAlways, Kind: Advance, Outcome: Passed},
		Step{Test: passes, Activation: 1, Kind: Attempt, Outcome: Passed},
		Step{Test: writesWithMutant, Activation: 1, Kind: Attempt, Outcome: Passed, ChangedState: true},
		Step{})
}

func TestScriptComparesTheStateBeforeItRepeatsAFailure(t *testing.T) {
	expectScript(t, "6 true, 6 false, start, 6 true",
		Step{Test: writesAndFailsOnce, Activation: 1, Kind: AttemptKill, Outcome: NotRepeated, ChangedState: true}, Step{})
}

func TestIsolatedStepsStartFromOneStateAndLogTheirFailures(t *testing.T) {
	s, _ := expectScript(t, "start, 5 true, start, 1 true, end, start, 5 false, start, 2 false, end",
		Step{Test: writesAlways, Activation: 1, Kind: Isolate, Outcome: Passed},
		Step{Test: failsWithMutant, Activation: 1, Kind: Isolate, Outcome: Failed},
		Step{Test: writesAlways, Kind: Isolate, Outcome: Passed},
		Step{Test: failsAlways, Kind: Isolate, Outcome: Failed},
		Step{})
	expect.Elements(t, listLoggedSteps(s), 1, 3)
}

func TestScriptEndsAtStateThatItCannotRestore(t *testing.T) {
	expectScript(t, "start, 10 false", Step{Test: setsEnvironment, Kind: Isolate, Outcome: Passed, ChangedState: true}, Step{})
}

func TestScriptComparesNoStateUnlessItIsAskedTo(t *testing.T) {
	s, events, _ := runSample(t, Header{ScriptLength: 3},
		Step{Test: writesWithMutant, Activation: 1, Kind: Attempt}, Step{Test: passes, Kind: Observe}, Step{Test: failsWithMutant, Activation: 1, Kind: AttemptKill})
	expect.Equal(t, events, "4 true, 0 false, 1 true, 1 false, start, 1 true, end")
	expect.Equal(t, s.EventsLength, 0)
}

func TestScriptTurnsAPanicIntoAFailure(t *testing.T) {
	_, output := expectScript(t, "7 true, 0 false",
		Step{Test: panicsWithMutant, Activation: 1, Kind: Attempt, Outcome: Failed}, Step{Test: passes, Outcome: Passed})
	expect.Contains(t, output, ": panic: nil map\n")
}

func TestScriptEndsAFailedTestAtItsNextRow(t *testing.T) {
	_, output := expectScript(t, "8 true, row 0 false, row 1 false, 7 true, 8 false, row 0 false, row 1 false, row 2 false",
		Step{Test: failsInTable, Activation: 1, Kind: Attempt, Outcome: Failed},
		Step{Test: panicsWithMutant, Activation: 1, Kind: Attempt, Outcome: Failed},
		Step{Test: failsInTable, Outcome: Passed})
	expect.Equal(t, strings.Count(output, "panic: "), 1)
}

func TestFailedTestEndsEarlyOnlyOnItsOwnGoroutineAndWhenAllowed(t *testing.T) {
	for name, c := range map[string]struct {
		test      int32
		endsEarly bool
		expected  string
	}{
		"allowed":         {failsInTable, true, "8 true, row 0 false, row 1 false"},
		"not allowed":     {failsInTable, false, "8 true, row 0 false, row 1 false, row 2 false"},
		"other goroutine": {failsInGoroutine, true, "9 true, row 0 false, row 1 false, row 2 false"},
	} {
		t.Run(name, func(t *testing.T) {
			_, events, output := runSample(t, Header{Activation: 1, EndsEarly: c.endsEarly}, Step{Test: c.test})
			expect.Equal(t, events, c.expected)
			expect.Contains(t, output, "--- FAIL: TestSampleProcess/only")
			expect.NotContains(t, output, "panic")
		})
	}
}

func TestPanicOutsideAScriptEndsTheProcess(t *testing.T) {
	_, _, output := runSample(t, Header{Activation: 1, EndsEarly: true}, Step{Test: panicsWithMutant})
	expect.Contains(t, output, "\npanic: nil map", "goroutine ")
}
