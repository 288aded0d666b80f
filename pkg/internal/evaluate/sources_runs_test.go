package evaluate_test

import (
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
)

func TestEditsShareARunOnlyIfThereAreEightAndNoTestRunsThem(t *testing.T) {
	runScenarios(t, newFixture, []scenario{
		{
			name: "seven edits", otherCount: 7,
			configure: useTests(test{Name: "TestLint", Run: func(p *process) {
				p.ReadFile(testruntest.SourceFile)
			}}),
			expected: `
				other on all, edited: passes ×7
				other is NoCoverage ×7`,
		},
		{
			name: "eight edits", otherCount: 8,
			configure: useTests(test{Name: "TestLint", Run: func(p *process) {
				p.ReadFile(testruntest.SourceFile)
			}}),
			expected: `
				other ×8 on all, poisoned: passes
				other ×8 on all, edited: passes
				other is NoCoverage ×8`,
		},
		{
			name: "one of nine edits fails", ids: "a", otherCount: 8, isUnordered: true,
			configure: useTests(test{Name: "TestLint", Run: func(p *process) {
				p.ReadFile(testruntest.SourceFile)
				p.FailIf(p.IsSourceEdited("a"), "wrong text")
			}}),
			expected: `
				a on all, edited: fails ×2
				a+other on all, edited: fails
				a+other ×2 on all, edited: fails
				a+other ×4 on all, edited: fails
				a+other ×8 on all, edited: fails
				a+other ×8 on all, poisoned: passes
				control on TestLint: passes
				other on all, edited: passes ×2
				other ×2 on all, edited: passes
				other ×4 on all, edited: passes
				a is Killed by TestLint
				other is NoCoverage ×8`,
		},
		{
			name: "infected mutants run with their switch first", otherCount: 8,
			configure: useTests(newCoveringTest("TestA", listOthers(8)...), test{Name: "TestLint", Run: func(p *process) {
				p.ReadFile(testruntest.SourceFile)
			}}),
			expected: `
				other ×8 on all, poisoned: passes
				other on all: passes ×8
				other ×8 on all, edited: passes
				other is Survived ×8`,
		},
		{
			name: "program that a test runs", otherCount: 8,
			configure: useTests(prependAction((*process).RunSource, newSlowTest(millisecond))),
			expected: `
				other ×8 on all, poisoned: fails
				other on all, edited: passes ×8
				other is Survived ×8`,
		},
		{
			name: "suite that uses a service", otherCount: 8,
			configure: useTests(prependAction((*process).ConnectToService, test{Name: "TestLint", Run: func(p *process) {
				p.ReadFile(testruntest.SourceFile)
			}})),
			expected: `
				other on all, edited, serial: passes ×8
				other is NoCoverage ×8`,
		},
		{
			name: "plain binary", otherCount: 8,
			configure: func(f *fixture) {
				f.RejectsSwitches = true
				f.SetTests(test{Name: "TestLint", Run: func(p *process) {
					p.ReadFile(testruntest.SourceFile)
				}})
			},
			expected: `
				other on all, plain, edited: passes ×8
				other is Survived ×8`,
		},
	})
}
