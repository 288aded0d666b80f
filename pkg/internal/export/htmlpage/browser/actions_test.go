package browser

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
)

var screenshotDir = flag.String("screenshots", "", "save screenshots of the page in this `directory`")

// openFile loads path in a new document, and waits until it is rendered.
func (c *chromium) openFile(path, fragment string) {
	c.t.Helper()
	c.loadDocument("Page.navigate", params{"url": "about:blank"})
	c.loadDocument("Page.navigate", params{"url": (&url.URL{Scheme: "file", Path: path}).String() + fragment})
}

func (c *chromium) reloadPage() {
	c.t.Helper()
	c.loadDocument("Page.reload", nil)
}

func (c *chromium) loadDocument(method string, arguments params) {
	c.t.Helper()
	c.loaded, c.contextID = false, 0
	c.callMethod(method, arguments)
	for !c.loaded {
		c.receiveMessage()
	}
	c.waitForFrame()
}

// enterIframe evaluates later scripts in the document's first iframe.
func (c *chromium) enterIframe() {
	c.t.Helper()
	frameID := c.callMethod("Page.getFrameTree", nil).FrameTree.ChildFrames[0].Frame.ID
	c.contextID = c.callMethod("Page.createIsolatedWorld", params{"frameId": frameID}).ExecutionContextID
}

func (c *chromium) goBack() {
	c.t.Helper()
	c.evaluateScript(`new Promise(resolve => { addEventListener("popstate", resolve, {once: true}); history.back() })`)
	c.waitForFrame()
}

func (c *chromium) setViewport(width, height int) {
	c.t.Helper()
	c.callMethod("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

func (c *chromium) waitForFrame() {
	c.t.Helper()
	c.evaluateScript("new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)))")
}

// evaluateScript returns the value of a JavaScript expression as a string.
func (c *chromium) evaluateScript(expression string) string {
	c.t.Helper()
	arguments := params{"expression": "(async () => String(await (" + expression + ")))()", "awaitPromise": true}
	if c.contextID != 0 {
		arguments["contextId"] = c.contextID
	}
	return c.callMethod("Runtime.evaluate", arguments).Result.Value
}

// mapElements evaluates expression for each "element" that matches selector, and joins the values with "|".
func (c *chromium) mapElements(selector, expression string) string {
	c.t.Helper()
	return c.evaluateScript(fmt.Sprintf("[...document.querySelectorAll(%q)].map(element => %s).join('|')", selector, expression))
}

func (c *chromium) getText(selector string) string {
	c.t.Helper()
	return c.mapElements(selector, "element.textContent")
}

// clickElement sends mouse events, so an element that is covered or hidden does not react.
func (c *chromium) clickElement(selector string) {
	c.t.Helper()
	var box struct{ X, Y, Width, Height float64 }
	script := fmt.Sprintf(`(element => { element.scrollIntoView({block: "center"}); return JSON.stringify(element.getClientRects()[0]) })(document.querySelector(%q))`, selector)
	expect.NoError(c.t, json.Unmarshal([]byte(c.evaluateScript(script)), &box))
	for _, eventType := range []string{"mousePressed", "mouseReleased"} {
		c.callMethod("Input.dispatchMouseEvent", params{"type": eventType, "x": box.X + box.Width/2, "y": box.Y + box.Height/2, "button": "left", "clickCount": 1})
	}
	c.waitForFrame()
}

func (c *chromium) typeText(text string) {
	c.t.Helper()
	for _, key := range text {
		c.callMethod("Input.dispatchKeyEvent", params{"type": "keyDown", "key": string(key), "text": string(key)})
	}
	c.waitForFrame()
}

// pressKey presses a key that types nothing, such as "Enter".
func (c *chromium) pressKey(key string) {
	c.t.Helper()
	c.callMethod("Input.dispatchKeyEvent", params{"type": "rawKeyDown", "key": key})
	c.waitForFrame()
}

// readClipboard pastes into the search box.
func (c *chromium) readClipboard() string {
	c.t.Helper()
	c.clickElement("#search")
	c.callMethod("Input.dispatchKeyEvent", params{"type": "keyDown", "key": "v", "code": "KeyV", "windowsVirtualKeyCode": 86, "modifiers": 2, "commands": []string{"paste"}})
	c.waitForFrame()
	return c.mapElements("#search", "element.value")
}

func (c *chromium) selectOperator(name string) {
	c.t.Helper()
	c.mapElements("select", fmt.Sprintf(`(element.value = %q, element.dispatchEvent(new Event("change")))`, name))
}

func (c *chromium) toggleStatuses(categories ...string) {
	c.t.Helper()
	for _, category := range categories {
		c.clickElement("input[value=" + category + "]")
	}
}

// getCPUTime returns the main thread's CPU time since the document began to load. Unlike wall time, other processes do not add to it.
func (c *chromium) getCPUTime() time.Duration {
	c.t.Helper()
	for _, metric := range c.callMethod("Performance.getMetrics", nil).Metrics {
		if metric.Name == "TaskDuration" {
			return time.Duration(metric.Value * float64(time.Second))
		}
	}
	return 0
}

func (c *chromium) saveScreenshot(name string) {
	c.t.Helper()
	if *screenshotDir != "" {
		expect.NoError(c.t, os.WriteFile(filepath.Join(*screenshotDir, name+".png"), c.callMethod("Page.captureScreenshot", nil).Data, 0o644))
	}
}

// expectText compares the text of each element that matches selector with expected.
func (c *chromium) expectText(selector string, expected ...string) {
	c.t.Helper()
	expect.Equal(c.t, c.getText(selector), strings.Join(expected, "|"))
}

func (c *chromium) expectTextContains(selector string, substrings ...string) {
	c.t.Helper()
	expect.Contains(c.t, c.getText(selector), substrings...)
}

func (c *chromium) expectCount(selector string, expected int) {
	c.t.Helper()
	expect.Equal(c.t, c.evaluateScript(fmt.Sprintf("document.querySelectorAll(%q).length", selector)), fmt.Sprint(expected))
}

func (c *chromium) expectFragment(expected string) {
	c.t.Helper()
	expect.Equal(c.t, c.evaluateScript("location.hash"), expected)
}

// expectCards compares the ids of the cards that match selector, without their leading zeros.
func (c *chromium) expectCards(selector, expected string) {
	c.t.Helper()
	expect.Equal(c.t, c.mapElements(selector, `element.dataset.id.replace(/^0+/, "")`), expected)
}

// expectInViewport checks that the element is inside the viewport, and that no other element covers it.
func (c *chromium) expectInViewport(selector string) {
	c.t.Helper()
	const isVisible = `(box => box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth &&
		[box.top + 2, box.bottom - 2].every(y => element.contains(document.elementFromPoint(box.left + box.width / 2, y))))(element.getBoundingClientRect())`
	if c.mapElements(selector, isVisible) != "true" {
		c.t.Errorf("%s is not fully visible in the viewport", selector)
	}
}
