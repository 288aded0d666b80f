package timeout_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/timeout"
)

// findStopTime samples a test every 10 ms for a second, and returns 0 if it is not stopped.
func findStopTime(limits timeout.Limits, getSample func(cpu time.Duration) timeout.Sample) time.Duration {
	monitor := limits.NewMonitor(nil, 0)
	for cpu := time.Duration(0); cpu < second; cpu += 10 * millisecond {
		sample := getSample(cpu)
		if sample.CPU = cpu; monitor.Check(sample) == timeout.Stop {
			return cpu
		}
	}
	return 0
}

func TestLoopIsStoppedBeforeTheStepLimitOnlyWhileItKeepsAllocating(t *testing.T) {
	const mebibyte = 1 << 20
	growForever := func(cpu time.Duration) int64 { return cpu.Milliseconds() * mebibyte / 2 }
	for name, c := range map[string]struct {
		getResident    func(time.Duration) int64
		steps          uint64
		hasTimeToSpare bool
		expected       time.Duration
	}{
		"growing":                 {growForever, 10, false, 420 * millisecond},
		"within its steps":        {growForever, 9, false, 0},
		"with time to spare":      {growForever, 10, true, 0},
		"one large table":         {func(cpu time.Duration) int64 { return min(cpu.Milliseconds()*10, 500) * mebibyte }, 10, false, 0},
		"within the allowed peak": {func(cpu time.Duration) int64 { return cpu.Milliseconds() * mebibyte / 5 }, 10, false, 0},
	} {
		limits := newLimits(20 * second)
		limits.Profile.PeakMemory, limits.HasTimeToSpare = 10*mebibyte, c.hasTimeToSpare
		actual := findStopTime(limits, func(cpu time.Duration) timeout.Sample {
			return timeout.Sample{Steps: c.steps, Resident: c.getResident(cpu)}
		})
		if actual != c.expected {
			t.Errorf("%s: stopped after %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestSubtestIsMeasuredAgainstItsOwnSteps(t *testing.T) {
	const small, unknown, startSteps = 1, 2, 5000
	limits := newLimits(20 * second)
	limits.Profile.Tests[0].Steps, limits.Profile.SubtestSteps = 1_000_000, map[uint32]uint64{small: 9}
	// The subtest starts after 100 ms.
	find := func(name uint32, steps uint64, getCall func(time.Duration) uint32) time.Duration {
		return findStopTime(limits, func(cpu time.Duration) timeout.Sample {
			if cpu < 100*millisecond {
				return timeout.Sample{}
			}
			return timeout.Sample{Steps: startSteps + steps, Subtest: probe.Subtest{Name: name, Call: getCall(cpu), StartSteps: startSteps}}
		})
	}
	oneCall, manyCalls := func(time.Duration) uint32 { return 1 }, func(cpu time.Duration) uint32 { return uint32(cpu) }
	expect.Elements(t, []time.Duration{find(small, 1001, oneCall), find(small, 1000, oneCall), find(unknown, 1001, oneCall), find(small, 1001, manyCalls)},
		310*millisecond, 0, 0, 0)
}

func TestTestIsSearchedForACycleAfterAQuarterMoreThanItsBaselineAnd15Milliseconds(t *testing.T) {
	const limit = 27500 * time.Microsecond
	for cpu, expected := range map[time.Duration]bool{limit: false, limit + 1: true} {
		monitor := newLimits(20*second).NewMonitor(nil, 0)
		monitor.Check(timeout.Sample{CPU: cpu})
		expect.Equal(t, monitor.IsOverBaseline(), expected)
	}
}

func TestStepsAreCountedOnceATestExceedsItsBaselineOrAKnownSubtestRuns(t *testing.T) {
	limits := newLimits(20 * second)
	limits.Profile.SubtestSteps = map[uint32]uint64{1: 9}
	monitor := limits.NewMonitor(nil, 0)
	expect.Equal(t, monitor.Check(timeout.Sample{CPU: 10 * millisecond}), timeout.Continue)
	expect.Equal(t, monitor.Check(timeout.Sample{CPU: 10*millisecond + 1}), timeout.CountSteps)
	monitor = limits.NewMonitor(nil, 0)
	expect.Equal(t, monitor.Check(timeout.Sample{CPU: 1, Subtest: probe.Subtest{Name: 1}}), timeout.Continue)
	expect.Equal(t, monitor.Check(timeout.Sample{CPU: 2, Subtest: probe.Subtest{Name: 1}}), timeout.CountSteps)
}

func TestScriptIsStoppedByItsStepsAlone(t *testing.T) {
	limits := newLimits(20 * second)
	expect.Equal(t, limits.NewScriptMonitor().Check(timeout.Sample{CPU: 1, Steps: 1001}), timeout.Stop)
	expect.Equal(t, limits.NewScriptMonitor().Check(timeout.Sample{CPU: time.Hour, Steps: 1000}), timeout.CountSteps)
}

func TestRunIsStoppedJustAfterItsAllowance(t *testing.T) {
	// The first test takes 10 ms, and may have slept for all of it if the baseline's CPU time is less than its wall time.
	for name, c := range map[string]struct {
		limits    timeout.Limits
		steps     uint64
		allowance time.Duration
	}{
		"too many steps": {newLimits(20 * second), 1001, 200 * millisecond},
		"after a sleep":  {newLimits(10 * second), 1001, 220 * millisecond},
		"CPU limit":      {newLimits(20 * second), 0, 82 * second},
	} {
		t.Run(name, func(t *testing.T) {
			monitor := c.limits.NewMonitor(nil, 0)
			expect.Equal(t, monitor.Check(timeout.Sample{CPU: c.allowance, Steps: c.steps}), timeout.CountSteps)
			expect.Equal(t, monitor.Check(timeout.Sample{CPU: c.allowance + 1, Steps: c.steps}), timeout.Stop)
		})
	}
}

func TestMemoryMustExceed128MiBAndHaveGrownByHalfInTheSecondHalfOfTheTest(t *testing.T) {
	const mebibyte = 1 << 20
	for name, c := range map[string]struct {
		earlier, last  int64
		hasTimeToSpare bool
		expected       timeout.Action
	}{
		"at the size":        {0, 128 * mebibyte, false, timeout.CountSteps},
		"over the size":      {0, 128*mebibyte + 1, false, timeout.Stop},
		"at the rate":        {200 * mebibyte, 300 * mebibyte, false, timeout.Stop},
		"under the rate":     {200*mebibyte + 1, 300 * mebibyte, false, timeout.CountSteps},
		"with time to spare": {0, 300 * mebibyte, true, timeout.CountSteps},
	} {
		t.Run(name, func(t *testing.T) {
			limits := newLimits(20 * second)
			limits.HasTimeToSpare = c.hasTimeToSpare
			monitor := limits.NewMonitor(nil, 0)
			monitor.Check(timeout.Sample{})
			monitor.Check(timeout.Sample{CPU: 900 * millisecond, Resident: c.earlier})
			expect.Equal(t, monitor.Check(timeout.Sample{CPU: 2 * second, Steps: 10, Resident: c.last}), c.expected)
		})
	}
}
