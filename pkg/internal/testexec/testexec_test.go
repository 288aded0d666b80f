package testexec

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/testbuild"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// newRunner returns a runner that can describe a run, but not start one. Both test packages declare ExampleC.
func newRunner(flags gotool.Flags, testSource string) *Runner {
	pkg := &load.Package{Package: &gotool.Package{}, Own: true, Tests: []*load.File{{Source: []byte(testSource)}}}
	options := &Options{Graph: &load.Graph{Tool: &gotool.Tool{Flags: flags}}}
	return options.NewRunner(pkg, &testbuild.Suite{CellCount: 9, Bases: map[uint32]uint32{2: 5}, Tests: []testrun.Test{
		{Name: "TestA"}, {Name: "TestB"}, {Name: "ExampleC", IsExample: true}, {Name: "ExampleC", IsExample: true}, {Name: "ExampleD", IsExample: true},
	}})
}

func TestArgumentsSelectTheTestsAndKeepTheUsersFlags(t *testing.T) {
	script := []testrun.Step{{}}
	for name, c := range map[string]struct {
		request          testrun.Request
		flags            gotool.Flags
		source, expected string
	}{
		"all tests":        {expected: "-failfast"},
		"all failures":     {request: testrun.Request{ReportsAllFailures: true}},
		"one test":         {request: testrun.Request{Tests: []int{1}}, expected: "-failfast -run=^TestB$ -skip=^Example"},
		"two tests":        {request: testrun.Request{Tests: []int{0, 1}}, expected: "-failfast -skip=^Example"},
		"a namesake":       {request: testrun.Request{Tests: []int{0, 3}}, expected: "-failfast -skip=^(ExampleD)$"},
		"excluded":         {request: testrun.Request{Excluded: []int{0, 4}}, expected: "-failfast -skip=^(ExampleD)$"},
		"plain binary":     {request: testrun.Request{Binary: testrun.Plain, Excluded: []int{0, 4}}, expected: "-failfast -skip=^(TestA|ExampleD)$"},
		"script":           {request: testrun.Request{Script: script}, flags: gotool.Flags{Test: []string{"-test.count=3"}}, expected: "-count=3 -count=1 -failfast=false -bench= -timeout=0 -skip=^Example"},
		"deadline":         {source: "t.Deadline()", expected: "-timeout=10m0s -failfast"},
		"script, deadline": {request: testrun.Request{Script: script}, source: "test.timeout", expected: "-count=1 -failfast=false -bench= -timeout=0 -timeout=10m0s -skip=^Example"},
		"user's skip":      {flags: gotool.Flags{Skip: "Slow"}, expected: "-failfast -skip=Slow"},
		"user's run, skip and arguments": {
			request: testrun.Request{Tests: []int{1}}, flags: gotool.Flags{Test: []string{"-test.run=B/sub"}, Skip: "Slow", Own: []string{"own"}},
			expected: "-run=B/sub -failfast -skip=^Example|Slow own",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.request.Profile = &trace.Profile{}
			actual := strings.ReplaceAll(strings.Join(newRunner(c.flags, c.source).buildArguments(c.request), " "), "-test.", "-")
			expect.Equal(t, actual, strings.TrimSpace("-paniconexit0 "+c.expected))
		})
	}
	expect.Equal(t, slices.Contains(newRunner(gotool.Flags{}, "").buildArguments(testrun.Request{}), "-test.timeout=10m0s"), true)
}

func TestWaitDelayIsThatOfGoTest(t *testing.T) {
	for testTimeout, expected := range map[string]time.Duration{"": time.Minute, "0": time.Minute, "20s": 5 * time.Second, "70s": 7 * time.Second} {
		expect.Equal(t, newRunner(gotool.Flags{Test: []string{"-test.timeout=1h", "-test.timeout=" + testTimeout}}, "").getWaitDelay(), expected)
	}
}

func TestControlFileDescribesTheRequest(t *testing.T) {
	project := testruntest.NewProject("a", "b", "rebuilt")
	project.GetMutant("rebuilt").Rebuild = true
	a, b := []*testrun.Mutant{project.Locate("a")}, []*testrun.Mutant{project.Locate("b")}
	runner, shared := newRunner(gotool.Flags{}, ""), new(probe.Shared)

	runner.writeControl(shared, testrun.Request{Mutants: slices.Concat(a, b), Tests: []int{1, 2}, Excluded: []int{2}})
	expect.Elements(t, shared.Activations[shared.Activation:][:6], 2, 2, a[0].Key, b[0].Key, uint32(a[0].Functions[0]), uint32(b[0].Functions[0]))
	expect.Elements(t, shared.Skipped[:5], true, false, true, true, true)
	expect.Elements(t, []bool{shared.Tracing, shared.RecordsInputs, shared.EndsEarly, shared.CellCount > 0}, false, false, true, false)

	runner.writeControl(shared, testrun.Request{Mutants: []*testrun.Mutant{project.Locate("rebuilt")}, IsTraced: true, IsBaseline: true})
	expect.Elements(t, []uint32{shared.Activation, shared.CellCount, shared.Base[2], uint32(shared.EnteredMark)}, 0, 9, 5, probe.CountEveryStep)
	expect.Elements(t, []bool{shared.Tracing, shared.RecordsInputs, shared.Skipped[0]}, true, true, false)

	// The probe skips a step whose record has been killed, so only the first two may share one.
	steps := []testrun.Step{
		{Kind: probe.AttemptKill, Mutants: a}, {Kind: probe.AttemptKill, Mutants: a, Test: 1}, {Kind: probe.AttemptKill, Mutants: b},
		{Kind: probe.AttemptKill, Mutants: a, RunsAfterKill: true}, {Kind: probe.Attempt, Mutants: a}, {Kind: probe.Advance},
	}
	runner.writeControl(shared, testrun.Request{Script: steps, ChecksState: true})
	expect.Elements(t, shared.Script[:shared.ScriptLength],
		probe.Step{Kind: probe.AttemptKill, Activation: 1}, probe.Step{Kind: probe.AttemptKill, Activation: 1, Test: 1}, probe.Step{Kind: probe.AttemptKill, Activation: 5},
		probe.Step{Kind: probe.AttemptKill, Activation: 9}, probe.Step{Kind: probe.Attempt, Activation: 13}, probe.Step{Kind: probe.Advance})
	expect.Equal(t, shared.ChecksState, true)
}

// newReader returns a reader of a worker whose checkout holds data.txt.
func newReader(t *testing.T) resultReader {
	t.Helper()
	root := loadtest.Module(t, "-- data.txt --\n")
	box, err := sandbox.Open(sandbox.Options{Root: root})
	expect.NoError(t, err)
	runner := newRunner(gotool.Flags{}, "")
	runner.Workers, runner.Graph.Root, runner.pkg.Dir = NewWorkers(box, workerpool.New(1, false, 0)), root, root
	t.Cleanup(func() { expect.NoError(t, runner.Workers.Close()); expect.NoError(t, box.Close()) })
	slot, err := runner.Workers.openSlot(t.Context(), 1)
	expect.NoError(t, err)
	slot.shared.CurrentTest = probe.Outside
	return resultReader{Runner: runner, slot: slot}
}

func TestExitReasonGoesByTheExitCodeAndNotByTheOutput(t *testing.T) {
	const deadlock = "fatal error: all goroutines are asleep - deadlock!"
	reader := newReader(t)
	for _, c := range []struct {
		ended    sandbox.Result
		expected testrun.ExitReason
	}{
		{sandbox.Result{Output: []byte("--- FAIL: TestA\n" + deadlock)}, testrun.Passed},
		{sandbox.Result{ExitCode: 1, Output: []byte(deadlock)}, testrun.Failed},
		{sandbox.Result{ExitCode: 2, Output: []byte("panic: " + deadlock)}, testrun.Failed},
		{sandbox.Result{ExitCode: 2, Output: []byte("log\n" + deadlock)}, testrun.TimedOut},
		{sandbox.Result{ExitCode: 2, Output: []byte("panic: test timed out after 1s")}, testrun.TimedOut},
		{sandbox.Result{HeldOutput: true}, testrun.Failed},
		{sandbox.Result{ExitCode: 137, Hung: true}, testrun.TimedOut},
		{sandbox.Result{ExitCode: 137, Hung: true, OverMemory: true}, testrun.OverMemory},
	} {
		reader.ended = c.ended
		result := reader.read(nil, nil)
		expect.Equal(t, result.Exit, c.expected)
		expect.Equal(t, result.Output != "", c.ended.HeldOutput || c.expected != testrun.Passed && c.ended.Output != nil)
	}
}

func TestFailedTestsComeFromTheLogTheOutputAndTheTestInProgress(t *testing.T) {
	reader := newReader(t)
	reader.ended = sandbox.Result{ExitCode: 1, Output: []byte("--- FAIL: ExampleC (0s)\n    --- FAIL: TestB/sub\n--- FAIL: ExampleD (0s)\n--- FAIL: TestUnknown\n")}
	reader.slot.shared.CurrentTest = 0
	log := trace.Log{{Boundary: probe.TestPassed, Subject: 1}, {Boundary: probe.TestFailed, Subject: 3}, {Boundary: probe.TestFailed, Subject: 5}}
	expect.Elements(t, reader.read(log, nil).FailedTests, 3, 4, 0)
	reader.request.Binary = testrun.Plain
	expect.Elements(t, reader.read(nil, nil).FailedTests, 2, 3, 4)
}

func TestStepInProgressIsBlamedOnItsMutantsOnlyWhileTheyAreActive(t *testing.T) {
	reader, mutants := newReader(t), []*testrun.Mutant{{}}
	shared := reader.slot.shared
	shared.Script[0], shared.Script[1], shared.ScriptIndex = probe.Step{Outcome: probe.Failed, ChangedState: true}, probe.Step{Outcome: probe.Passed}, 1
	log := trace.Log{{Boundary: probe.TestBegan}, {Boundary: probe.StepEnded}, {Boundary: probe.StepEnded, Subject: 2}}
	for _, c := range []struct {
		phase    uint32
		mutants  []*testrun.Mutant
		expected uint8
	}{
		{probe.Finished, mutants, probe.Passed}, {probe.RunningMutated, mutants, testrun.Aborted}, {probe.RunningUnmutated, mutants, probe.ControlFailed},
		{probe.CheckingState, mutants, probe.ControlFailed}, {probe.RunningUnmutated, nil, probe.Failed},
	} {
		shared.Phase, reader.request.Script = c.phase, []testrun.Step{{Kind: probe.AttemptKill, Mutants: mutants}, {Mutants: c.mutants}, {}}
		expect.Elements(t, reader.read(log, [][]byte{[]byte("wrong sum")}).Steps,
			testrun.StepResult{Outcome: probe.Failed, ChangedState: true, Entry: &log[1], Output: "wrong sum"}, testrun.StepResult{Outcome: c.expected})
	}
	shared.Phase = probe.NotStarted
	expect.Elements(t, reader.read(log, nil).Steps)
}

func TestFailureOutputsDoNotDependOnChunking(t *testing.T) {
	stream := "noise" + probe.OutputStart + "not repeated" + probe.OutputStart + "first" + probe.OutputEnd + "noise" + probe.OutputStart + probe.OutputEnd +
		strings.Repeat("n", 2*maxPendingOutput) + probe.OutputStart + "head" + strings.Repeat("x", 3*maxPendingOutput) + "tail" + probe.OutputEnd
	for _, chunkSize := range []int{1, 7, 4096} {
		var failures failureOutputs
		for chunk := range slices.Chunk([]byte(stream), chunkSize) {
			if count, err := failures.Write(chunk); count != len(chunk) || err != nil {
				t.Fatal(count, err)
			}
		}
		expect.Equal(t, strings.ReplaceAll(string(bytes.Join(failures.outputs, []byte("|"))), "x", ""), "first||headtail")
		expect.Equal(t, len(failures.outputs[2]) <= maxPendingOutput+chunkSize, true)
	}
}

func TestPathsAreLocatedAndBecomeInputs(t *testing.T) {
	reader, writableDir, outsideDir := newReader(t), t.TempDir(), t.TempDir()
	if runtime.GOOS != "linux" || !reader.IsConfined() {
		t.Skip("needs the sandbox of Linux")
	}
	reader.Writable, reader.request.IsBaseline, reader.files.ReadsKnown = []string{writableDir}, true, true
	loadtest.Write(t, outsideDir, "config", "")
	expected := []trace.Location{trace.InCheckout, trace.InWorker, trace.InWorker, trace.Ignored, trace.Shared, trace.ReadOnly, 0, trace.ReadOnly, trace.ReadOnly, trace.ReadOnly, 0, 0, 0}
	events := []trace.Event{
		{Kind: probe.ReadFile, Text: "data.txt"}, {Kind: probe.StatFile, Text: "sub/../optional"}, {Kind: probe.WriteFile, Text: filepath.Join(reader.slot.worker.TempDir(), "x")},
		{Kind: probe.WriteFile, Text: os.DevNull}, {Kind: probe.WriteFile, Text: writableDir + "/db"}, {Kind: probe.StatFile, Text: outsideDir},
		{Kind: probe.ChangeDirectory, Text: outsideDir}, {Kind: probe.StatFile, Text: "config"}, {Kind: probe.WriteFile, Text: "denied"},
		{Kind: probe.Connect, Text: "socket"}, {Kind: probe.Connect, Text: "8080"}, {Kind: probe.ReadVariable, Text: "TMPDIR"}, {Kind: probe.ReadVariable, Text: "LANG"},
	}
	reader.ended.Output = []byte("mkdir " + outsideDir + "/made: permission denied\nopen " + outsideDir + "/absent/file: permission denied")

	result := reader.read(trace.Log{{Events: events}}, nil)

	for i, event := range events {
		expect.Equal(t, event, trace.Event{Kind: event.Kind, Text: event.Text, Location: expected[i]})
	}
	expect.DeepEqual(t, result.Inputs, trace.Inputs{Files: []string{writableDir + "/db", outsideDir + "/config", outsideDir + "/denied", "data.txt", "optional"}, Variables: []string{"LANG"}})
	expect.Elements(t, result.DeniedWrites, outsideDir+"/denied", outsideDir+"/made")
	reader.request.IsUnconfined = true
	expect.Elements(t, reader.read(trace.Log{{Events: events}}, nil).DeniedWrites)
}

func TestReadsThatCannotBeObservedAreAssumed(t *testing.T) {
	reader := newReader(t)
	root := reader.Graph.Root
	loadtest.Write(t, root, "testdata/input", "")
	reader.Graph.Own = []*load.Package{{Files: []*load.File{{Path: filepath.Join(root, "m.go")}}}}
	child := trace.Log{{Events: []trace.Event{{Kind: probe.StartProcess}}}}
	expect.DeepEqual(t, reader.collectInputs(nil), trace.Inputs{})
	expect.DeepEqual(t, reader.collectInputs(child), trace.Inputs{Files: []string{"m.go", "testdata", "testdata/input"}, ReadsEnvironment: true})
	reader.files.ReadsKnown, reader.files.Reads, reader.slot.shared.IsTruncated = true, []string{filepath.Join(root, "data.txt")}, true
	expect.DeepEqual(t, reader.collectInputs(child), trace.Inputs{Files: []string{"data.txt"}, ReadsEnvironment: true, IsIncomplete: true})
}

func TestLinkedCodeThatListsTheEnvironmentMakesAllOfItAnInput(t *testing.T) {
	reader := newReader(t)
	for source, expected := range map[string]bool{"os.Environ()": true, "getEnvironment()": false, "\nfunc Environ() []string { return syscall.Environ() }": false} {
		loadtest.Write(t, reader.Graph.Root, "lib.go", source)
		reader.pkg.Linked = []*load.Package{{Package: &gotool.Package{Dir: reader.Graph.Root, GoFiles: []string{"lib.go"}}}}
		expect.Equal(t, reader.collectInputs(nil).ReadsEnvironment, expected)
	}
}
