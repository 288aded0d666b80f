package browser

import (
	"strings"

	"github.com/thresh-go/thresh/internal/expect"
)

func testThemes(c *chromium) {
	const light, dark = "rgb(247, 246, 242)", "rgb(20, 22, 26)"
	expectBackground := func(expected string) {
		c.t.Helper()
		expect.Equal(c.t, c.evaluateScript("getComputedStyle(document.body).backgroundColor"), expected)
	}
	expectBackground(light)
	c.typeText("t")
	expectBackground(dark)
	c.saveScreenshot("dark")
	c.reloadPage()
	expectBackground(dark)
	c.clickElement("#theme")
	expectBackground(light)
}

// expectNoClippedText checks that no element extends past the viewport or hides part of its content.
func (c *chromium) expectNoClippedText() {
	c.t.Helper()
	const describeIfClipped = `element.textContent && element.checkVisibility() &&
		(element.getBoundingClientRect().right > innerWidth || element instanceof HTMLElement && element.scrollWidth > element.clientWidth + 1)
		? element.tagName + "." + element.className + " " : ""`
	expect.Equal(c.t, strings.ReplaceAll(c.mapElements("main *:not(select, option), .stepper *, [role=option] *", describeIfClipped), "|", ""), "")
}

func testNarrowViewport(c *chromium) {
	r, longName := newSample(), strings.Repeat("VeryLongName", 6)
	r.Files["internal/"+longName+"/invoice.go"] = r.Files[invoicePath]
	delete(r.Files, invoicePath)
	_, m := r.Find(boundaryID)
	m.Subject, m.Description, m.Extend = longName, longName, "billing:Test"+longName
	input := newInput(r, 62.5)
	input.Project, input.Matrix = longName, newMatrix()
	c.setViewport(390, 844)
	c.openFile(writePage(c.t, input), "")

	c.expectNoClippedText()
	c.expectInViewport("#score .metric")
	c.mapElements("#files", "element.scrollIntoView()")
	c.saveScreenshot("narrow-overview")
	c.expectInViewport("tbody tr:first-child .rated")
	c.expectInViewport("#next")

	for range 2 {
		c.clickElement("#next")
		c.expectInViewport("#next")
		c.expectInViewport(openCard + " .diff")
		c.expectNoClippedText()
	}
	c.saveScreenshot("narrow-mutant")

	c.typeText("/long")
	c.expectNoClippedText()
	c.pressKey("Escape")
	c.clickElement(`[data-key="tab:Tests"]`)
	c.expectNoClippedText()
}
