package baseline_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// An editingRunner passes each result to edit, with the number of its run, counted from 1.
type editingRunner struct {
	testrun.Runner
	runCount atomic.Int32
	edit     func(runNumber int, result *testrun.Result) error
}

func (r *editingRunner) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	result, err := r.Runner.Run(ctx, request)
	if err == nil {
		err = r.edit(int(r.runCount.Add(1)), result)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (f *fixture) editResults(edit func(runNumber int, result *testrun.Result) error) {
	f.suite.Runner = &editingRunner{Runner: f.suite.Runner, edit: edit}
}

func (f *fixture) calibrateProfile() *trace.Profile {
	f.t.Helper()
	profile, err := f.Calibrate(f.t.Context(), f.measureProfile())
	expect.NoError(f.t, err)
	return profile
}

func newStepTest(name string, stepCount uint64) test {
	return test{Name: name, Run: func(p *process) { p.AddSteps(stepCount) }}
}

func newSensitiveTest() test {
	return test{Name: "TestAllocations", Run: func(p *process) { p.FailIf(p.Request.Binary == testrun.Switched, "too many allocations") }}
}

func TestErrorInAnyRunIsReturned(t *testing.T) {
	errInjected := errors.New("injected error")
	for name, tests := range map[string][]test{
		"parallel":   {{Name: "TestA", IsParallel: true}},
		"sensitive":  {newSensitiveTest()},
		"many steps": {newStepTest("TestA", 2_000_000)},
		"no script":  {{Name: "TestA", Run: func(p *process) { p.FailIf(p.Request.Script != nil, "in a script") }}},
	} {
		for failingRun, isComplete := 1, false; !isComplete; failingRun++ {
			f := newFixture(t, tests...)
			f.editResults(func(runNumber int, _ *testrun.Result) error {
				return map[int]error{failingRun: errInjected}[runNumber]
			})
			profile, err := f.Measure(t.Context())
			if err == nil {
				_, err = f.Calibrate(t.Context(), profile)
			}
			if isComplete = len(f.suite.Requests) < failingRun; !isComplete && !errors.Is(err, errInjected) {
				t.Errorf("%s: run %d returned an error, and the baseline returned %v", name, failingRun, err)
			}
		}
	}
}

func TestSubtestStepsAreTheLargerOfBothRuns(t *testing.T) {
	f := newFixture(t, test{Name: "TestA"})
	f.editResults(func(runNumber int, result *testrun.Result) error {
		result.Recording.SubtestSteps = map[int]map[uint32]uint64{1: {1: 10, 2: 40}, 2: {1: 20, 2: 30}}[runNumber]
		return nil
	})
	expect.DeepEqual(t, f.measureProfile().SubtestSteps, map[uint32]uint64{1: 20, 2: 40})
}

func TestExamplesComeAfterParallelTestsAndNeedNoSecondCalibration(t *testing.T) {
	f := newFixture(t, test{Name: "TestA", IsParallel: true}, test{Name: "TestB"}, test{Name: "Example", IsExample: true})
	profile := f.calibrateProfile()
	expect.Elements(t, profile.Order, 1, 0, 2)
	expect.Elements(t, []bool{profile.Tests[1].IsExample, profile.Tests[2].IsExample}, false, true)
	// Two runs trace the suite, one separates its parallel tests, and one calibrates it.
	expect.Equal(t, len(f.suite.Requests), 4)
}

func TestCalibrationIsOneBaselineRunInTheSuitesMode(t *testing.T) {
	f := newFixture(t, test{Name: "TestA"})
	f.suite.IsSerial = true
	f.calibrateProfile()
	expect.Equal(t, len(f.suite.Requests), 3)
	request := f.suite.Requests[2]
	expect.Elements(t, []bool{request.IsBaseline, request.Profile != nil, request.Mode == testrun.Serial}, true, true, true)
}

func TestCalibrationTimesTestsWithoutTracing(t *testing.T) {
	f := newFixture(t, newStepTest("TestA", 1))
	expect.Equal(t, f.calibrateProfile().Tests[0].UntracedTime, 100*time.Microsecond)
}

func TestPlainSuiteRunsNoScript(t *testing.T) {
	f := newFixture(t, test{Name: "TestA"})
	f.suite.RejectsSwitches = true
	f.calibrateProfile()
	expect.Equal(t, len(f.suite.Requests), 2)
}

func TestFilesAreResidueOnlyIfSomeTestLeavesThem(t *testing.T) {
	write := func(location trace.Location, content int) func(*process) {
		return func(p *process) { p.WriteWorkerFile(location, "output", content) }
	}
	for name, c := range map[string]struct {
		run func(*process)
		// The second test only reads the temporary directory, and the third uses no file.
		expectedResidue, expectedOnlyFiles []bool
	}{
		"removed":        {write(trace.InWorker, 0), []bool{false, false, false}, []bool{false, false, false}},
		"temporary file": {write(trace.InWorker, 1), []bool{true, false, false}, []bool{true, false, false}},
		"project file":   {write(trace.InCheckout, 1), []bool{true, true, false}, []bool{true, true, false}},
		"file and variable": {func(p *process) {
			p.State["count"]++
			write(trace.InWorker, 1)(p)
		}, []bool{true, false, false}, []bool{false, false, false}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test{Name: "TestWrite", Run: c.run},
				test{Name: "TestRead", Run: func(p *process) { p.ReadWorkerFile(trace.InWorker, "input") }}, test{Name: "TestSum"})
			var residue, onlyFiles []bool
			for _, actual := range f.calibrateProfile().Tests {
				residue, onlyFiles = append(residue, actual.LeavesResidue), append(onlyFiles, actual.LeavesOnlyFiles)
			}
			expect.Elements(t, residue, c.expectedResidue...)
			expect.Elements(t, onlyFiles, c.expectedOnlyFiles...)
		})
	}
}

func TestUntracedRunStartsAtTwoMillionStepsUnlessATestIsSensitive(t *testing.T) {
	for name, c := range map[string]struct {
		tests    []test
		expected int
	}{
		"below":     {[]test{newStepTest("TestA", 1_000_000), newStepTest("TestB", 999_999)}, 0},
		"at":        {[]test{newStepTest("TestA", 1_000_000), newStepTest("TestB", 1_000_000)}, 1},
		"sensitive": {[]test{newStepTest("TestA", 2_000_000), newSensitiveTest()}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.tests...)
			f.measureProfile()
			expect.Equal(t, f.suite.CountRequests(func(r testrun.Request) bool { return !r.IsBaseline }), c.expected)
		})
	}
}

func TestUntracedRunThatFailsLeavesTheTracedTimes(t *testing.T) {
	f := newFixture(t, test{Name: "TestA", Run: func(p *process) {
		p.AddSteps(2_000_000)
		p.FailIf(!p.Request.IsTraced, "unlucky")
	}})
	profile := f.measureProfile()
	expect.Equal(t, profile.Wall, profile.TracedWall)
}

func TestFailureOfOneRunIsRepeatedAloneUpToThreeTimes(t *testing.T) {
	for expected, failingRuns := range map[int][]int{3: {1}, 2: {1, 4}} {
		runCount := 0
		f := newFixture(t, test{Name: "TestA", Run: func(p *process) {
			runCount++
			p.FailIf(slices.Contains(failingRuns, runCount), "unlucky")
		}})
		f.measureProfile()
		expect.Equal(t, f.suite.CountRequests(func(r testrun.Request) bool { return r.Mode == testrun.Exclusive }), expected)
	}
}

func TestAnyTestThatUsesASharedResourceMayCollide(t *testing.T) {
	expect.Equal(t, baseline.MayCollide(&testrun.Result{}), true)
	for kind, expected := range map[byte]bool{probe.StartProcess: true, probe.Listen: true, probe.Connect: true, probe.ReadFile: false} {
		f := newFixture(t, test{Name: "TestA", Run: func(p *process) { p.LogEvent(kind, "5432", trace.Ignored) }}, test{Name: "TestB"})
		result, err := f.suite.Run(t.Context(), testrun.Request{})
		expect.NoError(t, err)
		expect.Equal(t, baseline.MayCollide(result), expected)
	}
}
