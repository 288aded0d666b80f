package testexec

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// A resultReader interprets a process that has ended.
type resultReader struct {
	*Runner
	slot         *slot
	request      testrun.Request
	ended        sandbox.Result
	files        sandbox.FileUse
	recording    trace.Recording
	needsRebuild bool
}

var (
	failedTestLine = regexp.MustCompile(`(?m)^--- FAIL: ([^\s/]+)`)
	runtimeHang    = regexp.MustCompile(`(?m)^(panic: test timed out after |fatal error: all goroutines are asleep)`)
)

// read takes the outputs of a script's failures.
func (r resultReader) read(log trace.Log, outputs [][]byte) *testrun.Result {
	ended := r.ended
	result := &testrun.Result{
		Exit: r.getExitReason(), NeedsRebuild: r.needsRebuild, Log: log, Recording: r.recording, Wall: ended.Wall, CPU: ended.CPU, PeakMemory: ended.PeakMemory,
	}
	r.resolvePaths(log)
	if r.request.IsBaseline {
		result.Inputs = r.collectInputs(log)
	}
	if r.request.Script != nil {
		result.Steps, result.IsCopyIntact = r.readSteps(log, outputs), r.files.IsCopyIntact
		return result
	}
	if result.Exit != testrun.Passed {
		result.Output, result.FailedTests = r.slot.worker.CleanOutput(ended.Output), r.listFailedTests(log)
	}
	if ended.HeldOutput {
		result.Output = "a child process kept the tests' output open after they had ended, which go test reports as a failure"
	}
	if result.Exit != testrun.Passed || r.request.IsBaseline {
		result.DeniedWrites = r.listDeniedWrites(log, ended.Output)
	}
	return result
}

// getExitReason goes by the exit code, as go test does.
func (r resultReader) getExitReason() testrun.ExitReason {
	switch ended := r.ended; {
	case ended.OverMemory:
		return testrun.OverMemory
	case ended.Hung, ended.ExitCode == 2 && runtimeHang.Match(ended.Output):
		return testrun.TimedOut
	case ended.ExitCode == 0 && !ended.HeldOutput:
		return testrun.Passed
	}
	return testrun.Failed
}

func (r resultReader) listFailedTests(log trace.Log) (failed []int) {
	tests, isPlain := r.builder.Tests, r.request.Binary == testrun.Plain
	add := func(index int) {
		if index >= 0 && index < len(tests) && !slices.Contains(failed, index) {
			failed = append(failed, index)
		}
	}
	for _, entry := range log {
		if entry.Boundary == probe.TestFailed {
			add(entry.Subject)
		}
	}
	// The probe does not see an example fail.
	for _, match := range failedTestLine.FindAllSubmatch(r.ended.Output, -1) {
		isKnown := slices.ContainsFunc(failed, func(index int) bool { return tests[index].Name == string(match[1]) })
		for index, test := range tests {
			if !isKnown && test.Name == string(match[1]) {
				add(index)
			}
		}
	}
	if !isPlain {
		add(int(r.slot.shared.CurrentTest))
	}
	return failed
}

func (r resultReader) readSteps(log trace.Log, outputs [][]byte) []testrun.StepResult {
	shared := r.slot.shared
	if shared.Phase == probe.NotStarted {
		return nil
	}
	steps := make([]testrun.StepResult, min(int(shared.ScriptIndex)+1, len(r.request.Script)))
	for i := range steps {
		steps[i] = testrun.StepResult{Outcome: shared.Script[i].Outcome, ChangedState: shared.Script[i].ChangedState, ChangedFiles: shared.Script[i].ChangedFiles}
	}
	for i, entry := range log {
		if entry.Boundary != probe.StepEnded || entry.Subject < 0 || entry.Subject >= len(steps) {
			continue
		}
		step := &steps[entry.Subject]
		if step.Entry = &log[i]; r.request.Script[entry.Subject].Kind != probe.Observe && len(outputs) > 0 {
			step.Output, step.HasDeniedWrite = r.slot.worker.CleanOutput(outputs[0]), len(r.listDeniedWrites(log[i:i+1], outputs[0])) > 0
			outputs = outputs[1:]
		}
	}
	if last := len(steps) - 1; shared.Phase != probe.Finished {
		switch {
		case len(r.request.Script[last].Mutants) == 0:
			steps[last].Outcome = probe.Failed
		case shared.Phase == probe.RunningMutated:
			steps[last].Outcome = testrun.Aborted
		default:
			steps[last].Outcome = probe.ControlFailed
		}
	}
	return steps
}

// failureOutputs collects what a script's process writes between the probe's markers.
type failureOutputs struct {
	outputs [][]byte
	pending []byte
}

// maxPendingOutput bounds the output of one failure. Its head and tail are kept.
const maxPendingOutput = 64 << 10

func (f *failureOutputs) Write(text []byte) (int, error) {
	searchStart := max(0, len(f.pending)-len(probe.OutputStart))
	f.pending = append(f.pending, text...)
	for {
		index := bytes.Index(f.pending[searchStart:], []byte(probe.OutputEnd))
		if index < 0 {
			break
		}
		output := f.pending[:searchStart+index]
		f.outputs = append(f.outputs, bytes.Clone(bytes.TrimPrefix(trimBeforeStart(output), []byte(probe.OutputStart))))
		f.pending, searchStart = f.pending[len(output)+len(probe.OutputEnd):], 0
	}
	if len(f.pending) > maxPendingOutput {
		if f.pending = trimBeforeStart(f.pending); len(f.pending) > maxPendingOutput/2 {
			f.pending = slices.Delete(f.pending, maxPendingOutput/4, len(f.pending)-maxPendingOutput/4)
		}
	}
	return len(text), nil
}

func trimBeforeStart(output []byte) []byte {
	return output[max(0, bytes.LastIndex(output, []byte(probe.OutputStart))):]
}
