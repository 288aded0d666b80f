package evaluate

import (
	"context"
	"math/bits"
	"slices"
	"sort"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// maxBatchRounds bounds the batches that a mutant joins. One that others keep masking then runs alone.
const maxBatchRounds = 4

// confirmSurvivors makes each provisional survivor face every test, in source order.
func (p *pass) confirmSurvivors(ctx context.Context, targets []*target) error {
	// Mutants that change state could cancel each other, so each must pass with two sets of partners.
	remainingPasses := map[*testrun.Mutant]int{}
	var open []*testrun.Mutant
	for _, t := range targets {
		if p.runsSources && p.readsSource(t) {
			continue // It will run alone with its source edited.
		}
		if open, remainingPasses[t.Mutant] = append(open, t.Mutant), 1; t.MayChangeState {
			remainingPasses[t.Mutant]++
		}
	}
	for round := 0; len(open) > 0; round++ {
		batches := testplan.BuildBatches(open, uint64(round))
		if round == maxBatchRounds {
			batches = slices.Collect(slices.Chunk(open, 1))
		}
		err := workerpool.ForEach(ctx, p.evaluation.WorkerCount, batches, func(ctx context.Context, batch []*testrun.Mutant) error {
			return p.runBatch(ctx, batch, func(t *target) {
				p.mu.Lock()
				defer p.mu.Unlock()
				remainingPasses[t.Mutant]--
			})
		})
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(m *testrun.Mutant) bool {
			t := p.targets[m]
			if remainingPasses[m] == 0 && !p.readsSource(t) && !p.index.NeedsRebuild(m) {
				p.publish(t)
			}
			return t.isPublished || t.hasPassedWhole || remainingPasses[m] == 0
		})
	}
	return nil
}

// runBatch calls onPass for each mutant that a passing run confirms, and bisects a failure down to single mutants.
func (p *pass) runBatch(ctx context.Context, batch []*testrun.Mutant, onPass func(*target)) error {
	if len(batch) == 1 {
		return p.runWhole(ctx, p.targets[batch[0]], false)
	}
	result, err := p.runRequest(ctx, testrun.Request{Mutants: batch, StopsWhenSlow: true})
	if err != nil {
		return err
	}
	run := result.Log.GroupByTest()
	if result.Exit != testrun.Passed {
		if remainder, err := p.removeCauses(ctx, batch, result.GetFailedTest()); err != nil || len(remainder) < len(batch) {
			if err != nil || len(remainder) == 0 {
				return err
			}
			return p.runBatch(ctx, remainder, onPass)
		}
		failedTest := run.Tests[result.GetFailedTest()]
		first, second := testplan.Bisect(batch, func(m *testrun.Mutant) bool {
			return failedTest != nil && failedTest.GetBits(probe.GetSlot(m.Key)) != 0
		})
		return workerpool.ForEach(ctx, 2, [][]*testrun.Mutant{first, second}, func(ctx context.Context, half []*testrun.Mutant) error {
			return p.runBatch(ctx, half, onPass)
		})
	}
	functions := result.Log.Sum().Functions
	for _, m := range batch {
		if t := p.targets[m]; p.index.WasInfectedAsAlone(m, run) {
			t.EnteredFunctions = trace.Union(t.EnteredFunctions, functions)
			onPass(t)
		}
	}
	return nil
}

// removeCauses returns a failed batch without the mutants that make test fail, if running it alone is cheap and shows them.
// A mutant that fails it only with partners is left to the next round.
func (p *pass) removeCauses(ctx context.Context, batch []*testrun.Mutant, test int) (remainder []*testrun.Mutant, err error) {
	tests := []int{test}
	if test < 0 || p.usesService(nil) || time.Duration(bits.Len(uint(len(batch))))*(p.profile.GetCost(tests)+testplan.ProcessCost) > p.getWholeCost() {
		return batch, nil
	}
	if isIndependent, err := p.passesUnmutated(ctx, tests); !isIndependent {
		return batch, err
	}
	fails := func(mutants []*testrun.Mutant) bool {
		var result *testrun.Result
		if err == nil {
			result, err = p.runOnce(ctx, testrun.Request{Mutants: mutants, Tests: tests, StopsWhenSlow: true})
		}
		return err == nil && result.Exit != testrun.Passed
	}
	for remainder = slices.Clone(batch); len(remainder) > 0 && fails(remainder); {
		// The last mutant of the shortest prefix that fails is needed for the failure.
		index := sort.Search(len(remainder)-1, func(last int) bool { return fails(remainder[:last+1]) })
		if cause := remainder[index]; (index == 0 || fails([]*testrun.Mutant{cause})) && err == nil {
			err = p.runWhole(ctx, p.targets[cause], false)
		}
		remainder = slices.Delete(remainder, index, index+1)
	}
	return remainder, err
}

// runRequest runs a request once, or with its control run if the tests use an outside service.
func (p *pass) runRequest(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	if p.usesService(nil) {
		return p.runAgainstService(ctx, request)
	}
	return p.runOnce(ctx, request)
}
