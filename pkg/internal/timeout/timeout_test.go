package timeout_test

import (
	"math"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/timeout"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const millisecond, second = time.Millisecond, time.Second

func newTest(steps uint64, untraced, traced time.Duration, isParallel bool) trace.Test {
	return trace.Test{Trace: trace.Trace{Steps: steps, Time: traced}, UntracedTime: untraced, IsParallel: isParallel}
}

// newLimits describes a binary that takes 20 s of wall time and 30 s with tracing, with a factor of 3.
func newLimits(cpu time.Duration) timeout.Limits {
	return timeout.Limits{Factor: 3, Profile: &trace.Profile{
		Wall: 20 * second, TracedWall: 30 * second, CPU: cpu, Order: []int{0, 1, 2, 3},
		Outside: newTest(4, millisecond, 2*millisecond, false),
		Tests: []trace.Test{
			newTest(9, 10*millisecond, 20*millisecond, false), newTest(99, 15*second, 16*second, false),
			newTest(500, millisecond, millisecond, true), newTest(499, 2*millisecond, 2*millisecond, true),
		},
	}}
}

func TestLimitIsTheFactorTimesTheBaselinePlusTwoSeconds(t *testing.T) {
	expect.Equal(t, timeout.Scale(2.5, 4*second), 12*second)
	expect.Equal(t, timeout.Scale(10, 0), 2*second)
	expect.Equal(t, timeout.Scale(math.MaxFloat64, time.Hour) > 10*365*24*time.Hour, true)
	expect.Equal(t, newLimits(second).GetWallLimit(), 3*20*second+2*second+30*second)
}

func TestCPULimitGoesByTheSelectedTests(t *testing.T) {
	for name, c := range map[string]struct {
		cpu      time.Duration
		tests    []int
		expected time.Duration
	}{
		"all tests":          {10 * second, nil, 3*10*second + 2*second + 20*second},
		"a quick test":       {10 * second, []int{0}, 3*11*millisecond + 2*second + 11*millisecond},
		"two tests":          {10 * second, []int{0, 2}, 3*12*millisecond + 2*second + 12*millisecond},
		"a test that sleeps": {10 * second, []int{1}, 3*10*second + 2*second + 15001*millisecond},
		"several cores":      {50 * second, []int{0}, 3*3*11*millisecond + 2*second + 11*millisecond},
	} {
		monitor := newLimits(c.cpu).NewMonitor(c.tests, 0)
		if monitor.Check(timeout.Sample{CPU: c.expected}) == timeout.Stop || monitor.Check(timeout.Sample{CPU: c.expected + 1}) != timeout.Stop {
			t.Errorf("%s: the limit is not %v", name, c.expected)
		}
	}
}

// newHeavyLimits describes one test that takes 1 s and 100 million steps, with a factor of 10.
func newHeavyLimits() timeout.Limits {
	return timeout.Limits{Factor: 10, Profile: &trace.Profile{Wall: second, CPU: second, Tests: []trace.Test{newTest(1e8, second, 20*second, false)}}}
}

func TestTimeThatSwitchesMayHaveTakenDecidesNoTimeout(t *testing.T) {
	for name, c := range map[string]struct {
		mayRebuild bool
		cpu        time.Duration
		steps      uint64
		expected   timeout.Action
	}{
		"few steps, within the limit":     {true, 14 * second, 4e6, timeout.CountSteps},
		"few steps, over the limit":       {true, 14*second + 1, 4e6, timeout.Stop},
		"many steps, not yet slow":        {true, 6 * second, 4e6 + 1, timeout.CountSteps},
		"many steps, slow":                {true, 6*second + 1, 4e6 + 1, timeout.Rebuild},
		"many steps, with no rebuild":     {false, 38 * second, 1e8, timeout.CountSteps},
		"many steps, beyond all overhead": {false, 38*second + 1, 1e8, timeout.Stop},
	} {
		limits := newHeavyLimits()
		limits.MayRebuild = c.mayRebuild
		monitor := limits.NewMonitor(nil, 0)
		monitor.Check(timeout.Sample{Steps: c.steps / 2}) // The steps of a test that has ended count too.
		monitor.Check(timeout.Sample{Boundaries: 1})
		if actual := monitor.Check(timeout.Sample{CPU: c.cpu, Steps: c.steps - c.steps/2, Boundaries: 1}); actual != c.expected {
			t.Errorf("%s: actual %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestScriptWaitsForSlowSwitchesWhileTheStepsAreAsTraced(t *testing.T) {
	limits := newHeavyLimits()
	withoutSteps := limits.GetSuspicionLimit(0, 0)
	expect.Elements(t, []time.Duration{limits.GetSuspicionLimit(0, 1.5e8), limits.GetSuspicionLimit(0, 1.5e8+1)}, withoutSteps+37500*millisecond, withoutSteps)
}

func TestScriptWaitsLongerThanTheTestAndLessThanTheWallLimit(t *testing.T) {
	limits := newLimits(second)
	for index, test := range limits.Profile.Tests {
		if actual := limits.GetSuspicionLimit(index, 0); actual <= test.Time+test.UntracedTime || actual >= limits.GetWallLimit() {
			t.Errorf("test %d has a limit of %v", index, actual)
		}
	}
	expect.Equal(t, limits.GetSuspicionLimit(probe.Outside, 0), limits.GetWallLimit())
	expect.Equal(t, limits.GetSuspicionLimit(len(limits.Profile.Tests), 0), limits.GetWallLimit())
}

func TestRunStopsOnceItExceedsTheCPULimit(t *testing.T) {
	limits := newLimits(second)
	limit := 4*11*millisecond + 2*second + time.Minute
	monitor := limits.NewMonitor([]int{0}, time.Minute)
	for cpu, expected := range map[time.Duration]timeout.Action{10 * millisecond: timeout.Continue, 10*millisecond + 1: timeout.CountSteps, limit: timeout.CountSteps, limit + 1: timeout.Stop} {
		expect.Equal(t, monitor.Check(timeout.Sample{CPU: cpu}), expected)
	}
}

func TestRunStopsEarlyOnlyWithAHundredTimesItsStepsAndEnoughCPUTime(t *testing.T) {
	for _, hasTimeToSpare := range []bool{false, true} {
		limits := newLimits(second)
		limits.HasTimeToSpare = hasTimeToSpare
		isStopped := func(test int, steps uint64, cpu time.Duration) bool {
			return limits.NewMonitor(nil, 0).Check(timeout.Sample{CPU: cpu, Steps: steps, CurrentTest: test}) == timeout.Stop
		}
		// Parallel tests are counted together.
		for test, stepLimit := range map[int]uint64{0: 1000, probe.Outside: 500, 2: 100_000, probe.Parallel: 100_000, 4: 100_000} {
			expect.Elements(t, []bool{isStopped(test, stepLimit+1, 2*second), isStopped(test, stepLimit, 2*second), isStopped(test, math.MaxUint32, 200*millisecond)}, true, false, false)
		}
		expect.Equal(t, isStopped(0, math.MaxUint32, 500*millisecond), !hasTimeToSpare)
		// A test that slept for 15 s may spin for as long instead.
		expect.Equal(t, isStopped(1, math.MaxUint32, 16*second), false)
	}
}

func TestCPUTimeOfEarlierTestsDoesNotCountTowardsAnEarlyStop(t *testing.T) {
	monitor := newLimits(second).NewMonitor(nil, 0)
	check := func(cpu time.Duration) timeout.Action {
		return monitor.Check(timeout.Sample{CPU: cpu, Steps: math.MaxUint32, Boundaries: 3})
	}
	expect.Elements(t, []timeout.Action{check(10 * second), check(10100 * millisecond), check(12 * second)}, timeout.Continue, timeout.CountSteps, timeout.Stop)
}

func TestStepsOfParallelTestsAreCountedOnceTheyOutlastTheirBaseline(t *testing.T) {
	limits := newLimits(second)
	check := func(cpu time.Duration) timeout.Action {
		return limits.NewMonitor(nil, 0).Check(timeout.Sample{CPU: cpu, CurrentTest: probe.Parallel})
	}
	expect.Elements(t, []timeout.Action{check(3 * millisecond), check(3*millisecond + 1)}, timeout.Continue, timeout.CountSteps)
	limits.Profile.Wall = 2 * millisecond // They overlap.
	expect.Equal(t, check(3*millisecond), timeout.CountSteps)
}
