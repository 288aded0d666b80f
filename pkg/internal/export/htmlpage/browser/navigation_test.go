package browser

import (
	"fmt"
	"html"
	"os"
	"path/filepath"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

func testSearch(c *chromium) {
	const resultNames = "[role=option] b"
	// Save is found although it has no undetected mutant.
	r := newSample()
	for _, m := range r.All() {
		if m.Subject == "Save" {
			m.Status = report.Killed
		}
	}
	c.openReport(r, "")
	c.typeText("/sAv")
	c.expectText(resultNames, "Save")
	c.expectTextContains("[role=option]", "0 of 2 undetected", invoicePath)
	c.pressKey("Enter")
	c.expectFragment("#file=billing/invoice.go&line=20")
	c.expectText(".line.target code", "func Save(name string) error {")
	c.expectInViewport(".line.target")
	c.typeText("p")
	c.expectCards(openCard, "a")

	// The query contains the shortcuts n, o and c.
	c.typeText("/invoice")
	c.saveScreenshot("search")
	c.expectText(resultNames, "invoice.go", "maxItems", "Total", "Save")
	c.expectCards(openCard, "a")
	c.pressKey("ArrowDown")
	c.pressKey("ArrowDown")
	c.pressKey("Enter")
	c.expectTextContains(".line.target", "func Total(")

	c.typeText("/odd @d")
	c.clickElement("[role=option]")
	c.reloadPage()
	c.expectText(".bar h2", injectionPath)

	c.typeText("/(.*")
	c.expectText("#search-results", "No function or file with mutants matches.")
	c.pressKey("Escape")
	c.expectCount("#search-results[hidden]", 1)
}

func testFiltersInURL(c *chromium) {
	const filters = "status=Survived,RuntimeError,Killed&operator=number_literal"
	expectControls := func(statuses, operator string) {
		c.t.Helper()
		expect.Equal(c.t, c.mapElements("input:checked", "element.value"), statuses)
		expect.Equal(c.t, c.mapElements("select", "element.value"), operator)
	}
	c.toggleStatuses("NoCoverage", "Killed")
	c.selectOperator("number_literal")
	c.expectFragment("#" + filters)
	c.reloadPage()
	expectControls("Survived|Killed", "number_literal")
	c.expectText(functionCounts, "2 of 3 matching")

	c.clickElement("tbody a")
	c.expectFragment("#file=billing/invoice.go&" + filters)
	c.expectCards(".mutant", "2|6")
	c.goBack()
	c.expectText(functionCounts, "2 of 3 matching")
	c.goBack()
	expectControls("Survived|Killed", "")
	c.goBack()
	c.goBack()
	expectControls("Survived|NoCoverage", "")

	c.openReport(newSample(), "#file=billing/invoice.go&"+filters)
	c.expectCards(".mutant", "2|6")
	c.clickElement("#reset")
	c.expectFragment("#file=billing/invoice.go")
	expectControls("Survived|NoCoverage", "")
}

func testInvalidLink(c *chromium) {
	c.evaluateScript(`location.hash = "mutant=gone"`)
	c.waitForFrame()
	c.expectText("[role=alert]", "This report has no mutant gone.")

	c.openReport(newSample(), "#view=tests&sort=%&status=constructor&operator=gone&package=gone")
	c.expectText("option:checked", "gone (0)")
	c.expectText(".empty", "No function matches the filters.", "No file matches the filters.")

	for _, line := range []string{"-Infinity", "1e99", "x"} {
		c.openReport(newSample(), "#file=billing/invoice.go&line="+line)
		c.expectCount(".line", 25)
	}
}

func testStepping(c *chromium) {
	for _, step := range []struct{ keys, expectedID string }{{"n", "3"}, {"nn", "6"}, {"p", "5"}, {"pp", "e"}, {"k", "d"}} {
		c.typeText(step.keys)
		c.expectCards(openCard, step.expectedID)
		c.expectInViewport(openCard)
	}
	c.clickElement("#next")
	c.expectText("#position", "8 of 8 undetected")
	c.goBack()
	c.expectCount("#functions", 1)

	c.toggleStatuses("Survived", "NoCoverage", "Timeout")
	c.clickElement("#next")
	c.expectText("#position", "1 of 1 timed out")
}

func testSteppingFromClosedCard(c *chromium) {
	c.typeText("nn")
	c.clickElement(openCard + " summary")
	c.expectCards(openCard, "")
	c.expectText("#position", "2 of 8 undetected")
	c.typeText("n")
	c.expectCards(openCard, "6")

	// Mutant 6 has a card only while it is the current one, since it is grouped with mutant 5.
	c.pressKey("Escape")
	c.expectCards(openCard, "")
	c.typeText("p")
	c.expectCards(openCard, "5")
}

func testTypingInSelect(c *chromium) {
	c.mapElements("select", "element.focus()")
	// n and t are shortcuts, and "return_" is the prefix of two operators.
	c.typeText("return_n")
	c.expectFragment("#operator=return_nil")
	c.expectCount(`select:focus, [data-theme="light"]`, 2)
	c.pressKey("Escape")
	c.typeText("n")
	c.expectCards(openCard, "a")
}

func testSandboxedIframe(c *chromium) {
	pagePath := writePage(c.t, newInput(newSample(), 62.5))
	page, err := os.ReadFile(pagePath)
	expect.NoError(c.t, err)
	for i, source := range []string{`src="index.html"`, `srcdoc="` + html.EscapeString(string(page)) + `"`} {
		hostPath := filepath.Join(filepath.Dir(pagePath), "host.html")
		host := `<!doctype html><meta charset="utf-8"><iframe sandbox="allow-scripts" style="position:fixed;inset:0;width:100%;height:100%;border:0" ` + source + `></iframe>`
		expect.NoError(c.t, os.WriteFile(hostPath, []byte(host), 0o644))
		c.openFile(hostPath, "")
		c.enterIframe()
		c.clickElement(functionNames)
		c.toggleStatuses("NoCoverage")
		id := []string{boundaryID, arithmeticID}[i]
		c.typeText([]string{"", "n"}[i])
		c.clickElement(".command button")
		c.expectText(".command button", "Copied ✓")
		expect.Equal(c.t, c.readClipboard(), fmt.Sprintf("thresh mutate --id %s --cwd 'my shop'", id))
	}

	// A browser that refuses to copy leaves the command selected.
	c.openFile(pagePath, "#mutant="+boundaryID)
	c.evaluateScript("document.execCommand = () => false")
	c.typeText("c")
	c.expectTextContains(".command button", "Selected")
	expect.Equal(c.t, c.evaluateScript("getSelection()"), "thresh mutate --id "+boundaryID+" --cwd 'my shop'")
}
