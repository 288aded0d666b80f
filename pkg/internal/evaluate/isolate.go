package evaluate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// Bounds on one isolating script, which leave work for every core.
const (
	maxIsolatedCost  = 250 * time.Millisecond
	maxIsolatedCount = 500
)

// canIsolate reports whether a kill needs only to fail from the initial state too, and whether a script can restore that state.
func (r *scriptRound) canIsolate(result attemptResult) bool {
	return result.Outcome == probe.Failed && result.Entry != nil && !result.isExact && !result.leavesResidue && !result.HasDeniedWrite &&
		r.profile.Tests[result.Test].IsRestorable && !r.planner.CanAffordPrefix(result.Test)
}

// groupInexactKills divides kills among scripts, each sorted by test.
func (r *scriptRound) groupInexactKills(kills []attemptResult) (groups [][]attemptResult) {
	slices.SortStableFunc(kills, func(a, b attemptResult) int { return cmp.Compare(a.Test, b.Test) })
	start, cost := 0, time.Duration(0)
	for i, kill := range kills {
		if cost += r.profile.Tests[kill.Test].UntracedTime; cost > maxIsolatedCost || i+1-start == maxIsolatedCount || i+1 == len(kills) {
			groups, start, cost = append(groups, kills[start:i+1]), i+1, 0
		}
	}
	return groups
}

// confirmIsolated repeats each kill from the state that initialization leaves. One that is not confirmed so gets a process.
func (r *scriptRound) confirmIsolated(ctx context.Context, kills []attemptResult) error {
	for len(kills) > 0 {
		result, err := r.runOnce(ctx, testrun.Request{Script: listIsolatingSteps(kills), ChecksState: true, ReportsAllFailures: true})
		if err != nil {
			return err
		}
		firstCount, results := len(kills), result.Steps
		// The test at which a script has stopped is not tried again.
		for isRunning := true; isRunning && len(kills) > 0; {
			count := countSameTest(kills)
			isRunning = len(results) > count && results[count].Outcome == probe.Passed
			for i, kill := range kills[:count] {
				if isRunning && results[i].Outcome == probe.Failed && results[i].Entry != nil && !maySeeChangedCopy(r.planner, result, kill.Test) {
					results[i].Entry.Functions = trace.Union(results[i].Entry.Functions, kill.Entry.Functions)
					kill.isExact, kill.StepResult = true, results[i]
				}
				t := r.targets[kill.Candidates[0].Mutant]
				r.charge(t.Mutant, result.CPU/time.Duration(firstCount))
				r.followUps.Go(func(ctx context.Context) error { return r.confirmKill(ctx, r.planner, t, kill) })
			}
			kills, results = kills[count:], results[min(count+1, len(results)):]
		}
	}
	return nil
}

// listIsolatingSteps ends each test's kills with a control run, which shows that restoring the state has not caused them.
func listIsolatingSteps(kills []attemptResult) (steps []testrun.Step) {
	for len(kills) > 0 {
		count := countSameTest(kills)
		for _, kill := range kills[:count] {
			steps = append(steps, testrun.Step{Kind: probe.Isolate, Test: kill.Test, Mutants: []*testrun.Mutant{kill.Candidates[0].Mutant}})
		}
		steps, kills = append(steps, testrun.Step{Kind: probe.Isolate, Test: kills[0].Test}), kills[count:]
	}
	return steps
}

// countSameTest returns how many kills at the start are by the first one's test.
func countSameTest(kills []attemptResult) (count int) {
	for count < len(kills) && kills[count].Test == kills[0].Test {
		count++
	}
	return count
}
