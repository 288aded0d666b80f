package browser

import (
	"fmt"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/export/htmlpage"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

const injectionPath = "odd, one/a:b%[c]|@d.go"

func testScoreAndFloor(c *chromium) {
	c.saveScreenshot("overview")
	c.expectText("#score .metric", "44.4%")
	c.expectText("#score .rated.low", "✗ Below the floor of 62.5%: 2 more kills would pass.")
	c.expectTextContains("#score", "cover 71.4%")
	expect.Equal(c.t, c.mapElements("#score .meter b", "element.style.left"), "62.5%")
	c.expectText(".legend b", "5", "4", "1", "4", "1")

	c.openFile(writePage(c.t, newInput(newSample(), 44.44)), "")
	c.expectText("#score .metric", "44.44%")
	c.expectText("#score .rated.high", "✓ Meets the floor of 44.44%.")

	c.openFile(writePage(c.t, htmlpage.Input{Analysis: findings.Analyze(newSample(), nil)}), "")
	c.expectTextContains("#score", "No floor is set.")
	c.expectCount("#score .meter b", 0)
}

func testTrend(c *chromium) {
	// The axis runs from 20% at y=112 to 70% at y=8. The scores are 2/7, 3/8, 3/8, 5/10 and 4/9.
	c.expectTextContains("#trend", "5 complete runs", "20%", "70%", "50.0% on", "2026")
	expect.Equal(c.t, c.mapElements("#trend circle", "Math.round(element.cy.baseVal.value)"), "94|76|76|50|61")
	expect.Equal(c.t, c.mapElements("#trend .floor", "Math.round(element.y1.baseVal.value)"), "24")

	for _, runCount := range []int{0, 1} {
		input := newInput(newSample(), 100)
		input.History = input.History[:runCount]
		c.openFile(writePage(c.t, input), "")
		c.expectCount("#trend circle", runCount)
		c.expectTextContains("#trend", "Each complete run adds a point.")
	}
}

func testStatusFilterOnOverview(c *chromium) {
	c.expectText(functionNames, "Total", "banner", "Save")
	c.expectText(functionCounts, "6 of 10 undetected", "1 of 2 undetected", "1 of 2 undetected")
	c.expectText(rowNames, invoicePath, injectionPath)

	c.toggleStatuses("Survived")
	c.expectText(functionCounts, "3 of 10 not covered", "1 of 2 not covered")
	c.expectText(rowNames, invoicePath)

	c.toggleStatuses("NoCoverage")
	c.expectText(".empty", "No function matches the filters.", "No file matches the filters.")

	c.toggleStatuses("Killed")
	c.expectText(functionNames, "Total", "banner")
	c.expectText(functionCounts, "3 of 10 killed", "1 of 2 killed")
	c.expectText("tbody td:last-child", "3", "1")

	c.toggleStatuses("Killed", "Timeout")
	c.expectText(functionCounts, "1 of 10 timed out")
	c.expectText(".unmatched", "Show 1 file with no matching mutant")
	c.clickElement(".unmatched a")
	c.expectText(rowNames, invoicePath, injectionPath)
}

func testOperatorFilterOnOverview(c *chromium) {
	c.selectOperator("number_literal")
	c.expectText(functionCounts, "2 of 3 undetected")
	c.expectText("tbody td", invoicePath, "33.3%", "75.0%", "2", "1", "1", "0", "4", "2")
	c.expectText(".Survived > .muted", "1")
	c.expectText("#position", "2 undetected")
	c.expectText("#score .metric", "44.4%")
}

// The script computes filtered scores itself. 29/100 and 57/100 round down wrongly in naive floating point.
func testScoresMatchRatio(c *chromium) {
	thresholds := newSample().Thresholds
	for _, ratio := range []report.Ratio{{}, {Part: 29, Whole: 100}, {Part: 57, Whole: 100}, {Part: 2, Whole: 5}, {Part: 4, Whole: 5}, {Part: 2, Whole: 3}, {Part: 9999, Whole: 10000}, {Part: 7, Whole: 7}} {
		actual := c.evaluateScript(fmt.Sprintf("(ratio => ratio.text + ratio.rating)(computeRatio(%d, %d))", ratio.Part, ratio.Whole))
		expect.Equal(c.t, actual, ratio.String()+string(findings.RateScore(ratio, thresholds)))
	}
}

// newScoredReport has two packages whose files' scores interleave, and a file with no score.
func newScoredReport() *report.Report {
	r, uniform := report.New(), reporttest.NewUniform(5, 10, reporttest.Survived)
	for i, path := range []string{"a/0.go", "b/20.go", "a/40.go", "b/60.go", "a/none.go"} {
		r.Files[path] = uniform.Files[fmt.Sprintf("p%03d/a.go", i)]
		for _, m := range r.Files[path].Mutants[:2*i] {
			m.Status = report.Killed
		}
	}
	for _, m := range r.Files["a/none.go"].Mutants {
		m.Status = report.NoCoverage
	}
	return r
}

func testSortAcrossPackages(c *chromium) {
	c.openReport(newScoredReport(), "")
	c.clickElement(`[data-key="sort:score"]`)
	c.expectText(rowNames, "a/0.go", "b/20.go", "a/40.go", "b/60.go", "a/none.go")
	c.clickElement(`[data-key="sort:score"]`)
	c.reloadPage()
	c.expectText(rowNames, "b/60.go", "a/40.go", "b/20.go", "a/0.go", "a/none.go")
	c.expectText(`[aria-sort="descending"]`, "Score")
}

func testPackageTable(c *chromium) {
	c.openReport(newScoredReport(), "")
	c.clickElement(`[data-key="tab:Packages"]`)
	c.expectText("tbody td:nth-child(-n+2)", "a", "20.0%", "b", "40.0%")
	c.clickElement("tbody tr:last-child a")
	c.expectText("#files h2", "Files in b")
	c.expectText(rowNames, "b/20.go", "b/60.go")
}

func testReportsWithoutFindings(c *chromium) {
	c.openReport(report.New(), "")
	c.typeText("nj/a")
	c.expectTextContains("main", "n/a", "This report has no mutants.")

	c.openReport(reporttest.NewUniform(2, 1, report.Result{Status: report.Killed}), "")
	c.expectText(".empty", "No undetected mutant needs a test.")
	c.expectText(rowNames, "p000/a.go", "p001/a.go")
	c.expectCount("#next:disabled", 1)
}
