package evaluate_test

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

// useEdit evaluates the tests, and then replaces one with edited. The scenario logs only the second evaluation.
func useEdit(edited test, tests ...test) func(*fixture) {
	return func(f *fixture) {
		f.SetTests(tests...)
		expect.NoError(f.t, f.tryEvaluation(f.t.Context()))
		f.Code[edited.Name] = "edited"
		editedTests := append([]test{}, tests...)
		if index := f.FindTest(edited.Name); index >= 0 {
			editedTests[index] = edited
		}
		f.SetTests(editedTests...)
	}
}

func TestEarlierKillIsRepeatedWithJustTheChangedTests(t *testing.T) {
	first, slow, killer := test{Name: "TestFirst"}, newSlowTest(50*millisecond), newCheckingTest("TestA", "a")
	masking := newMaskingTests("a")
	runScenarios(t, newFixture, []scenario{
		{
			name: "edit of an earlier test", ids: "a", configure: useEdit(first, first, slow, killer),
			expected: `
				a on TestFirst TestA: fails
				control on TestFirst TestA: passes
				a on all: fails
				control on all: passes
				a is Killed by TestA`,
		},
		{
			name: "edit that masks the mutant", ids: "a", configure: useEdit(masking[0], test{Name: masking[0].Name}, slow, masking[1]),
			expected: `
				a on ` + masking[0].Name + " " + masking[1].Name + `: passes
				a on all: passes
				a is Survived`,
		},
		{
			name: "edit of the killer", ids: "a", configure: useEdit(newCoveringTest("TestA", "a"), first, slow, killer),
			expected: `
				a on all: passes
				a is Survived`,
		},
		{
			name: "edit outside the tests", ids: "a",
			configure: useEdit(test{Name: "helper"}, test{Name: "TestFirst", Run: func(p *process) { p.Enter("helper") }}, slow, killer),
			expected: `
				a on all: fails
				control on all: passes
				a is Killed by TestA`,
		},
	})
}

func TestEarlierSurvivorFacesJustTheTestsThatCouldGoDifferently(t *testing.T) {
	covering, slow := newCoveringTest("TestA", "a"), newSlowTest(50*millisecond)
	runScenarios(t, newScriptFixture, []scenario{
		{
			name: "edit of an infected test", ids: "a", configure: useEdit(covering, covering, slow),
			expected: `
				script TestA(a)
				a on TestA: passes
				a is Survived`,
		},
		{
			name: "edit after which the mutant leaves residue", ids: "a",
			configure: useEdit(newLeakingTest("TestA", "count", "a"), covering, setTime(50*millisecond, newStateTest("TestState", "count"))),
			expected: `
				script TestA(a)
				a on all: fails
				control on TestA TestState: passes
				a on all: fails
				a is Killed by TestState`,
		},
		{
			name: "edit after which the test leaves residue", ids: "a", configure: useEdit(prependAction(leaveResidue, covering), covering, slow),
			expected: `
				script TestA(a), inexact
				a on all: passes
				a is Survived`,
		},
		{
			name: "edit that checks unobserved state", ids: "a",
			configure: useEdit(test{Name: "TestLast", Run: func(p *process) { p.FailIf(p.OpaqueState["level"] != 0, "the level has leaked") }},
				test{Name: "TestA", Run: func(p *process) {
					if p.IsMutated("a") {
						p.OpaqueState["level"]++
					}
				}}, slow, test{Name: "TestLast"}),
			expected: `
				a on TestA TestLast: fails
				a on all: fails
				control on TestLast: passes
				a on TestLast: passes
				control on TestA TestSlow TestLast: passes
				a on all: fails
				a is Killed by TestLast`,
		},
	})
}
