package evaluate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/evaluate"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/testrun/testruntest"
	"github.com/thresh-go/thresh/pkg/report"
)

type (
	process = testruntest.Process
	test    = testruntest.Test
)

// A fixture evaluates a simulated project. Its embedded suite is the mutants' own.
type fixture struct {
	*testruntest.Suite
	t         *testing.T
	importers []*testruntest.Suite
	options   evaluate.Options
	report    *evaluate.Report

	mu               sync.Mutex
	phases, warnings []string
}

// newFixture has one worker, so that runs come in a fixed order unless there are scripts.
func newFixture(t *testing.T, ids ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, Suite: testruntest.NewProject(ids...).NewSuite("example.com/m")}
	appendTo := func(texts *[]string) func(string) {
		return func(text string) {
			f.mu.Lock()
			defer f.mu.Unlock()
			*texts = append(*texts, text)
		}
	}
	f.options = evaluate.Options{CoreCount: 1, WorkerCount: 1, Phase: appendTo(&f.phases), Warn: appendTo(&f.warnings), Progress: func(_, _ int) {}}
	return f
}

func newScriptFixture(t *testing.T, ids ...string) *fixture {
	t.Helper()
	f := newFixture(t, ids...)
	f.options.AlwaysScripts = true
	return f
}

// runInBothModes calls check with the default settings and with AlwaysScripts, which must give the same statuses.
func runInBothModes(t *testing.T, ids []string, check func(*testing.T, *fixture)) {
	t.Helper()
	t.Run("default", func(t *testing.T) { check(t, newFixture(t, ids...)) })
	t.Run("scripts", func(t *testing.T) { check(t, newScriptFixture(t, ids...)) })
}

func (f *fixture) addImporter(name string, tests ...test) *testruntest.Suite {
	f.importers = append(f.importers, f.NewSuite(name, tests...))
	return f.importers[len(f.importers)-1]
}

func (f *fixture) tryEvaluation(ctx context.Context) (err error) {
	options := f.options
	for _, suite := range append([]*testruntest.Suite{f.Suite}, f.importers...) {
		options.Suites, suite.Requests = append(options.Suites, suite.Suite), nil
	}
	if options.FindSuites == nil {
		options.FindSuites = func(*mutant.Mutant) (*testrun.Suite, []*testrun.Suite) { return options.Suites[0], options.Suites[1:] }
	}
	f.phases, f.warnings = nil, nil
	f.report, err = evaluate.Run(ctx, options, f.Mutants)
	return err
}

func (f *fixture) runEvaluation() {
	f.t.Helper()
	expect.NoError(f.t, f.tryEvaluation(f.t.Context()))
}

func (f *fixture) getResult(id string) report.Result { return f.report.Results[f.GetMutant(id)] }

func (f *fixture) expectStatus(expected report.Status, ids ...string) {
	f.t.Helper()
	for _, id := range ids {
		if actual := f.getResult(id); actual.Status != expected {
			f.t.Errorf("mutant %s is %s (%q), expected %s", id, actual.Status, actual.StatusReason, expected)
		}
	}
}

func (f *fixture) expectKilledBy(id string, tests ...string) {
	f.t.Helper()
	f.expectStatus(report.Killed, id)
	expect.Elements(f.t, f.getResult(id).KilledBy, tests...)
}

func (f *fixture) expectWarning(substrings ...string) {
	f.t.Helper()
	expect.Contains(f.t, strings.Join(f.warnings, "\n"), substrings...)
}

// expectReferenceStatuses compares each status with a plain run of the own suite.
func (f *fixture) expectReferenceStatuses() {
	f.t.Helper()
	for _, m := range f.Mutants {
		actual, passes := f.getResult(m.ID), f.RunReference(m.ID) == testrun.Passed
		if actual.Status.Undetected() != passes || actual.Status.Detected() == passes {
			f.t.Errorf("mutant %s is %s (%q by %v), but go test passes: %t", m.ID, actual.Status, actual.StatusReason, actual.KilledBy, passes)
		}
	}
}

// countRunsWith returns the number of processes in which a mutant was active or written into the source.
func (f *fixture) countRunsWith(id string) int {
	return f.CountRequests(func(r testrun.Request) bool {
		mutants := slices.Concat(r.Mutants, r.SourceEdits)
		for _, step := range r.Script {
			mutants = append(mutants, step.Mutants...)
		}
		return slices.ContainsFunc(mutants, func(m *testrun.Mutant) bool { return m.ID == id })
	})
}

// newCheckingTest returns a test that fails with each of the mutants.
func newCheckingTest(name string, ids ...string) test {
	return test{Name: name, Run: func(p *process) {
		for _, id := range ids {
			p.FailIf(p.IsMutated(id), fmt.Sprint(name, " saw ", id))
		}
	}}
}

// newCoveringTest returns a test that the mutants infect, and that asserts nothing.
func newCoveringTest(name string, ids ...string) test {
	return test{Name: name, Run: func(p *process) {
		for _, id := range ids {
			p.IsMutated(id)
		}
	}}
}

// newLeakingTest returns a test that passes, but increments a variable under each of the mutants.
func newLeakingTest(name, variable string, ids ...string) test {
	return test{Name: name, Run: func(p *process) {
		for _, id := range ids {
			if p.IsMutated(id) {
				p.State[variable]++
			}
		}
	}}
}

// newStateTest returns a test that covers no mutant, and fails unless a variable is 0.
func newStateTest(name, variable string) test {
	return test{Name: name, Run: func(p *process) { p.FailIf(p.State[variable] != 0, variable+" has leaked") }}
}
