package evaluate

import (
	"context"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// After an edit of test files, a mutant that the whole binary has decided need not face all of its unchanged tests again.

// listConfirmedTests returns the digests of the tests that the whole binary runs to give a result. Only a small
// evaluation keeps them, which bounds the cache.
func (p *pass) listConfirmedTests(t *target) (digests []uint64) {
	if !p.evaluation.isSmall() || t.DependsOnSources || t.isShortcut && !t.repeatsLastKill {
		return nil
	}
	tests := p.profile.Order
	if t.Detection != nil {
		tests = p.profile.ListTestsUntil(p.FindTest(t.Detection.TestID))
	}
	for _, test := range tests {
		digests = append(digests, p.digests.getConfirmation(test))
	}
	return digests
}

func (p *pass) isUnchanged(t *target, test int) bool {
	return slices.Contains(t.previous.ConfirmedTests, p.digests.getConfirmation(test))
}

// isWorthSelecting reports whether selected takes under half the time of all.
func (p *pass) isWorthSelecting(selected, all []int) bool {
	return 2*(p.profile.GetCost(selected)+testplan.ProcessCost) < p.profile.GetCost(all)+testplan.ProcessCost && !p.usesService(nil)
}

// runLastKillerOrWhole runs the last killer, if it is unchanged, after just the earlier tests that have changed.
func (p *pass) runLastKillerOrWhole(ctx context.Context, t *target) error {
	killer := p.findLastKiller(t)
	if killer < 0 || !p.isUnchanged(t, killer) || !t.previous.Detection.IsKill() {
		return p.runWhole(ctx, t, false)
	}
	all := p.profile.ListTestsUntil(killer)
	tests := slices.DeleteFunc(slices.Clone(all), func(test int) bool { return test != killer && p.isUnchanged(t, test) })
	if !p.isWorthSelecting(tests, all) {
		return p.runWhole(ctx, t, false)
	}
	run, err := p.runSelected(ctx, t, tests)
	if err != nil {
		return err
	}
	if run.Exit != testrun.Failed || run.GetFailedTest() != killer {
		return p.runWhole(ctx, t, false)
	}
	t.repeatsLastKill, t.EnteredFunctions = true, t.previous.EnteredFunctions
	return p.confirmSelected(ctx, t, run)
}

// findLastKiller returns the test that detected the mutant in an earlier evaluation, or -1.
func (p *pass) findLastKiller(t *target) int {
	if t.previous.Detection == nil {
		return -1
	}
	return p.FindTest(t.previous.Detection.TestID)
}

// hasFailedBefore reports whether the failed test is the one that detected the mutant in an earlier evaluation.
func (p *pass) hasFailedBefore(t *target, failure *testrun.Result) bool {
	return failure.GetFailedTest() >= 0 && failure.GetFailedTest() == p.findLastKiller(t)
}

// confirmLastSurvivor publishes an earlier survivor that passes the tests which could now go differently.
// It needs a calibrated profile.
func (p *pass) confirmLastSurvivor(ctx context.Context, t *target) error {
	if t.previous.Detection != nil || t.previous.ConfirmedTests == nil || p.readsSource(t) || p.index.NeedsRebuild(t.Mutant) {
		return nil
	}
	var tests []int
	mayHaveNewState := false
	for _, test := range p.profile.Order {
		isUnchanged := p.isUnchanged(t, test)
		if !isUnchanged || mayHaveNewState || p.index.MayAffect(t.Mutant, test) {
			tests = append(tests, test)
		}
		mayHaveNewState = mayHaveNewState || !isUnchanged && (p.profile.Tests[test].LeavesResidue || t.MayChangeState && p.index.MayAffect(t.Mutant, test))
	}
	if !p.isWorthSelecting(tests, p.profile.Order) {
		return nil
	}
	result, err := p.runOnce(ctx, testrun.Request{Mutants: []*testrun.Mutant{t.Mutant}, Tests: tests})
	if err == nil && result.Exit == testrun.Passed {
		t.EnteredFunctions = trace.Union(t.previous.EnteredFunctions, result.Log.Sum().Functions)
		p.publish(t)
	}
	return err
}
