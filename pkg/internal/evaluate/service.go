package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
)

// serviceHistory records which mutants may have left an outside service broken.
type serviceHistory struct {
	mu sync.Mutex
	// lastPassed were active in the last run that passed.
	lastPassed []*testrun.Mutant
	// err is set once the service is broken for good.
	err error
}

// runAgainstService runs a request whose tests use an outside service. An earlier mutant may have left that in any
// state, so a failure counts only if it comes again straight after a control run has passed.
func (p *pass) runAgainstService(ctx context.Context, request testrun.Request) (result *testrun.Result, err error) {
	err = p.Runner.Reserve(ctx, p.baseline.GetMode(p.profile, nil), func(worker testrun.Worker) error {
		history := &p.evaluation.service
		if err := history.getError(); err != nil {
			return err
		}
		if result, err = p.runWith(ctx, worker.Run, request); err == nil && isDetection(result) {
			failure := result
			if err := p.restoreService(ctx, worker, request, failure); err != nil {
				return err
			}
			// With worker_setup, the likely cause is an earlier mutant's damage, which is now repaired.
			if result, err = p.runWith(ctx, worker.Run, request); err == nil && result.Exit == testrun.Passed && !p.HasWorkerSetup {
				p.warnOfSingleFailure(request, failure)
			}
		}
		if err == nil && result.Exit == testrun.Passed {
			history.recordPass(request.Mutants)
		}
		return err
	})
	return result, err
}

// restoreService returns nil once a control run has passed.
func (p *pass) restoreService(ctx context.Context, worker testrun.Worker, request testrun.Request, failure *testrun.Result) error {
	control := p.getControl(request, failure)
	var result *testrun.Result
	// One pass among these shows that the service is fine, and that a test is flaky.
	const controlCount = 3
	for i := range controlCount {
		var err error
		if result, err = p.runWith(ctx, worker.Run, control); err != nil || result.Exit == testrun.Passed && (i == 0 || i == 1 && p.HasWorkerSetup) {
			return err
		}
		if result.Exit == testrun.Passed {
			return p.quarantine(failure)
		}
		if failure = result; i == 0 && p.HasWorkerSetup {
			if err := worker.RepeatSetup(ctx); err != nil {
				return err
			}
		}
	}
	return p.evaluation.service.recordBreakage(p, request.Mutants, result)
}

// quarantine returns errStaleProfile, unless the failure names no test that could be excluded.
func (p *pass) quarantine(failure *testrun.Result) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.baseline.Quarantine(failure, p.profile) {
		return errStaleProfile
	}
	return nil
}

func (h *serviceHistory) getError() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.err
}

func (h *serviceHistory) recordPass(mutants []*testrun.Mutant) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastPassed = mutants
}

func (h *serviceHistory) recordBreakage(p *pass, failed []*testrun.Mutant, control *testrun.Result) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var suspects []string
	for _, m := range slices.Concat(h.lastPassed, failed) {
		suspects = append(suspects, fmt.Sprintf("  %s (%s:%d, %s)", m.ID, m.File.Rel, m.File.Token.Line(m.File.Token.Pos(m.Start)), m.Description))
	}
	remedy := "Reset the service, and set worker_setup in mutation.toml to a command that resets it"
	if p.HasWorkerSetup {
		remedy = "worker_setup did not repair it; make that command reset the service"
	}
	h.err = fmt.Errorf("the tests of %s use an outside service, and now fail without any mutant. One of the last mutants to run left it broken:\n%s\n%s. The tests said:\n%s",
		p.Name, strings.Join(suspects, "\n"), remedy, testrun.Truncate(control.Output, testrun.MutantOutputLimit))
	return h.err
}

func (p *pass) usesService(tests []int) bool {
	return p.profile.GetEffects(tests)&trace.UsesService != 0
}

// listTestsWithoutService returns nil, for all tests, if none uses an outside service.
func (p *pass) listTestsWithoutService() []int {
	if !p.usesService(nil) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.profile.Order), func(test int) bool { return p.usesService([]int{test}) })
}
