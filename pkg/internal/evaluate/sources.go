package evaluate

import (
	"context"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// readsSource reports whether the tests read the mutant's file, as one that builds the module does.
func (p *pass) readsSource(t *target) bool { return p.profile.Inputs.HasFile(t.File.Rel) }

// minSourceBatchCount is the number of edits below which each gets a run of its own.
const minSourceBatchCount = 8

// checkRunsSources reports whether the tests may run a program that they build from the targets' files. Nothing
// shows which edits such a program executes, so one could mask another, and they cannot share a run.
func (p *pass) checkRunsSources(ctx context.Context, targets []*target) (bool, error) {
	request := testrun.Request{PoisonsSources: true}
	for _, t := range targets {
		if p.readsSource(t) {
			request.SourceEdits = append(request.SourceEdits, t.Mutant)
		}
	}
	if len(request.SourceEdits) < minSourceBatchCount || p.profile.IsPlain || p.usesService(nil) {
		return true, nil
	}
	isPassed, err := p.checkPasses(ctx, request)
	return !isPassed, err
}

// runSourceEdits shows the undetected mutants to the tests that read their source.
func (p *pass) runSourceEdits(ctx context.Context, targets []*target) error {
	targets = slices.DeleteFunc(targets, func(t *target) bool { return !p.readsSource(t) || p.index.NeedsRebuild(t.Mutant) })
	if p.runsSources {
		return p.forEach(ctx, targets, func(ctx context.Context, t *target) error { return p.runWhole(ctx, t, false) })
	}
	var open []*testrun.Mutant
	for _, t := range targets {
		open, t.DependsOnSources = append(open, t.Mutant), true
	}
	runs := workerpool.NewGroup(ctx, p.evaluation.WorkerCount)
	runs.Run(func(ctx context.Context) error {
		for len(open) > 0 {
			batch, err := p.Builder.SelectCompatible(ctx, testplan.SelectDisjoint(open))
			if err != nil {
				return err
			}
			open = slices.DeleteFunc(open, func(m *testrun.Mutant) bool { return slices.Contains(batch, m) })
			runs.Go(func(ctx context.Context) error { return p.runSourceBatch(ctx, batch) })
		}
		return nil
	})
	return runs.Wait()
}

func (p *pass) runSourceBatch(ctx context.Context, batch []*testrun.Mutant) error {
	if len(batch) == 1 {
		return p.runAndRecord(ctx, p.targets[batch[0]], testrun.Request{Mutants: batch, SourceEdits: batch}, false)
	}
	result, err := p.runRequest(ctx, testrun.Request{SourceEdits: batch})
	if err != nil || result.Exit == testrun.Passed {
		return err
	}
	return workerpool.ForEach(ctx, 2, slices.Collect(slices.Chunk(batch, (len(batch)+1)/2)), p.runSourceBatch)
}
