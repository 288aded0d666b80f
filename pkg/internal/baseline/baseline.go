// Package baseline runs a suite without mutants. It finds the tests that fail, are flaky, collide with
// another run or notice the instrumentation, and returns a profile of the rest.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// Baseline holds what is known of a suite's faults. It outlives a profile, since evaluation can find more.
type Baseline struct {
	Suite *testrun.Suite
	Warn  func(string)

	flaky      []int
	flakyTrace trace.Trace
	isSerial   bool
	sensitive  []int
	isPlain    bool
	// hasFullCopy is set once the suite has been given a copy with every file in it.
	hasFullCopy bool
	// stateObservation is the run for Calibrate, if the last Measure has made it.
	stateObservation *observation
}

// Measure builds and traces the suite.
func (b *Baseline) Measure(ctx context.Context) (*trace.Profile, error) {
	isSwitched, err := b.Suite.Builder.BuildSwitched(ctx)
	if err != nil {
		return nil, err
	}
	b.isPlain, b.stateObservation = b.isPlain || !isSwitched, nil
	p := &trace.Profile{Tests: make([]trace.Test, len(b.Suite.Tests))}
	results, err := b.runUntilPassing(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		p.AddRun(result.Log, result.Wall)
		addUsage(p, result)
	}
	for index, test := range b.Suite.Tests {
		p.Tests[index].IsExample = test.IsExample
	}
	p.SetObservations(results[0].Recording, results[1].Recording)
	p.SetSubtestSteps(results[0].Recording, results[1].Recording)
	// Go picks a free port at random, so one that both runs listen on is fixed.
	firstAddresses := results[0].Log.ListEvents(probe.Listen)
	for _, address := range results[1].Log.ListEvents(probe.Listen) {
		if slices.Contains(firstAddresses, address) {
			b.MarkSerial("listen on " + address)
		}
	}
	p.TracedWall, p.IsSerial, p.IsPlain = p.Wall, b.isSerial || b.Suite.IsSerial, b.isPlain
	p.Flaky, p.FlakyTrace, p.Sensitive = slices.Clone(b.flaky), b.flakyTrace, slices.Clone(b.sensitive)
	b.sortByExecution(p)
	if p.IsPlain {
		return p, nil
	}
	return p, errors.Join(b.separateParallelTests(ctx, p), b.traceSensitiveTests(ctx, p), b.timeWithoutTracing(ctx, p))
}

// Restore takes over the faults of a profile from the cache.
func (b *Baseline) Restore(p *trace.Profile) {
	b.isSerial, b.sensitive, b.isPlain = p.IsSerial, slices.Clone(p.Sensitive), p.IsPlain
}

func addUsage(p *trace.Profile, result *testrun.Result) {
	p.Inputs.Add(result.Inputs)
	p.Wall, p.CPU, p.PeakMemory = max(p.Wall, result.Wall), max(p.CPU, result.CPU), max(p.PeakMemory, result.PeakMemory)
	p.DeniedWrites = append(p.DeniedWrites, result.DeniedWrites...)
}

func (b *Baseline) newRequest(isPlain bool) testrun.Request {
	request := testrun.Request{IsBaseline: true, ReportsAllFailures: true, IsTraced: true, Excluded: slices.Concat(b.flaky, b.sensitive)}
	if isPlain {
		request.Binary, request.IsTraced, request.Excluded = testrun.Plain, false, slices.Clone(b.flaky)
	}
	if b.isSerial || b.Suite.IsSerial {
		request.Mode = testrun.Serial
	}
	return request
}

func (b *Baseline) run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	result, err := b.Suite.Runner.Run(ctx, request)
	if err == nil && result.Exit == testrun.HostFailed {
		return nil, errors.New(result.Output)
	}
	return result, err
}

// runUntilPassing returns two passing runs. They run side by side, which shows whether runs collide.
func (b *Baseline) runUntilPassing(ctx context.Context, p *trace.Profile) ([]*testrun.Result, error) {
	for {
		results, request := make([]*testrun.Result, 2), b.newRequest(b.isPlain)
		group, groupCtx := errgroup.WithContext(ctx)
		for i := range results {
			group.Go(func() (err error) {
				results[i], err = b.run(groupCtx, request)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		failures := slices.DeleteFunc(slices.Clone(results), func(r *testrun.Result) bool { return r.Exit == testrun.Passed })
		if len(failures) == 0 {
			return results, nil
		}
		if err := b.classifyFailure(ctx, p, failures); err != nil {
			return nil, err
		}
	}
}

// exclusiveRunCount is how often a suite that failed side by side must pass alone to count as colliding.
const exclusiveRunCount = 3

// classifyFailure finds the cause of a pair's failures, and changes how the suite runs so as to avoid it.
func (b *Baseline) classifyFailure(ctx context.Context, p *trace.Profile, failures []*testrun.Result) error {
	request := b.newRequest(b.isPlain)
	wasConcurrent := request.Mode == testrun.Concurrent
	request.Mode = testrun.Exclusive
	failure, failsAlone := failures[0], false
	for i := 0; i < exclusiveRunCount && !failsAlone; i++ {
		result, err := b.run(ctx, request)
		switch {
		case err != nil:
			return err
		case result.Exit != testrun.Passed && i == 0 && len(failures) == 2:
			return b.classifyDeterministicFailure(ctx, p, request, result)
		case result.Exit != testrun.Passed:
			failure, failsAlone = result, true
		}
	}
	if !failsAlone && wasConcurrent && MayCollide(failure) {
		b.MarkSerial("fail side by side" + b.nameFailedTests(failure) + " and pass alone, as with a fixed port or a lock")
		return nil
	}
	if !b.Quarantine(failure, nil) {
		return fmt.Errorf("the tests of %s both pass and fail without any mutant, and no one test is the cause:\n%s",
			b.Suite.Name, testrun.Truncate(failure.Output, testrun.BaselineOutputLimit))
	}
	return nil
}

// MayCollide reports whether another run could have caused a failure.
func MayCollide(failure *testrun.Result) bool {
	run := failure.Log.GroupByTest()
	effects := run.Outside.Effects
	for _, test := range run.Tests {
		effects |= test.Effects
	}
	// A socket that cannot be bound leaves no event, and a plain binary leaves none at all.
	return effects&(trace.StartsProcess|trace.Listens|trace.UsesService) != 0 || len(run.Order) == 0 || IsCollisionOutput(failure.Output)
}

var collisionMessages = []string{"address already in use", "only one usage of each socket address", "database is locked", "resource temporarily unavailable"}

// IsCollisionOutput reports whether output suggests a resource that another run holds. It is a reason to run again, never a status.
func IsCollisionOutput(output string) bool {
	output = strings.ToLower(output)
	return slices.ContainsFunc(collisionMessages, func(message string) bool { return strings.Contains(output, message) })
}

func (b *Baseline) classifyDeterministicFailure(ctx context.Context, p *trace.Profile, request testrun.Request, failure *testrun.Result) error {
	if !b.isPlain {
		request = b.newRequest(true)
		request.Mode = testrun.Exclusive
		plain, err := b.run(ctx, request)
		if err != nil {
			return err
		}
		if plain.Exit == testrun.Passed {
			addUsage(p, plain)
			b.markSensitive(failure)
			return nil
		}
		failure = plain
	}
	if !b.hasFullCopy {
		if b.hasFullCopy = true; b.Suite.Runner.CopyEverything() {
			return nil
		}
	}
	summary := "the tests of " + b.Suite.Name + " fail without any mutant" + b.nameFailedTests(failure)
	return ExplainFailure(summary, failure.Output, b.Suite.Runner.IsConfined(), func() (bool, error) {
		request.IsUnconfined = true
		result, err := b.run(ctx, request)
		return err == nil && result.Exit == testrun.Passed, err
	})
}

var denialMessage = regexp.MustCompile(`(?i)permission denied|read-only file system|cross-device link`)

// ExplainFailure returns the error for unmutated tests that fail, and says so if the sandbox is the cause.
func ExplainFailure(summary, output string, isConfined bool, passesUnconfined func() (bool, error)) error {
	const remedy = "They may write only to their copy of the project, HOME, TMPDIR and Go's caches: " +
		"add any other directory that they need to the writable key in mutation.toml"
	message := summary + "; fix that first"
	if isConfined && denialMessage.MatchString(output) {
		message = summary + ", and it looks as if the sandbox denied them something. " + remedy
	} else if isConfined {
		passes, err := passesUnconfined()
		if err != nil {
			return err
		}
		if passes {
			message = summary + ", but only in the sandbox. " + remedy
		}
	}
	return errors.New(message + ":\n" + testrun.Truncate(output, testrun.BaselineOutputLimit))
}

// nameFailedTests returns the names in parentheses, if any are known.
func (b *Baseline) nameFailedTests(failure *testrun.Result) string {
	var names []string
	for _, index := range failure.FailedTests {
		names = append(names, b.Suite.Tests[index].Name)
	}
	if len(names) == 0 {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

func (b *Baseline) markSensitive(failure *testrun.Result) {
	added := slices.DeleteFunc(slices.Clone(failure.FailedTests), func(index int) bool { return slices.Contains(b.sensitive, index) })
	subject := strings.Join(b.Suite.ListTestIDs(added), ", ")
	if b.sensitive, b.isPlain = append(b.sensitive, added...), len(added) == 0; b.isPlain {
		subject = b.Suite.Name
	}
	b.Warn(subject + ": passes only without thresh's switches, so mutants are rebuilt one by one to run it, which is slower")
}

// MarkSerial makes the suite run one process at a time. It reports false if it already does.
func (b *Baseline) MarkSerial(observation string) bool {
	if b.isSerial || b.Suite.IsSerial {
		return false
	}
	b.isSerial = true
	b.Warn(fmt.Sprintf("the tests of %s %s, so they run one at a time; list the package under serial to say so", b.Suite.Name, observation))
	return true
}

// Quarantine excludes the tests of a failure that does not repeat, and reports whether any is new.
// profile supplies their traces, and is nil if the failure has its own.
func (b *Baseline) Quarantine(failure *testrun.Result, profile *trace.Profile) (hasAdded bool) {
	for _, index := range failure.FailedTests {
		if slices.Contains(b.flaky, index) {
			continue
		}
		b.flaky, hasAdded = append(b.flaky, index), true
		b.Warn(b.Suite.Tests[index].ID + " is flaky: it passed and failed on the same code, so it kills no mutants")
		if profile != nil {
			b.flakyTrace = b.flakyTrace.Append(profile.Tests[index].Trace)
		} else if test := failure.Log.GroupByTest().Tests[index]; test != nil {
			b.flakyTrace = b.flakyTrace.Append(test.Trace)
		}
	}
	return hasAdded
}
