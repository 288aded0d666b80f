package evaluate_test

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestAllKillsListsEveryFailingAndCoveringTest(t *testing.T) {
	runInBothModes(t, []string{"a", "survives", "rebuilt"}, func(t *testing.T, f *fixture) {
		t.Helper()
		example := newCheckingTest("ExampleD", "a", "rebuilt")
		example.IsExample, f.GetMutant("rebuilt").Rebuild = true, true
		f.SetTests(newCheckingTest("TestA", "a", "rebuilt"), newCoveringTest("TestB", "a", "survives", "rebuilt"), newCheckingTest("TestC", "a"), example)
		f.addImporter("importer", newCheckingTest("TestImporter", "a"))
		f.runEvaluation()
		expect.Equal(t, len(f.getResult("a").KilledBy), 1)

		f.options.AllKills = true
		f.runEvaluation()
		f.expectKilledBy("a", "ExampleD", "TestA", "TestC", "TestImporter")
		f.expectKilledBy("rebuilt", "ExampleD", "TestA")
		expect.Equal(t, len(f.getResult("a").CoveredBy), 5)
		f.expectStatus(report.Survived, "survives")
		expect.Equal(t, f.countRunsWith("survives"), 0)
	})
}

func TestAllKillsGoesOnAfterACrash(t *testing.T) {
	for name, isExample := range map[string]bool{"tests": false, "examples": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "a")
			f.options.AllKills = true
			tests := []test{
				newCoveringTest("A", "a"), {Name: "B", Run: func(p *process) { p.ExitIf(p.IsMutated("a"), testrun.Failed, "fatal error") }},
				newCheckingTest("C", "a"), newCoveringTest("D", "a"),
			}
			for index := range tests {
				tests[index].IsExample = isExample
			}
			f.SetTests(tests...)
			f.runEvaluation()
			f.expectKilledBy("a", "B", "C")
		})
	}
}

func TestAllKillsAttributesAFailureOutsideTests(t *testing.T) {
	f := newFixture(t, "setup", "teardown", "variable")
	f.options.AllKills = true
	f.Setup = func(p *process) {
		newLeakingTest("", "limit", "variable").Run(p)
		p.FailIf(p.IsMutated("setup"), "panic in init")
	}
	f.Teardown = newCheckingTest("TestMain", "teardown").Run
	f.SetTests(newStateTest("TestA", "limit"), test{Name: "TestB"}, newStateTest("TestC", "limit"))
	f.runEvaluation()
	f.expectKilledBy("setup", "TestA", "TestB", "TestC")
	f.expectKilledBy("variable", "TestA", "TestC")
	f.expectKilledBy("teardown")
}

func TestAllKillsLeavesOutATestThatFailsWithoutTheMutantWhenRunAlone(t *testing.T) {
	f := newFixture(t, "a")
	f.options.AllKills = true
	f.SetTests(test{Name: "TestPrepare", Run: func(p *process) { p.State["ready"] = 1 }}, newCheckingTest("TestCheck", "a"),
		test{Name: "Example", IsExample: true, Run: func(p *process) { p.IsMutated("a"); p.FailIf(p.State["ready"] == 0, "not ready") }})
	f.runEvaluation()
	f.expectKilledBy("a", "TestCheck")
}

func TestAllKillsCountsAFailureOnlyIfTheTestLaterPassesInThatProcess(t *testing.T) {
	f := newScriptFixture(t, "a", "poisons", "b", "c", "crashes", "d")
	f.options.AllKills = true
	f.SetTests(newCheckingTest("TestAll", "a", "poisons", "b", "c", "crashes", "d"), test{Name: "TestSome", Run: func(p *process) {
		p.FailIf(p.OpaqueState["poison"] > 0, "an earlier mutant has left residue")
		if p.IsMutated("poisons") {
			p.OpaqueState["poison"]++
		}
		p.FailIf(p.IsMutated("a"), "a")
		p.IsMutated("b")
		p.IsMutated("c")
		p.ExitIf(p.IsMutated("crashes"), testrun.Failed, "fatal error")
		p.FailIf(p.IsMutated("d"), "d")
	}})
	f.runEvaluation()
	for _, id := range []string{"a", "crashes", "d"} {
		f.expectKilledBy(id, "TestAll", "TestSome")
	}
	for _, id := range []string{"poisons", "b", "c"} {
		f.expectKilledBy(id, "TestAll")
	}
}
