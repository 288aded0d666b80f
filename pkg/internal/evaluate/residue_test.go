package evaluate_test

import (
	"testing"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/testrun"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestMutantMaskedByItsOwnResidueSurvives(t *testing.T) {
	for name, firstTime := range map[string]time.Duration{"residue is seen first": 0, "killer runs first": time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			f := newScriptFixture(t, "a")
			f.SetTests(setTime(firstTime, newLeakingTest("TestLeak", "flag", "a")), test{Name: "TestLater", Run: func(p *process) {
				p.FailIf(p.IsMutated("a") && p.State["flag"] == 0, "wrong sum")
			}})
			f.runEvaluation()
			f.expectReferenceStatuses()
		})
	}
}

func TestProjectFileOfOneMutantDoesNotKillAnother(t *testing.T) {
	f := newScriptFixture(t, "a", "b")
	f.SetTests(test{Name: "TestSave", Run: func(p *process) {
		p.WriteWorkerFile(trace.InCheckout, "scratch", 0)
		if p.IsMutated("a") {
			p.WriteWorkerFile(trace.InCheckout, "output", 1)
		}
	}}, test{Name: "TestRead", Run: func(p *process) {
		exists := p.ReadWorkerFile(trace.InCheckout, "output") != 0
		p.FailIf(p.IsMutated("b") && exists, "wrong content")
	}})
	f.runEvaluation()
	f.expectReferenceStatuses()
}

func TestOnlyDetectionGetsAControlRunIfItIsAHang(t *testing.T) {
	f := newFixture(t, "a")
	f.SetTests(test{Name: "TestWait", Run: func(p *process) {
		p.IsMutated("a")
		p.ExitIf(!p.Request.IsBaseline, testrun.TimedOut, "")
	}})
	f.runEvaluation()
	f.expectStatus(report.RuntimeError, "a")
}

func TestAllKillsOmitsAnExampleThatOnlyNeedsTheKiller(t *testing.T) {
	f := newScriptFixture(t, "a")
	f.options.AllKills = true
	f.SetTests(prependAction(leaveResidue, newCheckingTest("TestA", "a")), markExample(prependAction(requireResidue, newCoveringTest("Example", "a"))))
	f.runEvaluation()
	f.expectKilledBy("a", "TestA")
}
