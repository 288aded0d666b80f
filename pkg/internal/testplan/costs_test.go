package testplan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const microsecond, millisecond = time.Microsecond, time.Millisecond

// newCostedTest returns an infected test of which one attempt costs cost, with the script's overhead.
func newCostedTest(cost time.Duration, mutants ...*testrun.Mutant) trace.Test {
	return newTest(cost-40*microsecond, differs, mutants...)
}

func TestEachRoundTakesTheTestsThatFitItsBudget(t *testing.T) {
	for name, c := range map[string]struct {
		cost, singleBudget, spent time.Duration
		isSuspected               bool
		expected                  []int
	}{
		"four times the last round": {cost: 100 * microsecond, singleBudget: time.Hour, expected: []int{4, 12, 48, 36}},
		"just over the budget":      {cost: 100*microsecond + 1, singleBudget: time.Hour, expected: []int{3, 12, 48, 37}},
		"twice that for suspects":   {cost: 100 * microsecond, isSuspected: true, expected: []int{8, 24, 68}},
		"shared tests double":       {cost: millisecond, spent: 20 * millisecond, expected: []int{20, 40, 40}},
	} {
		t.Run(name, func(t *testing.T) {
			mutants := newMutants("a")
			planner, candidates := newPlanner(c.singleBudget, newProfile(slices.Repeat([]trace.Test{newCostedTest(c.cost, mutants...)}, 100)...), mutants)
			candidate := candidates[0]
			if candidate.Spent = c.spent; c.isSuspected {
				candidate.Suspected, candidate.Untried = candidate.Untried, nil
			}
			var counts []int
			for _, tests := range listRounds(planner, candidate) {
				counts = append(counts, len(tests))
			}
			expect.Elements(t, counts, c.expected...)
		})
	}
}

func TestRoundEndsAtTheFirstTestThatExceedsItsBudget(t *testing.T) {
	mutants := newMutants("a")
	// The last test is cheap enough for the first round, but the least likely to kill.
	profile := newProfile(newCostedTest(100*microsecond, mutants...), newCostedTest(350*microsecond, mutants...), newTest(60*microsecond, unknown, mutants...))
	planner, candidates := newPlanner(time.Hour, profile, mutants)
	expect.DeepEqual(t, listRounds(planner, candidates[0]), [][]int{{0}, {1, 2}})
}

func TestLikelierKillerMayCostAFixedFactorMore(t *testing.T) {
	const cost = 10 * millisecond
	for _, c := range []struct {
		killCount int
		bits      uint32
		factor    int
	}{{1, differs, 3}, {4, differs, 9}, {5, differs, 9}, {0, unknown, 4}} {
		for secondCost, expected := range map[time.Duration]int{time.Duration(c.factor) * cost: 0, time.Duration(c.factor) * (cost - 1): 1} {
			mutants := newMutants("a")
			planner, candidates := newPlanner(time.Hour, newProfile(newTest(cost-40*microsecond, c.bits, mutants...), newCostedTest(secondCost, mutants...)), mutants)
			for range c.killCount {
				planner.RecordKill(candidates[0], 1)
			}
			if actual := listRounds(planner, candidates[0])[0][0]; actual != expected {
				t.Errorf("%+v, second test costs %v: test %d runs first", c, secondCost, actual)
			}
		}
	}
}

func TestInexactAttemptGetsAProcessAtALowerCost(t *testing.T) {
	for _, c := range []struct {
		cost          time.Duration
		leavesResidue bool
		expected      int
	}{{4 * millisecond, false, 0}, {4*millisecond + 1, false, 1}, {4 * millisecond / 3, true, 0}, {4*millisecond/3 + 1, true, 1}} {
		mutants := newMutants("a")
		profile := newProfile(newCostedTest(c.cost, mutants...))
		profile.Tests[0].LeavesResidue = c.leavesResidue
		planner, candidates := newPlanner(time.Hour, profile, mutants)
		round := planner.PlanRound(candidates)
		expect.Elements(t, []int{len(round.Processes), len(round.Scripts)}, c.expected, 1-c.expected)
	}
}

func TestScriptCountFollowsTheCostOfTheAttempts(t *testing.T) {
	for name, c := range map[string]struct {
		mutantCount, workerCount   int
		cost, setupCost            time.Duration
		isShared                   bool
		scriptCount, totalAttempts int
	}{
		"one group":                   {12, 4, time.Second, 0, true, 1, 1},
		"two groups":                  {13, 4, time.Second, 0, true, 2, 2},
		"cheap groups":                {25, 4, millisecond, 0, true, 1, 3},
		"groups that cost two starts": {48, 4, 2400 * microsecond, 0, true, 2, 4},
		"a script for each mutant":    {3, 4, 4 * millisecond, 0, false, 3, 3},
		"eight times a costly start":  {16, 1, time.Second, time.Second, false, 2, 16},
	} {
		t.Run(name, func(t *testing.T) {
			mutants := newMutants(testruntest.ListIDs("f", c.mutantCount)...)
			profile := newProfile(newCostedTest(c.cost, mutants...))
			profile.Outside.UntracedTime = c.setupCost
			planner, candidates := newPlanner(time.Hour, profile, mutants)
			if planner.WorkerCount = c.workerCount; c.isShared {
				planner.SingleBudget = 0
			}
			round := planner.PlanRound(candidates)
			expect.Elements(t, []int{len(round.Scripts), len(listAttempts(round))}, c.scriptCount, c.totalAttempts)
		})
	}
}

func TestTestThatLeavesOnlyFilesRunsOnlyBeforeTestsThatUseFiles(t *testing.T) {
	for effects, expected := range map[trace.Effects][]int{
		0: {0, 3}, trace.Listens: {0, 3}, trace.UsesWorkerFiles: {0, 2, 3}, trace.ReadsCheckout: {0, 2, 3}, trace.StartsProcess: {0, 2, 3},
	} {
		// Only a test that takes at most 2 ms runs although it leaves no residue.
		profile := newProfile(newTest(2*millisecond, 0), newTest(2*millisecond+1, 0), newTest(time.Second, 0), newTest(0, 0))
		profile.Tests[2].LeavesResidue, profile.Tests[2].LeavesOnlyFiles, profile.Tests[3].Effects = true, true, effects
		planner, _ := newPlanner(0, profile, nil)
		expect.Elements(t, planner.ListProcessTests(3), expected...)
		var tests []int
		for _, step := range planner.ListSteps([]testplan.Attempt{{Test: 3}}) {
			tests = append(tests, step.Test)
		}
		expect.Elements(t, tests, expected...)
	}
}

func TestAttemptsOfOneTestShareTheLastControlRunWhenAllKillsAreListed(t *testing.T) {
	mutants := newMutants("a", "b", "c")
	planner, candidates := newPlanner(0, newProfile(newTest(0, differs, mutants...), newTest(0, differs, mutants[0])), mutants)
	attempts := planner.PlanEveryTest(candidates)[0].Attempts
	attempts[0].NeedsControl = true
	var kinds []uint8
	for _, step := range planner.ListSteps(attempts) {
		kinds = append(kinds, step.Kind)
	}
	expect.Elements(t, kinds, probe.AttemptKill, probe.Attempt, probe.AttemptKill, probe.Advance, probe.AttemptKill)
}

func TestBatchCountFollowsTheFunctionsAndTheLargestOfThem(t *testing.T) {
	for _, c := range []struct{ functionCount, extraCount, expected int }{{12, 0, 3}, {144, 0, 3}, {147, 0, 4}, {144, 5, 5}, {144, 8, 8}, {144, 20, 8}} {
		mutants := newMutants(append(testruntest.ListIDs("f", c.functionCount), testruntest.ListIDs("large/", c.extraCount)...)...)
		if actual := len(testplan.BuildBatches(mutants, 0)); actual != c.expected {
			t.Errorf("%+v: %d batches", c, actual)
		}
	}
}

func TestSeedShufflesTheFunctionsAndTheMutantsOfEach(t *testing.T) {
	mutants := newFunctions(12, 1)
	expect.Equal(t, fmt.Sprint(slices.Sorted(slices.Values(listIDs(testplan.BuildBatches(mutants, 0)[0])))) ==
		fmt.Sprint(slices.Sorted(slices.Values(listIDs(testplan.BuildBatches(mutants, 1)[0])))), false)
	// In source order, a batch would hold the first mutant of every function.
	batch := testplan.BuildBatches(newFunctions(48, 2), 0)[0]
	expect.Contains(t, strings.Join(listIDs(batch), " "), "/0", "/1")
}

func TestOnlyScriptsThatUseFilesFollowACostlyTestThatLeavesFiles(t *testing.T) {
	for cost, expected := range map[time.Duration][]string{time.Second: {"[0 1 2]", "[1]"}, 3 * millisecond: {"[0 1 1 2]"}} {
		mutants := newMutants("a", "b")
		profile := newProfile(newTest(cost, 0), newTest(0, differs, mutants[0]), newTest(0, differs, mutants[1]))
		profile.Tests[0].LeavesResidue, profile.Tests[0].LeavesOnlyFiles, profile.Tests[2].Effects = true, true, trace.ReadsCheckout
		planner, candidates := newPlanner(time.Second, profile, mutants)
		var scripts []string
		for _, script := range planner.PlanRound(candidates).Scripts {
			var tests []int
			for _, step := range planner.ListSteps(script.Attempts) {
				tests = append(tests, step.Test)
			}
			scripts = append(scripts, fmt.Sprint(tests))
		}
		expect.Elements(t, scripts, expected...)
	}
}
