package evaluate_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func TestScriptDecidesAKillOnlyIfItsStateIsExact(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "exact kill", ids: "a",
			configure: useTests(newSlowTest(millisecond), newCheckingTest("TestA", "a")),
			expected: `
				script TestSlow TestA(a)
				a is Killed by TestA`,
		},
		{
			name: "test that leaves residue", ids: "a",
			configure: useTests(newSlowTest(millisecond), prependAction(leaveResidue, newCheckingTest("TestA", "a"))),
			expected: `
				script TestSlow TestA(a), inexact
				a on TestSlow TestA: fails
				control on TestSlow TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "mutant that leaves residue", ids: "a",
			configure: useTests(prependAction(newLeakingTest("TestLeak", "count", "a").Run, newCheckingTest("TestA", "a"))),
			expected: `
				script TestA(a)
				a on TestA: fails
				control on TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "crash", ids: "a",
			configure: useTests(newSlowTest(millisecond), newExitingTest(testrun.Failed, "", "a")),
			expected: `
				script TestSlow TestA(a)
				script TestSlow TestA TestA, inexact
				a on TestSlow TestA: fails
				control on TestSlow TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "crash in the second failure", ids: "a",
			configure: func(f *fixture) {
				runCount := 0
				f.SetTests(test{Name: "TestA", Run: func(p *process) {
					if p.IsMutated("a") {
						runCount++
						p.FailIf(runCount == 1, "wrong sum")
						p.ExitIf(true, testrun.Failed, "fatal error")
					}
				}})
			},
			expected: `
				script TestA(a)
				script TestA TestA, inexact
				a on TestA: fails
				control on TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "hang", ids: "a",
			configure: useTests(newExitingTest(testrun.TimedOut, "", "a")),
			expected: `
				script TestA(a)
				script TestA TestA, inexact
				a on TestA: hangs
				control on TestA: passes
				control on all: passes
				a is Timeout`,
		},
		{
			name: "failure that the script does not repeat", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(newScheduledTest("FPF", "P", "a"))
			},
			expected: `
				script TestA(a)
				a on all: fails
				control on TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
		{
			name: "test that passes in a new process", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(prependAction(leaveResidue, newScheduledTest("FFPF", "P", "a")))
			},
			expected: `
				script TestA(a), inexact
				a on TestA: passes
				a on all: fails
				control on TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
		{
			name: "test that fails alone without the mutant", ids: "a",
			configure: useTests(prependAction(leaveResidue, newSlowTest(2*time.Second)), prependAction(requireResidue, prependAction(leaveResidue, newCheckingTest("TestA", "a")))),
			expected: `
				script TestSlow TestA(a), inexact
				isolate TestA(a, control)
				a on TestA: fails
				control on TestA: fails
				a on all: fails
				control on TestA: fails
				control on TestSlow TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
		{
			name: "single failure before another mutant crashes", ids: "a b", isUnordered: true,
			configure: func(f *fixture) {
				f.SetTests(prependAction(newExitingTest(testrun.Failed, "", "b").Run, newScheduledTest("FP", "P", "a")))
			},
			expected: `
				a on all: passes
				b on TestA: fails
				control on TestA: passes
				script TestA TestA, inexact
				script TestA(a, b)
				a is Survived
				b is Killed by TestA`,
		},
		{
			name: "serial suite", ids: "a",
			configure: func(f *fixture) {
				f.IsSerial = true
				f.SetTests(newCheckingTest("TestA", "a"))
			},
			expected: `
				script TestA(a), serial
				a is Killed by TestA`,
		},
		{
			name: "service that only another test uses", ids: "a",
			configure: useTests(prependAction((*process).ConnectToService, newSlowTest(millisecond)), newCheckingTest("TestA", "a")),
			expected: `
				script TestA(a)
				a is Killed by TestA`,
		},
	})
}

func TestFilesThatAMutantLeavesAreResidue(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "test that removes its file", ids: "a",
			configure: useTests(newWritingTest(trace.InWorker, "", true)),
			expected: `
				script TestA(a)
				a is Killed by TestA`,
		},
		{
			name: "temporary file of a killed mutant", ids: "a",
			configure: useTests(newWritingTest(trace.InWorker, "a", true)),
			expected: `
				script TestA(a)
				a on TestA: fails
				control on TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "project file of a killed mutant", ids: "a",
			configure: useTests(newWritingTest(trace.InCheckout, "a", true)),
			expected: `
				script TestA(a)
				a on TestA: fails
				control on TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "temporary file of a survivor", ids: "a",
			configure: useTests(newWritingTest(trace.InWorker, "a", false), newCoveringTest("TestB", "a"), test{Name: "TestEmpty", Run: func(p *process) {
				p.FailIf(p.ReadWorkerFile(trace.InWorker, "output") != 0, "the file exists")
			}}),
			expected: `
				script TestA(a) TestA TestB(a)
				script TestA TestB(a)
				a on all: fails
				control on TestA TestB TestEmpty: passes
				a on all: fails
				a is Killed by TestEmpty`,
		},
	})
}

// newWritingTest returns a test that covers mutant a, and removes its file unless leakingID is active.
func newWritingTest(location trace.Location, leakingID string, checksMutant bool) test {
	return test{Name: "TestA", Run: func(p *process) {
		p.WriteWorkerFile(location, "output", 1)
		if leakingID == "" || !p.IsMutated(leakingID) {
			p.WriteWorkerFile(location, "output", 0)
		}
		p.FailIf(p.IsMutated("a") && checksMutant, "wrong output")
	}}
}

func TestCostlyTestRunsInAProcessOfItsOwn(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "first and later failures", ids: "a b", isUnordered: true,
			configure: useTests(newSlowTest(millisecond), setTime(50*millisecond, newCheckingTest("TestA", "a", "b"))),
			expected: `
				a on TestSlow TestA: fails ×2
				b on TestSlow TestA: fails
				control on TestSlow TestA: passes
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA`,
		},
		{
			name: "sampled mutants", ids: "00 01", isUnordered: true,
			configure: useTests(setTime(50*millisecond, newCheckingTest("TestA", "00", "01"))),
			expected: `
				00 on TestA: fails ×2
				01 on TestA: fails ×2
				control on TestA: passes
				control on all: passes
				00 is Killed by TestA
				01 is Killed by TestA`,
		},
		{
			name: "pass and then failure", ids: "a",
			configure: useTests(setTime(50*millisecond, newCoveringTest("TestA", "a")), setTime(60*millisecond, newCheckingTest("TestB", "a")), setTime(70*millisecond, newCheckingTest("TestC", "a"))),
			expected: `
				a on TestA: passes
				a on TestB: fails
				control on TestB: passes
				a on TestB: fails
				a is Killed by TestB`,
		},
		{
			name: "several tests in one round", ids: "a",
			configure: useTests(setTime(50*millisecond, newCoveringTest("TestA", "a")), setTime(51*millisecond, newCoveringTest("TestB", "a")), setTime(52*millisecond, newCheckingTest("TestC", "a")), setTime(53*millisecond, newCheckingTest("TestD", "a"))),
			expected: `
				a on TestA: passes
				a on TestB: passes
				a on TestC: fails
				control on TestC: passes
				a on TestC: fails
				a is Killed by TestC`,
		},
		{
			name: "survivor", ids: "a",
			configure: useTests(setTime(50*millisecond, newCoveringTest("TestA", "a"))),
			expected: `
				a on TestA: passes
				a on all: passes
				a is Survived`,
		},
		{
			name: "failure that a second process does not repeat", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(setTime(50*millisecond, newScheduledTest("FP", "P", "a")))
			},
			expected: `
				a on TestA: fails
				control on TestA: passes
				a on TestA: passes
				a on all: passes
				a is Survived`,
		},
		{
			name: "hang in a process", ids: "a",
			configure: useTests(setTime(50*millisecond, newExitingTest(testrun.TimedOut, "", "a"))),
			expected: `
				a on TestA: hangs
				control on TestA: passes
				control on all: passes
				a is Timeout`,
		},
		{
			name: "output that mentions a lock", ids: "a",
			configure: useTests(setTime(50*millisecond, newExitingTest(testrun.Failed, "database is locked", "a"))),
			expected: `
				a on TestA: fails
				control on TestA: passes
				a on all: fails
				control on TestA: passes
				a on all, exclusive: fails
				a is Killed by TestA`,
		},
		{
			name: "denied write", ids: "a",
			configure: useTests(setTime(50*millisecond, test{Name: "TestA", Run: func(p *process) { p.FailIf(p.IsMutated("a") && !p.WriteOutside("/srv/a"), "denied") }})),
			expected: `
				a on TestA: fails
				control on TestA: passes
				a on all: fails
				a is RuntimeError`,
		},
		{
			name: "child process", ids: "a",
			configure: useTests(setTime(50*millisecond, prependAction(startProcess, newCheckingTest("TestA", "a")))),
			expected: `
				a on TestA: fails
				control on TestA: passes ×2
				a on TestA: fails
				a is Killed by TestA`,
		},
		{
			name: "child process whose second control fails", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(setTime(50*millisecond, prependAction(startProcess, newScheduledTest("F", "PFP", "a"))))
			},
			expected: `
				a on TestA: fails
				control on TestA: passes
				control on TestA: fails
				a on all: fails
				control on TestA: passes
				a is Killed by TestA`,
		},
		{
			name: "control that fails", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(setTime(50*millisecond, newScheduledTest("F", "FP", "a")))
			},
			expected: `
				a on TestA: fails
				control on TestA: fails
				a on all: fails
				control on TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
	})
}

func TestSampleOfKillsIsRecheckedWithTheWholeBinary(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "first three kills", otherCount: 5, isLarge: true,
			configure: useTests(newCheckingTest("TestA", listOthers(5)...)),
			expected: `
				script TestA(other ×5)
				other on all: fails ×3
				control on all: passes
				other is Killed by TestA ×5`,
		},
		{
			name: "hang", ids: "a", isLarge: true,
			configure: useTests(newExitingTest(testrun.TimedOut, "", "a")),
			expected: `
				script TestA(a)
				script TestA TestA, inexact
				a on TestA: hangs
				control on TestA: passes
				a on all: hangs
				control on all: passes
				a is Timeout`,
		},
		{
			name: "without tests that use a service", ids: "a", isLarge: true,
			configure: useTests(prependAction((*process).ConnectToService, newSlowTest(millisecond)), newCheckingTest("TestA", "a")),
			expected: `
				script TestA(a)
				a on TestA: fails
				a is Killed by TestA`,
		},
		{
			name: "disagreement", ids: "a", isLarge: true,
			configure: useTests(newHiddenMaskingTests("a")...),
			expected: `
				script TestDefault(a)
				a on all: passes ×2
				a is Survived`,
		},
	})
}

func TestMutantOfInitializationTriesTheKillerOfItsNeighbor(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "after a costly test", ids: "f/0 f/1 f/2",
			configure: func(f *fixture) {
				f.Setup = newLeakingTest("TestMain", "count", "f/0", "f/1", "f/2").Run
				f.SetTests(newSlowTest(100*millisecond), newStateTest("TestState", "count"))
			},
			expected: `
				f/0 on all: fails
				control on TestState: passes
				f/0 on TestState: fails
				f/1 on TestState: fails
				control on TestState: passes
				f/2 on TestState: fails
				control on all: passes
				f/0 is Killed by TestState
				f/1 is Killed by TestState
				f/2 is Killed by TestState`,
		},
		{
			name: "after a cheap test", ids: "f/0 f/1",
			configure: func(f *fixture) {
				f.Setup = newLeakingTest("TestMain", "count", "f/0", "f/1").Run
				f.SetTests(newSlowTest(millisecond), newStateTest("TestState", "count"))
			},
			expected: `
				f/0 on all: fails
				control on TestSlow TestState: passes
				f/0 on all: fails
				f/1 on all: fails
				control on all: passes
				f/0 is Killed by TestState
				f/1 is Killed by TestState`,
		},
		{
			name: "killer that passes", ids: "f/0 f/1 f/2",
			configure: func(f *fixture) {
				f.Setup = func(p *process) {
					p.IsMutated("f/1")
					newLeakingTest("TestLeak", "count", "f/0", "f/2").Run(p)
				}
				f.SetTests(newSlowTest(100*millisecond), newStateTest("TestState", "count"))
			},
			expected: `
				f/0 on all: fails
				control on TestState: passes
				f/0 on TestState: fails
				f/1 on TestState: passes
				f/1 on all: passes
				f/2 on TestState: fails
				control on TestState: passes
				control on all: passes
				f/0 is Killed by TestState
				f/1 is Survived
				f/2 is Killed by TestState`,
		},
		{
			name: "neighbor that fails in TestMain", ids: "f/0 f/1 f/2",
			configure: func(f *fixture) {
				f.Setup = func(p *process) {
					newLeakingTest("TestLeak", "count", "f/0", "f/2").Run(p)
					p.FailIf(p.IsMutated("f/1"), "no config")
				}
				f.SetTests(newSlowTest(100*millisecond), newStateTest("TestState", "count"))
			},
			expected: `
				f/0 on all: fails
				control on TestState: passes
				f/0 on TestState: fails
				f/1 on TestState: fails
				control on TestState: passes
				f/1 on all: fails
				control on TestSlow: passes
				f/1 on all: fails
				f/2 on TestState: fails
				control on all: passes
				f/0 is Killed by TestState
				f/1 is Killed
				f/2 is Killed by TestState`,
		},
		{
			name: "killer in the cache", ids: "f/0",
			configure: func(f *fixture) {
				f.Setup = newLeakingTest("TestMain", "count", "f/0").Run
				f.SetTests(newSlowTest(100*millisecond), newStateTest("TestState", "count"))
				f.runEvaluation()
				f.Code["f"] = "edited"
			},
			expected: `
				f/0 on TestState: fails
				control on TestState: passes
				control on all: passes
				f/0 is Killed by TestState`,
		},
	})
}
