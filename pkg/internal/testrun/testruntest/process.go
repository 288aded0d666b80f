package testruntest

import (
	"maps"
	"slices"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// Process is one simulated run of a test binary, as its tests see it.
type Process struct {
	Request testrun.Request
	// State holds the package-level variables, which a script compares. OpaqueState holds what it cannot see.
	State, OpaqueState map[string]int

	// files holds the content of the files that the process has written.
	files  map[file]int
	suite  *Suite
	active []*testrun.Mutant
	result testrun.Result
	// entry is the log entry in progress.
	entry trace.Entry
}

// Enter executes a function's entry, and none of its switches.
func (p *Process) Enter(function string) {
	p.entry.Functions = trace.Union(p.entry.Functions, []uint16{GetFunctionKey(function)})
}

// IsMutated executes a mutant's switch where the mutant computes another value, and reports whether it is active.
func (p *Process) IsMutated(id string) bool { return p.ExecuteSwitch(id, probe.Covered|probe.Differs) }

// ExecuteSwitch executes a mutant's switch, at which the trace sees bits, and reports whether the mutant is active.
func (p *Process) ExecuteSwitch(id string, bits uint32) bool {
	m := p.suite.Project.Locate(id)
	p.Enter(id)
	if p.Request.Binary == testrun.Plain {
		return hasMutant(p.active, id)
	}
	if m.Key == 0 || p.Request.Binary == testrun.Unswitched {
		return false
	}
	isActive := hasMutant(p.active, id)
	if p.Request.IsTraced {
		p.entry.Trace = p.entry.Append(trace.Trace{Cells: []uint32{m.Cell<<probe.CellShift | bits}})
	} else if isActive {
		p.entry.Trace = p.entry.Append(trace.Trace{Cells: []uint32{probe.GetSlot(m.Key)<<probe.CellShift | probe.Covered}})
	}
	return isActive
}

// IsAnyMutantActive executes no switch, and so is quick however many mutants a test covers.
func (p *Process) IsAnyMutantActive() bool { return len(p.active) > 0 }

func hasMutant(mutants []*testrun.Mutant, id string) bool {
	return slices.ContainsFunc(mutants, func(m *testrun.Mutant) bool { return m.ID == id })
}

// AddSteps counts loop iterations.
func (p *Process) AddSteps(count uint64) { p.entry.Steps += count }

// AddTime makes the process take longer.
func (p *Process) AddTime(extra time.Duration) { p.result.Wall += extra }

// LogEvent records an access to something outside the process.
func (p *Process) LogEvent(kind byte, text string, location trace.Location) {
	p.entry.Events = append(p.entry.Events, trace.Event{Kind: kind, Text: text, Location: location})
}

// ConnectToService connects to a server that the tests did not start.
func (p *Process) ConnectToService() { p.LogEvent(probe.Connect, "5432", trace.Ignored) }

// ReadFile returns the file's item in Project.Code.
func (p *Process) ReadFile(name string) string {
	if p.Request.IsBaseline {
		p.result.Inputs.Add(trace.Inputs{Files: []string{name}})
	}
	return p.suite.Code[name]
}

// A file is in the temporary directory (trace.InWorker) or in the copy of the project (trace.InCheckout).
type file struct {
	location trace.Location
	name     string
}

// WriteWorkerFile writes a file in the temporary directory (trace.InWorker) or the project (trace.InCheckout).
// Every file starts with the content 0, so writing 0 restores it.
func (p *Process) WriteWorkerFile(location trace.Location, name string, content int) {
	p.LogEvent(probe.WriteFile, name, location)
	if p.files[file{location, name}] = content; content == 0 {
		delete(p.files, file{location, name})
	}
}

// ReadWorkerFile returns the content that WriteWorkerFile last wrote in this process, or 0.
func (p *Process) ReadWorkerFile(location trace.Location, name string) int {
	p.LogEvent(probe.ReadFile, name, location)
	return p.files[file{location, name}]
}

func (p *Process) copyFiles(location trace.Location) map[file]int {
	files := maps.Clone(p.files)
	maps.DeleteFunc(files, func(f file, _ int) bool { return f.location != location })
	return files
}

// IsSourceEdited reads SourceFile, and reports whether a mutant is written into it.
func (p *Process) IsSourceEdited(id string) bool {
	p.ReadFile(SourceFile)
	return !p.Request.PoisonsSources && hasMutant(p.Request.SourceEdits, id)
}

// RunSource builds SourceFile and runs the program, whose mutants IsSourceEdited reports.
func (p *Process) RunSource() {
	p.ReadFile(SourceFile)
	p.LogEvent(probe.StartProcess, "go", trace.Ignored)
	p.FailIf(p.Request.PoisonsSources, "the program panics")
}

// WriteOutside writes a file outside the sandbox, and reports whether that is allowed.
func (p *Process) WriteOutside(path string) bool {
	isAllowed := p.Request.IsUnconfined || p.suite.HasNoSandbox
	if !isAllowed {
		p.result.DeniedWrites = append(p.result.DeniedWrites, path)
	}
	return isAllowed
}

// A termination unwinds a test.
type termination struct {
	reason      testrun.ExitReason
	output      string
	endsProcess bool
}

// FailIf fails and ends the test if the condition holds.
func (p *Process) FailIf(condition bool, output string) {
	if condition {
		panic(&termination{testrun.Failed, output, false})
	}
}

// ExitIf ends the process if the condition holds.
func (p *Process) ExitIf(condition bool, reason testrun.ExitReason, output string) {
	if condition {
		panic(&termination{reason, output, true})
	}
}

// RunSlowSwitchIf makes a switched run with one mutant ask for a rebuild, and times out any other switched run, if the condition holds.
func (p *Process) RunSlowSwitchIf(condition bool) {
	isSlow := condition && p.Request.Binary == testrun.Switched
	p.result.NeedsRebuild = isSlow && len(p.Request.Mutants) == 1 && !p.Request.StopsWhenSlow
	p.ExitIf(isSlow, testrun.TimedOut, "")
}

// call returns nil if the function passes.
func (p *Process) call(function func(*Process)) (ended *termination) {
	defer func() {
		value := recover()
		if ended, _ = value.(*termination); value != nil && ended == nil {
			panic(value)
		}
	}()
	if function != nil {
		function(p)
	}
	return nil
}

// copyState leaves out variables that are 0, which equal those that were never set.
func (p *Process) copyState() map[string]int {
	state := maps.Clone(p.State)
	maps.DeleteFunc(state, func(_ string, value int) bool { return value == 0 })
	return state
}
