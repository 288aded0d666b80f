package evaluate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

func isDetection(result *testrun.Result) bool {
	return result.Exit == testrun.Failed || result.Exit == testrun.TimedOut || result.Exit == testrun.OverMemory
}

func newSuspicion(format string, args ...any) *testrun.Result {
	return &testrun.Result{Exit: testrun.HostFailed, Output: fmt.Sprintf(format, args...)}
}

// runConfirmed runs a request for all tests. A failure that it returns is the doing of the request's mutant.
// isCorroborated says that another run has already failed with that mutant.
func (p *pass) runConfirmed(ctx context.Context, request testrun.Request, isCorroborated bool) (*testrun.Result, error) {
	result, err := p.runRequest(ctx, request)
	if err != nil || !isDetection(result) {
		return result, err
	}
	if path := p.findNewDenial(result); path != "" {
		return newSuspicion("the tests failed after the sandbox denied a write to %s, which go test would allow", path), nil
	}
	if p.usesService(nil) {
		return result, nil
	}
	if isTrusted, err := p.checkFailure(ctx, request, result, isCorroborated); isTrusted || err != nil {
		return result, err
	}
	return p.repeatFailure(ctx, request, result)
}

// checkFailure reports whether a failure can be trusted without repeating the whole request after a control run.
func (p *pass) checkFailure(ctx context.Context, request testrun.Request, failure *testrun.Result, isCorroborated bool) (bool, error) {
	switch {
	case p.hasFailedControl.Load(), !isCorroborated && p.needsControl(request, failure):
		return false, nil
	case isCorroborated, p.hasFailedBefore(p.targets[getMutant(request)], failure):
	case p.isFirstFailure(failure) || p.isLikelyFlaky(request, failure):
		return p.repeatAlone(ctx, request, failure) // That includes a control run.
	}
	return p.checkUnobservedServices(ctx, request, failure)
}

// repeatAlone reports whether the failed test also passes a control run and fails again by itself. It tries only if that spares costly tests.
func (p *pass) repeatAlone(ctx context.Context, request testrun.Request, failure *testrun.Result) (bool, error) {
	const minCostRatio = 4
	test := failure.GetFailedTest()
	tests := []int{test}
	if test < 0 || request.Binary != testrun.Switched || request.SourceEdits != nil ||
		minCostRatio*(p.profile.GetCost(tests)+testplan.ProcessCost) > p.profile.GetCost(p.profile.ListTestsUntil(test)) {
		return false, nil
	}
	if isPassed, err := p.checkPasses(ctx, testrun.Request{Tests: tests}); !isPassed {
		return false, err
	}
	repeated, err := p.runOnce(ctx, testrun.Request{Mutants: request.Mutants, Tests: tests})
	return err == nil && repeated.Exit == testrun.Failed, err
}

// checkUnobservedServices gives a failed test a new control run if it starts a process, whose connections are not seen.
func (p *pass) checkUnobservedServices(ctx context.Context, request testrun.Request, failure *testrun.Result) (isIntact bool, err error) {
	if p.profile.GetEffects(failure.FailedTests)&trace.StartsProcess == 0 {
		return true, nil
	}
	control := p.getControl(request, failure)
	if control.Binary == testrun.Switched && request.Tests == nil { // The earlier tests have passed, so only these are in doubt.
		if isPassed, err := p.checkPasses(ctx, testrun.Request{Tests: failure.FailedTests}); isPassed || err != nil {
			return isPassed, err
		}
	}
	return p.checkPasses(ctx, control)
}

func (p *pass) findNewDenial(result *testrun.Result) string {
	for _, path := range result.DeniedWrites {
		if !slices.Contains(p.profile.DeniedWrites, path) {
			return path
		}
	}
	return ""
}

// isUnexplained reports whether the tests failed although no mutant ran.
func isUnexplained(request testrun.Request, failure *testrun.Result) bool {
	return request.Binary == testrun.Switched && request.SourceEdits == nil && len(failure.Log.Sum().Cells) == 0
}

// needsControl reports whether something other than the mutant may well have caused a failure.
func (p *pass) needsControl(request testrun.Request, failure *testrun.Result) bool {
	return isUnexplained(request, failure) || baseline.IsCollisionOutput(failure.Output) || p.hasFailedControl.Load()
}

// isFirstFailure holds once for each test. It never holds for a hang, which is too slow to repeat.
func (p *pass) isFirstFailure(failure *testrun.Result) bool {
	if failure.Exit != testrun.Failed {
		return false
	}
	_, isKnown := p.failedTests.LoadOrStore(failure.GetFailedTest(), true)
	return !isKnown
}

// isLikelyFlaky selects the failures that chance may have caused, and a sample of the rest.
func (p *pass) isLikelyFlaky(request testrun.Request, failure *testrun.Result) bool {
	const cheapRunCPU = 10 * time.Millisecond
	test := failure.GetFailedTest()
	isSuspect := test >= 0 && (!p.isInfected(request, test) || p.profile.Tests[test].IsNondeterministic && failure.CPU < cheapRunCPU)
	return failure.Exit == testrun.Failed && (isSuspect || isSampled(getMutant(request)))
}

func getMutant(request testrun.Request) *testrun.Mutant {
	return slices.Concat(request.Mutants, request.SourceEdits)[0]
}

// isSampled holds for one mutant in 32, since ids are hashes in hexadecimal.
func isSampled(m *testrun.Mutant) bool { return m.ID < "08" }

func (p *pass) isInfected(request testrun.Request, test int) bool {
	return slices.ContainsFunc(request.Mutants, func(m *testrun.Mutant) bool {
		return p.profile.Outside.EntersAny(m.Functions) || p.profile.Tests[test].EntersAny(m.Functions)
	})
}

// getControl returns the request without its mutants, for the tests that had run when it failed.
func (p *pass) getControl(request testrun.Request, failure *testrun.Result) testrun.Request {
	request.Mutants, request.SourceEdits, request.StopsWhenSlow = nil, nil, false
	if request.Binary == testrun.Switched && request.Tests == nil {
		lastTest := failure.GetFailedTest()
		if len(failure.Log.GroupByTest().Order) == 0 && len(p.profile.Order) > 0 { // Initialization has failed.
			lastTest = p.profile.Order[0]
		}
		request.Tests = p.profile.ListTestsUntil(lastTest)
	}
	return request
}

// repeatFailure returns the result to believe: the failure, if it comes again after a control run has passed.
func (p *pass) repeatFailure(ctx context.Context, request testrun.Request, failure *testrun.Result) (*testrun.Result, error) {
	control := p.getControl(request, failure)
	if baseline.IsCollisionOutput(failure.Output) || p.profile.GetEffects(failure.FailedTests)&(trace.Listens|trace.StartsProcess) != 0 {
		request.Mode = testrun.Exclusive
	}
	controlResult, err := p.runOnce(ctx, control)
	if err != nil {
		return nil, err
	}
	if controlResult.Exit == testrun.Passed && !isUnexplained(request, failure) {
		if repeated, err := p.runOnce(ctx, request); err != nil || repeated.Exit != testrun.Passed {
			return repeated, err
		}
	}
	result, err := p.classifyUnstableFailure(ctx, request, failure)
	if controlResult.Exit != testrun.Passed && !p.hasFailedControl.Swap(true) && err == nil {
		return nil, errFailedControl
	}
	return result, err
}

// checkEnvironment runs the tests once more without a mutant. Most failures have had only the baseline as their
// control, and something that is not observed, such as a full disk, may have broken since.
func (p *pass) checkEnvironment(ctx context.Context, targets []*target) error {
	detected := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.Detection == nil || t.isReused })
	hasHadControl := len(detected) == 0 || len(detected) == 1 && detected[0].Detection.IsKill() && detected[0].previous.Detection == nil // As every first failure has.
	if hasHadControl || p.profile.IsPlain || p.hasFailedControl.Load() || p.usesService(nil) {
		return nil
	}
	if isPassed, err := p.checkPasses(ctx, testrun.Request{}); isPassed || err != nil {
		return err
	}
	p.hasFailedControl.Store(true)
	return errStaleProfile
}

// classifyUnstableFailure finds out why a failure did not come again, or came without the mutant.
func (p *pass) classifyUnstableFailure(ctx context.Context, request testrun.Request, failure *testrun.Result) (*testrun.Result, error) {
	request.Mode = testrun.Exclusive
	control := request
	control.Mutants, control.SourceEdits = nil, nil
	last, err := p.repeatUntilFailure(ctx, control)
	if err != nil {
		return nil, err
	}
	failsUnmutated := last.Exit != testrun.Passed
	if !failsUnmutated {
		// The mutant itself may bring in chance, as removing a sort or a lock does.
		if last, err = p.repeatUntilFailure(ctx, request); err != nil || last.Exit != testrun.Passed && !isUnexplained(request, last) {
			return last, err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case failsUnmutated && p.baseline.Quarantine(last, p.profile),
		!failsUnmutated && baseline.MayCollide(failure) && p.baseline.MarkSerial("fail beside another run and pass alone"),
		!failsUnmutated && isUnexplained(request, failure) && p.baseline.Quarantine(failure, p.profile):
		return nil, errStaleProfile
	case last.Exit != testrun.Passed:
		return newSuspicion("the tests also fail without the mutant:\n%s", testrun.Truncate(last.Output, testrun.MutantOutputLimit)), nil
	}
	p.warnOfSingleFailure(request, failure)
	return last, nil
}

func (p *pass) warnOfSingleFailure(request testrun.Request, failure *testrun.Result) {
	p.evaluation.Warn(fmt.Sprintf("a test of %s (%s) failed once under mutant %s and never again, so that failure is not counted; the test may be flaky",
		p.Name, p.getTestID(failure.GetFailedTest()), getMutant(request).ID))
}

// repeatUntilFailure returns the last result: a failure, or a pass after at least 4 runs, and up to 40 while that is quick.
func (p *pass) repeatUntilFailure(ctx context.Context, request testrun.Request) (result *testrun.Result, err error) {
	var spent time.Duration
	for count := 0; count < 4 || count < 40 && spent < time.Second; count++ {
		if result, err = p.runOnce(ctx, request); err != nil || result.Exit != testrun.Passed {
			break
		}
		spent += result.Wall
	}
	return result, err
}

// passesUnmutated is the control run of a selection of tests. It runs once.
func (p *pass) passesUnmutated(ctx context.Context, tests []int) (bool, error) {
	return p.controls.get(fmt.Sprint(tests), func() (bool, error) { return p.checkPasses(ctx, testrun.Request{Tests: tests}) })
}
