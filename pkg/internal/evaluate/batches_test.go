package evaluate_test

import (
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestSurvivorsAreConfirmedInBatches(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "one pass without residue", otherCount: 6, logsProgress: true,
			configure: useTests(newCoveringTest("TestA", listOthers(6)...)),
			expected: `
				progress 0
				script TestA(other ×6)
				other ×2 on all, stops when slow: passes ×3
				progress 1
				progress 2
				progress 3
				progress 4
				progress 5
				progress 6
				other is Survived ×6`,
		},
		{
			name: "two passes after a test with residue", otherCount: 6,
			configure: useTests(prependAction(leaveResidue, newCoveringTest("TestA", listOthers(6)...))),
			expected: `
				script TestA(other ×6), inexact
				other ×2 on all, stops when slow: passes ×6
				other is Survived ×6`,
		},
		{
			name: "two passes after an example", otherCount: 6,
			configure: useTests(newSlowTest(100*millisecond), markExample(newCoveringTest("Example", listOthers(6)...))),
			expected: `
				other on Example: passes ×6
				other ×2 on all, stops when slow: passes ×6
				other is Survived ×6`,
		},
		{
			name: "alone after four batches that mask it", otherCount: 6,
			configure: useTests(test{Name: "TestA", Run: func(p *process) {
				if len(p.Request.Mutants) < 2 {
					newCoveringTest("TestA", listOthers(6)...).Run(p)
				}
			}}),
			expected: `
				script TestA(other ×6)
				other ×2 on all, stops when slow: passes ×12
				other on all: passes ×6
				other is Survived ×6`,
		},
		{
			name: "before a rebuild for a sensitive test", otherCount: 6,
			configure: useTests(newCoveringTest("TestA", listOthers(6)...), test{Name: "TestAllocations", Run: func(p *process) {
				p.FailIf(slices.ContainsFunc(listOthers(6), p.IsMutated) || p.Request.Binary != testrun.Plain, "too many allocations")
			}}),
			expected: `
				baseline, exclusive
				baseline, plain, exclusive
				baseline ×3
				script TestA(other ×6)
				other ×2 on all, stops when slow: passes ×3
				other on all, plain, edited: fails
				control on all, plain: passes
				other on all, plain, edited: fails ×2
				control on all, plain: passes
				other on all, plain, edited: fails ×2
				control on all, plain: passes
				other on all, plain, edited: fails ×2
				control on all, plain: passes
				other on all, plain, edited: fails ×2
				control on all, plain: passes
				other on all, plain, edited: fails ×2
				control on all, plain: passes
				other on all, plain, edited: fails
				control on all: passes
				other is Killed by TestAllocations ×6
				warnings: 1`,
		},
		{
			name: "alone if the tests build the source", otherCount: 6,
			configure: useTests(prependAction((*process).RunSource, newCoveringTest("TestA", listOthers(6)...))),
			expected: `
				script TestA(other ×6)
				other on all, edited: passes ×6
				other is Survived ×6`,
		},
	})
}

func TestFailedBatchIsReducedToItsCauses(t *testing.T) {
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "bisection where the failed test is costly", ids: "a", otherCount: 11, isUnordered: true,
			configure: useTests(newHiddenLeakTest(11, "a"), newHiddenStateTest()),
			expected: `
				a on all: fails ×2
				a+other on all, stops when slow: fails
				a+other ×3 on all, stops when slow: fails
				control on TestA TestState: passes
				other on all: passes
				other ×2 on all, stops when slow: passes
				other ×4 on all, stops when slow: passes ×2
				script TestA(a, other ×11)
				a is Killed by TestState
				other is Survived ×11`,
		},
		{
			name: "bisection by the mutants that ran in the failed test", ids: "a b", otherCount: 10, isUnordered: true,
			configure: useTests(newCoveringTest("TestA", append(listOthers(10), "a", "b")...), newPartnerTest("a")),
			expected: `
				script TestA(a, b, other ×10) TestA TestB(a)
				a+b+other ×2 on all, stops when slow: fails
				b+other ×2 on all, stops when slow: passes
				a on all: passes
				other ×4 on all, stops when slow: passes ×2
				a is Survived
				b is Survived
				other is Survived ×10`,
		},
		{
			name: "failed test by itself", ids: "a", otherCount: 17,
			configure: useTests(newBatchOnlyTest(17, "a"), newSlowTest(100*millisecond)),
			expected: `
				script TestA(a, other ×17)
				a+other ×5 on all, stops when slow: fails
				control on TestA: passes
				a+other ×5 on TestA, stops when slow: fails
				other ×3 on TestA, stops when slow: passes
				a+other ×4 on TestA, stops when slow: fails
				other ×4 on TestA, stops when slow: passes
				a on TestA, stops when slow: fails
				a on all: fails
				control on TestA: passes
				a on all: fails
				other ×5 on TestA, stops when slow: passes
				other ×5 on all, stops when slow: passes
				other ×6 on all, stops when slow: passes ×2
				a is Killed by TestA
				other is Survived ×17`,
		},
		{
			name: "failed test that passes by itself", ids: "a", otherCount: 11, isUnordered: true,
			configure: useTests(newHiddenLeakTest(11, "a"), newSlowTest(100*millisecond), newHiddenStateTest()),
			expected: `
				a on TestState: passes
				a on all: fails ×2
				a+other on TestState, stops when slow: passes
				a+other on all, stops when slow: fails
				a+other ×3 on TestState, stops when slow: passes
				a+other ×3 on all, stops when slow: fails
				control on TestA TestSlow TestState: passes
				control on TestState: passes ×2
				other on all: passes
				other ×2 on all, stops when slow: passes
				other ×4 on all, stops when slow: passes ×2
				script TestA(a, other ×11)
				a is Killed by TestState
				other is Survived ×11`,
		},
		{
			name: "failed test that needs an earlier test", ids: "a", otherCount: 5, isUnordered: true,
			configure: useTests(prependAction(leaveResidue, newSlowTest(100*millisecond)), prependAction(requireResidue, newBatchOnlyTest(5, "a"))),
			expected: `
				a on all: fails ×2
				a+other on all, stops when slow: fails
				control on TestA: fails ×2
				control on TestSlow TestA: passes
				other on all: passes
				other ×2 on all, stops when slow: passes ×2
				script TestSlow TestA(a, other ×5)
				a is Killed by TestA
				other is Survived ×5`,
		},
		{
			name: "mutant that fails only with partners", ids: "a", otherCount: 11,
			configure: useTests(newCoveringTest("TestA", append(listOthers(11), "a")...), newSlowTest(100*millisecond), newPartnerTest("a")),
			expected: `
				script TestA(a, other ×11) TestA TestB(a)
				a+other ×3 on all, stops when slow: fails
				control on TestB: passes
				a+other ×3 on TestB, stops when slow: fails
				other ×2 on TestB, stops when slow: passes
				a+other ×2 on TestB, stops when slow: fails
				a on TestB, stops when slow: passes
				other ×3 on TestB, stops when slow: passes
				other ×3 on all, stops when slow: passes
				other ×4 on all, stops when slow: passes ×2
				a on all: passes
				a is Survived
				other is Survived ×11`,
		},
		{
			name: "bisection where the suite is quick", ids: "a", otherCount: 5, isUnordered: true,
			configure: useTests(newBatchOnlyTest(5, "a"), newSlowTest(millisecond)),
			expected: `
				a on all: fails ×2
				a+other on all, stops when slow: fails
				control on TestA: passes
				other on all: passes
				other ×2 on all, stops when slow: passes ×2
				script TestA(a, other ×5)
				a is Killed by TestA
				other is Survived ×5`,
		},
		{
			name: "bisection with a service", ids: "a", otherCount: 5, isUnordered: true,
			configure: useTests(newBatchOnlyTest(5, "a"), prependAction((*process).ConnectToService, newSlowTest(100*millisecond))),
			expected: `
				a on all, serial: fails ×2
				a+other on all, stops when slow, serial: fails ×2
				control on TestA: passes ×2
				other on all, serial: passes
				other ×2 on all, stops when slow, serial: passes ×2
				script TestA(a, other ×5)
				a is Killed by TestA
				other is Survived ×5`,
		},
		{
			name: "every mutant of a batch", otherCount: 6,
			configure: useTests(newBatchOnlyTest(0, listOthers(6)...), newSlowTest(100*millisecond)),
			expected: `
				script TestA(other ×6)
				other ×2 on all, stops when slow: fails
				control on TestA: passes
				other ×2 on TestA, stops when slow: fails
				other on TestA, stops when slow: fails
				other on all: fails
				control on TestA: passes
				other on all: fails
				other on TestA, stops when slow: fails
				other on all: fails
				other ×2 on all, stops when slow: fails
				other ×2 on TestA, stops when slow: fails
				other on TestA, stops when slow: fails
				other on all: fails
				other on TestA, stops when slow: fails
				other on all: fails
				other ×2 on all, stops when slow: fails
				other ×2 on TestA, stops when slow: fails
				other on TestA, stops when slow: fails
				other on all: fails
				other on TestA, stops when slow: fails
				other on all: fails
				control on all: passes
				other is Killed by TestA ×6`,
		},
		{
			name: "failure after the tests", ids: "a", otherCount: 5, isUnordered: true,
			configure: func(f *fixture) {
				f.Teardown = newHiddenStateTest().Run
				f.SetTests(newHiddenLeakTest(5, "a"), newSlowTest(100*millisecond))
			},
			expected: `
				a on all: fails ×2
				a+other on all, stops when slow: fails
				control on all: passes
				other on all: passes
				other ×2 on all, stops when slow: passes ×2
				script TestA(a, other ×5)
				a is Killed
				other is Survived ×5`,
		},
	})
}

// newHiddenLeakTest returns a test that covers otherCount mutants, and leaves state that no script observes under id.
func newHiddenLeakTest(otherCount int, id string) test {
	return prependAction(func(p *process) {
		if p.IsMutated(id) {
			p.OpaqueState["count"]++
		}
	}, newCoveringTest("TestA", listOthers(otherCount)...))
}

func newHiddenStateTest() test {
	return test{Name: "TestState", Run: func(p *process) { p.FailIf(p.OpaqueState["count"] != 0, "count has leaked") }}
}

// newBatchOnlyTest returns a test that covers otherCount mutants, and fails under each of ids except in a script.
func newBatchOnlyTest(otherCount int, ids ...string) test {
	return test{Name: "TestA", Run: func(p *process) {
		newCoveringTest("TestA", listOthers(otherCount)...).Run(p)
		p.FailIf(slices.ContainsFunc(ids, p.IsMutated) && p.Request.Script == nil, "wrong sum")
	}}
}

// newPartnerTest returns a test that fails if id is active together with any other mutant.
func newPartnerTest(id string) test {
	return test{Name: "TestB", Run: func(p *process) { p.FailIf(p.IsMutated(id) && len(p.Request.Mutants) > 1, "wrong sum") }}
}

func TestMutantThatSlowsItsTestJoinsNoBatch(t *testing.T) {
	ids := append(listOthers(8), "slow")
	f := newScriptFixture(t, ids...)
	f.SetTests(setTime(50*millisecond, prependAction(func(p *process) {
		if p.IsMutated("slow") {
			p.AddTime(2 * time.Second)
		}
	}, newCoveringTest("TestA", ids...))))
	f.runEvaluation()
	f.expectStatus(report.Survived, ids...)
	countBatchesWith := func(id string) int {
		return f.CountRequests(func(r testrun.Request) bool {
			return len(r.Mutants) > 1 && slices.ContainsFunc(r.Mutants, func(m *testrun.Mutant) bool { return m.ID == id })
		})
	}
	expect.Elements(t, []int{countBatchesWith("slow"), countBatchesWith("other0")}, 0, 2)
}
