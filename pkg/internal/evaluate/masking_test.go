package evaluate_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestTeardownThatALaterTestSatisfiesKillsNothing(t *testing.T) {
	f := newScriptFixture(t, "skipsStore")
	f.SetTests(test{Name: "TestSlowStore", Time: 50 * time.Millisecond, Run: func(p *process) {
		if !p.IsMutated("skipsStore") {
			p.State["stored"] = 1
		}
	}}, test{Name: "TestStoreAgain", Run: func(p *process) { p.State["stored"] = 1 }})
	f.Teardown = func(p *process) { p.FailIf(p.State["stored"] != 1, "nothing is stored") }
	f.runEvaluation()
	f.expectStatus(report.Survived, "skipsStore")
}

// newOverridingTest returns a test that stores 7 in state and reads it back, so that a 7 from an earlier test hides the mutant.
func newOverridingTest(id string, getState func(*process) map[string]int) test {
	return test{Name: "TestOverride", Run: func(p *process) {
		state := getState(p)
		previous := state["level"]
		if !p.IsMutated(id) {
			state["level"] = 7
		}
		actual := state["level"]
		state["level"] = previous
		p.FailIf(actual != 7, "the level is not 7")
	}}
}

func TestSlowTestThatSetsAnotherModulesStateMasksAMutant(t *testing.T) {
	f := newScriptFixture(t, "skipsStore")
	f.Mentions = map[string][]string{"TestSlowStore": {testruntest.ForeignState}}
	f.SetTests(test{Name: "TestSlowStore", Time: 50 * time.Millisecond, Run: func(p *process) { p.OpaqueState["level"] = 7 }},
		newOverridingTest("skipsStore", func(p *process) map[string]int { return p.OpaqueState }))
	f.runEvaluation()
	f.expectStatus(report.Survived, "skipsStore")
}

func TestMutantThatOnlyTheExactResidueMasksSurvives(t *testing.T) {
	f := newScriptFixture(t, "harmless", "skipsStore")
	// A script repeats TestAdd, which leaves 14, and TestOverride alone starts from 0.
	f.SetTests(test{Name: "TestAdd", Run: func(p *process) { p.IsMutated("harmless"); p.IsMutated("skipsStore"); p.State["level"] += 7 }},
		newOverridingTest("skipsStore", func(p *process) map[string]int { return p.State }))
	f.runEvaluation()
	f.expectStatus(report.Survived, "harmless", "skipsStore")
}

func TestHangThatAnEarlierTestPreventsIsNoTimeout(t *testing.T) {
	f := newFixture(t, append(listOthers(100), "a")...)
	f.SetTests(newHiddenMaskingTests()[0], test{Name: "TestWait", Run: func(p *process) {
		p.ExitIf(p.IsMutated("a") && p.OpaqueState["option"] == 0, testrun.TimedOut, "")
	}})
	f.runEvaluation()
	f.expectStatus(report.Survived, "a")
}
