package engine

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/cache"
	"github.com/thresh-go/thresh/pkg/internal/cmdexec"
	"github.com/thresh-go/thresh/pkg/internal/evaluate"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// Evaluate gives the mutants their statuses. When ctx ends first, it returns the statuses so far,
// with the rest Pending, together with context.Cause(ctx).
func (p *Project) Evaluate(ctx context.Context, request Request) (*report.Report, error) {
	start := time.Now().Add(-p.listing)
	if err := p.cfg.MakeStateDir(); err != nil {
		return nil, err
	}
	results := cache.Open(p.cfg.Root, p.cfg.StateDir(), p.cfg.Out, p.observer.Warn)
	results.IsWhole, results.IsFresh = request.isWhole(), request.Fresh
	settings := p.hashSettings(results)
	// What a test_command depends on cannot be observed, so nothing is cached for it.
	usesSnapshot := results.IsWhole && len(p.cfg.TestCommand) == 0 && !request.AllKills
	if usesSnapshot && !request.Fresh {
		if r := p.loadSnapshot(results, settings); r != nil {
			r.Run.Timing = report.Timing{Load: time.Since(start).Milliseconds(), Total: time.Since(start).Milliseconds()}
			return r, nil
		}
	}
	l, err := p.scan(ctx, request, p.suites)
	if err != nil {
		return nil, err
	}
	r := l.report
	r.Run.Inputs, r.Run.ExcludedTestFiles = p.hashProject(), p.listExcludedTestFiles()
	loadTime := time.Since(start)

	p.inputs = trace.Inputs{}
	if open := l.listOpenMutants(request); len(open) > 0 {
		err = p.withSession(nil, func(s *session) (err error) {
			if len(p.cfg.TestCommand) > 0 {
				err = s.evaluateByCommand(ctx, l, open)
			} else {
				err = s.evaluateBySwitches(ctx, l, open, switchOptions{request, results, settings})
			}
			if err == nil && p.cfg.SkipEquivalent {
				err = s.skipEquivalent(ctx, l)
			}
			return err
		})
	}
	r.Run.Timing.Load, r.Run.Timing.Total = loadTime.Milliseconds(), time.Since(start).Milliseconds()
	if saveErr := p.saveResults(results, settings, l, usesSnapshot && err == nil); saveErr != nil {
		p.observer.Warn("the results could not be cached for the next run: " + saveErr.Error())
	}
	switch {
	case err == nil:
		return r, nil
	case ctx.Err() != nil:
		return r, context.Cause(ctx)
	}
	return nil, err
}

// ObservedInputs returns the paths, relative to the root, that the last Evaluate saw the tests read or look for.
func (p *Project) ObservedInputs() []string {
	return slices.DeleteFunc(slices.Clone(p.inputs.Files), func(name string) bool { return path.IsAbs(name) || filepath.IsAbs(name) })
}

// listOpenMutants returns the mutants that this run must evaluate, a package at a time, after deciding those that need no test.
func (l *listing) listOpenMutants(request Request) (open []*mutant.Mutant) {
	for _, m := range l.mutants {
		switch entry := l.entries[m]; {
		case entry.Status != report.Pending:
		case request.IsNotCovered != nil && request.IsNotCovered(m.File.Rel, entry):
			entry.Result = report.Result{Status: report.NoCoverage, Cause: report.NotCovered, StatusReason: "the coverage file says that no test covers it"}
		default:
			open = append(open, m)
		}
	}
	slices.SortStableFunc(open, func(a, b *mutant.Mutant) int { return cmp.Compare(a.File.Package.Rel, b.File.Package.Rel) })
	return selectShard(open, request.Shard)
}

func (s *session) evaluateByCommand(ctx context.Context, l *listing, open []*mutant.Mutant) error {
	edits := make([]cmdexec.Edit, len(open))
	for i, m := range open {
		edits[i] = cmdexec.Edit{Path: m.File.Path, GetText: m.Apply, Command: s.cfg.TestCommand, BuildCommand: s.buildGoTest(m.File.Package.Rel, buildOnlyFlag)}
	}
	results, err := s.commands.Run(ctx, edits)
	for i, result := range results {
		if result.BuildError != "" {
			result.Result = evaluate.NotCompiled
		}
		if result.Status != "" {
			l.entries[open[i]].Result = result.Result
		}
	}
	return err
}

func (s *session) skipEquivalent(ctx context.Context, l *listing) error {
	s.observer.Phase("comparing the survivors' machine code with the original's")
	survivors := slices.DeleteFunc(slices.Clone(l.mutants), func(m *mutant.Mutant) bool { return l.entries[m].Status != report.Survived })
	equivalent, err := s.builder.FindEquivalent(ctx, survivors, s.pool.CoreCount)
	for _, m := range equivalent {
		l.entries[m].Result = report.Result{Status: report.Ignored, StatusReason: "it compiles to the same code as the original"}
	}
	return err
}
