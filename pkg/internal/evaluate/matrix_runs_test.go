package evaluate_test

import (
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

func TestAllKillsRunsEachInfectedTestOnceMore(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "attempts that share a control run", ids: "a b",
			configure: func(f *fixture) {
				f.options.AllKills = true
				f.SetTests(newCheckingTest("TestA", "a", "b"), newCheckingTest("TestB", "a"))
			},
			expected: `
				script TestA(a, b) TestA TestB(a)
				control on all: passes
				script TestA(a, b) TestA TestB(a)
				a is Killed by TestA, TestB
				b is Killed by TestA`,
		},
		{
			name: "examples", ids: "a",
			configure: func(f *fixture) {
				f.options.AllKills = true
				f.SetTests(newCheckingTest("TestA", "a"), markExample(newCheckingTest("ExampleA", "a")), markExample(newCheckingTest("ExampleB", "a")))
			},
			expected: `
				script TestA(a) ×2
				control on ExampleA ExampleB: passes
				a on ExampleA ExampleB: fails
				a is Killed by ExampleA, ExampleB, TestA`,
		},
		{
			name: "example after a crash", ids: "a",
			configure: func(f *fixture) {
				f.options.AllKills = true
				f.SetTests(markExample(newExitingTest(testrun.Failed, "", "a")), markExample(newCheckingTest("ExampleB", "a")))
			},
			expected: `
				a on all: fails
				control on TestA: passes
				a on all: fails
				control on TestA ExampleB: passes
				a on TestA ExampleB: fails
				control on ExampleB: passes
				a on ExampleB: fails
				a is Killed by ExampleB, TestA`,
		},
	})
}
