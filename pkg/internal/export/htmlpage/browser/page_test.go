package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/export/htmlpage"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

// TestPage shares one browser, because starting it takes longer than any subtest. Each subtest starts on the sample's overview.
func TestPage(t *testing.T) {
	c := startChromium(t)
	for _, subtest := range []struct {
		name string
		run  func(*chromium)
	}{
		{"score and floor", testScoreAndFloor},
		{"trend", testTrend},
		{"status filter applies to functions and files", testStatusFilterOnOverview},
		{"operator filter applies to both counts", testOperatorFilterOnOverview},
		{"filtered scores equal report.Ratio", testScoresMatchRatio},
		{"files sort across packages", testSortAcrossPackages},
		{"package table", testPackageTable},
		{"empty and fully killed reports", testReportsWithoutFindings},

		{"search", testSearch},
		{"filters are in the URL", testFiltersInURL},
		{"invalid link", testInvalidLink},
		{"stepping", testStepping},
		{"stepping continues from a closed card", testSteppingFromClosedCard},
		{"typing in the operator select", testTypingInSelect},
		{"sandboxed iframe", testSandboxedIframe},

		{"card", testCard},
		{"code spans", testCodeSpans},
		{"covering tests expand", testCoveringTests},
		{"timeouts", testTimeoutCards},
		{"accepted mutants", testAcceptedMutants},
		{"ignored, pending and suspicious mutants", testUnscoredMutants},
		{"source filters", testSourceFilters},
		{"report text is not markup", testTextIsNotMarkup},

		{"tests view", testTestsView},
		{"themes", testThemes},
		{"390 px viewport", testNarrowViewport},
		{"1000 files", testThousandFiles},
		{"50000 mutants in one file", testLargeFile},
	} {
		t.Run(subtest.name, func(t *testing.T) {
			c.t, c.requests = t, nil
			c.setViewport(1280, 900)
			c.openReport(newSample(), "")
			subtest.run(c)
			for _, request := range c.requests {
				if !strings.HasSuffix(request, ".html") && !strings.HasPrefix(request, "data:") {
					t.Errorf("the page requested %s", request)
				}
			}
		})
	}
}

const (
	invoicePath = "billing/invoice.go"
	// The ids of mutants in the sample.
	acceptedID   = "000000000001"
	boundaryID   = "000000000003"
	arithmeticID = "000000000005"
	timeoutID    = "00000000000b"
	ignoredID    = "00000000000c"

	openCard       = ".mutant[open]"
	functionNames  = "#functions h3 a"
	functionCounts = "#functions h3 span"
	rowNames       = "tbody td:first-child"
)

// newSample adds to the shared sample a mutant that has values and 23 covering tests.
func newSample() *report.Report {
	r := reporttest.NewSample()
	_, m := r.Find(arithmeticID)
	m.StatusReason, m.Extend, m.CoveredBy = "in TestTotal/empty, `n % 7` was `0` and became `49`; nothing failed", "billing:TestTotal/empty", nil
	for i := range 23 {
		m.CoveredBy = append(m.CoveredBy, fmt.Sprintf("billing:TestCase%d", i+1))
	}
	return r
}

func newInput(r *report.Report, floor float64) htmlpage.Input {
	input := htmlpage.Input{Analysis: findings.Analyze(r, &floor), Project: "shop", Invocation: findings.Invocation{Cwd: "my shop"}}
	for day, killed := range []int{2, 3, 3, 5, 4} {
		input.History = append(input.History, history.Run{Time: time.Date(2026, 3, day+1, 12, 0, 0, 0, time.UTC), Stats: report.Stats{Killed: killed, Survived: 5}})
	}
	return input
}

func writePage(t *testing.T, input htmlpage.Input) (path string) {
	t.Helper()
	page, err := htmlpage.Render(input)
	expect.NoError(t, err)
	path = filepath.Join(t.TempDir(), "index.html")
	expect.NoError(t, os.WriteFile(path, page, 0o644))
	return path
}

func (c *chromium) openReport(r *report.Report, fragment string) {
	c.t.Helper()
	c.openFile(writePage(c.t, newInput(r, 62.5)), fragment)
}

// getField returns the value of the open card's field that has label.
func (c *chromium) getField(label string) string {
	c.t.Helper()
	return c.evaluateScript(fmt.Sprintf(`[...document.querySelectorAll(".mutant[open] dt")].find(dt => dt.textContent === %q)?.nextSibling.textContent ?? ""`, label))
}
