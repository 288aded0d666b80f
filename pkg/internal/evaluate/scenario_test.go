package evaluate_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/probe"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

const millisecond = time.Millisecond

// A scenario is an evaluation with the runs that it must make.
type scenario struct {
	name string
	// ids is a list separated by spaces. otherCount adds the mutants of listOthers, and isLarge 100 that no test covers.
	ids        string
	otherCount int
	isLarge    bool
	configure  func(*fixture)
	// expected has a line for each run after the first baseline, and then one for each status:
	//
	//	a+b on TestA: fails        a process with two mutants
	//	control on all: passes     a process without mutants
	//	script TestA TestB(a, b)   TestA without mutants, then TestB once with each mutant
	//	isolate TestB(a, control)  TestB with the mutant and without, each from the initial state
	//	script TestB([a+b])        TestB once with both mutants
	expected string
	// isUnordered is set if runs overlap, so that their order varies.
	isUnordered bool
	// logsProgress adds a line for each call of Options.Progress.
	logsProgress bool
}

// listOthers returns mutants that a scenario does not tell apart. Each is logged as "other".
func listOthers(count int) []string { return testruntest.ListIDs("other", count) }

var errInjected = errors.New("injected error")

// runScenarios compares the log of each scenario, and checks that an error in any one run ends the evaluation.
func runScenarios(t *testing.T, newModeFixture func(*testing.T, ...string) *fixture, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			log, err := s.evaluate(t, newModeFixture, 0)
			expect.NoError(t, err)
			actual, expected := s.formatLog(log), strings.Split(strings.ReplaceAll(strings.TrimSpace(s.expected), "\t", ""), "\n")
			if s.isUnordered {
				slices.Sort(actual)
				slices.Sort(expected)
			}
			if !slices.Equal(actual, expected) {
				t.Fatalf("actual:\n%s\nexpected:\n%s", strings.Join(s.formatLog(log), "\n"), s.expected)
			}
			for failingRun := 1; failingRun <= log.runCount; failingRun++ {
				if _, err := s.evaluate(t, newModeFixture, failingRun); !errors.Is(err, errInjected) {
					t.Errorf("run %d returned an error, and the evaluation returned %v", failingRun, err)
				}
			}
		})
	}
}

func (s scenario) evaluate(t *testing.T, newModeFixture func(*testing.T, ...string) *fixture, failingRun int) (*runLog, error) {
	t.Helper()
	ids := append(strings.Fields(s.ids), listOthers(s.otherCount)...)
	if s.isLarge {
		ids = append(ids, testruntest.ListIDs("unused", 100)...)
	}
	f := newModeFixture(t, ids...)
	f.options.AlwaysScripts = f.options.AlwaysScripts && !s.isLarge // AlwaysScripts rechecks no kill.
	s.configure(f)
	log := &runLog{fixture: f, failingRun: failingRun}
	f.Runner = loggingRunner{f.Runner, log}
	if s.logsProgress {
		f.options.Progress = func(done, _ int) { log.addLine(fmt.Sprint("progress ", done)) }
	}
	return log, f.tryEvaluation(t.Context())
}

func (s scenario) formatLog(log *runLog) []string {
	lines := slices.Clone(log.lines)
	if s.isUnordered {
		slices.Sort(lines)
	}
	for _, id := range append(strings.Fields(s.ids), listOthers(s.otherCount)...) {
		result := log.fixture.getResult(id)
		line := formatID(id) + " is " + string(result.Status)
		if result.Status == report.Killed && result.KilledBy != nil {
			line += " by " + strings.Join(result.KilledBy, ", ")
		}
		lines = append(lines, line)
	}
	if count := len(log.fixture.warnings); count > 0 {
		lines = append(lines, fmt.Sprint("warnings: ", count))
	}
	return collapseRepeats(lines)
}

// A runLog describes each run of a suite. Run number failingRun, counted from 1, returns errInjected.
type runLog struct {
	fixture    *fixture
	failingRun int

	mu       sync.Mutex
	runCount int
	lines    []string
}

func (l *runLog) addLine(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
}

func (l *runLog) logRun(ctx context.Context, request testrun.Request, run func(context.Context, testrun.Request) (*testrun.Result, error)) (*testrun.Result, error) {
	l.mu.Lock()
	l.runCount++
	number := l.runCount
	l.mu.Unlock()
	if number == l.failingRun {
		return nil, errInjected
	}
	result, err := run(ctx, request)
	const firstBaselineRunCount = 2
	if isCalibration := request.IsBaseline && request.Script != nil; err == nil && !isCalibration && (!request.IsBaseline || number > firstBaselineRunCount) {
		l.addLine(l.formatRun(request, result))
	}
	return result, err
}

func (l *runLog) formatRun(request testrun.Request, result *testrun.Result) string {
	subject, tests := "control", "all"
	if request.Mutants != nil {
		subject = formatMutants(request.Mutants)
	} else if request.SourceEdits != nil {
		subject = formatMutants(request.SourceEdits)
	}
	if request.Tests != nil {
		tests = strings.Join(l.fixture.ListTestIDs(request.Tests), " ")
	}
	text := subject + " on " + tests
	switch {
	case request.IsBaseline:
		text = "baseline"
	case request.Script != nil && request.Script[0].Kind == probe.Isolate:
		text = "isolate " + l.formatScript(request.Script)
	case request.Script != nil:
		text = "script " + l.formatScript(request.Script)
	}
	for _, option := range []struct {
		isSet bool
		name  string
	}{
		{request.Binary == testrun.Plain, "plain"}, {request.PoisonsSources, "poisoned"}, {request.SourceEdits != nil && !request.PoisonsSources, "edited"}, {request.StopsWhenSlow, "stops when slow"},
		{request.Script != nil && !request.ChecksState, "inexact"}, {request.Script != nil && !request.ReportsAllFailures, "stops at a failure"},
		{request.Mode == testrun.Serial, "serial"}, {request.Mode == testrun.Exclusive, "exclusive"},
	} {
		if option.isSet {
			text += ", " + option.name
		}
	}
	if request.Script != nil || request.IsBaseline {
		return text
	}
	return text + ": " + map[testrun.ExitReason]string{testrun.Passed: "passes", testrun.Failed: "fails", testrun.TimedOut: "hangs", testrun.OverMemory: "exceeds memory"}[result.Exit]
}

func (l *runLog) formatScript(steps []testrun.Step) string {
	var items, attempts []string
	for i, step := range steps {
		name := l.fixture.Tests[step.Test].Name
		if step.Kind == probe.Advance {
			items = append(items, name)
			continue
		}
		if attempts = append(attempts, cmp.Or(formatMutants(step.Mutants), "control")); len(step.Mutants) > 1 {
			attempts[len(attempts)-1] = "[" + formatMutants(step.Mutants) + "]"
		}
		if i+1 == len(steps) || steps[i+1].Test != step.Test || steps[i+1].Kind == probe.Advance {
			items, attempts = append(items, name+"("+strings.Join(collapseRepeats(attempts), ", ")+")"), nil
		}
	}
	return strings.Join(items, " ")
}

func formatID(id string) string {
	if strings.HasPrefix(id, "other") {
		return "other"
	}
	return id
}

func formatMutants(mutants []*testrun.Mutant) string {
	var ids []string
	for _, m := range mutants {
		ids = append(ids, formatID(m.ID))
	}
	slices.Sort(ids)
	return strings.Join(collapseRepeats(ids), "+")
}

// collapseRepeats replaces each sequence of equal items by one, with its count.
func collapseRepeats(items []string) (collapsed []string) {
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end] == items[start] {
			end++
		}
		if collapsed = append(collapsed, items[start]); end-start > 1 {
			collapsed[len(collapsed)-1] += fmt.Sprint(" ×", end-start)
		}
	}
	return collapsed
}

type loggingRunner struct {
	testrun.Runner
	log *runLog
}

func (r loggingRunner) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	return r.log.logRun(ctx, request, r.Runner.Run)
}

func (r loggingRunner) Reserve(ctx context.Context, mode testrun.ConcurrencyMode, use func(testrun.Worker) error) error {
	return r.Runner.Reserve(ctx, mode, func(worker testrun.Worker) error { return use(loggingWorker{worker, r.log}) })
}

type loggingWorker struct {
	testrun.Worker
	log *runLog
}

func (w loggingWorker) Run(ctx context.Context, request testrun.Request) (*testrun.Result, error) {
	return w.log.logRun(ctx, request, w.Worker.Run)
}

func (w loggingWorker) RepeatSetup(ctx context.Context) error {
	w.log.addLine("worker_setup")
	return w.Worker.RepeatSetup(ctx)
}

// useTests returns a scenario's configure function, for tests that keep no state between processes.
func useTests(tests ...test) func(*fixture) { return func(f *fixture) { f.SetTests(tests...) } }

func newSlowTest(duration time.Duration) test { return test{Name: "TestSlow", Time: duration} }

// newExitingTest returns a test whose process ends under each of the mutants.
func newExitingTest(reason testrun.ExitReason, output string, ids ...string) test {
	return test{Name: "TestA", Run: func(p *process) { p.ExitIf(slices.ContainsFunc(ids, p.IsMutated), reason, output) }}
}

// newScheduledTest returns a test that, after the baseline, fails (F) and passes (P) as one schedule says when any of
// the mutants is active, and as the other says when none is. The last letter of a schedule repeats.
func newScheduledTest(mutated, unmutated string, ids ...string) test {
	schedules := map[bool]string{true: mutated, false: unmutated}
	return test{Name: "TestA", Run: func(p *process) {
		isMutated := slices.ContainsFunc(ids, p.IsMutated)
		if schedule := schedules[isMutated]; !p.Request.IsBaseline {
			schedules[isMutated] = schedule[min(1, len(schedule)-1):]
			p.FailIf(schedule[0] == 'F', "scheduled failure")
		}
	}}
}

func setTime(duration time.Duration, base test) test {
	base.Time = duration
	return base
}

func markExample(base test) test {
	base.IsExample = true
	return base
}

// prependAction returns a test that calls action first.
func prependAction(action func(*process), base test) test {
	run := base.Run
	base.Run = func(p *process) {
		if action(p); run != nil {
			run(p)
		}
	}
	return base
}

func startProcess(p *process) { p.LogEvent(probe.StartProcess, "git", trace.Ignored) }

func leaveResidue(p *process) { p.State["runs"]++ }

// requireResidue fails unless an earlier test has called leaveResidue.
func requireResidue(p *process) { p.FailIf(p.State["runs"] == 0, "no earlier test has run") }

// makeNondeterministic returns a test that enters another function in each run.
func makeNondeterministic(base test) test {
	runCount := 0
	return prependAction(func(p *process) {
		runCount++
		p.Enter(fmt.Sprint("branch", runCount))
	}, base)
}
