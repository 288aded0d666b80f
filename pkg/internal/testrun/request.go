package testrun

import (
	"regexp"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// Binary selects a build of the tests.
type Binary int

// The builds.
const (
	// Switched has the probe, and every mutant behind a switch.
	Switched Binary = iota
	// Plain has no probe. The request's mutants are compiled in.
	Plain
	// Unswitched has the probe but no switches.
	Unswitched
)

// ConcurrencyMode says which other runs may overlap one.
type ConcurrencyMode int

// The concurrency modes.
const (
	Concurrent ConcurrencyMode = iota
	// Serial runs overlap no other Serial run.
	Serial
	Exclusive
)

// Request describes one process.
type Request struct {
	Binary Binary
	// Mutants are active from the start of the process.
	Mutants []*Mutant
	// SourceEdits are written into the worker's copy, for tests that read the source.
	SourceEdits []*Mutant
	// PoisonsSources writes, in place of the edits, code that stops any program built from their files.
	PoisonsSources bool
	// Tests selects the tests to run, or is nil for all but Excluded.
	Tests, Excluded []int
	// Script runs in place of the tests. ChecksState ends it once a mutant has changed the package-level state.
	Script      []Step
	ChecksState bool
	IsTraced    bool
	// IsBaseline records what the tests read, and counts their steps.
	IsBaseline bool
	// ReportsAllFailures goes on after a test has failed.
	ReportsAllFailures bool
	// StopsWhenSlow ends a run, as TimedOut, once a test is far slower than in the baseline. That decides no status.
	StopsWhenSlow bool
	IsUnconfined  bool
	// HasTimeToSpare lets a run that is far past its traced steps go on for longer.
	HasTimeToSpare bool
	Mode           ConcurrencyMode
	// Profile gives the limits. It is nil until there is one.
	Profile *trace.Profile
}

// Step is one instruction of a script.
type Step struct {
	// Kind is one of the probe's kinds of step.
	Kind    uint8
	Test    int
	Mutants []*Mutant
	// RunsAfterKill runs an AttemptKill even if an earlier step has killed its mutant.
	RunsAfterKill bool
	// ChecksFiles adds the temporary directory to what ChecksState compares.
	ChecksFiles bool
}

// ExitReason is how a process ended.
type ExitReason int

// The exit reasons.
const (
	Passed ExitReason = iota
	Failed
	TimedOut
	OverMemory
	// NotCompiled: the mutant of a Plain binary does not compile.
	NotCompiled
	// HostFailed says nothing about the mutant. Output has the reason.
	HostFailed
)

// Result is what a process did.
type Result struct {
	Exit ExitReason
	// NeedsRebuild is set for a run with one mutant that has TimedOut, perhaps only because its switches are slow.
	NeedsRebuild bool
	// FailedTests failed, or were running at the end. It is empty if initialization or TestMain failed.
	FailedTests []int
	// Output is kept only for a failure.
	Output string
	// DeniedWrites are paths that the tests could have written without the sandbox.
	DeniedWrites []string
	Log          trace.Log
	Recording    trace.Recording
	// Steps has an item for each step that the script began.
	Steps []StepResult
	// IsCopyIntact is set if a script is known to have changed no file of the project or the home directory.
	IsCopyIntact bool
	Inputs       trace.Inputs
	Wall, CPU    time.Duration
	PeakMemory   int64
}

// GetFailedTest returns the first test that failed, or -1.
func (r *Result) GetFailedTest() int {
	if len(r.FailedTests) == 0 {
		return -1
	}
	return r.FailedTests[0]
}

// Aborted extends the probe's outcomes: the process crashed or was stopped while the step's mutants were active.
const Aborted = probe.NotRepeated + 1

// StepResult is what a step did.
type StepResult struct {
	// Outcome is one of the probe's, or Aborted.
	Outcome                    uint8
	ChangedState, ChangedFiles bool
	// Entry is set for an Observe, and with Output for a failure that was repeated or isolated.
	Entry          *trace.Entry
	Output         string
	HasDeniedWrite bool
}

// Bounds on the output that is kept, for one mutant and for a failing baseline.
const (
	MutantOutputLimit   = 1 << 10
	BaselineOutputLimit = 16 << 10
)

var durations = regexp.MustCompile(`(?m) \(\d+\.\d+s\)$`)

// NewDetection describes a run that ended as Failed, TimedOut or OverMemory.
func NewDetection(exit ExitReason, output, testID string) *Detection {
	switch exit {
	case TimedOut:
		return &Detection{Status: report.Timeout, Reason: "the tests hang", TestID: testID}
	case OverMemory:
		return &Detection{Status: report.Timeout, Reason: report.MemoryCapReason, IsOverMemory: true, TestID: testID}
	}
	// Tests may print a lot before the one that fails.
	if index := strings.Index(output, "--- FAIL: "); index > MutantOutputLimit/2 {
		output = output[index:]
	}
	return &Detection{Status: report.Killed, Reason: durations.ReplaceAllString(Truncate(output, MutantOutputLimit), ""), TestID: testID}
}

// Truncate keeps the head and the tail of output, within about limit bytes.
func Truncate(output string, limit int) string {
	output = strings.TrimSpace(output)
	if len(output) <= limit {
		return output
	}
	return strings.ToValidUTF8(output[:limit*3/4]+"\n…\n"+output[len(output)-limit/4:], "")
}

// ApplyEdits returns the edited text of each file that holds one of the mutants.
func ApplyEdits(mutants []*Mutant) map[*load.File][]byte {
	edits := make([]*mutant.Mutant, len(mutants))
	for i, m := range mutants {
		edits[i] = m.Mutant
	}
	return mutant.ApplyAll(edits)
}
