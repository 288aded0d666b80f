package testexec

import (
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/sandbox/process"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/timeout"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// sourceEditAllowance is added to the limits of a test that may compile an edit, which the baseline found in the build cache.
const sourceEditAllowance = 10 * time.Second

// slowBatchAllowance is generous because each needless stop of a batch costs a bisection.
const slowBatchAllowance = 200 * time.Millisecond

// setLimits keeps the last action of the run's monitor in lastAction.
func (r *Runner) setLimits(command *sandbox.Command, shared *probe.Shared, request testrun.Request, lastAction *timeout.Action) {
	if request.Profile == nil {
		return
	}
	limits := timeout.Limits{
		Factor: r.TimeoutFactor, Profile: request.Profile, HasTimeToSpare: request.HasTimeToSpare,
		MayRebuild: request.Binary == testrun.Switched && len(request.Mutants) == 1 && !request.StopsWhenSlow,
	}
	if request.Script != nil {
		command.Limit = func() (int, time.Duration) {
			// An earlier mutant may have left a lock held, so a test without one can hang too.
			if shared.Phase == probe.RunningMutated || shared.Phase == probe.RunningUnmutated && shared.HasRunMutant {
				return int(shared.Boundaries), limits.GetSuspicionLimit(int(shared.CurrentTest), shared.Steps)
			}
			return int(shared.Boundaries), limits.GetWallLimit()
		}
		shouldStop := newStopCheck(shared, limits.NewScriptMonitor(), lastAction)
		command.ShouldStop = func(cpu time.Duration, resident int64) bool {
			return shouldStop(cpu, resident) && shared.Activation != 0
		}
		return
	}
	var allowance time.Duration
	if request.SourceEdits != nil && request.Profile.GetEffects(nil)&trace.StartsProcess != 0 {
		allowance = sourceEditAllowance
	}
	monitor := limits.NewMonitor(request.Tests, allowance)
	command.Limit = func() (int, time.Duration) { return 0, limits.GetWallLimit() + allowance }
	if request.StopsWhenSlow {
		command.Limit = func() (int, time.Duration) {
			if shared.OpenTestCount != 1 {
				return int(shared.Boundaries), limits.GetWallLimit()
			}
			return int(shared.Boundaries), limits.GetSuspicionLimit(int(shared.CurrentTest), shared.Steps) + slowBatchAllowance
		}
	}
	command.Inspection = r.newInspection(shared, monitor)
	command.ShouldStop = newStopCheck(shared, monitor, lastAction)
}

func newStopCheck(shared *probe.Shared, monitor *timeout.Monitor, lastAction *timeout.Action) func(cpu time.Duration, resident int64) bool {
	return func(cpu time.Duration, resident int64) bool {
		*lastAction = monitor.Check(timeout.Sample{
			CPU: cpu, Resident: resident, Steps: shared.Steps, Boundaries: shared.Boundaries, CurrentTest: int(shared.CurrentTest), Subtest: shared.Subtest,
		})
		if *lastAction == timeout.CountSteps && shared.Activation != 0 {
			shared.EnteredMark = probe.CountEveryStep
		}
		return *lastAction == timeout.Stop || *lastAction == timeout.Rebuild
	}
}

// newInspection returns nil under go test's -exec flag, whose program need not be written in Go.
func (r *Runner) newInspection(shared *probe.Shared, monitor *timeout.Monitor) *process.Inspection {
	if len(r.Graph.Tool.Flags.Exec) > 0 {
		return nil
	}
	isRace := r.Graph.Tool.Flags.Race() // The race detector's own state never repeats.
	return &process.Inspection{
		IsOverBaseline:     func() bool { return !isRace && monitor.IsOverBaseline() },
		GetMaxProcsAddress: func() uint64 { return shared.MaxProcsAddress },
	}
}
