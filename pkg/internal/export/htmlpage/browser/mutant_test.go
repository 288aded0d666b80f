package browser

import (
	"fmt"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

// openWithResult opens the card of one mutant of the sample, after replacing its result.
func (c *chromium) openWithResult(id string, result report.Result) {
	c.t.Helper()
	r := newSample()
	_, m := r.Find(id)
	m.Result = result
	c.openReport(r, "#mutant="+id)
}

func testCard(c *chromium) {
	c.openReport(newSample(), "#mutant="+boundaryID)
	c.expectInViewport(openCard)
	c.expectText(".diff pre", "-\t\tif n < limit {", "+\t\tif n <= limit {")
	c.expectText(".line .marked", "n < limit")
	c.expectText(`[data-line="8"] .keyword`, "for", "range")
	expect.Equal(c.t, c.getField("Why"), "missing input: no test has n == limit")
	expect.Equal(c.t, c.getField("To kill it"), "extend TestTotal (billing/invoice_test.go) with that input")
	c.typeText("c")
	expect.Equal(c.t, c.readClipboard(), "thresh mutate --id "+boundaryID+" --cwd 'my shop'")

	// Columns count UTF-16 units, and this line has a surrogate pair.
	c.openReport(newSample(), "#mutant="+ignoredID)
	c.expectText(".line .marked", "err != ", "nil")
}

func testCodeSpans(c *chromium) {
	c.openReport(newSample(), "#mutant="+arithmeticID)
	c.saveScreenshot("mutant")
	c.expectText(openCard+" code.inline", "n % 7", "0", "49")
	expect.Equal(c.t, c.getField("To kill it"), "extend TestTotal/empty (billing/invoice_test.go) to check the effect")
	expect.Equal(c.t, c.getField("Why"), "missing assertion: in TestTotal/empty, n % 7 was 0 and became 49; nothing failed")
	c.typeText("o")
	expect.NotContains(c.t, c.getText("main"), "`")

	for sentence, expected := range map[string]string{
		"`a` and `b`":              "a|b",
		"no test has `s == `x``":   "s == `x`",
		"`f(`x`)` was `\"a`b\"`.":  "f(`x`)|\"a`b\"",
		"`` s == `%d` `` was true": "s == `%d`",
		"2 `int`s":                 "int",
		"a lone ` stays":           "",
	} {
		actual := c.evaluateScript(fmt.Sprintf(`[...createElement("p", {}, renderSentence(%q)).children].map(code => code.textContent).join("|")`, sentence))
		expect.Equal(c.t, actual, expected)
	}
}

func testCoveringTests(c *chromium) {
	c.openReport(newSample(), "#mutant="+arithmeticID)
	c.expectCount(".tests li", 5)
	c.expectText(".expand", "5 of 23 tests")
	c.clickElement(".expand")
	c.expectCount(".tests li", 23)
	c.expectText(".tests li:last-child", "TestCase23 (billing)")
	c.clickElement(".expand")
	c.expectCount(".tests li", 5)

	c.typeText("p")
	c.expectCount(".expand", 0)
}

func testTimeoutCards(c *chromium) {
	const testName = "TestTotal/a:b (billing/invoice_test.go)"
	for reason, label := range map[string]string{"": "Timed out in", report.MemoryCapReason: "Hit the memory cap in"} {
		c.openWithResult(timeoutID, report.Result{Status: report.Timeout, StatusReason: reason, KilledBy: []string{"billing:TestTotal/a:b"}})
		expect.Equal(c.t, c.getField(label), testName)
		expect.Equal(c.t, c.getField("Killed by"), "")
		c.pressKey("Escape")
		c.expectTextContains(".mutant.Timeout .result", label[1:]+" "+testName)
	}
}

func testAcceptedMutants(c *chromium) {
	c.expectTextContains(".legend", "(1 accepted)")
	expect.NotContains(c.t, c.getText(functionNames), "maxItems")
	c.toggleStatuses("Survived", "NoCoverage", "Accepted")
	c.expectText(functionCounts, "1 of 1 accepted")
	c.clickElement(functionNames)
	c.expectCards(openCard, "1")
	expect.Equal(c.t, c.getField("Accepted"), "any large limit will do (status: survived)")
	expect.Equal(c.t, c.getField("To kill it"), "")

	c.openReport(newSample(), "#mutant="+acceptedID)
	c.expectInViewport(openCard)
}

func testUnscoredMutants(c *chromium) {
	c.toggleStatuses("Survived", "NoCoverage", "Ignored")
	c.expectText(functionCounts, "1 of 2 skipped")
	c.typeText("j")
	expect.Equal(c.t, c.getField("Why"), "//thresh:ignore")

	c.openWithResult(boundaryID, report.Result{Status: report.Pending})
	c.expectText(openCard+" summary .status", "…not evaluated")
	expect.Equal(c.t, c.getField("Why"), "left for another run")
	c.typeText("o")
	c.expectTextContains("#caveat", "unfinished", "1 of 15")
	expect.NotContains(c.t, c.getText("#score"), "floor")
	c.toggleStatuses("Survived", "NoCoverage", "Pending")
	c.expectText(functionCounts, "1 of 10 not evaluated")

	c.openWithResult(boundaryID, report.Result{Status: report.RuntimeError, StatusReason: "`TestRetry` is flaky", KilledBy: []string{".:TestRetry"}})
	expect.Equal(c.t, c.getField("Failed in"), "TestRetry")
	expect.Equal(c.t, c.getField("Why"), "TestRetry is flaky")
}

func testSourceFilters(c *chromium) {
	c.clickElement("tbody a")
	c.expectCards(".mutant", "3|5|8|d")
	c.toggleStatuses("NoCoverage", "Killed")
	c.expectCards(".mutant", "2|3|4|5|7")
	c.selectOperator("number_literal")
	c.expectCards(".mutant", "2|6")
	c.expectTextContains(".bar", "33.3%", "4 number_literal mutants")
	c.clickElement(`[data-line="15"] button`)
	c.expectCards(".mutant", "2|6|9|a")

	c.clickElement(`[data-id="000000000002"] summary`)
	expect.Contains(c.t, c.evaluateScript("location.hash"), "#mutant=000000000002&status=")
	expect.Equal(c.t, c.getField("Killed by"), "TestTotal (billing/invoice_test.go)")
	expect.Contains(c.t, c.getField("Failure"), "wrong sum")
}

func testTextIsNotMarkup(c *chromium) {
	c.openReport(newSample(), "#mutant=00000000000f")
	c.expectText(`[data-line="3"] code`, "var banner = `</script><img src=x onerror=alert(1)> {{data}}")
	c.expectTextContains(openCard+" dd", "<script>alert(2)</script>", "Test<b>*x*</b>")
	c.expectCount("main img, main script, main code b, main code i", 0)
}
