package trace

import (
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// Test is what a top-level test does without a mutant.
type Test struct {
	Trace
	Effects Effects
	// UntracedTime is Time until the test has been timed without tracing.
	UntracedTime time.Duration
	// IsNondeterministic is set if two runs saw different things at the switches.
	IsParallel, IsSkipped, IsNondeterministic bool
	// MayBeSequential is set for a test that ended before any other did. The last sequential test looks parallel otherwise.
	MayBeSequential bool
	// IsScriptable and LeavesResidue are set by calibration. Residue is state that a later test could see.
	IsScriptable, LeavesResidue bool
	IsExample                   bool
	// LeavesOnlyFiles is set if any residue is in files, where only a test that uses files could see it.
	LeavesOnlyFiles bool
	// IsRestorable is set if any residue is in memory that a script can restore.
	IsRestorable bool
}

// MayChangeFiles reports whether the test uses files that are not the project's, or starts a process that could.
func (t *Test) MayChangeFiles() bool {
	return t.LeavesOnlyFiles || t.Effects&(UsesWorkerFiles|StartsProcess) != 0
}

// MaxCheapTime is the time up to which a script runs an earlier test although it leaves no residue.
const MaxCheapTime = 2 * time.Millisecond

// IsCheap reports whether the test takes at most MaxCheapTime.
func (t *Test) IsCheap() bool { return t.UntracedTime <= MaxCheapTime }

func (t *Test) add(trace Trace, effects Effects) {
	t.Trace, t.Effects = t.Append(trace), t.Effects|effects
}

// merge makes t cover another run of the same test.
func (t *Test) merge(other *Test) {
	t.IsNondeterministic = t.IsNondeterministic || !slices.Equal(t.Cells, other.Cells) || !slices.Equal(t.Functions, other.Functions)
	t.Trace, t.Effects = t.Merge(other.Trace), t.Effects|other.Effects
	t.MayBeSequential = t.MayBeSequential && other.MayBeSequential
	t.IsParallel, t.IsSkipped = t.IsParallel || other.IsParallel, t.IsSkipped && other.IsSkipped
}

// Inputs are the files, directories and environment variables that tests read.
type Inputs struct {
	// Files are sorted, slash-separated and relative to the root, so that a cache can move. Those outside the project are absolute.
	Files     []string
	Variables []string
	// ReadsEnvironment is set if the tests may read variables that Variables lacks.
	ReadsEnvironment bool
	// IsIncomplete is set if some reads were not recorded.
	IsIncomplete bool
}

// Add merges more into in.
func (in *Inputs) Add(more Inputs) {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	in.Files, in.Variables = union(in.Files, more.Files), union(in.Variables, more.Variables)
	in.ReadsEnvironment, in.IsIncomplete = in.ReadsEnvironment || more.ReadsEnvironment, in.IsIncomplete || more.IsIncomplete
}

// HasFile reports whether the tests read a file.
func (in *Inputs) HasFile(path string) bool {
	_, found := slices.BinarySearch(in.Files, path)
	return found
}

// Profile is what one package's tests do without a mutant.
type Profile struct {
	// Tests is indexed like the suite's tests. Order lists those that run: sequential ones first, as in go test.
	Tests []Test
	Order []int
	// Outside is all that belongs to no test.
	Outside Test
	Inputs  Inputs
	// Wall and CPU are those of the whole binary, without tracing if that made a difference.
	Wall, CPU, TracedWall time.Duration
	PeakMemory            int64
	IsCalibrated          bool
	// IsSerial is set once two runs of the tests are known to collide.
	IsSerial bool
	// Flaky tests both passed and failed, and are excluded. FlakyTrace is what they were seen to do.
	Flaky      []int
	FlakyTrace Trace
	// Sensitive tests pass only without switches, so they run only against rebuilt mutants. SensitiveTrace is
	// nil when the functions that they enter are unknown. With IsPlain, the whole suite is sensitive.
	Sensitive      []int
	SensitiveTrace *Trace
	IsPlain        bool
	// DeniedWrites are the paths that the sandbox denies even without a mutant.
	DeniedWrites []string
	// SubtestSteps is as in Recording.
	SubtestSteps map[uint32]uint64
	// Observations holds the values seen at each cell, for advice.
	Observations map[uint32]CellObservations
}

// AddRun makes the profile cover another traced run.
func (p *Profile) AddRun(log Log, wall time.Duration) {
	run, isFirst := log.GroupByTest(), p.Order == nil
	run.Outside.Time = wall
	for _, entry := range log {
		if entry.Owner != probe.Outside {
			run.Outside.Time = max(0, run.Outside.Time-entry.Time)
		}
	}
	if isFirst {
		p.Outside, p.Order = run.Outside, []int{}
	}
	p.Outside.merge(&run.Outside)
	p.Outside.UntracedTime = p.Outside.Time
	for _, index := range run.Order {
		if index >= len(p.Tests) {
			continue
		}
		if isFirst || !slices.Contains(p.Order, index) {
			p.Order, p.Tests[index] = append(p.Order, index), *run.Tests[index]
		}
		p.Tests[index].merge(run.Tests[index])
		p.Tests[index].UntracedTime = p.Tests[index].Time
	}
}

// SetSubtestSteps keeps the subtests that both runs have, since a name may hold a time or a random number.
func (p *Profile) SetSubtestSteps(first, second Recording) {
	p.SubtestSteps = map[uint32]uint64{}
	for name, steps := range first.SubtestSteps {
		if otherSteps, found := second.SubtestSteps[name]; found {
			p.SubtestSteps[name] = max(steps, otherSteps)
		}
	}
}

// GetEffects returns the effects of a run of some tests, or of all for nil.
func (p *Profile) GetEffects(tests []int) Effects {
	if tests == nil {
		tests = p.Order
	}
	effects := p.Outside.Effects
	for _, index := range tests {
		effects |= p.Tests[index].Effects
	}
	return effects
}

// GetCost returns the time that the tests take, less that of the process.
func (p *Profile) GetCost(tests []int) (cost time.Duration) {
	for _, index := range tests {
		cost += p.Tests[index].UntracedTime
	}
	return cost
}

// ListTestsUntil returns the tests that may run before a test ends, itself included. It is nil, for all, if test is unknown.
func (p *Profile) ListTestsUntil(test int) []int {
	end := slices.Index(p.Order, test)
	if end < 0 {
		return nil
	}
	for end+1 < len(p.Order) && p.Tests[test].IsParallel && p.Tests[p.Order[end+1]].IsParallel {
		end++
	}
	return p.Order[: end+1 : end+1]
}
