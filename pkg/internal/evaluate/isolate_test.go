package evaluate_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
)

// useCostlyPrefix puts a slow test that leaves residue before tests that leave residue too.
func useCostlyPrefix(tests ...test) func(*fixture) {
	all := []test{prependAction(leaveResidue, newSlowTest(2*time.Second))}
	for _, base := range tests {
		all = append(all, prependAction(leaveResidue, base))
	}
	return useTests(all...)
}

func TestInexactKillIsRepeatedFromTheInitialState(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "kills share a process", ids: "a b c",
			configure: useCostlyPrefix(newCheckingTest("TestA", "a", "b"), newCheckingTest("TestB", "c")),
			expected: `
				script TestSlow TestA(a, b) TestA TestB(c), inexact
				isolate TestA(a, b, control) TestB(c, control)
				control on all: passes
				a is Killed by TestA
				b is Killed by TestA
				c is Killed by TestB`,
		},
		{
			name: "failure that only the residue of repeated tests causes", ids: "a b", isUnordered: true,
			configure: useCostlyPrefix(test{Name: "TestA", Run: func(p *process) {
				p.IsMutated("a")
				p.FailIf(p.IsMutated("b") && p.State["runs"] > 2, "too many runs")
			}}),
			expected: `
				script TestSlow TestA(a, b), inexact
				isolate TestA(b, control)
				b on TestA: passes
				a on all: passes
				b on all: passes
				a is Survived
				b is Survived`,
		},
		{
			name: "crash leaves the later tests to another script", ids: "a b", isUnordered: true,
			configure: useCostlyPrefix(test{Name: "TestA", Run: func(p *process) {
				p.ExitIf(p.IsMutated("a") && p.State["runs"] == 1, testrun.Failed, "fatal error")
				p.FailIf(p.IsMutated("a"), "wrong sum")
			}}, newCheckingTest("TestB", "b")),
			expected: `
				script TestSlow TestA(a) TestA TestB(b), inexact
				isolate TestA(a, control) TestB(b, control)
				isolate TestB(b, control)
				a on TestA: fails
				control on TestA: passes
				control on all: passes
				a is Killed by TestA
				b is Killed by TestB`,
		},
		{
			name: "state that a script cannot restore", ids: "a",
			configure: func(f *fixture) {
				f.Mentions = map[string][]string{"TestA": {testruntest.ForeignState}}
				useCostlyPrefix(newCheckingTest("TestA", "a"))(f)
			},
			expected: `
				script TestSlow TestA(a), inexact
				a on TestA: fails
				control on TestA: passes
				a is Killed by TestA`,
		},
	})
}
