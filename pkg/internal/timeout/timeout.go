// Package timeout derives the limits of a test run from its baseline. It does no I/O.
package timeout

import (
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const (
	// slack is added to every time limit.
	slack = 2 * time.Second
	// suspicionSlack is added to the time after which a script gives up on a mutant.
	suspicionSlack = 15 * time.Millisecond
	// maxStepOverhead bounds what the switches add to a step, on average.
	maxStepOverhead = 250 * time.Nanosecond
)

// Scale returns factor × baseline + 2 s.
func Scale(factor float64, baseline time.Duration) time.Duration {
	return time.Duration(min(factor*float64(baseline), float64(1<<60))) + slack
}

// Limits are those of one suite.
type Limits struct {
	Factor         float64
	Profile        *trace.Profile
	HasTimeToSpare bool
	// MayRebuild is set if a build with the mutant, and without switches, can take over a run.
	MayRebuild bool
}

func getSwitchOverhead(steps uint64) time.Duration {
	return time.Duration(min(steps, 1<<50)) * maxStepOverhead
}

// GetWallLimit applies to every run, whichever tests it selects. The traced time bounds what the switches cost.
func (l Limits) GetWallLimit() time.Duration {
	return Scale(l.Factor, l.Profile.Wall) + l.Profile.TracedWall
}

// getCPULimit applies to a run of some tests, or of all for nil. Their wall time is added, since a mutant may spin where they sleep.
func (l Limits) getCPULimit(factor float64, tests []int) time.Duration {
	p := l.Profile
	cpu, wall := p.CPU, p.Wall
	if tests != nil {
		// A test that uses several cores takes more CPU time than wall time.
		coreCount := 1 + int64(p.CPU/max(p.Wall, 1))
		wall = p.Outside.UntracedTime + p.GetCost(tests)
		cpu = min(cpu, time.Duration(coreCount)*wall)
	}
	return Scale(factor, cpu) + wall
}

// GetSuspicionLimit returns how long a script waits for a test with mutants that has taken so many steps. Exceeding it decides no status.
func (l Limits) GetSuspicionLimit(test int, steps uint64) time.Duration {
	if test < 0 || test >= len(l.Profile.Tests) {
		return l.GetWallLimit()
	}
	// Only the mutants' own functions run their switches, which is far cheaper than tracing all.
	t := &l.Profile.Tests[test]
	limit := min(t.Time, 4*t.UntracedTime) + 3*t.UntracedTime + suspicionSlack
	if steps <= t.Steps+t.Steps/2 { // It is on course, though its mutants' functions may take most of the steps.
		limit += getSwitchOverhead(steps)
	}
	return limit
}

// getTest returns the baseline of what the probe calls its current test.
func (l Limits) getTest(index int) trace.Test {
	p := l.Profile
	if index >= 0 && index < len(p.Tests) && !p.Tests[index].IsParallel {
		return p.Tests[index]
	}
	if index == probe.Outside {
		return p.Outside
	}
	return l.sumParallelTests()
}

func (l Limits) sumParallelTests() (sum trace.Test) {
	for _, t := range l.Profile.Tests {
		if t.IsParallel {
			sum.Steps, sum.Time, sum.UntracedTime = sum.Steps+t.Steps, sum.Time+t.Time, sum.UntracedTime+t.UntracedTime
		}
	}
	sum.Time, sum.UntracedTime = min(sum.Time, max(l.Profile.TracedWall, l.Profile.Wall)), min(sum.UntracedTime, l.Profile.Wall)
	return sum
}
