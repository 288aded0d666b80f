package evaluate

import (
	"context"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// maxExactRestarts bounds how often a script with a costly prefix starts again to get rid of a mutant's residue.
const (
	maxExactRestarts = 8
	cheapPrefixCost  = 25 * time.Millisecond
)

// runScript gives record a result for each attempt that is still open when its turn comes, starting a new process
// whenever one stops early. An attempt that no script can run has the outcome NotRun.
func (p *pass) runScript(ctx context.Context, planner *testplan.Planner, script testplan.Script, isOpen func(testplan.Attempt) bool, record func(attemptResult)) error {
	attempts, isExact := script.Attempts, script.IsExact
	for restartCount := 0; ; restartCount++ {
		attempts = slices.DeleteFunc(attempts, func(a testplan.Attempt) bool {
			_, isUnscriptable := p.isUnscriptable.Load(a.Test)
			if isUnscriptable {
				record(attemptResult{Attempt: a})
			}
			return isUnscriptable || !isOpen(a)
		})
		if len(attempts) == 0 {
			return nil
		}
		isExact = isExact && (restartCount < maxExactRestarts || planner.GetPrefixCost(attempts[0].Test) < cheapPrefixCost)
		steps := planner.ListSteps(attempts)
		result, err := p.runOnce(ctx, testrun.Request{Script: steps, ChecksState: isExact, ReportsAllFailures: true})
		if err != nil {
			return err
		}
		var finished []attemptResult
		for i, step := range result.Steps {
			if steps[i].Kind != probe.Advance {
				isIntact := !step.ChangedState && !step.ChangedFiles && !maySeeChangedCopy(planner, result, steps[i].Test)
				finished = append(finished, attemptResult{
					Attempt: attempts[len(finished)], StepResult: step, isExact: isExact && isIntact, hasControl: steps[i].Kind == probe.AttemptKill,
					isSuspectedHang: step.Outcome == testrun.Aborted && result.Exit != testrun.Failed,
				})
			}
		}
		lastPassIndex := findLastPass(finished)
		p.chargeScript(finished, result.CPU)
		unscriptableTest, err := p.findUnscriptableTest(ctx, planner, attempts[0].Test, finished)
		if err != nil {
			return err
		}
		var repeated []testplan.Attempt
		for i, r := range finished {
			switch {
			case r.Test == unscriptableTest && r.Outcome != probe.Passed:
				record(attemptResult{Attempt: r.Attempt})
			case r.Outcome == probe.Failed && len(r.Candidates) == 1 && i > lastPassIndex: // The script stopped before its control run.
				r.NeedsControl = true
				repeated = append(repeated, r.Attempt)
			case r.Outcome != probe.NotRun:
				record(r)
			}
		}
		p.isUnscriptable.Store(unscriptableTest, true)
		attempts = append(repeated, attempts[len(finished):]...)
	}
}

// maySeeChangedCopy reports whether test uses files, in a script that may have changed the worker's copy.
func maySeeChangedCopy(planner *testplan.Planner, script *testrun.Result, test int) bool {
	return !script.IsCopyIntact && planner.UsesFiles(test)
}

// findLastPass returns the index of the last attempt in which the test passed, with its mutants or in a control run, or -1.
func findLastPass(results []attemptResult) int {
	for i, r := range slices.Backward(results) {
		if r.Outcome == probe.Passed || r.Outcome == probe.NotRepeated || r.Outcome == probe.Failed && r.hasControl {
			return i
		}
	}
	return -1
}

// findUnscriptableTest returns the test to blame if a script stopped for a reason other than its mutants, or -1.
func (p *pass) findUnscriptableTest(ctx context.Context, planner *testplan.Planner, firstTest int, finished []attemptResult) (int, error) {
	if len(finished) == 0 {
		return firstTest, nil
	}
	last := finished[len(finished)-1]
	if last.Outcome != probe.ControlFailed && last.Outcome != testrun.Aborted {
		return -1, nil
	}
	isRepeatable, err := p.repeatability.get(last.Test, func() (bool, error) {
		step := testrun.Step{Kind: probe.Advance, Test: last.Test}
		steps := planner.ListSteps([]testplan.Attempt{{Test: last.Test}})
		steps = append(steps[:len(steps)-1], step, step)
		result, err := p.runOnce(ctx, testrun.Request{Script: steps, ReportsAllFailures: true})
		return err == nil && len(result.Steps) == len(steps) && result.Steps[len(steps)-1].Outcome == probe.Passed, err
	})
	if isRepeatable {
		return -1, nil
	}
	return last.Test, err
}

// chargeScript divides a script's CPU time among its mutants, by what their tests cost in the baseline.
func (p *pass) chargeScript(results []attemptResult, cpu time.Duration) {
	getWeight := func(r attemptResult) float64 {
		if r.Outcome == probe.NotRun {
			return 0
		}
		return float64(p.profile.Tests[r.Test].UntracedTime + time.Microsecond)
	}
	total := 1.0
	for _, r := range results {
		total += getWeight(r)
	}
	for _, r := range results {
		for _, c := range r.Candidates {
			p.charge(c.Mutant, time.Duration(float64(cpu)*getWeight(r)/total/float64(len(r.Candidates))))
		}
	}
}
