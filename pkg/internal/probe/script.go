//go:build go1.21

package probe

import (
	"os"
	"regexp"
	"testing"
)

// Step is one instruction of a script: run a top-level test, with or without mutants.
type Step struct {
	Test int32
	// Activation is 0 for a run without mutants.
	Activation uint32
	Kind       uint8
	// ChecksFiles compares the temporary directory before and after.
	ChecksFiles bool
	// The rest is set by the probe.
	Outcome                    uint8
	ChangedState, ChangedFiles bool
}

// The kinds of Step.
const (
	// Advance runs a test without mutants, for the state that it leaves to later tests.
	Advance = iota
	// Observe is Advance with a log entry, and with a comparison of the state before and after.
	Observe
	// Attempt runs a test with mutants, once.
	Attempt
	// AttemptKill repeats a failure after a control run, and is skipped once its activation has failed twice.
	AttemptKill
	// Isolate runs a test once, with or without mutants, and then restores the state.
	Isolate
)

// The outcomes of a Step.
const (
	NotRun = iota
	Passed
	Failed
	// ControlFailed: the test failed with the mutant, and then without it.
	ControlFailed
	// NotRepeated: the test failed with the mutant, and then passed with it.
	NotRepeated
)

// The phases of a script.
const (
	NotStarted = iota
	RunningUnmutated
	RunningMutated
	CheckingState
	Finished
)

// OutputStart and OutputEnd enclose the output of each failure that has a log entry: a repeated one, or that of an Isolate.
const (
	OutputStart = "\x00thresh start\x00"
	OutputEnd   = "\x00thresh end\x00"
)

var (
	registeredTests = map[int32]testing.InternalTest{}
	isInScript      bool
	// standardOutput is saved because a test may replace os.Stdout.
	standardOutput = os.Stdout
)

// HasScript reports whether this process runs a script, and so needs its tests and variables registered.
func HasScript() bool { return isLeader && shared.ScriptLength > 0 }

// RegisterTest makes a test available to scripts.
func RegisterTest(index int32, name string, function func(*testing.T)) {
	registeredTests[index] = testing.InternalTest{Name: name, F: function}
}

// A scriptRunner holds the state of a script between its steps.
type scriptRunner struct {
	// state is nil until a step needs it, and again after a test that may have changed it.
	state    *snapshot
	isKilled map[uint32]bool
	tempDir  string
	// files is the digest of tempDir before the step.
	files uint64
}

//go:norace
func runScript() {
	s, runner := shared, scriptRunner{isKilled: map[uint32]bool{}, tempDir: os.TempDir()}
	isInScript = true
	logEntry(TestBegan, Outside)
	for s.ScriptIndex < s.ScriptLength && runner.runStep(&s.Script[s.ScriptIndex]) {
		s.ScriptIndex++
	}
	isInScript, s.Phase, s.CurrentTest = false, Finished, Outside
	resetCounters()
}

// runStep reports whether the process is fit to run the next step.
//
//go:norace
func (r *scriptRunner) runStep(step *Step) bool {
	if step.Kind == AttemptKill && r.isKilled[step.Activation] {
		return true
	}
	if r.state == nil && shared.ChecksState && step.Kind != Advance {
		shared.Phase = CheckingState
		r.state = takeSnapshot()
	}
	if step.ChecksFiles {
		r.files, _ = hashFiles(r.tempDir)
	}
	run := runTest
	if step.Kind == Isolate {
		run = runAndLogFailure
	}
	outcome := run(step.Test, step.Activation)
	switch {
	case step.Kind == Advance:
		r.state = nil
	case step.Kind == Observe:
		if r.state != nil {
			r.state.logOpaqueVariables()
		}
		logStep()
	case step.Kind == Isolate:
		shared.Phase = CheckingState
		r.state.restore()
	case step.Kind == AttemptKill && outcome == Failed:
		outcome = r.repeatFailure(step)
	}
	if r.state != nil {
		r.checkState(step)
	}
	step.Outcome = outcome
	mayChangeState := step.Kind == Advance || step.Kind == Observe
	return outcome != ControlFailed && (outcome == Passed || step.Activation != 0) && (mayChangeState || !step.ChangedState && !step.ChangedFiles)
}

//go:norace
func (r *scriptRunner) repeatFailure(step *Step) uint8 {
	if runTest(step.Test, 0) == Failed {
		return ControlFailed
	}
	if r.state != nil {
		r.checkState(step)
	}
	if runAndLogFailure(step.Test, step.Activation) == Passed {
		return NotRepeated
	}
	r.isKilled[step.Activation] = true
	return Failed
}

// runAndLogFailure is runTest, and keeps the output and the entered functions of a failure.
//
//go:norace
func runAndLogFailure(test int32, activation uint32) uint8 {
	clear(shared.Entered[:])
	_, _ = standardOutput.WriteString(OutputStart)
	outcome := runTest(test, activation)
	if outcome == Failed {
		_, _ = standardOutput.WriteString(OutputEnd)
		logStep()
	}
	return outcome
}

//go:norace
func (r *scriptRunner) checkState(step *Step) {
	shared.Phase = CheckingState
	if !r.state.isCurrent() {
		step.ChangedState, r.state = true, nil
	}
	if step.ChecksFiles {
		files, isComplete := hashFiles(r.tempDir)
		step.ChangedFiles = step.ChangedFiles || !isComplete || files != r.files
	}
}

//go:norace
func logStep() {
	lockShared()
	logEntry(StepEnded, int32(shared.ScriptIndex))
	unlockShared()
}

// runTest returns Passed or Failed.
//
//go:norace
func runTest(test int32, activation uint32) uint8 {
	s := shared
	s.CurrentTest, s.Activation, s.Phase = test, activation, RunningUnmutated
	if activation != 0 {
		s.Phase, s.HasRunMutant = RunningMutated, true
	}
	setActive(activation, true)
	resetCounters()
	isPassed := testing.RunTests(regexp.MatchString, []testing.InternalTest{registeredTests[test]})
	setActive(activation, false)
	s.Activation, currentTest, wasHit = 0, nil, false
	if isPassed {
		return Passed
	}
	return Failed
}
