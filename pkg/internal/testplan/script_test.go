package testplan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func newPlanner(singleBudget time.Duration, profile *trace.Profile, mutants []*testrun.Mutant) (*testplan.Planner, []*testplan.Candidate) {
	planner := testplan.NewPlanner(testplan.NewIndex(profile), singleBudget, 4)
	candidates := make([]*testplan.Candidate, len(mutants))
	for i, m := range mutants {
		candidates[i], _ = planner.NewCandidate(m, -1)
	}
	return planner, candidates
}

func listAttempts(round testplan.Round) []testplan.Attempt {
	attempts := slices.Concat(round.Processes...)
	for _, script := range round.Scripts {
		attempts = append(attempts, script.Attempts...)
	}
	return attempts
}

// listRounds returns the tests that a candidate faces in each round.
func listRounds(planner *testplan.Planner, c *testplan.Candidate) (rounds [][]int) {
	for range 100 {
		var tests []int
		for _, attempt := range listAttempts(planner.PlanRound([]*testplan.Candidate{c})) {
			tests = append(tests, attempt.Test)
		}
		if tests == nil {
			break
		}
		rounds = append(rounds, tests)
	}
	return rounds
}

func TestAttemptIsExactOnlyBeforeTheFirstInfectedTestWithResidue(t *testing.T) {
	m := newMutants("a")[0]
	profile := newProfile(newTest(0, probe.Covered, m), newTest(0, differs, m), newTest(0, differs, m), newTest(0, differs, m), newTest(0, differs, m))
	profile.Tests[0].LeavesResidue, profile.Tests[2].LeavesResidue, profile.Tests[4].LeavesResidue, profile.Tests[2].IsScriptable = true, true, true, false
	planner, _ := newPlanner(0, profile, nil)
	c, unscriptable := planner.NewCandidate(m, -1)
	expect.Elements(t, unscriptable, 2)
	expect.Equal(t, fmt.Sprint(c.Untried), "[{1 5} {3 5} {4 5}]")
	expect.Elements(t, []bool{planner.IsExact(c, 1), planner.IsExact(c, 2), planner.IsExact(c, 3)}, true, false, false)
}

func TestLikeliestKillerForItsCostComesFirst(t *testing.T) {
	const cost = 100 * time.Millisecond
	for name, c := range map[string]struct {
		configure func(*trace.Profile, []*testrun.Mutant)
		learn     func(*testplan.Planner, []*testplan.Candidate)
		expected  int
	}{
		"source order":    {},
		"cheaper":         {configure: func(p *trace.Profile, _ []*testrun.Mutant) { p.Tests[1].UntracedTime-- }, expected: 1},
		"known to differ": {configure: func(p *trace.Profile, mutants []*testrun.Mutant) { p.Tests[0] = newTest(cost-1, unknown, mutants...) }, expected: 1},
		"exact": {configure: func(p *trace.Profile, _ []*testrun.Mutant) {
			p.Tests[1].LeavesResidue, p.Tests[1].UntracedTime = true, cost-1
		}},
		"last killer":                {learn: func(_ *testplan.Planner, c []*testplan.Candidate) { c[0].LastKiller = 1 }, expected: 1},
		"killer in the function":     {learn: func(p *testplan.Planner, c []*testplan.Candidate) { p.RecordKill(c[1], 1) }, expected: 1},
		"killer in another function": {learn: func(p *testplan.Planner, c []*testplan.Candidate) { p.RecordKill(c[2], 1) }},
	} {
		t.Run(name, func(t *testing.T) {
			mutants := newMutants("f/0", "f/1", "g")
			profile := newProfile(newTest(cost, differs, mutants...), newTest(cost, differs, mutants...))
			if c.configure != nil {
				c.configure(profile, mutants)
			}
			planner, candidates := newPlanner(time.Hour, profile, mutants)
			if c.learn != nil {
				c.learn(planner, candidates)
			}
			expect.DeepEqual(t, listRounds(planner, candidates[0]), [][]int{{c.expected}, {1 - c.expected}})
		})
	}
}

func TestRoundsGrowAndALastKillerRunsAlone(t *testing.T) {
	mutants := newMutants("a")
	profile := newProfile(slices.Repeat([]trace.Test{newTest(100*time.Microsecond, differs, mutants...)}, 300)...)
	for _, singleBudget := range []time.Duration{0, time.Hour} {
		planner, candidates := newPlanner(singleBudget, profile, mutants)
		rounds := listRounds(planner, candidates[0])
		expect.Elements(t, slices.Concat(rounds...), profile.Order...)
		if len(rounds) < 3 || len(rounds) > 10 || len(rounds[0]) < 2 || len(rounds[1]) <= len(rounds[0]) {
			t.Errorf("rounds %v", rounds)
		}
	}
	planner, candidates := newPlanner(time.Hour, profile, mutants)
	candidates[0].LastKiller = 200
	expect.Elements(t, listRounds(planner, candidates[0])[0], 200)
}

func TestCandidatesShareAttemptsOnlyBeyondTheirBudgetAndNeverAsSuspects(t *testing.T) {
	mutants := newFunctions(6, 1)
	profile := newProfile(slices.Repeat([]trace.Test{newTest(100*time.Millisecond, differs, mutants...)}, 2)...)
	planner, candidates := newPlanner(time.Millisecond, profile, mutants)
	listGroupSizes := func() (sizes []int) {
		for _, attempt := range listAttempts(planner.PlanRound(candidates)) {
			sizes = append(sizes, len(attempt.Candidates))
		}
		return sizes
	}
	expect.Elements(t, listGroupSizes(), 1, 1, 1, 1, 1, 1)
	expect.Elements(t, listGroupSizes(), 6)
	candidates[0].Suspected = []testplan.Coverage{{Test: 1, Bits: differs}}
	candidates[1].Suspected = slices.Clone(candidates[0].Suspected)
	expect.Elements(t, listGroupSizes(), 1, 1)
	expect.Elements(t, listGroupSizes())
}

func TestOnlyEnoughWorkIsDividedAmongScripts(t *testing.T) {
	for mutantCount, isDivided := range map[int]bool{2: false, 900: true} {
		mutants := newFunctions(mutantCount, 1)
		planner, candidates := newPlanner(time.Hour, newProfile(newTest(100*time.Microsecond, differs, mutants...)), mutants)
		round := planner.PlanRound(candidates)
		expect.Equal(t, len(round.Scripts), map[bool]int{false: 1, true: planner.WorkerCount}[isDivided])
		expect.Equal(t, len(round.Processes), 0)
	}
}

func TestTestThatCostsMoreThanAProcessGetsOne(t *testing.T) {
	mutants := newMutants("a")
	planner, candidates := newPlanner(time.Hour, newProfile(newTest(time.Minute, differs, mutants...)), mutants)
	expect.DeepEqual(t, planner.PlanRound(candidates), testplan.Round{Processes: [][]testplan.Attempt{{{Test: 0, Candidates: candidates}}}})
}

func TestEveryInfectedTestIsAttemptedOnceAndInSourceOrder(t *testing.T) {
	for seed := range uint64(20) {
		random, mutants, profile := rand.New(rand.NewPCG(seed, 0)), newFunctions(10, 3), &trace.Profile{}
		expected, actual := map[string]int{}, map[string]int{}
		for test := range 8 {
			infected := slices.DeleteFunc(slices.Clone(mutants), func(*testrun.Mutant) bool { return random.IntN(3) == 0 })
			profile.Tests = append(profile.Tests, newTest(time.Microsecond<<random.IntN(20), differs, infected...))
			profile.Tests[test].LeavesResidue = random.IntN(4) == 0
			for _, m := range infected {
				expected[fmt.Sprint(m.ID, " in ", test)] = 1
			}
		}
		profile.Order = random.Perm(8)
		planner, candidates := newPlanner(5*time.Millisecond, profile, mutants)
		rounds := make([]testplan.Round, 30)
		for i := range rounds {
			if seed%2 == 0 {
				rounds[i] = planner.PlanRound(candidates)
			} else if i == 0 {
				rounds[i].Scripts = planner.PlanEveryTest(candidates)
			}
		}
		for _, round := range rounds {
			for _, attempt := range listAttempts(round) {
				for _, c := range attempt.Candidates {
					actual[fmt.Sprint(c.ID, " in ", attempt.Test)]++
				}
			}
			for _, script := range round.Scripts {
				expectValidScript(t, planner, script, seed%2 == 1)
			}
		}
		expect.DeepEqual(t, actual, expected)
	}
}

func expectValidScript(t *testing.T, planner *testplan.Planner, script testplan.Script, findsAllKills bool) {
	t.Helper()
	order := planner.Profile.Order
	expect.Equal(t, slices.IsSortedFunc(script.Attempts, func(a, b testplan.Attempt) int { return slices.Index(order, a.Test) - slices.Index(order, b.Test) }), true)
	for _, attempt := range script.Attempts {
		expect.Equal(t, len(attempt.Candidates) == 1 || !findsAllKills, true)
		for _, c := range attempt.Candidates {
			expect.Equal(t, planner.IsExact(c, attempt.Test), script.IsExact)
		}
	}
	for _, step := range planner.ListSteps(script.Attempts) {
		expect.Equal(t, step.RunsAfterKill, findsAllKills && step.Kind != probe.Advance)
	}
}

func TestEarlierTestsRunUnlessTheyUseAServiceOrAreCostlyAndLeaveNoResidue(t *testing.T) {
	mutants := newMutants("a", "b")
	profile := newProfile(
		trace.Test{}, trace.Test{UntracedTime: time.Hour}, trace.Test{UntracedTime: time.Minute, LeavesResidue: true}, trace.Test{Effects: trace.UsesService},
		newTest(0, differs, mutants...), newTest(0, differs, mutants...),
	)
	profile.Outside.UntracedTime = time.Second
	planner, candidates := newPlanner(0, profile, mutants)
	expect.DeepEqual(t, planner.ListSteps([]testplan.Attempt{{Test: 4, Candidates: candidates[:1]}, {Test: 4, Candidates: candidates[1:]}, {Test: 5, Candidates: candidates}}), []testrun.Step{
		{Kind: probe.Advance, Test: 0}, {Kind: probe.Advance, Test: 2},
		{Kind: probe.AttemptKill, Test: 4, Mutants: mutants[:1]}, {Kind: probe.AttemptKill, Test: 4, Mutants: mutants[1:]},
		{Kind: probe.Advance, Test: 4}, {Kind: probe.Attempt, Test: 5, Mutants: mutants},
	})
	expect.Elements(t, planner.ListProcessTests(5), 0, 2, 4, 5)
	expect.Equal(t, planner.GetPrefixCost(0), time.Second)
	expect.Equal(t, planner.GetPrefixCost(5).Truncate(time.Second), time.Minute+time.Second)
}
