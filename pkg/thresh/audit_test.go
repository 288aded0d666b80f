package thresh

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestAuditFindsAStatusThatDiffersFromAPlainRun(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	w := newWorkbench(t, "shop/shop.go", shopSource, "shop/shop_test.go", shopTest)
	runAudit := func(sample int) error {
		_, err := Audit(t.Context(), AuditOptions{Options: w.options(), Sample: &sample, Seed: pointerTo(7)})
		return err
	}
	w.expectExit(runAudit(0), 2, "--sample")
	w.expectExit(runAudit(1), 3, "there is no report")

	// Both mutants turn >= into >, which survives.
	w.writeReport("out/reports/mutation/partial", report.Run{}, Survived, Killed)
	w.expectExit(runAudit(2), 1, "differ from a plain run")
	w.expectContains(w.stdout.String(), "00000000000b", "shop/shop.go:4", "with seed 7: 1 agree, 1 differ")
	w.expectAbsent(w.stdout.String(), "00000000000a")

	w.writeFile("shop/shop.go", shopSource+"\nvar limit = 1\n")
	w.expectExit(runAudit(1), 3, "stale: shop/shop.go changed")
}

func TestAuditPassesOnlyWhenEveryPlainRunAgrees(t *testing.T) {
	w := newWorkbench(t)
	auditKill := func(plain Status) error {
		check := AuditCheck{Mutant: &Mutant{Result: report.Result{Status: Killed}}, Plain: engine.EditResult{Result: report.Result{Status: plain}}}
		return w.newSession().concludeAudit([]AuditCheck{check}, 1)
	}
	w.expectExit(w.newSession().concludeAudit(nil, 1), 0)
	w.expectContains(w.stderr.String(), "audit skipped")
	w.expectEqual(w.stdout.String(), "")

	w.expectExit(auditKill(Timeout), 0)
	w.expectContains(w.stdout.String(), "1 agree, 0 differ")
	w.expectAbsent(w.stdout.String(), "reported")

	w.expectExit(auditKill(RuntimeError), 3, "no trustworthy")
	w.expectContains(w.stdout.String(), "0 agree, 0 differ")
}

func TestAuditRechecksTheRequestedNumberOfResults(t *testing.T) {
	w := newCommandWorkbench(t, grepConfig)
	w.writeReport(wholeDir, report.Run{}, Survived, Survived)
	checks, err := Audit(t.Context(), AuditOptions{Options: w.options(), Sample: pointerTo(1), Seed: pointerTo(7), JSON: true})
	w.checkOutput("audit-agrees", err)
	expect.Equal(t, len(checks), 1)
	w.expectExit(getError(Audit(t.Context(), AuditOptions{Options: w.options(), Sample: pointerTo(0)})), 2, "--sample must be 1 or more, not 0")
}

func TestAuditTakesTheFirstReportOfTheCurrentSources(t *testing.T) {
	w := newWorkbench(t, "shop/shop.go", shopSource)
	runAudit := func() error { return getError(Audit(t.Context(), AuditOptions{Options: w.options()})) }
	expectAudited := func(dir string, expected Stats) {
		t.Helper()
		r, err := w.newSession().findReportToAudit()
		expect.NoError(t, err)
		expect.Equal(t, r.Stats(), expected)
		expect.Equal(t, w.stderr.String(), "auditing "+filepath.Join(dir, report.ReportFile)+"\n")
	}
	w.expectExit(runAudit(), 3, "there is no report in "+filepath.FromSlash(wholeDir)+" to audit")
	w.writeReport(partialDir, report.Run{}, Survived)
	expectAudited(partialDir, Stats{Survived: 1, Total: 1})
	w.writeReport(wholeDir, report.Run{}, Killed)
	expectAudited(wholeDir, Stats{Killed: 1, Total: 1})
	w.replaceInFile(wholeDir+"/"+report.ReportFile, "package shop", "package mart")
	expectAudited(partialDir, Stats{Survived: 1, Total: 1})

	w.writeFile("shop/shop.go", "package shop\n")
	w.expectExit(runAudit(), 3, "the report is stale: shop/shop.go changed")
	w.writeFile(wholeDir+"/"+report.ReportFile, "{")
	w.expectExit(runAudit(), 3, report.ReportFile)
}

func TestAuditListsTheChecksThatDoNotAgree(t *testing.T) {
	var checks []AuditCheck
	for i, plain := range []engine.EditResult{
		{Result: report.Result{Status: Survived}},
		{BuildError: "undefined: x"},
		{Result: report.Result{Status: RuntimeError, StatusReason: "disk full"}},
		{Result: report.Result{Status: Killed}},
	} {
		m := &Mutant{ID: fmt.Sprintf("%012x", i), Location: report.Location{Start: report.Position{Line: i + 1}}, Result: report.Result{Status: Killed}}
		checks = append(checks, AuditCheck{Path: "a.go", Mutant: m, Plain: plain})
	}
	for name, asJSON := range map[string]bool{"audit-differs": false, "audit-differs-json": true} {
		w := newWorkbench(t)
		s := w.newSession()
		s.selectOutput(asJSON)
		w.checkOutput(name, s.concludeAudit(checks, 7))
	}
}
