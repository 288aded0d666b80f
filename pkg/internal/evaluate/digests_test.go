package evaluate_test

import (
	"slices"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestUnchangedProjectIsEvaluatedWithoutARun(t *testing.T) {
	runInBothModes(t, []string{"checked", "survives", "unused"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(newCheckingTest("TestCheck", "checked"), newCoveringTest("TestCover", "survives"))
		f.runEvaluation()
		cold := f.report
		f.runEvaluation()
		expect.DeepEqual(t, f.report.Results, cold.Results)
		expect.Elements(t, []int{cold.ReusedCount, f.report.ReusedCount, len(f.Requests), len(f.phases)}, 0, 3, 0, 0)
	})
}

func TestEditInvalidatesOnlyTheResultsThatDependOnIt(t *testing.T) {
	for edited, expected := range map[string]struct{ runsKill, runsSurvivor bool }{
		"unrelated":      {false, false},
		"init":           {true, true},
		"testdata/input": {true, true},
		"TestResidue":    {true, true},
		"TestInfected":   {true, true},
		"TestCheck":      {true, true},
		"TestLater":      {false, true},
		"errorPath":      {true, false},
		"fallback":       {false, true},
	} {
		t.Run(edited, func(t *testing.T) {
			runInBothModes(t, []string{"checked", "survives"}, func(t *testing.T, f *fixture) {
				t.Helper()
				f.Setup = func(p *process) { p.Enter("init"); p.ReadFile("testdata/input") }
				f.SetTests(test{Name: "TestResidue", Run: leaveResidue}, newCoveringTest("TestInfected", "checked"), test{Name: "TestCheck", Run: func(p *process) {
					if p.IsMutated("survives") {
						p.Enter("fallback")
					}
					if p.IsMutated("checked") {
						p.Enter("errorPath")
						p.FailIf(true, "wrong sum")
					}
				}}, test{Name: "TestLater"})
				f.runEvaluation()
				f.Code[edited] = "edited"
				f.runEvaluation()
				f.expectKilledBy("checked", "TestCheck")
				f.expectStatus(report.Survived, "survives")
				expect.Elements(t, []bool{f.countRunsWith("checked") > 0, f.countRunsWith("survives") > 0}, expected.runsKill, expected.runsSurvivor)
			})
		})
	}
}

func TestResultsFollowTheOrderOfTheTests(t *testing.T) {
	tests := newMaskingTests("a")
	masks, checks, covers := tests[0], tests[1], newCoveringTest("TestCover", "a")
	for name, c := range map[string]struct {
		before, after []test
		expected      report.Status
	}{
		"masking test moved up":   {[]test{checks, masks}, []test{masks, checks}, report.Survived},
		"masking test moved down": {[]test{masks, checks}, []test{checks, masks}, report.Killed},
		"masking test inserted":   {[]test{checks}, []test{masks, checks}, report.Survived},
		"masking test deleted":    {[]test{masks, checks}, []test{checks}, report.Killed},
		"killing test deleted":    {[]test{checks, covers}, []test{covers}, report.Survived},
		"killing test appended":   {[]test{covers}, []test{covers, checks}, report.Killed},
	} {
		t.Run(name, func(t *testing.T) {
			runInBothModes(t, []string{"a"}, func(t *testing.T, f *fixture) {
				t.Helper()
				f.SetTests(c.before...)
				f.runEvaluation()
				expect.Equal(t, f.getResult("a").Status == c.expected, false)
				f.SetTests(c.after...)
				f.runEvaluation()
				f.expectStatus(c.expected, "a")
			})
		})
	}
}

func TestOnlyAKillByTheWholeBinaryDependsOnTestsThatLeaveNoResidue(t *testing.T) {
	for _, isParallel := range []bool{false, true} {
		runInBothModes(t, []string{"a"}, func(t *testing.T, f *fixture) {
			t.Helper()
			tests := []test{{Name: "TestOther"}, newCheckingTest("TestCheck", "a")}
			if isParallel { // A later parallel test runs beside the killer.
				tests[0].IsParallel, tests[1].IsParallel = true, true
				slices.Reverse(tests)
			}
			f.SetTests(tests...)
			f.runEvaluation()
			f.Code["TestOther"] = "edited"
			f.runEvaluation()
			f.expectKilledBy("a", "TestCheck")
			expect.Elements(t, []bool{f.report.ReusedCount == 1, f.countRunsWith("a") == 0}, f.options.AlwaysScripts, f.options.AlwaysScripts)
			f.runEvaluation()
			expect.Equal(t, len(f.Requests), 0)
		})
	}
}

func TestKillInAProcessDoesNotDependOnTheTestsThatOnlyRanBeforeIt(t *testing.T) {
	f := newScriptFixture(t, "a")
	f.SetTests(test{Name: "TestOther"}, setTime(50*millisecond, newCheckingTest("TestCheck", "a")))
	f.runEvaluation()
	f.Code["TestOther"] = "edited"
	f.runEvaluation()
	f.expectKilledBy("a", "TestCheck")
	expect.Equal(t, f.countRunsWith("a"), 0)
}

func TestCachedKillIsDroppedOnceAnEarlierTestLeavesResidue(t *testing.T) {
	f := newScriptFixture(t, "a")
	tests := newMaskingTests("a")
	f.SetTests(test{Name: tests[0].Name}, tests[1])
	f.runEvaluation()
	f.expectStatus(report.Killed, "a")
	f.Code[tests[0].Name] = "edited"
	f.SetTests(tests...)
	f.runEvaluation()
	f.expectStatus(report.Survived, "a")
}

func TestResultOfARebuildOrASourceEditDependsOnAllCode(t *testing.T) {
	for name, configure := range map[string]func(*fixture){
		"rebuild":     func(f *fixture) { f.GetMutant("m0").Rebuild = true },
		"source edit": func(f *fixture) { f.Setup = func(p *process) { p.IsSourceEdited("m0") } },
	} {
		t.Run(name, func(t *testing.T) {
			runInBothModes(t, testruntest.ListIDs("m", 20), func(t *testing.T, f *fixture) {
				t.Helper()
				configure(f)
				f.SetTests(newCoveringTest("TestCover", "m0"))
				f.runEvaluation()
				f.runEvaluation()
				expect.Equal(t, len(f.Requests), 0)
				f.Code["unrelated"] = "edited"
				f.runEvaluation()
				expect.Equal(t, f.report.ReusedCount, 0)
			})
		})
	}
}

func TestScriptsRepeatOnlyTheTestsWhoseResultMayHaveChanged(t *testing.T) {
	f := newScriptFixture(t, "checked", "survives")
	f.SetTests(newCoveringTest("TestEdited", "checked", "survives"), newCoveringTest("TestUnchanged", "checked", "survives"), newCheckingTest("TestCheck", "checked"))
	f.runEvaluation()
	f.Code["TestEdited"] = "edited"
	f.runEvaluation()
	attempts := map[string][]string{}
	f.CountRequests(func(r testrun.Request) bool {
		for _, step := range r.Script {
			for _, m := range step.Mutants {
				attempts[m.ID] = append(attempts[m.ID], f.Tests[step.Test].Name)
			}
		}
		return false
	})
	expect.DeepEqual(t, attempts, map[string][]string{"checked": {"TestEdited", "TestUnchanged", "TestCheck"}, "survives": {"TestEdited"}})
}

func TestResultOfABatchDependsOnFunctionsThatOnlyItsMutantsEnter(t *testing.T) {
	ids := listOthers(6)
	f := newScriptFixture(t, ids...)
	f.SetTests(test{Name: "TestA", Run: func(p *process) {
		for _, id := range ids {
			if p.IsMutated(id) {
				p.Enter("fallback")
				p.FailIf(f.Code["fallback"] != "", "the fallback is wrong")
			}
		}
	}})
	f.runEvaluation()
	f.expectStatus(report.Survived, ids...)
	f.Code["fallback"] = "edited"
	f.runEvaluation()
	f.expectStatus(report.Killed, ids...)
}
