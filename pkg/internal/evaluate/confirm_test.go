package evaluate_test

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestTestThatTurnsFlakyAfterTheBaselineKillsNothing(t *testing.T) {
	for name, period := range map[string]int{"always": 1, "every second run": 2, "every third run": 3} {
		t.Run(name, func(t *testing.T) {
			f, runCount := newFixture(t, "shared", "checked", "only"), 0
			f.SetTests(test{Name: "TestFlaky", Run: func(p *process) {
				p.IsMutated("shared")
				p.IsMutated("only")
				if !p.Request.IsBaseline {
					runCount++
					p.FailIf((runCount-1)%period == 0, "unlucky")
				}
			}}, newCheckingTest("TestCheck", "checked"), newCoveringTest("TestCover", "shared"))
			f.runEvaluation()
			f.expectKilledBy("checked", "TestCheck")
			f.expectStatus(report.Survived, "shared")
			expect.DeepEqual(t, f.getResult("only"), report.Result{Status: report.RuntimeError, StatusReason: "only a flaky test covers it"})
			f.expectWarning("TestFlaky is flaky")
			expect.Equal(t, f.Cache.LoadProfile(), nil)
		})
	}
}

func TestFailureThatNeverRepeatsIsNoKill(t *testing.T) {
	runInBothModes(t, []string{"a"}, func(_ *testing.T, f *fixture) {
		hasFailed := false
		f.SetTests(test{Name: "TestRare", Run: func(p *process) {
			fails := p.IsMutated("a") && !hasFailed
			hasFailed = hasFailed || fails
			p.FailIf(fails, "unlucky")
		}})
		f.runEvaluation()
		f.expectStatus(report.Survived, "a")
		if !f.options.AlwaysScripts {
			f.expectWarning("example.com/m (TestRare) failed once under mutant a and never again")
		}
	})
}

func TestMutantThatFailsSomeRunsIsKilled(t *testing.T) {
	f, runCount := newFixture(t, "unsorted"), 0
	f.SetTests(test{Name: "TestOrder", Run: func(p *process) {
		if p.IsMutated("unsorted") {
			runCount++
			p.FailIf(runCount%4 == 1, "wrong order")
		}
	}})
	f.runEvaluation()
	f.expectKilledBy("unsorted", "TestOrder")
	expect.Elements(t, f.warnings)
}

func TestFailureBeforeTheMutantRunsIsNoKill(t *testing.T) {
	ids := testruntest.ListIDs("checked", 5)
	f, hasFailed := newFixture(t, append(ids, "late")...), false
	f.SetTests(test{Name: "TestEarly", Run: func(p *process) {
		newCheckingTest("TestEarly", ids...).Run(p)
		fails := !hasFailed && len(p.Request.Mutants) == 1 && p.Request.Mutants[0].ID == "late"
		hasFailed = hasFailed || fails
		p.FailIf(fails, "unlucky")
	}}, newCoveringTest("TestLate", "late"))
	f.runEvaluation()
	f.expectStatus(report.Survived, "late")
	f.expectWarning("TestEarly is flaky")
	for _, id := range ids {
		expect.Elements(t, f.getResult(id).KilledBy)
	}
}

func TestFailuresOfAReliableTestAreNotAllRepeated(t *testing.T) {
	ids := testruntest.ListIDs("checked", 30)
	f := newFixture(t, ids...)
	f.SetTests(newCheckingTest("TestCheck", ids...))
	f.runEvaluation()
	f.expectStatus(report.Killed, ids...)
	expect.Equal(t, len(f.Requests) < 2*len(ids), true)
}

func TestBrokenEnvironmentMakesMutantsSuspiciousAndIsNotCached(t *testing.T) {
	runInBothModes(t, []string{"a", "b"}, func(t *testing.T, f *fixture) {
		t.Helper()
		isBroken := true
		f.Teardown = func(p *process) { p.FailIf(isBroken && !p.Request.IsBaseline, "the licence has expired") }
		f.SetTests(newCoveringTest("TestCover", "a", "b"))
		f.runEvaluation()
		for _, id := range []string{"a", "b"} {
			expect.DeepEqual(t, f.getResult(id), report.Result{Status: report.RuntimeError, StatusReason: "the tests also fail without the mutant:\nthe licence has expired"})
		}
		isBroken = false
		f.runEvaluation()
		f.expectStatus(report.Survived, "a", "b")
	})
}

func TestCollisionAfterTheBaselineMakesTheSuiteSerial(t *testing.T) {
	for name, c := range map[string]struct {
		output string
		listen bool
	}{"by its output": {"address already in use", false}, "by its effects": {"wrong reply", true}} {
		t.Run(name, func(t *testing.T) {
			f, port := newFixture(t, "survives", "checked"), ""
			f.SetTests(test{Name: "TestServer", Run: func(p *process) {
				if port += "1"; c.listen {
					p.LogEvent(probe.Listen, port, trace.Ignored)
				}
				p.IsMutated("survives")
				p.FailIf(!p.Request.IsBaseline && p.Request.Mode == testrun.Concurrent, c.output)
			}}, newCheckingTest("TestCheck", "checked"))
			f.runEvaluation()
			f.expectStatus(report.Survived, "survives")
			f.expectKilledBy("checked", "TestCheck")
			f.expectWarning("fail beside another run and pass alone")
			expect.Equal(t, f.report.Profiles[f.Suite.Suite].IsSerial, true)
		})
	}
}

func TestNoRunOfASerialSuiteIsConcurrent(t *testing.T) {
	runInBothModes(t, []string{"checked", "survives"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.IsSerial = true
		f.SetTests(newCheckingTest("TestCheck", "checked"), newCoveringTest("TestCover", "survives"))
		f.runEvaluation()
		expect.Equal(t, f.CountRequests(func(r testrun.Request) bool { return r.Mode == testrun.Concurrent }), 0)
	})
}

func TestWriteThatOnlyTheSandboxDeniesIsNoKill(t *testing.T) {
	runInBothModes(t, []string{"default path", "checked", "after residue"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(test{Name: "TestExport", Run: func(p *process) {
			p.FailIf(p.IsMutated("default path") && !p.WriteOutside("/srv/export.csv"), "permission denied")
		}}, test{Name: "TestLog", Run: func(p *process) {
			p.State["count"]++
			p.WriteOutside("/var/log/app")
			p.FailIf(p.IsMutated("checked"), "wrong sum")
			p.FailIf(p.IsMutated("after residue") && !p.WriteOutside("/srv/other.csv"), "permission denied")
		}})
		f.runEvaluation()
		f.expectStatus(report.RuntimeError, "default path", "after residue")
		expect.Contains(t, f.getResult("default path").StatusReason, "the sandbox denied a write to /srv/export.csv")
		f.expectKilledBy("checked", "TestLog")
	})
}
