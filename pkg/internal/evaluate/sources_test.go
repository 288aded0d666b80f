package evaluate_test

import (
	"slices"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestTestThatReadsTheSourceSeesEveryEdit(t *testing.T) {
	for name, ids := range map[string][]string{"few": testruntest.ListIDs("m", 4), "many": testruntest.ListIDs("m", 64)} {
		t.Run(name, func(t *testing.T) {
			runInBothModes(t, ids, func(t *testing.T, f *fixture) {
				t.Helper()
				f.SetTests(newCoveringTest("TestCover", "m0", "m1"), test{Name: "TestLint", Run: func(p *process) {
					p.FailIf(p.IsSourceEdited("m1") || p.IsSourceEdited("m2"), "banned call")
				}})
				f.runEvaluation()
				f.expectKilledBy("m1", "TestLint")
				f.expectKilledBy("m2", "TestLint")
				f.expectStatus(report.Survived, "m0")
				f.expectStatus(report.NoCoverage, ids[3:]...)
				if name == "many" {
					expect.Equal(t, len(f.Requests) < len(ids)/2, true)
				}
			})
		})
	}
}

func TestEditsOfAProgramThatATestRunsNeverShareARun(t *testing.T) {
	ids := testruntest.ListIDs("m", 20)
	runInBothModes(t, ids, func(t *testing.T, f *fixture) {
		t.Helper()
		f.IsUnlinked = true
		f.SetTests(test{Name: "TestCommand", Run: func(p *process) {
			p.RunSource()
			// Any other edit makes the program return before it gets to m0.
			p.FailIf(!slices.ContainsFunc(ids[1:], p.IsSourceEdited) && p.IsSourceEdited("m0"), "wrong output")
		}})
		f.runEvaluation()
		f.expectKilledBy("m0", "TestCommand")
		expect.DeepEqual(t, f.getResult("m1"), report.Result{
			Status: report.Survived, Cause: report.NotCovered, StatusReason: "only a test that builds the source could cover it, and that passes",
		})
	})
}

func TestLinkedMutantAlsoFacesTheProgramThatATestBuilds(t *testing.T) {
	ids := testruntest.ListIDs("m", 12)
	runInBothModes(t, ids, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(newCoveringTest("TestCover", ids...), test{Name: "TestCommand", Run: func(p *process) {
			p.RunSource()
			p.FailIf(p.IsSourceEdited("m5"), "wrong output")
		}})
		f.runEvaluation()
		f.expectReferenceStatuses()
		expect.Equal(t, f.CountRequests(func(r testrun.Request) bool { return len(r.SourceEdits) > 1 && !r.PoisonsSources }), 0)
	})
}
