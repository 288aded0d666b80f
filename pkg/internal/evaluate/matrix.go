package evaluate

import (
	"context"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// collectAllKills finds every test that fails with each detected mutant.
func (e *evaluation) collectAllKills(ctx context.Context) error {
	detected := map[*suiteState][]*mutantState{}
	for _, m := range e.mutants {
		if m.findDetection() != nil {
			for _, suite := range m.suites {
				detected[suite] = append(detected[suite], m)
			}
		}
	}
	e.Phase("running every infected test against each detected mutant")
	return workerpool.ForEach(ctx, e.CoreCount, e.Suites, func(ctx context.Context, suite *testrun.Suite) error {
		s := e.suites[suite]
		if err := s.loadProfile(ctx); err != nil {
			return err
		}
		p, targets := s.newPass(detected[s])
		return p.collectKills(ctx, targets)
	})
}

func (p *pass) collectKills(ctx context.Context, targets []*target) error {
	if err := p.calibrate(ctx); err != nil {
		return err
	}
	planner := testplan.NewPlanner(p.index, 0, p.countParallelScripts())
	var candidates []*testplan.Candidate
	// unscriptable is guarded by pass.mu while scripts run.
	unscriptable := map[*testrun.Mutant][]int{}
	for _, t := range targets {
		if p.index.InfectsSetup(t.Mutant) || p.index.NeedsRebuild(t.Mutant) {
			unscriptable[t.Mutant] = slices.Clone(p.profile.Order)
			continue
		}
		var c *testplan.Candidate
		c, unscriptable[t.Mutant] = planner.NewCandidate(t.Mutant, -1)
		candidates = append(candidates, c)
	}
	record := func(result attemptResult) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch t := p.targets[result.Candidates[0].Mutant]; result.Outcome {
		case probe.Passed:
		case probe.Failed, testrun.Aborted:
			t.killers = append(t.killers, result.Test)
		default:
			unscriptable[t.Mutant] = append(unscriptable[t.Mutant], result.Test)
		}
	}
	err := workerpool.ForEach(ctx, p.evaluation.WorkerCount, planner.PlanEveryTest(candidates), func(ctx context.Context, script testplan.Script) error {
		return p.runScript(ctx, planner, script, func(testplan.Attempt) bool { return true }, record)
	})
	if err != nil {
		return err
	}
	return p.forEach(ctx, targets, func(ctx context.Context, t *target) error {
		if err := p.collectFailures(ctx, t, unscriptable[t.Mutant]); err != nil {
			return err
		}
		p.evaluation.mu.Lock()
		defer p.evaluation.mu.Unlock()
		if t.state.killers == nil {
			t.state.killers = map[*suiteState][]int{}
		}
		t.state.killers[p.suiteState] = slices.Sorted(slices.Values(t.killers))
		return nil
	})
}

// collectFailures runs tests outside a script, and runs the rest again after a crash or a hang.
func (p *pass) collectFailures(ctx context.Context, t *target, tests []int) error {
	request := testrun.Request{Mutants: []*testrun.Mutant{t.Mutant}, Tests: tests, ReportsAllFailures: true}
	if p.index.NeedsRebuild(t.Mutant) {
		request.Binary, request.SourceEdits = testrun.Plain, request.Mutants
	}
	for len(request.Tests) > 0 {
		if isIndependent, err := p.passesUnmutated(ctx, request.Tests); err != nil {
			return err
		} else if !isIndependent {
			request.Tests = p.profile.Order
		}
		result, err := p.runRequest(ctx, request)
		if err != nil || !isDetection(result) {
			return err
		}
		run := result.Log.GroupByTest()
		if len(result.FailedTests) == 0 && len(run.Order) == 0 { // The process failed before any test, so each fails.
			result.FailedTests = request.Tests
		}
		killerCount := len(t.killers)
		t.killers = slices.Compact(slices.Sorted(slices.Values(append(t.killers, result.FailedTests...))))
		remaining := slices.DeleteFunc(slices.Clone(request.Tests), func(test int) bool { return run.Tests[test] != nil || slices.Contains(result.FailedTests, test) })
		if len(t.killers) == killerCount {
			return nil
		}
		request.Tests = remaining
	}
	return nil
}
