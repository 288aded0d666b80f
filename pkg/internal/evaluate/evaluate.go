// Package evaluate gives mutants their statuses. It runs tests only through the interfaces of testrun.
// docs/how-it-works.md explains why each shortcut that it takes is safe.
package evaluate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
	"github.com/thresh-go/thresh/pkg/report"
)

// Options describe an evaluation.
type Options struct {
	// Suites are sorted so that those that are cheaper to build come first.
	Suites []*testrun.Suite
	// FindSuites returns the suite of a mutant's own package, or nil, and the others that could detect it.
	// Mutants of one package get the same answer.
	FindSuites func(m *mutant.Mutant) (own *testrun.Suite, others []*testrun.Suite)
	// CoreCount bounds the runs that use a core, and WorkerCount all runs.
	CoreCount, WorkerCount int
	// AlwaysScripts uses scripts even where one process per mutant would be cheap, and rechecks no kill. It is for tests.
	AlwaysScripts bool
	// AllKills runs every infected test against each detected mutant.
	AllKills bool

	Phase, Warn func(string)
	Progress    func(done, total int)
}

// Report holds the results, and what was learned of the tests on the way.
type Report struct {
	// Results lacks the mutants that were not evaluated.
	Results map[*mutant.Mutant]report.Result
	// Profiles holds the suites that were run or loaded from the cache.
	Profiles    map[*testrun.Suite]*trace.Profile
	ReusedCount int
	Timing      report.Timing
}

// NotCompiled is the result of an edit that only a test or an importer refuses to compile.
var NotCompiled = report.Result{Status: report.Ignored, StatusReason: "a package that uses it does not compile with it"}

// An evaluation is one call of Run.
type evaluation struct {
	Options
	mutants []*mutantState
	suites  map[*testrun.Suite]*suiteState
	service serviceHistory

	mu        sync.Mutex
	doneCount int
	timing    report.Timing
}

// A mutantState is a mutant's way through the suites that could detect it.
type mutantState struct {
	*mutant.Mutant
	own *suiteState
	// suites starts with own, if there is one.
	suites []*suiteState

	// The rest is guarded by evaluation.mu.
	outcomes       map[*suiteState]*outcome
	isDecided      bool
	wasRun, isDone bool
	spentCPU       time.Duration
	// killers is set under AllKills.
	killers map[*suiteState][]int
}

// An outcome is what one suite made of one mutant.
type outcome struct {
	testrun.CacheEntry
	isNotCompiled bool
	// suspicion is why the suite gave no trustworthy answer.
	suspicion string
	isReused  bool
}

func (o *outcome) isDecisive() bool { return o.Detection != nil || o.isNotCompiled }

// Run evaluates the mutants. If ctx ends, it returns the results so far with the error.
func Run(ctx context.Context, options Options, mutants []*mutant.Mutant) (*Report, error) {
	e := &evaluation{Options: options, suites: map[*testrun.Suite]*suiteState{}}
	for _, suite := range options.Suites {
		e.suites[suite] = &suiteState{Suite: suite, evaluation: e, baseline: &baseline.Baseline{Suite: suite, Warn: options.Warn}}
	}
	for i, m := range mutants {
		state := &mutantState{Mutant: m, outcomes: map[*suiteState]*outcome{}}
		if i > 0 && mutants[i-1].File.Package == m.File.Package {
			state.own, state.suites = e.mutants[i-1].own, e.mutants[i-1].suites
		} else {
			state.own, state.suites = e.findSuites(m)
		}
		e.mutants = append(e.mutants, state)
		e.updateProgress(state)
	}
	err := e.runUntilStable(ctx)
	if err == nil && e.AllKills {
		err = e.collectAllKills(ctx)
	}
	return e.buildReport(), err
}

func (e *evaluation) findSuites(m *mutant.Mutant) (own *suiteState, all []*suiteState) {
	ownSuite, others := e.FindSuites(m)
	if own = e.suites[ownSuite]; own != nil {
		all = append(all, own)
	}
	for _, suite := range others {
		all = append(all, e.suites[suite])
	}
	return own, all
}

// runUntilStable gives each mutant to its own suite, and then to the others in waves that double, so that
// an importer is built only for mutants that nearer suites have left undetected.
func (e *evaluation) runUntilStable(ctx context.Context) error {
	e.Progress(e.doneCount, len(e.mutants))
	for waveSize := 1; ; {
		work := e.listOpenMutants(true)
		if len(work) == 0 {
			work = e.listOpenMutants(false)
			work, waveSize = work[:min(len(work), waveSize)], 2*waveSize
		}
		if len(work) == 0 {
			return nil
		}
		// Suites beyond the cores are being built while the others run.
		const suitesAhead = 16
		err := workerpool.ForEach(ctx, e.CoreCount+suitesAhead, work, func(ctx context.Context, w suiteWork) error {
			return w.suite.evaluate(ctx, w.mutants)
		})
		if err != nil {
			return err
		}
	}
}

type suiteWork struct {
	suite   *suiteState
	mutants []*mutantState
}

// listOpenMutants returns, by suite, the undetected mutants that it has yet to run.
func (e *evaluation) listOpenMutants(ownOnly bool) (work []suiteWork) {
	bySuite := map[*suiteState][]*mutantState{}
	for _, m := range e.mutants {
		for _, suite := range m.suites {
			if m.isDone || ownOnly && suite != m.own {
				break
			}
			if m.outcomes[suite] == nil {
				bySuite[suite] = append(bySuite[suite], m)
			}
		}
	}
	for _, suite := range e.Suites {
		if mutants := bySuite[e.suites[suite]]; mutants != nil {
			work = append(work, suiteWork{e.suites[suite], mutants})
		}
	}
	return work
}

func (e *evaluation) setOutcome(suite *suiteState, m *mutantState, o *outcome) {
	e.mu.Lock()
	defer e.mu.Unlock()
	m.outcomes[suite], m.isDecided = o, m.isDecided || o.isDecisive()
	if e.updateProgress(m) {
		e.Progress(e.doneCount, len(e.mutants))
	}
}

// retractOutcomes forgets all that a suite has said.
func (e *evaluation) retractOutcomes(suite *suiteState) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, m := range e.mutants {
		delete(m.outcomes, suite)
		m.isDecided = slices.ContainsFunc(m.suites, func(s *suiteState) bool { return m.outcomes[s] != nil && m.outcomes[s].isDecisive() })
		e.updateProgress(m)
	}
}

// updateProgress reports whether the count of finished mutants has changed.
func (e *evaluation) updateProgress(m *mutantState) bool {
	wasDone := m.isDone
	switch m.isDone = m.isDecided || len(m.outcomes) == len(m.suites); {
	case m.isDone && !wasDone:
		e.doneCount++
	case wasDone && !m.isDone:
		e.doneCount--
	}
	return m.isDone != wasDone
}

// addTiming calls add with the timing, under the lock.
func (e *evaluation) addTiming(add func(*report.Timing)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	add(&e.timing)
}

func (e *evaluation) buildReport() *Report {
	r := &Report{Results: map[*mutant.Mutant]report.Result{}, Profiles: map[*testrun.Suite]*trace.Profile{}, Timing: e.timing}
	spentCPU, comparisons := map[report.Status]time.Duration{}, indexComparisons(e.mutants)
	for _, m := range e.mutants {
		if !m.isDone {
			continue
		}
		r.Results[m.Mutant] = e.getResult(m, comparisons)
		spentCPU[r.Results[m.Mutant].Status] += m.spentCPU
		if m.isReused() {
			r.ReusedCount++
		}
	}
	r.Timing.Kills, r.Timing.Hangs = spentCPU[report.Killed].Milliseconds(), spentCPU[report.Timeout].Milliseconds()
	r.Timing.Survivors = (spentCPU[report.Survived] + spentCPU[report.NoCoverage]).Milliseconds()
	for suite, state := range e.suites {
		if state.index != nil {
			r.Profiles[suite] = state.index.Profile
		}
	}
	return r
}

// isReused reports whether the cache decided the mutant: by an entry, or by profiles in which it infects no test.
func (m *mutantState) isReused() bool {
	hasEntry, wasTraced := false, false
	for suite, o := range m.outcomes {
		hasEntry, wasTraced = hasEntry || o.isReused, wasTraced || suite.wasTraced
	}
	return !m.wasRun && (hasEntry || len(m.outcomes) > 0 && !wasTraced)
}
