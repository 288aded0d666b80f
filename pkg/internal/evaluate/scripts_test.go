package evaluate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

// largeCount is more mutants than an evaluation would give one process each.
const largeCount = 400

func isScript(r testrun.Request) bool { return r.Script != nil && !r.IsBaseline }

func TestLargeEvaluationKillsManyMutantsInEachProcess(t *testing.T) {
	ids := testruntest.ListIDs("checked", largeCount)
	f := newFixture(t, ids...)
	var tests []test
	for chunk := range slices.Chunk(ids, 10) {
		tests = append(tests, newCheckingTest("Test"+chunk[0], chunk...))
	}
	f.SetTests(tests...)
	f.runEvaluation()
	for index, id := range ids {
		f.expectKilledBy(id, tests[index/10].Name)
	}
	expect.Equal(t, len(f.Requests) < len(ids)/10, true)
}

func TestSlowSuiteUsesScriptsEvenForFewMutants(t *testing.T) {
	for duration, expected := range map[time.Duration]bool{time.Millisecond: false, time.Hour: true} {
		f := newFixture(t, "a")
		f.SetTests(test{Name: "TestSlow", Time: duration}, newCheckingTest("TestCheck", "a"))
		f.runEvaluation()
		f.expectKilledBy("a", "TestCheck")
		expect.Equal(t, f.CountRequests(isScript) > 0, expected)
	}
}

// newMaskingTests returns a slow test that enables an option, and a later one that enables it again unless a mutant is active, and checks it.
func newMaskingTests(ids ...string) []test {
	return []test{
		{Name: "TestEarlier", Time: 20 * time.Millisecond, Run: func(p *process) { p.State["option"] = 1 }},
		{Name: "TestEnable", Run: func(p *process) {
			if !slices.ContainsFunc(ids, p.IsMutated) {
				p.State["option"] = 1
			}
			p.FailIf(p.State["option"] != 1, "the option is off")
		}},
	}
}

func TestMutantMaskedByAnEarlierTestSurvives(t *testing.T) {
	runInBothModes(t, []string{"a"}, func(_ *testing.T, f *fixture) {
		f.SetTests(newMaskingTests("a")...)
		f.runEvaluation()
		f.expectStatus(report.Survived, "a")
	})
}

// newHiddenMaskingTests returns a slow test that scripts leave out, and a later one that fails under the mutants only without it.
func newHiddenMaskingTests(ids ...string) []test {
	return []test{
		{Name: "TestEarlier", Time: 20 * time.Millisecond, Run: func(p *process) { p.OpaqueState["option"] = 1 }},
		{Name: "TestDefault", Run: func(p *process) {
			p.FailIf(slices.ContainsFunc(ids, p.IsMutated) && p.OpaqueState["option"] == 0, "wrong default")
		}},
	}
}

func TestScriptThatDisagreesWithSourceOrderIsDiscarded(t *testing.T) {
	masked := testruntest.ListIDs("masked", 10)
	f := newFixture(t, slices.Concat(masked, testruntest.ListIDs("unused", largeCount))...)
	f.SetTests(newHiddenMaskingTests(masked...)...)
	for range 2 {
		f.runEvaluation()
		f.expectStatus(report.Survived, masked...)
	}
}

func TestMutantThatMasksItselfThroughAnEarlierTestSurvives(t *testing.T) {
	// The mutant changes the format for the writer and the reader alike.
	runInBothModes(t, []string{"format"}, func(_ *testing.T, f *fixture) {
		getFormat := func(p *process) int { return map[bool]int{false: 1, true: 2}[p.IsMutated("format")] }
		f.SetTests(
			test{Name: "TestWrite", Time: time.Second / 10, Run: func(p *process) { p.State["file"] = getFormat(p) }},
			test{Name: "TestRead", Run: func(p *process) {
				format := getFormat(p)
				p.FailIf(p.State["file"] != 0 && p.State["file"] != format, "wrong format")
			}},
		)
		f.runEvaluation()
		f.expectStatus(report.Survived, "format")
	})
}

func TestTestThatNeedsAnEarlierTestKillsOnlyWhatItChecks(t *testing.T) {
	runInBothModes(t, []string{"checked", "unchecked", "crashes"}, func(_ *testing.T, f *fixture) {
		f.SetTests(test{Name: "TestCreate", Run: func(p *process) { p.State["rows"] = 1 }}, test{Name: "TestUpdate", Run: func(p *process) {
			p.FailIf(p.State["rows"] == 0, "no row")
			p.State["updates"]++
			p.IsMutated("unchecked")
			p.FailIf(p.IsMutated("checked"), "wrong row")
			p.ExitIf(p.IsMutated("crashes"), testrun.Failed, "fatal error")
		}})
		f.runEvaluation()
		f.expectStatus(report.Survived, "unchecked")
		for id, output := range map[string]string{"checked": "wrong row", "crashes": "fatal error"} {
			f.expectKilledBy(id, "TestUpdate")
			expect.Equal(t, f.getResult(id).StatusReason, output)
		}
	})
}

func TestTestThatCannotRunTwiceInAProcessKillsOnlyWhatItChecks(t *testing.T) {
	for name, exits := range map[string]bool{"fails": false, "exits": true} {
		t.Run(name, func(t *testing.T) {
			runInBothModes(t, []string{"first", "checked", "last", "later"}, func(_ *testing.T, f *fixture) {
				f.SetTests(test{Name: "TestRegister", Run: func(p *process) {
					p.OpaqueState["registered"]++
					p.IsMutated("first")
					p.IsMutated("last")
					p.ExitIf(exits && p.OpaqueState["registered"] > 1, testrun.Failed, "flag redefined")
					p.FailIf(p.OpaqueState["registered"] > 1 || p.IsMutated("checked"), "wrong registry")
				}}, newCheckingTest("TestLater", "later"))
				f.runEvaluation()
				f.expectStatus(report.Survived, "first", "last")
				f.expectKilledBy("checked", "TestRegister")
				f.expectKilledBy("later", "TestLater")
			})
		})
	}
}

func TestResidueOfOneMutantDoesNotKillTheNext(t *testing.T) {
	for name, getState := range map[string]func(*process) map[string]int{
		"compared": func(p *process) map[string]int { return p.State },
		"opaque":   func(p *process) map[string]int { return p.OpaqueState },
	} {
		t.Run(name, func(t *testing.T) {
			innocent := testruntest.ListIDs("innocent", 3)
			f := newScriptFixture(t, append([]string{"corrupts"}, innocent...)...)
			f.SetTests(test{Name: "TestTable", Run: func(p *process) {
				newCoveringTest("", innocent...).Run(p)
				p.FailIf(getState(p)["table"] != 0, "the table is corrupt")
				if p.IsMutated("corrupts") {
					getState(p)["table"] = 1
				}
			}})
			f.runEvaluation()
			f.expectStatus(report.Survived, append(innocent, "corrupts")...)
		})
	}
}

func TestMutantsThatEachChangeStateAreAllEvaluated(t *testing.T) {
	ids := testruntest.ListIDs("leaks", 30)
	f := newScriptFixture(t, ids...)
	f.SetTests(test{Name: "TestCostlyPrefix", Time: time.Second, Run: func(p *process) { p.State["fixture"] = 1 }}, test{Name: "TestLeak", Run: func(p *process) {
		newLeakingTest("", "count", ids...).Run(p)
		newCheckingTest("TestLeak", ids[len(ids)-1]).Run(p)
	}})
	f.runEvaluation()
	f.expectReferenceStatuses()
}

func TestExampleKillsOutsideScripts(t *testing.T) {
	for name, otherTime := range map[string]time.Duration{"cheap suite": time.Microsecond, "costly suite": time.Second / 10} {
		t.Run(name, func(t *testing.T) {
			runInBothModes(t, []string{"checked", "unchecked", "dependent"}, func(_ *testing.T, f *fixture) {
				f.SetTests(
					test{Name: "TestOther", Time: otherTime, Run: func(p *process) { p.State["ready"] = 1 }},
					test{Name: "ExampleA", IsExample: true, Run: func(p *process) { p.IsMutated("unchecked"); p.FailIf(p.IsMutated("checked"), "") }},
					test{Name: "ExampleB", IsExample: true, Run: func(p *process) { p.IsMutated("dependent"); p.FailIf(p.State["ready"] == 0, "") }},
				)
				f.runEvaluation()
				f.expectKilledBy("checked", "ExampleA")
				f.expectStatus(report.Survived, "unchecked", "dependent")
			})
		})
	}
}

func TestSurvivorsShareRunsOfTheWholeBinary(t *testing.T) {
	ids := testruntest.ListIDs("survivor", 90)
	f := newScriptFixture(t, ids...)
	f.SetTests(newCoveringTest("TestCover", ids...), test{Name: "TestUninfected"})
	f.runEvaluation()
	f.expectStatus(report.Survived, ids...)
	hasFacedEveryTest := map[string]bool{}
	wholeRunCount := f.CountRequests(func(r testrun.Request) bool {
		for _, m := range r.Mutants {
			hasFacedEveryTest[m.ID] = hasFacedEveryTest[m.ID] || r.Tests == nil
		}
		return r.Mutants != nil
	})
	for _, id := range ids {
		expect.Equal(t, hasFacedEveryTest[id], true)
	}
	expect.Equal(t, wholeRunCount <= len(ids)/5, true)
}

func TestBisectionFindsTheMutantsThatFailAnUninfectedTest(t *testing.T) {
	ids := testruntest.ListIDs("m", 60)
	f := newScriptFixture(t, ids...)
	f.SetTests(newCoveringTest("TestCover", ids...), newLeakingTest("TestLeak", "count", "m3", "m41"), newStateTest("TestCount", "count"))
	f.runEvaluation()
	f.expectReferenceStatuses()
	f.expectKilledBy("m3", "TestCount")
	f.expectKilledBy("m41", "TestCount")
}

func TestMutantsThatFailOnlyTogetherSurvive(t *testing.T) {
	ids := testruntest.ListIDs("m", 30)
	f := newScriptFixture(t, ids...)
	f.SetTests(newLeakingTest("TestLeak", "count", ids...), test{Name: "TestLimit", Run: func(p *process) { p.FailIf(p.State["count"] > 1, "over the limit") }})
	f.runEvaluation()
	f.expectStatus(report.Survived, ids...)
}

func TestMutantThatOthersKeepFromRunningIsNotConfirmedByTheirBatch(t *testing.T) {
	guards := testruntest.ListIDs("guard", 30)
	f := newScriptFixture(t, append(guards, "leaks")...)
	f.SetTests(test{Name: "TestGuarded", Run: func(p *process) {
		if !slices.ContainsFunc(guards, p.IsMutated) && p.IsMutated("leaks") {
			p.State["count"]++
		}
	}}, newStateTest("TestCount", "count"))
	f.runEvaluation()
	f.expectKilledBy("leaks", "TestCount")
	f.expectStatus(report.Survived, guards...)
}

func TestMutantsThatCancelEachOtherAreKilled(t *testing.T) {
	ids := testruntest.ListIDs("m", 6)
	for first := range ids {
		for second := range first {
			t.Run(ids[first]+" and "+ids[second], func(t *testing.T) {
				f := newScriptFixture(t, ids...)
				f.SetTests(newCoveringTest("TestCover", ids...), newLeakingTest("TestAcquire", "count", ids[first]), test{Name: "TestRelease", Run: func(p *process) {
					if p.IsMutated(ids[second]) {
						p.State["count"]--
					}
				}}, newStateTest("TestBalance", "count"))
				f.runEvaluation()
				f.expectReferenceStatuses()
			})
		}
	}
}

func TestMutantWhoseResidueAnotherMutantRemovesIsKilled(t *testing.T) {
	resets := testruntest.ListIDs("resets", 11)
	f := newScriptFixture(t, append(resets, "leaks")...)
	f.SetTests(newLeakingTest("TestLeak", "count", "leaks"), test{Name: "TestReset", Run: func(p *process) {
		for _, id := range resets {
			if p.IsMutated(id) {
				p.State["count"] = 0
			}
		}
	}}, newStateTest("TestCount", "count"))
	f.runEvaluation()
	f.expectReferenceStatuses()
}

// newRandomTest returns a test of random reads, writes and checks of two variables. Each check expects the value
// that it sees in the first run, which must be without mutants.
func newRandomTest(random *rand.Rand, name string, ids []string) test {
	var statements []func(*process)
	for range 1 + random.IntN(4) {
		id, variable, constant := ids[random.IntN(len(ids))], fmt.Sprint("v", random.IntN(2)), random.IntN(3)
		expected, isRecorded := 0, false
		statements = append(statements, []func(*process){
			func(p *process) { p.IsMutated(id) },
			func(p *process) { p.FailIf(p.IsMutated(id), "wrong value") },
			func(p *process) {
				if !p.IsMutated(id) {
					p.State[variable] = constant
				}
			},
			newLeakingTest("", variable, id).Run,
			func(p *process) {
				if !isRecorded {
					expected, isRecorded = p.State[variable], true
				}
				p.FailIf(p.State[variable] != expected, "wrong state")
			},
		}[random.IntN(5)])
	}
	return test{Name: name, Time: time.Duration(1+random.IntN(2)*100) * 100 * time.Microsecond, Run: func(p *process) {
		for _, statement := range statements {
			statement(p)
		}
	}}
}

func TestRandomSuitesWithSharedStateMatchTheReference(t *testing.T) {
	ids := testruntest.ListIDs("m", 12)
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			runInBothModes(t, ids, func(_ *testing.T, f *fixture) {
				random := rand.New(rand.NewPCG(seed, 0))
				var tests []test
				for _, name := range testruntest.ListIDs("Test", 8) {
					tests = append(tests, newRandomTest(random, name, ids))
				}
				f.SetTests(tests...)
				f.runEvaluation()
				f.expectReferenceStatuses()
			})
		})
	}
}

func TestMutantMaskedByTheLastSequentialTestSurvivesInAParallelTest(t *testing.T) {
	runInBothModes(t, []string{"a"}, func(_ *testing.T, f *fixture) {
		f.SetTests(test{Name: "TestParallel", IsParallel: true, Run: func(p *process) {
			p.FailIf(p.IsMutated("a") && p.State["option"] == 0, "the option is off")
		}}, test{Name: "TestSequential", Run: func(p *process) { p.State["option"] = 1 }})
		f.runEvaluation()
		f.expectStatus(report.Survived, "a")
	})
}

func TestSlowTestsAreSharedAndEachFailureIsTracedToOneMutant(t *testing.T) {
	ids := testruntest.ListIDs("m", 40)
	f := newScriptFixture(t, ids...)
	tests := []test{newCoveringTest("TestA", ids...), newCoveringTest("TestB", ids...), newCoveringTest("TestC", ids...)}
	tests[2].Run = func(p *process) { newCoveringTest("", ids...).Run(p); p.FailIf(p.IsMutated("m7"), "wrong sum") }
	for index := range tests {
		tests[index].Time = time.Duration(index+1) * time.Minute
	}
	f.SetTests(tests...)
	f.runEvaluation()
	f.expectReferenceStatuses()
	f.expectKilledBy("m7", "TestC")
	expect.Equal(t, f.CountRequests(func(r testrun.Request) bool {
		return slices.ContainsFunc(r.Script, func(step testrun.Step) bool { return len(step.Mutants) > 1 })
	}) > 0, true)
}

func TestMutantWhoseResidueStatefulMutantsRemoveIsKilled(t *testing.T) {
	resets := testruntest.ListIDs("resets", 11)
	f := newScriptFixture(t, append(resets, "leaks")...)
	f.SetTests(newLeakingTest("TestLeak", "count", "leaks"), test{Name: "TestReset", Run: func(p *process) {
		for _, id := range resets {
			if p.IsMutated(id) {
				p.State["count"], p.State["resets"] = 0, 1
			}
		}
	}}, newStateTest("TestCount", "count"))
	f.runEvaluation()
	f.expectReferenceStatuses()
}

func TestFailingBatchIsExplainedByItsFailedTestAloneWhereTheSuiteIsSlow(t *testing.T) {
	ids := testruntest.ListIDs("m", 144)
	f := newScriptFixture(t, ids...)
	// Any two of the redundant mutants fail the test together. A batch's other mutants mask none.
	redundant := ids[:6]
	f.SetTests(newCoveringTest("TestCover", ids...), test{Name: "TestSlow", Time: time.Second}, test{Name: "TestRedundant", Run: func(p *process) {
		activeCount := 0
		for _, id := range redundant {
			if p.IsMutated(id) {
				activeCount++
			}
		}
		p.FailIf(activeCount > 1, "both checks are gone")
	}})
	f.runEvaluation()
	f.expectStatus(report.Survived, ids...)
	wholeCount := f.CountRequests(func(r testrun.Request) bool { return len(r.Mutants) > 0 && r.Tests == nil })
	if maxCount := 2*3 + len(redundant); wholeCount > maxCount {
		t.Errorf("%d runs of the whole binary, expected at most %d", wholeCount, maxCount)
	}
}
