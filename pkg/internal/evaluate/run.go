package evaluate

import (
	"context"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// A runFunc runs a request, on any worker or on a reserved one.
type runFunc func(context.Context, testrun.Request) (*testrun.Result, error)

// runOnce completes a request from the profile, runs it, and charges its mutants.
func (p *pass) runOnce(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	return p.runWith(ctx, p.Runner.Run, request)
}

// checkPasses reports false with an error.
func (p *pass) checkPasses(ctx context.Context, request testrun.Request) (bool, error) {
	result, err := p.runOnce(ctx, request)
	return err == nil && result.Exit == testrun.Passed, err
}

func (p *pass) runWith(ctx context.Context, run runFunc, request testrun.Request) (*testrun.Result, error) {
	request.Profile, request.Excluded, request.HasTimeToSpare = p.profile, p.profile.Flaky, p.evaluation.isSmall()
	if request.Binary != testrun.Plain {
		request.Excluded = slices.Concat(request.Excluded, p.profile.Sensitive)
	}
	if request.Script == nil {
		request.Mode = max(request.Mode, p.baseline.GetMode(p.profile, request.Tests))
	} else if p.profile.IsSerial {
		request.Mode = testrun.Serial
	}
	result, err := run(ctx, request)
	if err == nil && !request.PoisonsSources {
		p.spentCPU.Add(int64(result.CPU))
		mutants := slices.Concat(request.Mutants, request.SourceEdits)
		for _, m := range mutants {
			p.charge(m, result.CPU/time.Duration(len(mutants)))
		}
	}
	if err == nil && result.NeedsRebuild {
		return p.runRebuilt(ctx, run, request, result)
	}
	return result, err
}

// runRebuilt repeats a switched run that was too slow, with its mutant compiled in.
func (p *pass) runRebuilt(ctx context.Context, run runFunc, request testrun.Request, switched *testrun.Result) (*testrun.Result, error) {
	t := p.targets[request.Mutants[0]]
	request.Binary, t.DependsOnSources, t.isSlow, t.hasSlowSwitches = testrun.Plain, true, true, true
	result, err := p.runWith(ctx, run, request)
	if err != nil || result.Exit == testrun.TimedOut {
		return switched, err // Only this one names the test.
	}
	result.Log = switched.Log
	return result, nil
}

func (p *pass) charge(m *testrun.Mutant, cpu time.Duration) {
	p.evaluation.mu.Lock()
	defer p.evaluation.mu.Unlock()
	state := p.targets[m].state
	state.wasRun, state.spentCPU = true, state.spentCPU+cpu
}
