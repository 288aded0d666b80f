package browser

import (
	"fmt"
	"strings"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

// newLargeReport distributes 50,000 mutants over fileCount files, 4 per line. One in 5 survives.
func newLargeReport(fileCount int) *report.Report {
	r := report.New()
	mutantsPerFile := 50_000 / fileCount
	for fileIndex := range fileCount {
		file := &report.File{Language: "go", Source: strings.Repeat("\ttotal += price(items[i], \"net\") * 100 // rounded later\n", (mutantsPerFile+3)/4)}
		for i := range mutantsPerFile {
			start := report.Position{Line: i/4 + 1, Column: 8}
			m := &report.Mutant{
				ID: fmt.Sprintf("%012d", fileIndex*mutantsPerFile+i), Operator: "assignment", Description: "+= becomes -=", Subject: fmt.Sprintf("File%dFunc%d", fileIndex, i/40),
				Location: report.Location{Start: start, End: report.Position{Line: start.Line, Column: 10}}, Replacement: "-=",
				Result: report.Result{Status: report.Killed, KilledBy: []string{"p:TestTotal"}, StatusReason: strings.Repeat("total_test.go:12: actual 1, expected 2\n", 4)},
			}
			if i%5 == 4 {
				m.Result = report.Result{Status: report.Survived, Cause: report.MissingAssertion, Extend: "p:TestTotal", CoveredBy: []string{"p:TestTotal"}}
			}
			file.Mutants = append(file.Mutants, m)
		}
		r.Files[fmt.Sprintf("p%d/f%d.go", fileIndex/5, fileIndex)] = file
	}
	return r
}

// expectFast checks the CPU time since the getCPUTime value start.
func (c *chromium) expectFast(name string, start time.Duration) {
	c.t.Helper()
	// The limit is a few times the measured values: it detects a change of complexity, not of speed.
	const limit = 3 * time.Second
	cpuTime := c.getCPUTime() - start
	c.t.Logf("%s: %v of CPU time", name, cpuTime.Round(time.Millisecond))
	if cpuTime > limit || cpuTime <= 0 {
		c.t.Errorf("%s took %v of CPU time, expected at most %v", name, cpuTime, limit)
	}
}

func testThousandFiles(c *chromium) {
	path := writePage(c.t, newInput(newLargeReport(1000), 62.5))
	c.openFile(path, "")
	c.expectFast("opening 1000 files", 0)
	c.expectText("#statuses h2", "50,000 mutants in 1,000 files")
	c.expectCount("tbody tr", 100)
	start := c.getCPUTime()
	c.toggleStatuses("Killed")
	c.expectFast("filtering", start)

	c.clickElement(`[data-key="sort:path"]`)
	c.expectText(".all-rows", "Show all 1,000 files")
	c.clickElement(".all-rows a")
	c.expectCount("tbody tr", 1000)

	c.clickElement("tbody tr:last-child a")
	c.expectText(".bar h2", "p199/f999.go")
	c.expectCount(".sidebar a", 5)
	c.goBack()
	c.expectInViewport("tbody tr:last-child")

	c.typeText("/f")
	c.expectCount("[role=option]", 50)
	start = c.getCPUTime()
	c.typeText("ile876func1")
	c.expectFast("typing 11 characters of a search", start)
	c.pressKey("Enter")
	expect.Contains(c.t, c.evaluateScript("location.hash"), "#file=p175/f876.go&line=11")
}

func testLargeFile(c *chromium) {
	path := writePage(c.t, newInput(newLargeReport(1), 62.5))
	c.openFile(path, "#mutant=000000049999")
	c.expectFast("opening 1 file", 0)
	c.expectCards(openCard, "49999")
	c.expectInViewport(openCard)

	// The middle of the file is rendered only when it nears the viewport.
	c.expectText(`[data-line="6001"] .number`, "")
	c.evaluateScript(`document.querySelector(".source").children[60].scrollIntoView()`)
	c.waitForFrame()
	c.waitForFrame()
	c.expectText(`[data-line="6001"] .number`, "6001")
}
