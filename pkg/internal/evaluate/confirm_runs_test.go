package evaluate_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

func TestFailureIsRepeatedOnlyIfSomethingElseMayHaveCausedIt(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "first failure of a test", ids: "a b c", logsProgress: true,
			configure: useTests(newCheckingTest("TestA", "a", "b"), newCoveringTest("TestB", "c")),
			expected: `
				progress 0
				a on all: fails
				control on TestA: passes
				a on all: fails
				progress 1
				b on all: fails
				progress 2
				c on all: passes
				progress 3
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA
				c is Survived`,
		},
		{
			name: "one mutant in 32", ids: "a 07ff 08",
			configure: useTests(newCheckingTest("TestA", "a", "07ff", "08")),
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: fails
				07ff on all: fails
				control on TestA: passes
				07ff on all: fails
				08 on all: fails
				control on all: passes
				a is Killed by TestA
				07ff is Killed by TestA
				08 is Killed by TestA`,
		},
		{
			name: "hang before the mutant runs", ids: "a",
			configure: func(f *fixture) {
				hasHung := false
				f.SetTests(test{Name: "TestEarly", Time: time.Second, Run: func(p *process) {
					hangs := !p.Request.IsBaseline && !hasHung
					hasHung = hasHung || hangs
					p.ExitIf(hangs, testrun.TimedOut, "")
				}}, newCoveringTest("TestA", "a"))
			},
			expected: `
				a on all: hangs
				control on TestEarly: passes
				control on all, exclusive: passes ×4
				a on all, exclusive: passes ×4
				baseline ×2
				a on all: passes
				a is Survived
				warnings: 1`,
		},
		{
			name: "hangs", ids: "a 00",
			configure: useTests(newExitingTest(testrun.TimedOut, "", "a", "00")),
			expected: `
				a on all: hangs
				00 on all: hangs
				control on all: passes
				a is Timeout
				00 is Timeout`,
		},
		{
			name: "hang that mentions a lock", ids: "a",
			configure: useTests(newExitingTest(testrun.TimedOut, "database is locked", "a")),
			expected: `
				a on all: hangs
				control on TestA: passes
				a on all, exclusive: hangs
				control on all: passes
				a is Timeout`,
		},
		{
			name: "memory limit that mentions a lock", ids: "a",
			configure: useTests(newExitingTest(testrun.OverMemory, "database is locked", "a")),
			expected: `
				a on all: exceeds memory
				control on TestA: passes
				a on all, exclusive: exceeds memory
				control on all: passes
				a is Timeout`,
		},
		{
			name: "later failure that mentions a lock", ids: "a b",
			configure: useTests(prependAction(newExitingTest(testrun.Failed, "database is locked", "b").Run, newCheckingTest("TestA", "a"))),
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: fails
				b on all: fails
				control on TestA: passes
				b on all, exclusive: fails
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "quick nondeterministic test", ids: "a b",
			configure: func(f *fixture) {
				f.SetTests(makeNondeterministic(setTime(18*millisecond, newCheckingTest("TestA", "a", "b"))))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: fails
				b on all: fails
				control on TestA: passes
				b on all: fails
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "slow nondeterministic test", ids: "a b",
			configure: func(f *fixture) {
				f.SetTests(makeNondeterministic(setTime(19*millisecond, newCheckingTest("TestA", "a", "b"))))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: fails
				b on all: fails
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "test that does not enter the function", ids: "a b",
			configure: useTests(newLeakingTest("TestLeak", "count", "a", "b"), newStateTest("TestState", "count")),
			expected: `
				a on all: fails
				control on TestLeak TestState: passes
				a on all: fails
				b on all: fails
				control on TestLeak TestState: passes
				b on all: fails
				control on all: passes
				a is Killed by TestState
				b is Killed by TestState`,
		},
		{
			name: "function that TestMain enters", ids: "a b",
			configure: func(f *fixture) {
				f.Setup = newLeakingTest("TestMain", "count", "a", "b").Run
				f.SetTests(newStateTest("TestState", "count"))
			},
			expected: `
				a on all: fails
				control on TestState: passes
				a on all: fails
				b on all: fails
				control on all: passes
				a is Killed by TestState
				b is Killed by TestState`,
		},
		{
			name: "failure in TestMain", ids: "a b",
			configure: func(f *fixture) {
				f.Teardown = newCheckingTest("TestMain", "a", "b").Run
				f.SetTests(newCoveringTest("TestA", "a", "b"))
			},
			expected: `
				a on all: fails
				control on all: passes
				a on all: fails
				b on all: fails
				control on all: passes
				a is Killed
				b is Killed`,
		},
		{
			name: "rebuilt mutants", ids: "a b",
			configure: func(f *fixture) {
				f.GetMutant("a").Rebuild = true
				f.GetMutant("b").Rebuild = true
				f.SetTests(newSlowTest(100*millisecond), newCheckingTest("TestA", "a", "b"), test{Name: "TestB"})
			},
			expected: `
				a on all, plain, edited: fails
				control on all, plain: passes
				a on all, plain, edited: fails
				b on all, plain, edited: fails
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "suite without switches", ids: "a b",
			configure: func(f *fixture) {
				f.RejectsSwitches = true
				f.SetTests(newCheckingTest("TestA", "a", "b"))
			},
			expected: `
				a on all, plain, edited: fails
				control on all, plain: passes
				a on all, plain, edited: fails
				b on all, plain, edited: fails
				control on all, plain: passes
				b on all, plain, edited: fails
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "source edit", ids: "a",
			configure: useTests(newSlowTest(100*millisecond), prependAction((*process).RunSource, newCheckingTest("TestA", "a"))),
			expected: `
				a on all, edited: fails
				control on TestSlow TestA: passes
				a on all, edited, exclusive: fails
				a is Killed by TestA`,
		},
	})
}

func TestFailedTestIsRepeatedAloneIfThatSparesCostlyTests(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "a quarter of the cost", ids: "a",
			configure: useTests(newSlowTest(19*millisecond), setTime(millisecond, newCheckingTest("TestA", "a"))),
			expected: `
				a on all: fails
				control on TestA: passes
				a on TestA: fails
				a is Killed by TestA`,
		},
		{
			name: "over a quarter of the cost", ids: "a",
			configure: useTests(newSlowTest(19*millisecond-1), setTime(millisecond, newCheckingTest("TestA", "a"))),
			expected: `
				a on all: fails
				control on TestSlow TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
		{
			name: "test that needs an earlier test", ids: "a",
			configure: useTests(prependAction(leaveResidue, newSlowTest(100*millisecond)), prependAction(requireResidue, newCheckingTest("TestA", "a"))),
			expected: `
				a on all: fails
				control on TestA: fails
				control on TestSlow TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
		{
			name: "test that passes alone", ids: "a",
			configure: useTests(setTime(100*millisecond, newLeakingTest("TestLeak", "count", "a")), newStateTest("TestState", "count")),
			expected: `
				a on all: fails
				control on TestState: passes
				a on TestState: passes
				control on TestLeak TestState: passes
				a on all: fails
				a is Killed by TestState`,
		},
	})
}

func TestTestThatStartsAProcessGetsAControlRunAfterEveryFailure(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "control passes alone", ids: "a b",
			configure: useTests(newSlowTest(millisecond), prependAction(startProcess, newCheckingTest("TestA", "a", "b"))),
			expected: `
				a on all: fails
				control on TestSlow TestA: passes
				a on all, exclusive: fails
				b on all: fails
				control on TestA: passes
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "control needs an earlier test", ids: "a b",
			configure: useTests(prependAction(leaveResidue, newSlowTest(millisecond)), prependAction(startProcess, prependAction(requireResidue, newCheckingTest("TestA", "a", "b")))),
			expected: `
				a on all: fails
				control on TestSlow TestA: passes
				a on all, exclusive: fails
				b on all: fails
				control on TestA: fails
				control on TestSlow TestA: passes
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "control fails twice", ids: "a b",
			configure: func(f *fixture) {
				f.SetTests(prependAction(startProcess, newScheduledTest("F", "PFFP", "a", "b")))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all, exclusive: fails
				b on all: fails
				control on TestA: fails ×2
				control on TestA: passes
				b on all, exclusive: fails
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "control of a rebuilt mutant", ids: "a b",
			configure: func(f *fixture) {
				f.GetMutant("a").Rebuild = true
				f.GetMutant("b").Rebuild = true
				f.SetTests(prependAction(startProcess, newCheckingTest("TestA", "a", "b")))
			},
			expected: `
				a on all, plain, edited: fails
				control on all, plain: passes
				a on all, plain, edited, exclusive: fails
				b on all, plain, edited: fails
				control on all, plain: passes
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
	})
}

func TestUnstableFailureIsRepeatedWithoutOtherRuns(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "40 times if that is quick", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(newScheduledTest("FP", "P", "a"))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: passes
				control on all, exclusive: passes ×40
				a on all, exclusive: passes ×40
				a is Survived
				warnings: 1`,
		},
		{
			name: "for a second", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(setTime(99*millisecond, newScheduledTest("FP", "P", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: passes
				control on all, exclusive: passes ×10
				a on all, exclusive: passes ×10
				a is Survived
				warnings: 1`,
		},
		{
			name: "at least 4 times", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(setTime(time.Second, newScheduledTest("FP", "P", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: passes
				control on all, exclusive: passes ×4
				a on all, exclusive: passes ×4
				a is Survived
				warnings: 1`,
		},
		{
			name: "until the mutant fails again", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(setTime(500*millisecond, newScheduledTest("FPPF", "P", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: passes
				control on all, exclusive: passes ×4
				a on all, exclusive: passes
				a on all, exclusive: fails
				a is Killed by TestA`,
		},
		{
			name: "until the control fails", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(newScheduledTest("FP", "PPF", "a"))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: passes
				control on all, exclusive: passes
				control on all, exclusive: fails
				baseline ×2
				a is RuntimeError
				warnings: 1`,
		},
		{
			name: "until a control that starts a process fails", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(prependAction(startProcess, newScheduledTest("FP", "PPF", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all, exclusive: passes
				control on all, exclusive: passes
				control on all, exclusive: fails
				baseline ×2
				a is RuntimeError
				warnings: 1`,
		},
		{
			name: "failure before the mutant runs", ids: "a b",
			configure: func(f *fixture) {
				f.SetTests(setTime(500*millisecond, newScheduledTest("P", "FP", "b")), newCoveringTest("TestB", "a"))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				control on all, exclusive: passes ×4
				a on all, exclusive: passes ×4
				baseline ×2
				a on all: passes
				a is Survived
				b is RuntimeError
				warnings: 1`,
		},
		{
			name: "second failure before the mutant runs", ids: "a b",
			configure: func(f *fixture) {
				f.SetTests(setTime(500*millisecond, newScheduledTest("P", "FPPPPPFP", "b")), newCoveringTest("TestB", "a"))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				control on all, exclusive: passes ×4
				a on all, exclusive: fails
				baseline ×2
				a on all: passes
				a is Survived
				b is RuntimeError
				warnings: 1`,
		},
	})
}

func TestFailedControlRunMakesEveryFailureRepeat(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "control of a failure", ids: "a b", logsProgress: true,
			configure: func(f *fixture) {
				f.SetTests(setTime(500*millisecond, newScheduledTest("F", "FP", "a", "b")))
			},
			expected: `
				progress 0
				a on all: fails
				control on TestA: fails
				control on all, exclusive: passes ×4
				a on all, exclusive: fails
				a on all: fails
				control on TestA: passes
				a on all: fails
				progress 1
				b on all: fails
				control on TestA: passes
				b on all: fails
				progress 2
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "control at the end", ids: "a b",
			configure: func(f *fixture) {
				f.SetTests(newScheduledTest("F", "PFP", "a", "b"))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: fails
				b on all: fails
				control on all: fails
				baseline ×2
				a on all: fails
				control on TestA: passes
				a on all: fails
				b on all: fails
				control on TestA: passes
				b on all: fails
				a is Killed by TestA
				b is Killed by TestA`,
		},
	})
}

func TestFailureAgainstAServiceIsRepeatedAfterAControlRun(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "failures that repeat", ids: "a b",
			configure: useTests(prependAction((*process).ConnectToService, newCheckingTest("TestA", "a", "b"))),
			expected: `
				a on all, serial: fails
				control on TestA, serial: passes
				a on all, serial: fails
				b on all, serial: fails
				control on TestA, serial: passes
				b on all, serial: fails
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "failure that does not repeat", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(prependAction((*process).ConnectToService, newScheduledTest("FP", "P", "a")))
			},
			expected: `
				a on all, serial: fails
				control on TestA, serial: passes
				a on all, serial: passes
				a is Survived
				warnings: 1`,
		},
		{
			name: "failure that worker_setup repairs", ids: "a",
			configure: func(f *fixture) {
				f.HasWorkerSetup, f.WorkerSetup = true, func() error { return nil }
				f.SetTests(prependAction((*process).ConnectToService, newScheduledTest("FP", "FP", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: fails
				worker_setup
				control on TestA: passes
				a on all: passes
				a is Survived`,
		},
		{
			name: "control that passes only the third time", ids: "a",
			configure: func(f *fixture) {
				f.HasWorkerSetup, f.WorkerSetup = true, func() error { return nil }
				f.SetTests(prependAction((*process).ConnectToService, newScheduledTest("F", "FFP", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: fails
				worker_setup
				control on TestA: fails
				control on TestA: passes
				baseline ×2
				a is RuntimeError
				warnings: 1`,
		},
	})
}

func TestRunThatItsSwitchesSlowDownIsDecidedByARebuild(t *testing.T) {
	newSlowSwitchTest := func(reason testrun.ExitReason) test {
		return test{Name: "TestA", Time: 50 * millisecond, Run: func(p *process) {
			isMutated := p.IsMutated("a")
			p.RunSlowSwitchIf(isMutated)
			p.ExitIf(isMutated && reason != testrun.Passed, reason, "")
		}}
	}
	runScenarios(t, newFixture, []scenario{
		{
			name: "pass", ids: "a", configure: useTests(newSlowSwitchTest(testrun.Passed)),
			expected: `
				a on all: hangs
				a on all, plain: passes
				a is Survived`,
		},
		{
			name: "hang", ids: "a", configure: useTests(newSlowSwitchTest(testrun.TimedOut)),
			expected: `
				a on all: hangs
				a on all, plain: hangs
				control on all: passes
				a is Timeout`,
		},
	})
	runScenarios(t, newScriptFixture, []scenario{{
		name: "pass joins no batch", ids: "a", otherCount: 6,
		configure: useTests(newCoveringTest("TestB", listOthers(6)...), newSlowSwitchTest(testrun.Passed)),
		expected: `
			a on TestB TestA: hangs
			a on TestB TestA, plain: passes
			a on all, plain: passes
			other ×2 on all, stops when slow: passes ×3
			script TestB(other ×6)
			a is Survived
			other is Survived ×6`,
		isUnordered: true,
	}})
}
