package evaluate_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

func TestTestThatNoScriptCanRunGetsAProcess(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "example after costly tests", ids: "a",
			configure: useTests(newSlowTest(9*millisecond+1), setTime(millisecond, markExample(newCheckingTest("Example", "a")))),
			expected: `
				a on Example: fails
				control on Example: passes
				a on all: fails
				a is Killed by Example`,
		},
		{
			name: "example after cheap tests", ids: "a",
			configure: useTests(newSlowTest(9*millisecond), setTime(millisecond, markExample(newCheckingTest("Example", "a")))),
			expected: `
				a on all: fails
				control on TestSlow Example: passes
				a on all: fails
				a is Killed by Example`,
		},
		{
			name: "example that passes", ids: "a",
			configure: useTests(newSlowTest(100*millisecond), markExample(newCoveringTest("Example", "a"))),
			expected: `
				a on Example: passes
				a on all: passes
				a is Survived`,
		},
		{
			name: "example that needs an earlier test", ids: "a",
			configure: useTests(prependAction(leaveResidue, newSlowTest(100*millisecond)), markExample(prependAction(requireResidue, newCheckingTest("Example", "a")))),
			expected: `
				a on Example: fails
				control on Example: fails
				a on all: fails
				control on Example: fails
				control on TestSlow Example: passes
				a on all: fails
				a is Killed by Example`,
		},
		{
			name: "test that uses a service", ids: "a",
			configure: useTests(newSlowTest(100*millisecond), prependAction((*process).ConnectToService, newCheckingTest("TestA", "a"))),
			expected: `
				a on all, serial: fails
				control on TestSlow TestA, serial: passes
				a on all, serial: fails
				a is Killed by TestA`,
		},
		{
			name: "test that cannot run twice", ids: "a b c", isUnordered: true,
			configure: useTests(newSlowTest(100*millisecond), prependAction(failSecondRun, newCoveringTest("TestA", "a", "b", "c"))),
			expected: `
				a on all: passes
				b on TestA: passes
				b on all: passes
				c on TestA: passes
				c on all: passes
				script TestA TestA, inexact
				script TestA(a, b, c)
				a is Survived
				b is Survived
				c is Survived`,
		},
		{
			name: "first test that cannot run twice", ids: "a b", isUnordered: true,
			configure: useTests(prependAction(failSecondRun, newCoveringTest("TestA", "a", "b")), newCheckingTest("TestB", "b")),
			expected: `
				a on all: passes
				script TestA TestA, inexact
				script TestA TestB(b)
				script TestA(a, b) TestA TestB(b)
				a is Survived
				b is Killed by TestB`,
		},
		{
			name: "control that fails once in a script", ids: "a",
			configure: func(f *fixture) {
				f.SetTests(newScheduledTest("F", "FP", "a"))
			},
			expected: `
				script TestA(a)
				script TestA TestA, inexact
				a on all: fails
				control on TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
		{
			name: "script that ends before its first attempt", ids: "a",
			configure: useTests(test{Name: "TestEarlier", Run: func(p *process) { p.FailIf(isScript(p.Request), "not in a script") }}, newSlowTest(100*millisecond), newCheckingTest("TestA", "a")),
			expected: `
				script TestEarlier TestA(a)
				a on TestA: fails
				control on TestA: passes
				a on all: fails
				a is Killed by TestA`,
		},
	})
}

func failSecondRun(p *process) {
	p.OpaqueState["runs"]++
	p.FailIf(p.OpaqueState["runs"] > 1, "registered twice")
}

func TestScriptStartsAgainWithTheAttemptsThatAreOpen(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "after a crash", ids: "a b", isUnordered: true,
			configure: useTests(newExitingTest(testrun.Failed, "", "a"), newCoveringTest("TestB", "a", "b")),
			expected: `
				a on TestA: fails
				b on all: passes
				control on TestA: passes
				script TestA TestA, inexact
				script TestA TestB(b)
				script TestA(a) TestA TestB(a, b)
				a is Killed by TestA
				b is Survived`,
		},
		{
			name: "after residue", ids: "a b", isUnordered: true,
			configure: useTests(newLeakingTest("TestLeak", "count", "a"), newCoveringTest("TestB", "a", "b")),
			expected: `
				a on all: passes
				b on all: passes
				script TestLeak TestB(a, b)
				script TestLeak(a) TestLeak TestB(a, b)
				a is Survived
				b is Survived`,
		},
		{
			name: "not after a kill", ids: "a b", isUnordered: true,
			configure: useTests(newCheckingTest("TestA", "a"), newCoveringTest("TestB", "a", "b")),
			expected: `
				b on all: passes
				script TestA(a) TestA TestB(a, b)
				a is Killed by TestA
				b is Survived`,
		},
	})
}

func TestMutantsShareATestOnceTheirBudgetIsSpent(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "shared run that passes", ids: "a b", isUnordered: true,
			configure: useTests(setTime(3*time.Second, newCoveringTest("TestA", "a", "b")), setTime(4*time.Second, newCoveringTest("TestB", "a", "b"))),
			expected: `
				a on TestA: passes
				a on all: passes
				b on TestA: passes
				b on all: passes
				script TestB([a+b])
				a is Survived
				b is Survived`,
		},
		{
			name: "shared run that leaves residue", otherCount: 6,
			configure: useTests(setTime(time.Second, newCoveringTest("TestA", listOthers(6)...)), setTime(2*time.Second, newLeakingTest("TestLeak", "count", listOthers(6)...))),
			expected: `
				other on TestA: passes ×6
				script TestLeak([other ×6])
				other ×2 on all, stops when slow: passes ×6
				other is Survived ×6`,
		},
		{
			name: "shared run that fails", ids: "a b", isUnordered: true,
			configure: useTests(setTime(3*time.Second, newCoveringTest("TestA", "a", "b")), setTime(4*time.Second, prependAction(newCoveringTest("TestA", "a", "b").Run, newCheckingTest("TestB", "a")))),
			expected: `
				a on TestA: passes
				a on TestB: fails ×2
				b on TestA: passes
				b on TestB: passes
				b on all: passes
				control on TestB: passes
				script TestB([a+b])
				a is Killed by TestB
				b is Survived`,
		},
		{
			name: "test that costs more than the budget and has killed nothing", ids: "a b", isUnordered: true,
			configure: useTests(newCoveringTest("TestA", "a", "b"), setTime(4*time.Second, newCoveringTest("TestB", "a", "b"))),
			expected: `
				script TestA(a, b)
				script TestA TestB([a+b])
				a on all: passes
				b on all: passes
				a is Survived
				b is Survived`,
		},
		{
			name: "test that costs more than the budget and often kills", ids: "a b c", isUnordered: true,
			configure: useTests(newCoveringTest("TestA", "a", "b"), setTime(4*time.Second, newCheckingTest("TestB", "a", "b", "c"))),
			expected: `
				script TestA(a, b)
				a on TestA TestB: fails
				b on TestA TestB: fails
				c on TestA TestB: fails ×2
				control on TestA TestB: passes
				control on all: passes
				a is Killed by TestB
				b is Killed by TestB
				c is Killed by TestB`,
		},
		{
			name: "budget that is not spent", ids: "a b", isUnordered: true,
			configure: useTests(setTime(3*time.Second-millisecond, newCoveringTest("TestA", "a", "b")), setTime(3*time.Second-millisecond, newCoveringTest("TestB", "a", "b"))),
			expected: `
				a on TestA: passes
				a on TestB: passes
				a on all: passes
				b on TestA: passes
				b on TestB: passes
				b on all: passes
				a is Survived
				b is Survived`,
		},
	})
}
