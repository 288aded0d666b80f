package baseline

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// sortByExecution moves parallel tests behind the last sequential test that a script can run, which is where go test resumes them.
func (b *Baseline) sortByExecution(p *trace.Profile) {
	getPhase := func(index int) int {
		switch {
		case p.Tests[index].IsParallel && !p.Tests[index].MayBeSequential:
			return 1
		case !b.Suite.Tests[index].CanScript:
			return 2
		}
		return 0
	}
	slices.SortStableFunc(p.Order, func(a, b int) int { return getPhase(a) - getPhase(b) })
}

// GetMode returns the concurrency mode of a run of some tests, or of all for nil.
func (b *Baseline) GetMode(p *trace.Profile, tests []int) testrun.ConcurrencyMode {
	if p.IsSerial || p.GetEffects(tests)&trace.UsesService != 0 && !b.Suite.HasWorkerSetup {
		return testrun.Serial
	}
	return testrun.Concurrent
}

// An observation is a script of unmutated tests. tests are those that passed.
type observation struct {
	*testrun.Result
	tests []int
}

// observeInScript runs the tests one after another, up to the first that fails.
func (b *Baseline) observeInScript(ctx context.Context, p *trace.Profile, request testrun.Request) (*observation, error) {
	var tests []int
	for _, index := range p.Order {
		if b.Suite.Tests[index].CanScript {
			tests, request.Script = append(tests, index), append(request.Script, testrun.Step{Kind: probe.Observe, Test: index, ChecksFiles: true})
		}
	}
	if len(tests) == 0 {
		return &observation{Result: &testrun.Result{}}, nil
	}
	request.IsBaseline, request.Profile, request.Mode = true, p, b.GetMode(p, nil)
	result, err := b.run(ctx, request)
	if err != nil {
		return nil, err
	}
	if end := slices.IndexFunc(result.Steps, func(step testrun.StepResult) bool { return step.Outcome != probe.Passed || step.Entry == nil }); end >= 0 {
		return &observation{result, tests[:end]}, nil
	}
	return &observation{result, tests[:len(result.Steps)]}, nil
}

func (b *Baseline) observeState(ctx context.Context, p *trace.Profile) (*observation, error) {
	return b.observeInScript(ctx, p, testrun.Request{ChecksState: b.Suite.CanCompareState})
}

// separateParallelTests gives each parallel test its own trace. What they did only side by side stays with all of them.
func (b *Baseline) separateParallelTests(ctx context.Context, p *trace.Profile) error {
	first := slices.IndexFunc(p.Tests, func(t trace.Test) bool { return t.IsParallel })
	if first < 0 {
		return nil
	}
	// The trace uses one core, so the run that Calibrate needs goes beside it.
	var group errgroup.Group
	group.Go(func() (err error) {
		b.stateObservation, err = b.observeState(ctx, p)
		return err
	})
	result, err := b.observeInScript(ctx, p, testrun.Request{IsTraced: true})
	if err := cmp.Or(group.Wait(), err); err != nil {
		return err
	}
	tests, steps := result.tests, result.Steps
	var separated trace.Trace
	for i, index := range tests {
		if p.Tests[index].IsParallel {
			separated = separated.Append(steps[i].Entry.Trace)
		}
	}
	for i, index := range tests {
		if test := &p.Tests[index]; test.IsParallel {
			remainder := trace.Trace{
				Functions: slices.DeleteFunc(slices.Clone(test.Functions), func(key uint16) bool { return separated.EntersAny([]uint16{key}) }),
				Cells: slices.DeleteFunc(slices.Clone(test.Cells), func(item uint32) bool {
					cell, bits := trace.SplitCell(item)
					return bits&^separated.GetBits(cell) == 0
				}),
			}
			test.Trace, test.UntracedTime = steps[i].Entry.Append(remainder), steps[i].Entry.Time
			test.IsNondeterministic = test.IsNondeterministic || len(remainder.Cells) > 0
		}
	}
	p.AddScriptObservations(result.Recording) // It ranks tests by the traces just set.
	return nil
}

// traceSensitiveTests learns which functions the sensitive tests enter, from a build with no switches in it.
// If they fail in that too, every undetected mutant must be rebuilt for them.
func (b *Baseline) traceSensitiveTests(ctx context.Context, p *trace.Profile) error {
	if len(p.Sensitive) == 0 {
		return nil
	}
	result, err := b.run(ctx, testrun.Request{Binary: testrun.Unswitched, IsBaseline: true, Excluded: p.Flaky, Mode: b.GetMode(p, nil)})
	if err != nil || result.Exit != testrun.Passed {
		return err
	}
	run := result.Log.GroupByTest()
	p.Inputs.Add(result.Inputs)
	p.SensitiveTrace = &trace.Trace{Functions: run.Outside.Functions}
	for _, index := range p.Sensitive {
		if test := run.Tests[index]; test != nil {
			p.SensitiveTrace.Functions = trace.Union(p.SensitiveTrace.Functions, test.Functions)
		}
	}
	return nil
}

// heavyStepCount is where tracing starts to distort the time limits.
const heavyStepCount = 2_000_000

func (b *Baseline) timeWithoutTracing(ctx context.Context, p *trace.Profile) error {
	stepCount := p.Outside.Steps
	for _, test := range p.Tests {
		stepCount += test.Steps
	}
	if stepCount < heavyStepCount || len(p.Sensitive) > 0 { // Wall must cover the sensitive tests too.
		return nil
	}
	result, err := b.run(ctx, testrun.Request{Excluded: p.Flaky, Mode: b.GetMode(p, nil), Profile: p})
	if err != nil || result.Exit != testrun.Passed {
		return err
	}
	untraced := &trace.Profile{Tests: make([]trace.Test, len(p.Tests))}
	untraced.AddRun(result.Log, result.Wall)
	p.Wall, p.CPU, p.Outside.UntracedTime = result.Wall, result.CPU, untraced.Outside.Time
	for _, index := range untraced.Order {
		p.Tests[index].UntracedTime = min(p.Tests[index].UntracedTime, untraced.Tests[index].Time)
	}
	return nil
}

// Calibrate returns a copy of the profile that says which tests a script can run, and which leave residue.
func (b *Baseline) Calibrate(ctx context.Context, profile *trace.Profile) (*trace.Profile, error) {
	p := *profile
	p.Tests, p.IsCalibrated = slices.Clone(p.Tests), true
	if p.IsPlain || p.Outside.Effects&trace.UsesService != 0 {
		return &p, nil
	}
	checksState, result := b.Suite.CanCompareState, b.stateObservation
	if result == nil {
		var err error
		if result, err = b.observeState(ctx, &p); err != nil {
			return nil, err
		}
	}
	if count := len(result.tests); checksState && count < len(p.Order) && b.Suite.Tests[p.Order[count]].CanScript {
		// Reading the state beside a goroutine that writes it can crash the process.
		unchecked, err := b.observeInScript(ctx, &p, testrun.Request{})
		if err != nil {
			return nil, err
		}
		if len(unchecked.tests) > count {
			result, checksState = unchecked, false
		}
	}
	for i, index := range result.tests {
		test, step := &p.Tests[index], result.Steps[i]
		opaqueVariables := trace.Log{*step.Entry}.ListEvents(probe.OpaqueVariable)
		test.UntracedTime = min(test.UntracedTime, step.Entry.Time)
		isObserved := checksState && !b.Suite.Builder.MentionsAny(test.Functions, opaqueVariables) && !b.Suite.Builder.MaySetForeignState(test.Functions)
		test.LeavesResidue, test.IsRestorable = !isObserved || step.ChangedState, isObserved && !test.MayChangeFiles()
		if test.Effects&trace.UsesService != 0 && test.LeavesResidue {
			break // Scripts leave out tests that use a service, so later tests would miss its residue.
		}
		// Making, moving or removing a file logs no event, so any test that a script could leave out may have changed the copy.
		mayChangeCopy := test.MayChangeFiles() || !test.IsCheap()
		test.LeavesOnlyFiles = !test.LeavesResidue && (step.ChangedFiles || mayChangeCopy && !result.IsCopyIntact)
		test.LeavesResidue = test.LeavesResidue || test.LeavesOnlyFiles
		test.IsScriptable = test.Effects&trace.UsesService == 0
	}
	return &p, nil
}
