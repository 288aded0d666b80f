package browser

import (
	"github.com/thresh-go/thresh/pkg/report"
)

func newMatrix() *report.TestMatrix {
	return &report.TestMatrix{
		Tests: []report.TestKills{
			{ID: "billing:TestSave", DurationMS: 1500, Covered: 9, Killed: 2},
			{ID: "billing:TestSmoke", DurationMS: 0.04, Covered: 10},
			{ID: "billing:TestTotal", DurationMS: 250, Covered: 8, Killed: 3, UniqueKills: 1},
			{ID: ".:TestUnrelated<b>", DurationMS: 2.26},
		},
		MinimalSet: []string{"billing:TestTotal"},
	}
}

func testTestsView(c *chromium) {
	const (
		testNames = "tbody .test"
		save      = "TestSave (billing/invoice_test.go)"
		smoke     = "TestSmoke (billing)"
		total     = "TestTotal (billing/invoice_test.go)"
		unrelated = "TestUnrelated<b>"
	)
	c.expectText("#views a", "Overview")

	input := newInput(newSample(), 62.5)
	input.Matrix = newMatrix()
	c.openFile(writePage(c.t, input), "")
	c.clickElement(`[data-key="tab:Tests"]`)
	c.saveScreenshot("tests")
	c.expectText("tbody td",
		total+" minimal set", "250 ms", "8", "3", "1",
		save+" all kills shared", "1.5 s", "9", "2", "0",
		smoke+" kills nothing", "<0.1 ms", "10", "0", "0",
		unrelated, "2.3 ms", "0", "0", "0")
	c.expectText(".metric", "1 of 4 tests", "1 of 4 tests", "1 of 4 tests")
	c.expectTextContains("#shared", "may still be worth keeping")
	c.expectTextContains("#minimal", "in 250 ms of its 1.8 s")

	c.clickElement(`[data-key="sort:time"]`)
	c.expectText(testNames, save, total, unrelated, smoke)
	c.clickElement(`[data-key="sort:covered"]`)
	c.expectText(testNames, smoke, save, total, unrelated)
	c.clickElement(`[data-key="tab:Kill nothing"]`)
	c.reloadPage()
	c.expectText(testNames, smoke)
}
