package evaluate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/baseline"
	"github.com/thresh-go/thresh/pkg/internal/testplan"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
	"github.com/thresh-go/thresh/pkg/report"
)

// A suiteState is what an evaluation knows of one suite.
type suiteState struct {
	*testrun.Suite
	evaluation *evaluation
	// index is nil until the suite has a profile. wasTraced is set unless that came from the cache.
	index     *testplan.Index
	wasTraced bool
	digests   *codeDigests
	// distrustsScripts is set once a script and a whole run have disagreed.
	distrustsScripts atomic.Bool
	// spentCPU is that of all runs with mutants, and recheckCPU that of the rechecks among them.
	spentCPU, recheckCPU atomic.Int64
	recheckCount         atomic.Int32
	controls             memo[string, bool]
	repeatability        memo[int, bool]
	// isUnscriptable holds the tests that scripts have turned out not to run, or not twice.
	isUnscriptable sync.Map
	// hasFailedControl is set once the tests have failed without a mutant. Every failure then gets a control run.
	hasFailedControl atomic.Bool
	// failedTests holds the tests that have failed outside a script.
	failedTests sync.Map

	mu       sync.Mutex
	baseline *baseline.Baseline
}

// These errors mean that nothing that the suite has said can be trusted.
var (
	errStaleProfile   = errors.New("the tests no longer behave as in the baseline")
	errFailedControl  = errors.New("a control run failed, so failures that had none are in doubt")
	errScriptDisagree = errors.New("a script killed a mutant that passes in source order")
)

// A target is one mutant in one suite.
type target struct {
	*testrun.Mutant
	state *mutantState
	outcome
	// previous is the cache entry, even if it is no longer valid.
	previous testrun.CacheEntry
	// isPublished is set once the outcome is final, and hasPassedWhole once the switched binary has passed in source order.
	isPublished, hasPassedWhole bool
	// isShortcut is set for a detection by part of the tests, and repeatsLastKill if the whole binary gave it before an edit.
	isShortcut, repeatsLastKill bool
	// leavesResidue is set if the mutant changed state in a test that otherwise changes none.
	leavesResidue bool
	// isSlow is set once a run has taken far longer than its baseline, and hasSlowSwitches if it has needed a rebuild.
	isSlow, hasSlowSwitches bool
	// killers is used under AllKills.
	killers []int
}

// A pass is one suite's evaluation of some mutants.
type pass struct {
	*suiteState
	profile *trace.Profile
	targets map[*testrun.Mutant]*target
	// runsSources is set if the tests may run a program that they build from the source.
	runsSources bool
	// infectedCount includes the cached mutants, so that a mutant's budget is the same as in a first run.
	infectedCount int
}

func (s *suiteState) evaluate(ctx context.Context, mutants []*mutantState) error {
	err := s.loadProfile(ctx)
	if err == nil {
		p, targets := s.newPass(mutants)
		err = p.run(ctx, targets)
	}
	if !errors.Is(err, errStaleProfile) && !errors.Is(err, errFailedControl) && !errors.Is(err, errScriptDisagree) {
		return err
	}
	s.evaluation.retractOutcomes(s)
	s.Cache.Clear()
	if errors.Is(err, errStaleProfile) {
		s.index = nil
	}
	return nil
}

func (s *suiteState) loadProfile(ctx context.Context) error {
	if s.index != nil {
		return nil
	}
	profile := s.Cache.LoadProfile()
	if profile != nil {
		s.baseline.Restore(profile)
	} else {
		start := time.Now()
		if _, err := s.Builder.BuildSwitched(ctx); err != nil {
			return err
		}
		s.evaluation.Phase("tracing the tests of " + s.Name)
		built := time.Now()
		var err error
		if profile, err = s.baseline.Measure(ctx); err != nil {
			return err
		}
		s.evaluation.addTiming(func(t *report.Timing) {
			t.Build, t.Trace = t.Build+built.Sub(start).Milliseconds(), t.Trace+time.Since(built).Milliseconds()
		})
		s.wasTraced = true
		s.saveProfile(profile)
	}
	s.index, s.digests = testplan.NewIndex(profile), newCodeDigests(s.Suite, profile)
	s.controls.clear()
	s.repeatability.clear()
	s.failedTests.Clear()
	return nil
}

func (s *suiteState) saveProfile(profile *trace.Profile) {
	if len(profile.Flaky) == 0 { // A flaky test gets another chance in every run.
		s.Cache.SaveProfile(profile)
	}
}

func (s *suiteState) newPass(mutants []*mutantState) (*pass, []*target) {
	p := &pass{suiteState: s, profile: s.index.Profile, targets: map[*testrun.Mutant]*target{}}
	targets := make([]*target, len(mutants))
	for i, m := range mutants {
		targets[i] = &target{Mutant: s.Builder.Locate(m.Mutant), state: m}
		p.targets[targets[i].Mutant] = targets[i]
	}
	return p, targets
}

// run takes the targets through the switched binary, then through tests that read the source, then through rebuilds.
func (p *pass) run(ctx context.Context, targets []*target) error {
	var open, infected []*target
	for _, t := range targets {
		isInfected := !p.profile.IsPlain && (p.index.InfectsSetup(t.Mutant) || len(p.index.FindInfectedTests(t.Mutant)) > 0)
		if isInfected {
			p.infectedCount++
		}
		switch {
		case !isInfected && !p.readsSource(t) && !p.index.NeedsRebuild(t.Mutant):
			p.evaluation.setOutcome(p.suiteState, t.state, &unaffected)
		case p.reuseEntry(t):
		case isInfected:
			open, infected = append(open, t), append(infected, t)
		default:
			open = append(open, t)
		}
	}
	var err error
	if p.runsSources, err = p.checkRunsSources(ctx, open); err != nil {
		return err
	}
	if err := p.runSwitched(ctx, infected); err != nil {
		return err
	}
	if err := p.runSourceEdits(ctx, filterUnpublished(open)); err != nil {
		return err
	}
	err = p.forEach(ctx, filterUnpublished(open), func(ctx context.Context, t *target) error {
		if p.index.NeedsRebuild(t.Mutant) {
			t.DependsOnSources = true
			request := testrun.Request{Binary: testrun.Plain, Mutants: []*testrun.Mutant{t.Mutant}, SourceEdits: []*testrun.Mutant{t.Mutant}}
			if err := p.runAndRecord(ctx, t, request, false); err != nil {
				return err
			}
		}
		p.publish(t)
		return nil
	})
	if err != nil {
		return err
	}
	return p.checkEnvironment(ctx, open)
}

// unaffected is the outcome of every mutant that infects no test.
var unaffected outcome

func filterUnpublished(targets []*target) (open []*target) {
	for _, t := range targets {
		if !t.isPublished {
			open = append(open, t)
		}
	}
	return open
}

func (p *pass) forEach(ctx context.Context, targets []*target, do func(context.Context, *target) error) error {
	return workerpool.ForEach(ctx, p.evaluation.WorkerCount, targets, do)
}

// One process per mutant, in source order, needs no shortcut. A small evaluation can afford that.
const (
	smallMutantCount = 100
	smallCost        = 4 * time.Second
)

func (e *evaluation) isSmall() bool { return len(e.mutants) <= smallMutantCount }

func (p *pass) shouldUseScripts(mutantCount int) bool {
	e := p.evaluation
	if mutantCount == 0 || p.distrustsScripts.Load() {
		return false
	}
	return e.AlwaysScripts || !e.isSmall() || time.Duration(mutantCount)*p.getWholeCost() > smallCost
}

// getWholeCost returns the cost of one run of the whole binary. Runs that sleep overlap, so sleep counts for less.
func (p *pass) getWholeCost() time.Duration {
	const sleepDiscount = 4
	return p.profile.CPU + p.profile.Wall/sleepDiscount
}

func (p *pass) runSwitched(ctx context.Context, infected []*target) error {
	if !p.shouldUseScripts(len(infected)) {
		return p.forEach(ctx, infected, p.runLastKillerOrWhole)
	}
	if err := p.calibrate(ctx); err != nil {
		return err
	}
	infected = slices.DeleteFunc(infected, p.reuseSelection)
	// Runs outside scripts, most of them hangs, go on beside the scripts and the batches.
	followUps := workerpool.NewGroup(ctx, p.evaluation.WorkerCount)
	followUps.Run(func(ctx context.Context) error {
		provisional, err := p.runScripts(ctx, infected, followUps)
		if err != nil {
			return err
		}
		return p.confirmSurvivors(ctx, provisional)
	})
	return followUps.Wait()
}

func (p *pass) calibrate(ctx context.Context) (err error) {
	if p.profile.IsCalibrated {
		return nil
	}
	if p.profile, err = p.baseline.Calibrate(ctx, p.profile); err == nil {
		p.index.Profile = p.profile
		p.saveProfile(p.profile)
	}
	return err
}

// runWhole runs every test in source order with one mutant, as go test would. Its source edit may be left to a batch.
func (p *pass) runWhole(ctx context.Context, t *target, isCorroborated bool) error {
	request := testrun.Request{Mutants: []*testrun.Mutant{t.Mutant}}
	if t.hasSlowSwitches {
		request.Binary = testrun.Plain
	}
	if p.readsSource(t) && p.runsSources {
		request.SourceEdits, t.DependsOnSources = request.Mutants, true
	}
	err := p.runAndRecord(ctx, t, request, isCorroborated)
	if t.hasPassedWhole = err == nil && !t.isPublished; t.hasPassedWhole && !p.index.NeedsRebuild(t.Mutant) && (p.runsSources || !p.readsSource(t)) {
		p.publish(t)
	}
	return err
}

// runAndRecord runs a request for all tests, and publishes the outcome unless they pass.
func (p *pass) runAndRecord(ctx context.Context, t *target, request testrun.Request, isCorroborated bool) error {
	result, err := p.runConfirmed(ctx, request, isCorroborated)
	if err != nil {
		return err
	}
	sum := result.Log.Sum()
	t.EnteredFunctions, t.WasHit = trace.Union(t.EnteredFunctions, sum.Functions), t.WasHit || len(sum.Cells) > 0
	switch result.Exit {
	case testrun.Passed:
		return nil
	case testrun.NotCompiled:
		t.isNotCompiled = true
	case testrun.HostFailed:
		t.suspicion = result.Output
	default:
		t.Detection = testrun.NewDetection(result.Exit, result.Output, p.getTestID(result.GetFailedTest()))
	}
	p.publish(t)
	return nil
}

func (p *pass) getTestID(test int) string {
	if test < 0 {
		return ""
	}
	return p.Tests[test].ID
}

func (p *pass) publish(t *target) {
	if t.isPublished {
		return
	}
	t.isPublished = true
	if t.suspicion == "" && !t.isNotCompiled {
		t.ConfirmedTests = p.listConfirmedTests(t)
		p.Cache.SaveEntry(t.ID, p.digests.seal(p.index, t))
	}
	o := t.outcome
	o.CacheEntry = testrun.CacheEntry{Detection: t.Detection, WasHit: t.WasHit}
	p.evaluation.setOutcome(p.suiteState, t.state, &o)
}

// reuseSelection publishes a detection whose tests are unchanged, although other tests before its killer have changed.
func (p *pass) reuseSelection(t *target) bool {
	if !p.digests.isSelectionValid(p.index, t.Mutant, t.previous) {
		return false
	}
	t.CacheEntry, t.isShortcut, t.isReused = t.previous, true, true
	p.publish(t)
	return true
}

// reuseEntry publishes the cache entry if it is valid.
func (p *pass) reuseEntry(t *target) bool {
	entry, found := p.Cache.LoadEntry(t.ID)
	if t.previous = entry; !found || !p.digests.isValid(entry) {
		return false
	}
	p.evaluation.setOutcome(p.suiteState, t.state, &outcome{CacheEntry: entry, isReused: true})
	return true
}
