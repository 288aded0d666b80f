package evaluate_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestScriptsStartAbove100MutantsOr4Seconds(t *testing.T) {
	// A simulated run uses half of its wall time as CPU time, and so costs three quarters of it.
	const wallAtLimit = 4 * time.Second * 4 / 3
	for _, c := range []struct {
		mutantCount int
		wall        time.Duration
		expected    bool
	}{{100, 2 * millisecond, false}, {101, 2 * millisecond, true}, {1, wallAtLimit + 1, false}, {1, wallAtLimit + 4, true}} {
		f := newFixture(t, listOthers(c.mutantCount)...)
		f.SetTests(newSlowTest(c.wall-testruntest.StartTime-millisecond/2), setTime(millisecond/2, newCheckingTest("TestA", "other0")))
		f.runEvaluation()
		if actual := f.CountRequests(isScript) > 0; actual != c.expected {
			t.Errorf("%d mutants and a baseline of %v: uses scripts is %t", c.mutantCount, c.wall, actual)
		}
	}
}

func TestScriptWithACostlyPrefixStopsCheckingStateAfter8Restarts(t *testing.T) {
	const prefixOverhead = testplan.ProcessCost + 40*time.Microsecond
	for prefixCost, expected := range map[time.Duration]int{25 * millisecond: 8, 25*millisecond - 1: 12} {
		ids := listOthers(12)
		f := newScriptFixture(t, ids...)
		f.SetTests(prependAction(leaveResidue, newSlowTest(prefixCost-prefixOverhead)), newLeakingTest("TestLeak", "count", ids...))
		f.runEvaluation()
		f.expectStatus(report.Survived, ids...)
		expect.Equal(t, f.CountRequests(func(r testrun.Request) bool { return isScript(r) && r.ChecksState }), expected)
	}
}

func TestRechecksAfterTheFirstThreeTakeATwentiethOfTheCPUTime(t *testing.T) {
	// A script takes 0.5 ms and 1.5 ms for each kill, and a recheck 1 ms and half of slowTime.
	for _, c := range []struct {
		prefix   string
		slowTime time.Duration
		expected int
	}{
		{"00", 3 * millisecond, 8},   // 8 × 2.5 ms is the first sum to reach a twentieth of itself and 360.5 ms.
		{"00", 100 * millisecond, 3}, // The first three exceed the budget.
		{"ff", 3 * millisecond, 3},   // These ids are not in the sample.
	} {
		ids := testruntest.ListIDs(c.prefix, 240)
		f := newFixture(t, ids...)
		f.SetTests(newSlowTest(c.slowTime), test{Name: "TestA", Time: millisecond, Run: func(p *process) {
			if p.Request.IsTraced {
				newCoveringTest("TestA", ids...).Run(p)
			}
			p.FailIf(p.IsAnyMutantActive(), "wrong sum")
		}})
		f.runEvaluation()
		f.expectStatus(report.Killed, ids...)
		expect.Equal(t, f.CountRequests(func(r testrun.Request) bool { return r.Mutants != nil }), c.expected)
	}
}

func TestCPUTimeOfAScriptIsDividedByTheCostOfEachAttempt(t *testing.T) {
	f := newScriptFixture(t, "a", "b", "c", "d")
	// The costly first test makes a script cheaper than a process, and "d" survives a process for the whole binary.
	f.SetTests(prependAction(leaveResidue, newSlowTest(999*millisecond)), setTime(200*millisecond, newCheckingTest("TestA", "a", "b", "c")),
		setTime(400*millisecond, newCoveringTest("TestB", "d")))
	f.runEvaluation()
	// The script runs TestA 9 times and TestB once: (1000 + 1800 + 400) / 2 ms, of which the kills get 3/5.
	const scriptCPU, wholeCPU = 1600, 800
	timing := f.report.Timing
	expectNear(t, timing.Kills, scriptCPU*3/5)
	expectNear(t, timing.Survivors, scriptCPU*2/5+wholeCPU)
}

func TestCPUTimeOfASharedRunIsDividedAmongItsMutants(t *testing.T) {
	ids := listOthers(6)
	f := newScriptFixture(t, ids...)
	f.SetTests(setTime(time.Second, newCoveringTest("TestA", ids...)), setTime(2*time.Second, newCoveringTest("TestB", ids...)))
	f.runEvaluation()
	// Each mutant has a process for TestA. All share one run of TestB, and two rounds of 3 batches.
	expectNear(t, f.report.Timing.Survivors, (6*1001+2001+6*3001)/2)
}

// expectNear allows for a time that is rounded down to milliseconds.
func expectNear(t *testing.T, actual, expected int64) {
	t.Helper()
	if actual < expected-1 || actual > expected {
		t.Errorf("actual %d ms, expected %d ms", actual, expected)
	}
}

func TestTraceTimeIsSummedOverSuites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "a")
		f.SetTests(newCoveringTest("TestA", "a"))
		for _, suite := range []*testruntest.Suite{f.Suite, f.addImporter("example.com/importer")} {
			suite.Builder = slowBuilder{suite.Builder}
		}
		f.runEvaluation()
		// The baseline asks for the build again.
		expect.Elements(t, []int64{f.report.Timing.Build, f.report.Timing.Trace}, 2000, 2000)
	})
}

// A slowBuilder takes a second for each build.
type slowBuilder struct{ testrun.Builder }

func (b slowBuilder) BuildSwitched(ctx context.Context) (bool, error) {
	time.Sleep(time.Second)
	return b.Builder.BuildSwitched(ctx)
}

func TestImportersAreBuiltInWavesThatDouble(t *testing.T) {
	for killerIndex, expected := range []int{1, 3, 3, 7} {
		f := newFixture(t, "a")
		for index := range 9 {
			importer := f.addImporter(fmt.Sprint("example.com/importer", index))
			if index == killerIndex {
				importer.SetTests(newCheckingTest("TestA", "a"))
			}
		}
		f.runEvaluation()
		f.expectKilledBy("a", "TestA")
		expect.Equal(t, len(slices.DeleteFunc(f.importers, func(s *testruntest.Suite) bool { return s.Requests == nil })), expected)
	}
}

func TestProgressStartsAgainWhenResultsAreRetracted(t *testing.T) {
	f := newFixture(t, "a", "b")
	var counts []int
	f.options.Progress = func(done, _ int) { counts = append(counts, done) }
	f.SetTests(newScheduledTest("F", "PFP", "a", "b"))
	f.runEvaluation()
	expect.Elements(t, counts, 0, 1, 2, 1, 2)
}

func TestCalibrationIsCachedWithTheProfile(t *testing.T) {
	f := newScriptFixture(t, "a")
	f.SetTests(newCheckingTest("TestA", "a"))
	f.runEvaluation()
	expect.Equal(t, f.Cache.LoadProfile().IsCalibrated, true)
	f.Cache.SaveEntry("a", testrun.CacheEntry{}) // An entry without a digest is never valid.
	f.runEvaluation()
	f.expectKilledBy("a", "TestA")
	expect.Elements(t, []int{len(f.Requests), f.report.ReusedCount}, 1, 0)
}
