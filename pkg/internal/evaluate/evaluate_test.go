package evaluate_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/evaluate"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestEachExitReasonGivesItsStatus(t *testing.T) {
	runInBothModes(t, []string{"fails", "crashes", "hangs", "allocates", "host", "passes"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(newCoveringTest("TestFirst", "passes", "fails"), test{Name: "TestSecond", Run: func(p *process) {
			p.FailIf(p.IsMutated("fails"), "wrong sum")
			p.ExitIf(p.IsMutated("crashes"), testrun.Failed, "fatal error")
			p.ExitIf(p.IsMutated("hangs"), testrun.TimedOut, "")
			p.ExitIf(p.IsMutated("allocates"), testrun.OverMemory, "")
			p.ExitIf(p.IsMutated("host"), testrun.HostFailed, "disk full")
		}})
		f.runEvaluation()
		killedBy := []string{"TestSecond"}
		for id, expected := range map[string]report.Result{
			"fails":     {Status: report.Killed, StatusReason: "wrong sum", KilledBy: killedBy},
			"crashes":   {Status: report.Killed, StatusReason: "fatal error", KilledBy: killedBy},
			"hangs":     {Status: report.Timeout, StatusReason: "the tests hang", KilledBy: killedBy},
			"allocates": {Status: report.Timeout, StatusReason: report.MemoryCapReason, IsOverMemory: true, KilledBy: killedBy},
			"host":      {Status: report.RuntimeError, StatusReason: "disk full"},
		} {
			expect.DeepEqual(t, f.getResult(id), expected)
		}
		f.expectStatus(report.Survived, "passes")
		expect.Elements(t, f.warnings)
		expect.Elements(t, f.report.Profiles[f.Suite.Suite].Order, 0, 1)
	})
}

func TestUndetectedMutantSaysWhatTheTestsLack(t *testing.T) {
	runInBothModes(t, []string{"differs", "equal", "hinted", "unknown", "effects", "differs/branch", "unused", "setup"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.GetMutant("hinted").MissingInput, f.GetMutant("effects").Effects = "no test has `n == limit`", true
		f.Setup = func(p *process) { p.IsMutated("setup") }
		f.SetTests(test{Name: "TestAll", Run: func(p *process) {
			p.IsMutated("differs")
			p.ExecuteSwitch("equal", probe.Covered)
			p.ExecuteSwitch("hinted", probe.Covered)
			p.ExecuteSwitch("effects", probe.Covered)
			p.ExecuteSwitch("unknown", probe.Covered|probe.Unknown)
		}})
		f.runEvaluation()
		newSurvivor := func(cause report.Cause, reason string) report.Result {
			return report.Result{Status: report.Survived, Cause: cause, StatusReason: reason, CoveredBy: []string{"TestAll"}, Extend: "TestAll"}
		}
		for id, expected := range map[string]report.Result{
			"differs":        newSurvivor(report.MissingAssertion, "tests see the change, and nothing checks it"),
			"equal":          newSurvivor(report.MissingInput, "tests cover it, but the value never differs"),
			"hinted":         newSurvivor(report.MissingInput, "no test has `n == limit`"),
			"unknown":        newSurvivor(report.MissingAssertion, "no check depends on it"),
			"setup":          {Status: report.Survived, Cause: report.MissingAssertion, StatusReason: "tests see the change, and nothing checks it"},
			"differs/branch": {Status: report.NoCoverage, Cause: report.NotCovered, StatusReason: "no test covers it", Extend: "TestAll"},
			"unused":         {Status: report.NoCoverage, Cause: report.NotCovered, StatusReason: "no test covers it"},
		} {
			expect.DeepEqual(t, f.getResult(id), expected)
		}
		for id, isInfected := range map[string]bool{"differs": true, "unknown": true, "effects": true, "setup": true, "equal": false, "unused": false} {
			expect.Equal(t, f.countRunsWith(id) > 0, isInfected)
		}
	})
}

func TestSurvivorNamesTheMostFocusedTestThatItInfects(t *testing.T) {
	f := newFixture(t, "a")
	f.SetTests(
		test{Name: "TestEqualValue", Run: func(p *process) { p.ExecuteSwitch("a", probe.Covered) }},
		test{Name: "TestBroad", Run: func(p *process) { p.Enter("helper"); p.IsMutated("a") }},
		newCoveringTest("TestFocused", "a"),
	)
	f.addImporter("example.com/user", newCoveringTest("TestImporter", "a"))
	f.runEvaluation()
	expect.Elements(t, f.getResult("a").CoveredBy, "TestFocused", "TestBroad", "TestImporter", "TestEqualValue")
	expect.Equal(t, f.getResult("a").Extend, "TestFocused")
}

func TestMutantInTestMainFacesTheWholeBinary(t *testing.T) {
	runInBothModes(t, []string{"setup", "teardown", "variable"}, func(_ *testing.T, f *fixture) {
		f.Setup = func(p *process) {
			newLeakingTest("", "limit", "variable").Run(p)
			p.FailIf(p.IsMutated("setup"), "panic in init")
		}
		f.Teardown = func(p *process) { p.FailIf(p.State["open"] != 0, "leak") }
		f.SetTests(newLeakingTest("TestOpen", "open", "teardown"), newStateTest("TestLimit", "limit"))
		f.runEvaluation()
		f.expectKilledBy("setup")
		f.expectKilledBy("teardown")
		f.expectKilledBy("variable", "TestLimit")
	})
}

func TestImporterRunsOnlyMutantsThatNearerSuitesLeaveUndetected(t *testing.T) {
	runInBothModes(t, []string{"own", "near", "suspicious"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(newCheckingTest("TestOwn", "own"), test{Name: "TestHost", Run: func(p *process) {
			p.ExitIf(p.IsMutated("suspicious"), testrun.HostFailed, "disk full")
		}})
		near := f.addImporter("near", newCheckingTest("TestNear", "own", "near", "suspicious"))
		far := f.addImporter("far", newCheckingTest("TestFar", "own", "near"))
		f.runEvaluation()
		f.expectKilledBy("own", "TestOwn")
		f.expectKilledBy("near", "TestNear")
		f.expectKilledBy("suspicious", "TestNear")
		expect.Equal(t, (&fixture{Suite: near}).countRunsWith("own"), 0)
		expect.Equal(t, len(far.Requests), 0)
		expect.Equal(t, len(f.report.Profiles), 2)
		expect.Elements(t, f.phases, "tracing the tests of example.com/m", "tracing the tests of near")
	})
}

func TestSurvivorFacesEveryImporter(t *testing.T) {
	f := newFixture(t, "a", "b")
	for _, name := range testruntest.ListIDs("importer", 5) {
		f.addImporter(name, newCoveringTest("TestUse", "a", "b"))
	}
	f.addImporter("last", newCheckingTest("TestLast", "a"))
	f.runEvaluation()
	f.expectKilledBy("a", "TestLast")
	f.expectStatus(report.Survived, "b")
	expect.Equal(t, len(f.report.Profiles), 7)
}

func TestEachPackageGetsItsOwnSuites(t *testing.T) {
	f := newFixture(t, "own", "imported", "untested")
	for _, id := range []string{"imported", "untested"} {
		f.GetMutant(id).File = &load.File{Package: &load.Package{}, Rel: id + ".go"}
	}
	f.SetTests(newCheckingTest("TestAll", "own", "imported", "untested"))
	f.options.FindSuites = func(m *mutant.Mutant) (*testrun.Suite, []*testrun.Suite) {
		return map[string]*testrun.Suite{"own": f.Suite.Suite}[m.ID], map[string][]*testrun.Suite{"imported": {f.Suite.Suite}}[m.ID]
	}
	f.runEvaluation()
	f.expectStatus(report.Killed, "own", "imported")
	f.expectStatus(report.NoCoverage, "untested")
	expect.Equal(t, f.report.ReusedCount, 0)
}

func TestMutantWithoutASwitchIsRebuiltIfATestEntersItsFunction(t *testing.T) {
	runInBothModes(t, []string{"killed", "survives", "unused", "uncompilable"}, func(t *testing.T, f *fixture) {
		t.Helper()
		for _, m := range f.Mutants {
			m.Rebuild = true
		}
		f.Uncompilable = []string{"uncompilable"}
		f.SetTests(newCoveringTest("TestCover", "survives", "uncompilable"), newCheckingTest("TestCheck", "killed"))
		importer := f.addImporter("importer", newCheckingTest("TestImporter", "uncompilable"))
		for range 2 {
			f.runEvaluation()
			f.expectKilledBy("killed", "TestCheck")
			f.expectStatus(report.Survived, "survives")
			f.expectStatus(report.NoCoverage, "unused")
			expect.DeepEqual(t, f.getResult("uncompilable"), evaluate.NotCompiled)
			expect.Equal(t, f.countRunsWith("unused")+(&fixture{Suite: importer}).countRunsWith("uncompilable"), 0)
		}
	})
}

func TestSensitiveTestKillsOnlyRebuiltMutants(t *testing.T) {
	runInBothModes(t, []string{"allocates", "shared", "harmless", "elsewhere"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(test{Name: "TestAllocs", Run: func(p *process) {
			p.IsMutated("harmless")
			p.FailIf(p.IsMutated("allocates") || p.IsMutated("shared") || p.Request.Binary == testrun.Switched, "1 allocation")
		}}, newCoveringTest("TestCover", "shared", "harmless", "elsewhere"))
		f.runEvaluation()
		f.expectKilledBy("allocates", "TestAllocs")
		f.expectKilledBy("shared", "TestAllocs")
		f.expectStatus(report.Survived, "harmless", "elsewhere")
		expect.Equal(t, f.CountRequests(func(r testrun.Request) bool {
			return r.Binary == testrun.Plain && len(r.Mutants) > 0 && r.Mutants[0].ID == "elsewhere"
		}), 0)
	})
}

func TestSuiteWhoseSwitchesDoNotBuildRebuildsEveryMutant(t *testing.T) {
	runInBothModes(t, []string{"killed", "survives"}, func(_ *testing.T, f *fixture) {
		f.RejectsSwitches = true
		f.SetTests(newCheckingTest("TestCheck", "killed"), newCoveringTest("TestCover", "survives"))
		f.runEvaluation()
		f.expectKilledBy("killed", "TestCheck")
		f.expectStatus(report.Survived, "survives")
	})
}

func TestBaselineErrorsEndTheEvaluation(t *testing.T) {
	f := newFixture(t, "a")
	f.SetTests(test{Name: "TestBroken", Run: func(p *process) { p.FailIf(true, "wrong sum") }})
	expect.ErrorContains(t, f.tryEvaluation(t.Context()), "fail without any mutant (TestBroken)")
	expect.Equal(t, len(f.report.Results), 0)
	f.BuildError = errors.New("undefined: x")
	expect.Equal(t, f.tryEvaluation(t.Context()), f.BuildError)
	expect.Elements(t, f.phases)
}

func TestProgressCountsEachMutantOnce(t *testing.T) {
	runInBothModes(t, []string{"a", "b", "c"}, func(t *testing.T, f *fixture) {
		t.Helper()
		var counts []int
		f.options.Progress = func(done, total int) { counts = append(counts, done); expect.Equal(t, total, 3) }
		f.SetTests(newCheckingTest("TestA", "a"), newCoveringTest("TestB", "b"))
		f.addImporter("importer", newCheckingTest("TestC", "c"))
		f.runEvaluation()
		expect.Elements(t, counts, 0, 1, 2, 3)
	})
}

// Whichever run the context ends in, the results so far are correct and the next evaluation completes them.
func TestCancellationInAnyRunLeavesOnlyCorrectResults(t *testing.T) {
	ids := slices.Concat([]string{"checked", "leaks", "hangs", "example", "rebuilt"}, testruntest.ListIDs("survivor", 6))
	errStopped := errors.New("stopped")
	for name, newModeFixture := range map[string]func(*testing.T, ...string) *fixture{"default": newFixture, "scripts": newScriptFixture} {
		for stopAt, isComplete := 1, false; !isComplete; stopAt++ {
			f := newModeFixture(t, ids...)
			ctx, cancel := context.WithCancelCause(t.Context())
			runCount, example := 0, newCheckingTest("Example", "example")
			f.GetMutant("rebuilt").Rebuild, example.IsExample = true, true
			f.Setup = func(*process) {
				if runCount++; runCount == stopAt {
					cancel(errStopped)
				}
			}
			f.SetTests(newCheckingTest("TestCheck", "checked", "rebuilt"), newLeakingTest("TestLeak", "count", "leaks"), newCoveringTest("TestCover", ids...),
				test{Name: "TestHang", Time: time.Second / 10, Run: func(p *process) { p.ExitIf(p.IsMutated("hangs"), testrun.TimedOut, "") }},
				newStateTest("TestCount", "count"), example)
			err := f.tryEvaluation(ctx)
			if isComplete = runCount < stopAt; !isComplete && !errors.Is(err, errStopped) {
				t.Fatalf("%s, stopped in run %d: the error is %v", name, stopAt, err)
			}
			cancel(nil)
			for m, result := range f.report.Results {
				if result.Status.Detected() != (f.RunReference(m.ID) != testrun.Passed) {
					t.Errorf("%s, stopped in run %d: mutant %s is %s", name, stopAt, m.ID, result.Status)
				}
			}
			f.runEvaluation()
			f.expectReferenceStatuses()
		}
	}
}

func TestCPUTimeIsChargedToEachStatus(t *testing.T) {
	runInBothModes(t, []string{"killed", "hangs", "survives"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(test{Name: "TestSlow", Time: 200 * time.Millisecond, Run: func(p *process) {
			p.IsMutated("survives")
			p.FailIf(p.IsMutated("killed"), "")
			p.ExitIf(p.IsMutated("hangs"), testrun.TimedOut, "")
		}})
		f.runEvaluation()
		// One run of the test uses 100 ms of CPU time.
		for _, milliseconds := range []int64{f.report.Timing.Kills, f.report.Timing.Hangs, f.report.Timing.Survivors} {
			if milliseconds < 100 || milliseconds > 1000 {
				t.Errorf("timing %+v, expected 100 to 1000 ms for each status", f.report.Timing)
			}
		}
	})
}
