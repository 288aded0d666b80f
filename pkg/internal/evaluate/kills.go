package evaluate

import (
	"context"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// maxHangPrefixCost is small beside what a hang takes to reach its limit.
const maxHangPrefixCost = 40 * time.Millisecond

// confirmKill decides a mutant with which a script's test did not pass.
func (p *pass) confirmKill(ctx context.Context, planner *testplan.Planner, t *target, result attemptResult) error {
	if result.Outcome != probe.Failed && result.Outcome != testrun.Aborted || result.HasDeniedWrite || result.leavesResidue {
		return p.runWhole(ctx, t, false)
	}
	if result.Outcome == probe.Failed && result.Entry != nil && result.isExact {
		return p.publishShortcut(ctx, t, testrun.NewDetection(testrun.Failed, result.Output, p.Tests[result.Test].ID), result.Entry.Functions, false)
	}
	// The test failed with more state than go test gives it. It must fail with just that state or, if that is costly, with none.
	tests := []int{result.Test}
	if planner.CanAffordPrefix(result.Test) || result.isSuspectedHang && planner.GetPrefixCost(result.Test) <= maxHangPrefixCost {
		tests = planner.ListProcessTests(result.Test)
	}
	run, err := p.runSelected(ctx, t, tests)
	if err != nil {
		return err
	}
	run.isCorroborated = true
	return p.confirmSelected(ctx, t, run)
}

// A selectedRun is a run of some tests with one mutant.
type selectedRun struct {
	*testrun.Result
	request testrun.Request
	// failsUnmutated is set if the tests fail without the mutant too, and isCorroborated if another run has failed with it.
	failsUnmutated, isCorroborated bool
}

func (p *pass) runSelected(ctx context.Context, t *target, tests []int) (run selectedRun, err error) {
	run.request = testrun.Request{Mutants: []*testrun.Mutant{t.Mutant}, Tests: tests}
	if run.Result, err = p.runOnce(ctx, run.request); err != nil || run.Exit == testrun.Passed {
		return run, err
	}
	passes, err := p.passesUnmutated(ctx, tests)
	run.failsUnmutated = !passes
	return run, err
}

// confirmSelected publishes the failure of a run, or leaves the mutant to the whole binary if there is any doubt.
func (p *pass) confirmSelected(ctx context.Context, t *target, run selectedRun) error {
	// A failure in TestMain may come from the later tests that were left out.
	if run.failsUnmutated || !isDetection(run.Result) || run.GetFailedTest() < 0 || len(run.DeniedWrites) > 0 || p.needsControl(run.request, run.Result) {
		return p.runWhole(ctx, t, false)
	}
	isIntact, err := p.checkUnobservedServices(ctx, run.request, run.Result)
	run.isCorroborated = run.isCorroborated || p.hasFailedBefore(t, run.Result)
	isFirst := !run.isCorroborated && p.isFirstFailure(run.Result)
	if isIntact && !run.isCorroborated && (isFirst || p.isLikelyFlaky(run.request, run.Result)) {
		var repeated *testrun.Result
		repeated, err = p.runOnce(ctx, run.request)
		isIntact = err == nil && isDetection(repeated)
	}
	switch {
	case err != nil:
		return err
	case !isIntact:
		return p.runWhole(ctx, t, false)
	}
	return p.publishShortcut(ctx, t, testrun.NewDetection(run.Exit, run.Output, p.getTestID(run.GetFailedTest())), p.listAffectedFunctions(t, run.Result), isFirst)
}

// listAffectedFunctions returns the functions that a failed run entered, less those of tests that went as in the baseline.
func (p *pass) listAffectedFunctions(t *target, failure *testrun.Result) []uint16 {
	run := failure.Log.GroupByTest()
	functions := run.Outside.Functions
	for index, test := range run.Tests {
		if slices.Contains(failure.FailedTests, index) || index < len(p.Tests) && p.index.MayAffect(t.Mutant, index) {
			functions = trace.Union(functions, test.Functions)
		}
	}
	return functions
}

// A suite's first detections are rechecked in source order. So are the first by each test and a sample of the rest, for up to
// one part in recheckShare of its CPU time.
const (
	firstRecheckCount = 3
	recheckShare      = 20
)

// publishShortcut publishes a detection by part of the tests, after rechecking a sample with the whole binary.
func (p *pass) publishShortcut(ctx context.Context, t *target, detection *testrun.Detection, functions []uint16, isFirstByTest bool) error {
	isAffordable := recheckShare*p.recheckCPU.Load() < p.spentCPU.Load()
	isRechecked := p.recheckCount.Add(1) <= firstRecheckCount || isAffordable && (isFirstByTest || isSampled(t.Mutant))
	if isRechecked && !p.evaluation.AlwaysScripts {
		whole, err := p.runOnce(ctx, testrun.Request{Mutants: []*testrun.Mutant{t.Mutant}, Tests: p.listTestsWithoutService()})
		if err != nil {
			return err
		}
		if p.recheckCPU.Add(int64(whole.CPU)); whole.Exit == testrun.Passed {
			p.distrustsScripts.Store(true)
			return errScriptDisagree
		}
	}
	t.Detection, t.EnteredFunctions, t.isShortcut = detection, trace.Union(t.EnteredFunctions, functions), true
	p.publish(t)
	return nil
}

// maxNeighborCount bounds the mutants of one function that run one after another, each learning from the last.
const maxNeighborCount = 32

// runSetupMutants decides mutants of one function that infect initialization, which a script cannot repeat.
// Each tries its neighbor's killer first, if that spares the costly tests before it.
func (p *pass) runSetupMutants(ctx context.Context, planner *testplan.Planner, neighbors []*target) error {
	killer := -1
	for _, t := range neighbors {
		if t.previous.Detection != nil {
			killer = p.findLastKiller(t)
		}
		var err error
		run := selectedRun{Result: &testrun.Result{Exit: testrun.Passed}}
		if killer >= 0 && planner.SparesCostlyTests(killer) {
			run, err = p.runSelected(ctx, t, planner.ListProcessTests(killer))
		}
		if err == nil && run.Exit == testrun.Passed {
			err = p.runWhole(ctx, t, false)
		} else if err == nil {
			err = p.confirmSelected(ctx, t, run)
		}
		if err != nil {
			return err
		}
		if t.Detection != nil && t.Detection.TestID != "" {
			killer = p.FindTest(t.Detection.TestID)
		}
	}
	return nil
}
