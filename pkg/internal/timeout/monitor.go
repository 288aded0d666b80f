package timeout

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const (
	// A test may be stopped once it has taken stepFactor times its traced steps, and runawayCPU of CPU time.
	stepFactor = 100
	runawayCPU = 200 * time.Millisecond
	// spareRunawayCPU replaces it where time is not short, and covers what the switches cost a long loop.
	spareRunawayCPU = time.Second
	// inspectionSlack is the CPU time past 1.25 times its baseline after which a test is searched for a cycle.
	inspectionSlack = 15 * time.Millisecond
	// A run is rebuilt once it has used rebuildFactor times its baseline + 2 s, if the switches may have taken minRebuildOverhead of that.
	rebuildFactor      = 3
	minRebuildOverhead = time.Second
)

// Sample is the state of a running process.
type Sample struct {
	// CPU is the total so far. Steps counts from the last boundary, or from when counting was turned on.
	CPU         time.Duration
	Steps       uint64
	Boundaries  uint32
	CurrentTest int
	Subtest     probe.Subtest
	// Resident is in bytes, for the whole process tree.
	Resident int64
}

// Action is what to do with a running process.
type Action int

// The actions.
const (
	Continue Action = iota
	// CountSteps asks the probe to count every step, which slows parallel tests.
	CountSteps
	Stop
	// Rebuild stops a run that the switches may have slowed too much to tell whether it would exceed the limit.
	Rebuild
)

// Monitor applies the limits on CPU time to the samples of one run.
type Monitor struct {
	limits                 Limits
	isScript               bool
	cpuLimit, rebuildLimit time.Duration
	// earlierSteps are those counted in the tests that have ended.
	earlierSteps uint64
	// testStart and subtestStart are the first samples of the current test and subtest.
	testStart, subtestStart Sample
	// growth holds the samples of the current test.
	growth         []Sample
	isOverBaseline bool
}

// NewMonitor returns the monitor of a run of some tests, or of all for nil. extraCPU is added to its limit.
func (l Limits) NewMonitor(tests []int, extraCPU time.Duration) *Monitor {
	return &Monitor{limits: l, cpuLimit: l.getCPULimit(l.Factor, tests) + extraCPU, rebuildLimit: l.getCPULimit(min(l.Factor, rebuildFactor), tests) + extraCPU}
}

// NewScriptMonitor returns a monitor that stops a test as soon as it has taken stepFactor times its steps, which decides no status.
func (l Limits) NewScriptMonitor() *Monitor {
	return &Monitor{limits: l, cpuLimit: math.MaxInt64, isScript: true}
}

// Check takes the samples in order.
func (m *Monitor) Check(sample Sample) Action {
	if sample.Boundaries != m.testStart.Boundaries {
		if count := len(m.growth); count > 0 {
			m.earlierSteps += m.growth[count-1].Steps
		}
		m.testStart, m.growth = sample, nil
	}
	if sample.Subtest != m.subtestStart.Subtest {
		m.subtestStart = sample
	}
	m.growth = append(m.growth, sample)
	profile := m.limits.Profile
	test, spent := m.limits.getTest(sample.CurrentTest), sample.CPU-m.testStart.CPU
	baselineCPU := min(test.UntracedTime, profile.CPU) // UntracedTime includes sleeps and waits for a core.
	m.isOverBaseline = spent > baselineCPU+baselineCPU/4+inspectionSlack
	allowance := m.getAllowance(test)
	subtestSteps, isSubtestKnown := profile.SubtestSteps[sample.Subtest.Name]
	spentInSubtest, stepsInSubtest := sample.CPU-m.subtestStart.CPU, sample.Steps-min(sample.Steps, sample.Subtest.StartSteps)
	overhead := getSwitchOverhead(m.earlierSteps + sample.Steps)
	switch {
	case sample.CPU-overhead > m.cpuLimit, spent > allowance && m.isRunaway(sample, sample.Steps, test.Steps),
		isSubtestKnown && spentInSubtest > allowance && m.isRunaway(sample, stepsInSubtest, subtestSteps):
		return Stop
	case m.limits.MayRebuild && sample.CPU > m.rebuildLimit && overhead > minRebuildOverhead:
		return Rebuild
	case spent > test.UntracedTime, isSubtestKnown && spentInSubtest > 0:
		return CountSteps
	}
	return Continue
}

// getAllowance returns the CPU time that a test gets, however many steps it takes.
func (m *Monitor) getAllowance(test trace.Test) time.Duration {
	profile := m.limits.Profile
	switch {
	case m.isScript:
		return 0
	case m.limits.HasTimeToSpare:
		return spareRunawayCPU + Scale(m.limits.Factor, test.UntracedTime) - slack
	}
	// A test that waited in the baseline may spin for as long under a mutant, and then pass.
	return runawayCPU + 2*min(test.UntracedTime, max(0, profile.Wall-profile.CPU))
}

// isRunaway reports whether a test or subtest that has used its allowance may be stopped.
func (m *Monitor) isRunaway(sample Sample, steps, tracedSteps uint64) bool {
	return steps > stepFactor*(tracedSteps+1) || steps > tracedSteps && !m.limits.HasTimeToSpare && m.isGrowingToCap(sample)
}

// IsOverBaseline reports whether the test of the last sample has used enough CPU time to be searched for a cycle.
func (m *Monitor) IsOverBaseline() bool { return m.isOverBaseline }

// A loop that keeps what it allocates takes too few steps a second to reach stepFactor.
const (
	growthFactor = 8
	growthBytes  = 128 << 20
)

// isGrowingToCap reports whether memory is growthBytes beyond growthFactor times the baseline's peak, and has
// kept its rate: a third of it has come in the last half of the test's CPU time.
func (m *Monitor) isGrowingToCap(sample Sample) bool {
	middle, _ := slices.BinarySearchFunc(m.growth, (m.testStart.CPU+sample.CPU)/2, func(s Sample, cpu time.Duration) int { return cmp.Compare(s.CPU, cpu) })
	earlier := m.growth[max(0, middle-1)].Resident
	return sample.Resident > growthFactor*m.limits.Profile.PeakMemory+growthBytes && 2*sample.Resident >= 3*earlier
}
