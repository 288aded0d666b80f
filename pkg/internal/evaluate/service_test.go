package evaluate_test

import (
	"errors"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/report"
)

// newLeaseTest returns a test that takes a lease on a service. The mutant "keeps" never releases it, and "checked" fails an assertion.
func newLeaseTest(isHeld *bool) test {
	return test{Name: "TestLease", Run: func(p *process) {
		p.ConnectToService()
		p.IsMutated("before")
		p.IsMutated("after")
		p.FailIf(*isHeld, "the lease is held")
		*isHeld = p.IsMutated("keeps")
		p.FailIf(p.IsMutated("checked"), "wrong owner")
	}}
}

func TestServiceLeftBrokenStopsTheEvaluationAndNamesTheMutant(t *testing.T) {
	runInBothModes(t, []string{"before", "keeps", "after", "checked"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(newLeaseTest(new(bool)))
		expect.ErrorContains(t, f.tryEvaluation(t.Context()),
			"example.com/m use an outside service", "  keeps (m.go:2, edit of keeps)\n", "set worker_setup in mutation.toml", "the lease is held")
		for m, result := range f.report.Results {
			if result.Status.Detected() {
				t.Errorf("mutant %s is %s", m.ID, result.Status)
			}
		}
	})
}

func TestWorkerSetupRepairsAServiceLeftBroken(t *testing.T) {
	runInBothModes(t, []string{"before", "keeps", "after", "checked"}, func(t *testing.T, f *fixture) {
		t.Helper()
		isHeld, setupCount := false, 0
		f.HasWorkerSetup, f.WorkerSetup = true, func() error { isHeld, setupCount = false, setupCount+1; return nil }
		f.SetTests(newLeaseTest(&isHeld))
		f.runEvaluation()
		f.expectStatus(report.Survived, "before", "keeps", "after")
		f.expectKilledBy("checked", "TestLease")
		expect.Equal(t, f.getResult("checked").StatusReason, "wrong owner")
		expect.Equal(t, setupCount, 1)
		expect.Elements(t, f.warnings)
		expect.Equal(t, f.CountRequests(func(r testrun.Request) bool { return r.Mode != testrun.Concurrent }), 0)
	})
}

func TestWorkerSetupThatDoesNotRepairTheServiceIsAnError(t *testing.T) {
	for expected, setupError := range map[string]error{"worker_setup did not repair it": nil, "exit status 1": errors.New("exit status 1")} {
		f := newFixture(t, "before", "keeps", "after", "checked")
		f.HasWorkerSetup, f.WorkerSetup = true, func() error { return setupError }
		f.SetTests(newLeaseTest(new(bool)))
		expect.ErrorContains(t, f.tryEvaluation(t.Context()), expected)
	}
}

func TestRunsThatShareAServiceNeverOverlap(t *testing.T) {
	runInBothModes(t, []string{"query", "checked", "local"}, func(t *testing.T, f *fixture) {
		t.Helper()
		f.SetTests(newCheckingTest("TestLocal", "local"), test{Name: "TestQuery", Run: func(p *process) {
			p.ConnectToService()
			p.IsMutated("query")
			if p.Request.Profile != nil && p.Request.Mode == testrun.Concurrent {
				t.Error("the service is used in a concurrent run")
			}
			p.FailIf(p.IsMutated("checked"), "wrong row")
		}})
		f.runEvaluation()
		f.expectStatus(report.Survived, "query")
		f.expectKilledBy("checked", "TestQuery")
		f.expectKilledBy("local", "TestLocal")
	})
}

func TestServiceFailureCountsOnlyIfItRepeatsAfterAControlRun(t *testing.T) {
	for failureCount, expected := range map[int]report.Status{1: report.Survived, 2: report.RuntimeError} {
		f, runCount := newFixture(t, "a"), 0
		f.SetTests(test{Name: "TestQuery", Run: func(p *process) {
			p.ConnectToService()
			if p.IsMutated("a"); !p.Request.IsBaseline {
				runCount++
				p.FailIf(runCount <= failureCount, "connection reset")
			}
		}})
		f.runEvaluation()
		f.expectStatus(expected, "a")
		if expected == report.RuntimeError {
			f.expectWarning("TestQuery is flaky")
		}
	}
}
