package testruntest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

const (
	defaultTestTime = 100 * time.Microsecond
	// TracingSlowdown multiplies the time of a traced test that counts steps.
	TracingSlowdown = 10
	// StartTime is what a process takes without any test.
	StartTime = time.Millisecond
)

// execute returns what testexec would for the request.
func (s *Suite) execute(request testrun.Request) *testrun.Result {
	if request.Binary == testrun.Plain && slices.ContainsFunc(s.Uncompilable, func(id string) bool { return hasMutant(request.Mutants, id) }) {
		return &testrun.Result{Exit: testrun.NotCompiled}
	}
	p := &Process{Request: request, State: map[string]int{}, OpaqueState: map[string]int{}, files: map[file]int{}, suite: s, active: request.Mutants}
	p.entry.Owner, p.result.Wall = probe.Outside, StartTime
	if p.recordEnd(p.call(s.Setup), probe.Outside) {
		if request.Script != nil {
			p.runScript()
			p.result.IsCopyIntact = len(p.copyFiles(trace.InCheckout)) == 0
		} else if p.runTests() {
			p.recordEnd(p.call(s.Teardown), probe.Outside)
		}
	}
	p.endEntry(probe.ProcessExited, probe.Outside)
	result := p.result
	result.CPU, result.PeakMemory = result.Wall/2, 1<<20
	if request.Binary == testrun.Plain {
		result.Log = nil
	}
	if request.Script != nil || result.Exit == testrun.Passed && !request.IsBaseline {
		result.DeniedWrites = nil
	}
	return &result
}

// recordEnd reports whether the function that ended has passed.
func (p *Process) recordEnd(ended *termination, test int) bool {
	if ended == nil {
		return true
	}
	p.result.Exit, p.result.Output = ended.reason, p.result.Output+ended.output
	if test >= 0 && ended.reason != testrun.Passed {
		p.result.FailedTests = append(p.result.FailedTests, test)
	}
	return false
}

func (p *Process) endEntry(boundary uint32, subject int) *trace.Entry {
	entry := p.entry
	entry.Boundary, entry.Subject = boundary, subject
	p.result.Log, p.entry = append(p.result.Log, entry), trace.Entry{Owner: entry.Owner}
	return &entry
}

func (p *Process) runTest(index int) *termination {
	test, previousSteps := p.suite.tests[index], p.entry.Steps
	p.Enter(test.Name)
	ended, elapsed := p.call(test.Run), cmp.Or(test.Time, defaultTestTime)
	if p.Request.IsTraced && p.entry.Steps > previousSteps {
		elapsed *= TracingSlowdown
	}
	p.entry.Time, p.result.Wall = p.entry.Time+elapsed, p.result.Wall+elapsed
	return ended
}

// runTests reports whether the process reaches the end of TestMain. Parallel tests resume after the sequential ones, and before the examples.
func (p *Process) runTests() bool {
	var paused []int
	for index, test := range p.suite.tests {
		if p.Request.Tests != nil && !slices.Contains(p.Request.Tests, index) || slices.Contains(p.Request.Excluded, index) {
			continue
		}
		if test.IsExample {
			if !p.finishTests(paused, false) {
				return false
			}
			paused = nil
		}
		if p.result.Exit != testrun.Passed && !p.Request.ReportsAllFailures {
			break
		}
		p.endEntry(probe.TestBegan, index)
		if p.entry.Owner = index; test.IsParallel {
			paused = append(paused, index)
		} else if !p.finishTests([]int{index}, len(paused) > 0) {
			return false
		}
	}
	return p.finishTests(paused, false)
}

// finishTests runs tests that have begun, all before the first ends, and reports whether the process goes on.
func (p *Process) finishTests(tests []int, areOthersOpen bool) bool {
	boundaries := slices.Repeat([]uint32{probe.TestPassed}, len(tests))
	for i, index := range tests {
		if ended := p.runTest(index); !p.recordEnd(ended, index) {
			if boundaries[i] = probe.TestFailed; ended.endsProcess {
				return false
			}
		}
	}
	for i, index := range tests {
		p.endEntry(boundaries[i], index)
		if p.entry.Owner = probe.Outside; areOthersOpen || i < len(tests)-1 {
			p.entry.Owner = probe.Parallel
		}
	}
	return true
}

// runScript follows the rules of the probe's script runner.
func (p *Process) runScript() {
	p.endEntry(probe.TestBegan, probe.Outside)
	isKilled := map[*testrun.Mutant]bool{}
	for index, step := range p.Request.Script {
		skipsAfterKill := step.Kind == probe.AttemptKill && !step.RunsAfterKill
		if skipsAfterKill && isKilled[step.Mutants[0]] {
			p.result.Steps = append(p.result.Steps, testrun.StepResult{})
			continue
		}
		result := p.runStep(index, step)
		p.result.Steps = append(p.result.Steps, result)
		if skipsAfterKill && result.Outcome == probe.Failed {
			isKilled[step.Mutants[0]] = true
		}
		mayChangeState := step.Kind == probe.Advance || step.Kind == probe.Observe
		if p.result.Exit != testrun.Passed || result.Outcome == probe.ControlFailed || len(step.Mutants) == 0 && result.Outcome != probe.Passed ||
			!mayChangeState && (result.ChangedState || result.ChangedFiles) {
			return
		}
	}
}

func (p *Process) runStep(index int, step testrun.Step) (result testrun.StepResult) {
	initialState, initialFiles, output := p.copyState(), p.copyFiles(trace.InWorker), ""
	checkState := func() {
		if p.Request.ChecksState && step.Kind != probe.Advance {
			result.ChangedState = result.ChangedState || !maps.Equal(p.copyState(), initialState)
			result.ChangedFiles = result.ChangedFiles || step.ChecksFiles && !maps.Equal(p.copyFiles(trace.InWorker), initialFiles)
		}
	}
	run := func(mutants []*testrun.Mutant) uint8 {
		p.active, p.entry.Time, p.entry.Steps, p.result.DeniedWrites = mutants, 0, 0, nil
		ended := p.runTest(step.Test)
		if ended == nil {
			return probe.Passed
		}
		if output = ended.output; ended.endsProcess {
			if p.result.Exit, p.result.Output = ended.reason, output; len(mutants) > 0 {
				return testrun.Aborted
			}
		}
		return probe.Failed
	}
	logFailure := func() {
		if result.Outcome == probe.Failed {
			result.Entry, result.Output, result.HasDeniedWrite = p.endEntry(probe.StepEnded, index), output, len(p.result.DeniedWrites) > 0
		}
	}
	if step.Kind == probe.Isolate {
		p.entry.Functions = nil
	}
	switch result.Outcome = run(step.Mutants); {
	case step.Kind == probe.Observe:
		if p.Request.ChecksState {
			for name := range p.OpaqueState {
				p.LogEvent(probe.OpaqueVariable, name, trace.Ignored)
			}
		}
		result.Entry = p.endEntry(probe.StepEnded, index)
	case step.Kind == probe.Isolate:
		logFailure()
		p.State = maps.Clone(initialState)
	case step.Kind != probe.AttemptKill || result.Outcome != probe.Failed:
	case run(nil) != probe.Passed:
		result.Outcome = probe.ControlFailed
	default:
		checkState()
		p.entry.Functions = nil
		if result.Outcome = run(step.Mutants); result.Outcome == probe.Passed {
			result.Outcome = probe.NotRepeated
		}
		logFailure()
	}
	checkState()
	return result
}
