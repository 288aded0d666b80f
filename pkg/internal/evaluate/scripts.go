package evaluate

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// A mutant runs its cheapest infected tests by itself, for the larger of minSingleBudget and its share of singleBudgetPool.
const (
	minSingleBudget  = 2 * time.Millisecond
	singleBudgetPool = 6 * time.Second
	// One part in earlierTestsShare of what exceeds searchBudget may go on earlier tests that make a kill exact.
	earlierTestsShare = 4
	searchBudget      = 6 * time.Millisecond
	// A mutant is slow if its tests take slowFactor times their baseline, plus slowSlack.
	slowFactor = 4
	slowSlack  = 200 * time.Millisecond
)

// An attemptResult is what a script showed of one attempt.
type attemptResult struct {
	testplan.Attempt
	testrun.StepResult
	// isExact is set if the test started from the state that it has in go test.
	isExact bool
	// hasControl is set if a failure was followed by a control run.
	hasControl bool
	// leavesResidue is set if the mutant has changed state in another test, which could mask it in this one.
	leavesResidue bool
	// isSuspectedHang is set if the script was stopped during the attempt.
	isSuspectedHang bool
}

// runScripts looks for a test that kills each target, and returns the targets for which every infected test has passed.
// What needs a process of its own goes to followUps.
func (p *pass) runScripts(ctx context.Context, targets []*target, followUps *workerpool.Group) ([]*target, error) {
	planner := testplan.NewPlanner(p.index, max(minSingleBudget, singleBudgetPool/time.Duration(p.infectedCount)), p.countParallelScripts())
	planner.EarlierTestsBudget = max(0, planner.SingleBudget-searchBudget) / earlierTestsShare
	var candidates []*testplan.Candidate
	unscriptable := map[*testrun.Mutant][]int{}
	inSetup := map[uint16][]*target{}
	for _, t := range targets {
		if p.index.InfectsSetup(t.Mutant) {
			inSetup[t.Functions[0]] = append(inSetup[t.Functions[0]], t)
			continue
		}
		var c *testplan.Candidate
		c, unscriptable[t.Mutant] = p.newCandidate(planner, t)
		candidates = append(candidates, c)
	}
	for _, key := range slices.Sorted(maps.Keys(inSetup)) {
		for neighbors := range slices.Chunk(inSetup[key], maxNeighborCount) {
			followUps.Go(func(ctx context.Context) error { return p.runSetupMutants(ctx, planner, neighbors) })
		}
	}
	for {
		plan := planner.PlanRound(candidates)
		if len(plan.Scripts)+len(plan.Processes) == 0 {
			break
		}
		round := scriptRound{pass: p, planner: planner, followUps: followUps, unscriptable: unscriptable, isSettled: map[*testplan.Candidate]bool{}}
		if err := round.run(ctx, plan); err != nil {
			return nil, err
		}
		candidates = slices.DeleteFunc(candidates, func(c *testplan.Candidate) bool { return round.isSettled[c] })
	}
	remaining := make([]*target, len(candidates))
	for i, c := range candidates {
		remaining[i] = p.targets[c.Mutant]
	}
	err := p.forEach(ctx, remaining, func(ctx context.Context, t *target) error { return p.runUnscriptable(ctx, t, unscriptable[t.Mutant]) })
	return slices.DeleteFunc(remaining, func(t *target) bool { return t.isPublished || t.hasPassedWhole }), err
}

// countParallelScripts returns how many scripts keep the cores busy, which is more if the tests sleep.
func (p *pass) countParallelScripts() int {
	e := p.evaluation
	return min(e.WorkerCount, e.CoreCount*max(1, int(p.profile.Wall/max(p.profile.CPU, 1))))
}

// newCandidate leaves out the tests that passed in an earlier run, if their code is unchanged. The batches run them again.
func (p *pass) newCandidate(planner *testplan.Planner, t *target) (*testplan.Candidate, []int) {
	c, unscriptable := planner.NewCandidate(t.Mutant, p.findLastKiller(t))
	c.Untried = slices.DeleteFunc(c.Untried, func(coverage testplan.Coverage) bool {
		hasPassed := slices.Contains(t.previous.PassedTests, p.digests.own[coverage.Test])
		if hasPassed {
			t.PassedTests, t.MayChangeState = append(t.PassedTests, p.digests.own[coverage.Test]), t.previous.MayChangeState
		}
		return hasPassed
	})
	return c, unscriptable
}

// runUnscriptable runs the infected tests that no script can, such as examples.
func (p *pass) runUnscriptable(ctx context.Context, t *target, tests []int) error {
	if t.leavesResidue || t.isSlow { // In a batch, other mutants could erase the residue, and a slow mutant would have the run stopped.
		return p.runWhole(ctx, t, false)
	}
	t.MayChangeState = t.MayChangeState || len(tests) > 0
	if err := p.confirmLastSurvivor(ctx, t); err != nil || t.isPublished || len(tests) == 0 {
		return err
	}
	tests = slices.Compact(slices.Sorted(slices.Values(tests)))
	if 2*(p.profile.GetCost(tests)+testplan.ProcessCost) < p.profile.GetCost(p.profile.Order) && !p.usesService(tests) {
		run, err := p.runSelected(ctx, t, tests)
		if err != nil || run.Exit == testrun.Passed {
			return err
		}
		return p.runWhole(ctx, t, !run.failsUnmutated)
	}
	return p.runWhole(ctx, t, false)
}

// A scriptRound is one call of PlanRound.
type scriptRound struct {
	*pass
	planner   *testplan.Planner
	followUps *workerpool.Group
	// These are guarded by pass.mu. A settled candidate needs no more scripts.
	unscriptable map[*testrun.Mutant][]int
	isSettled    map[*testplan.Candidate]bool
	// inexactKills wait for a script that repeats them from the initial state.
	inexactKills []attemptResult
}

func (r *scriptRound) run(ctx context.Context, plan testplan.Round) error {
	err := workerpool.ForEach(ctx, r.evaluation.WorkerCount, plan.Scripts, func(ctx context.Context, script testplan.Script) error {
		return r.runScript(ctx, r.planner, script, r.isOpen, r.record)
	})
	if err != nil {
		return err
	}
	for _, kills := range r.groupInexactKills(r.inexactKills) {
		r.followUps.Go(func(ctx context.Context) error { return r.confirmIsolated(ctx, kills) })
	}
	return workerpool.ForEach(ctx, r.evaluation.WorkerCount, plan.Processes, func(ctx context.Context, attempts []testplan.Attempt) error {
		for _, attempt := range attempts {
			if !r.isOpen(attempt) {
				break
			}
			if err := r.runProcess(ctx, attempt); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *scriptRound) runProcess(ctx context.Context, attempt testplan.Attempt) error {
	c := attempt.Candidates[0]
	t := r.targets[c.Mutant]
	run, err := r.runSelected(ctx, t, r.planner.ListProcessTests(attempt.Test))
	if err != nil {
		return err
	}
	if run.Exit == testrun.Passed {
		t.isSlow = t.isSlow || run.CPU > slowFactor*r.profile.GetCost(run.request.Tests)+r.profile.Outside.UntracedTime+slowSlack
		r.record(attemptResult{Attempt: attempt, StepResult: testrun.StepResult{Outcome: probe.Passed}})
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closeCandidate(c, attempt.Test)
	r.followUps.Go(func(ctx context.Context) error { return r.confirmSelected(ctx, t, run) })
	return nil
}

// closeCandidate takes a candidate out of the scripts, since test did not pass with it. The caller holds pass.mu.
func (r *scriptRound) closeCandidate(c *testplan.Candidate, test int) {
	r.isSettled[c], r.targets[c.Mutant].PassedTests = true, nil
	r.planner.RecordKill(c, test)
}

func (r *scriptRound) isOpen(attempt testplan.Attempt) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(attempt.Candidates) > 1 || !r.isSettled[attempt.Candidates[0]]
}

func (r *scriptRound) record(result attemptResult) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isAlone := len(result.Candidates) == 1
	for _, c := range result.Candidates {
		t := r.targets[c.Mutant]
		switch {
		case r.isSettled[c]:
		case result.Outcome == probe.NotRun:
			r.unscriptable[c.Mutant] = append(r.unscriptable[c.Mutant], result.Test)
		case result.Outcome == probe.Passed:
			r.planner.RecordPass(result.Test)
			t.leavesResidue = t.leavesResidue || isAlone && (result.ChangedState || result.ChangedFiles)
			t.PassedTests, t.MayChangeState = append(t.PassedTests, r.digests.own[result.Test]), t.MayChangeState || !isAlone || !result.isExact
		case !isAlone:
			c.Suspected = append(c.Suspected, testplan.Coverage{Test: result.Test, Bits: probe.Differs})
		default:
			result.leavesResidue = t.leavesResidue
			r.closeCandidate(c, result.Test)
			if r.canIsolate(result) {
				r.inexactKills = append(r.inexactKills, result)
			} else {
				r.followUps.Go(func(ctx context.Context) error { return r.confirmKill(ctx, r.planner, t, result) })
			}
		}
	}
}
