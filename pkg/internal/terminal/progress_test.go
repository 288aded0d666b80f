package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/thresh-go/thresh/internal/expect"

	"github.com/thresh-go/thresh/pkg/internal/engine"
)

var _ engine.Observer = (*Progress)(nil)

func TestPlainProgressIsAFewLinesWithAnEstimate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		progress := NewProgress(&out, fakeGetenv())
		progress.Phase("building")
		progress.Progress(0, 1000)
		// Cached results give the first 600 at once; the rest take a second each.
		for done := 600; done <= 1000; done++ {
			progress.Progress(done, 1000)
			time.Sleep(time.Second)
		}
		progress.Warn("::odd")
		progress.Close()
		expect.Equal(t, out.String(), `building
evaluated 605 of 1000 mutants, about 6m35s left
evaluated 700 of 1000 mutants, about 5m0s left
evaluated 800 of 1000 mutants, about 3m20s left
evaluated 900 of 1000 mutants, about 1m40s left
warning: ::odd
`)
	})
}

func TestAQuickRunPrintsNoProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		progress := NewProgress(&out, fakeGetenv())
		progress.Progress(0, 0)
		for done := range 101 {
			progress.Progress(done, 100)
			time.Sleep(40 * time.Millisecond)
		}
		expect.Equal(t, out.String(), "")
	})
}

// renderScreen returns the lines that a terminal would show, where a carriage return writes over its line.
func renderScreen(output string) string {
	var lines []string
	for line := range strings.SplitSeq(output, "\n") {
		var cells []rune
		for part := range strings.SplitSeq(line, "\r") {
			over := []rune(part)
			cells = append(over, cells[min(len(over), len(cells)):]...)
		}
		lines = append(lines, strings.TrimSpace(string(cells)))
	}
	return strings.Join(lines, "\n")
}

func TestBarIsClearedForMessagesAndOnCompletion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		progress := &Progress{terminal: newTerminal(&out, true, fakeGetenv("NO_COLOR=1"))}
		progress.Progress(0, 10)
		time.Sleep(10 * time.Second)
		progress.Progress(5, 10)
		expect.Contains(t, renderScreen(out.String()), "50% |██████████          |  evaluated 5 of 10 mutants, about 10s left")
		progress.Progress(6, 10)
		expect.Contains(t, renderScreen(out.String()), "evaluated 5 of 10")

		progress.Warn("careful")
		expect.Equal(t, renderScreen(out.String()), "warning: careful\n")
		progress.Progress(4, 10)
		expect.Contains(t, renderScreen(out.String()), "evaluated 6 of 10")

		progress.Progress(1, 4)
		expect.Contains(t, renderScreen(out.String()), "25%", "evaluated 1 of 4")
		progress.Progress(4, 4)
		expect.Equal(t, renderScreen(out.String()), "warning: careful\n")

		progress.Progress(1, 3)
		progress.Close()
		progress.Close()
		expect.Equal(t, renderScreen(out.String()), "warning: careful\n")
		expect.NotContains(t, out.String(), "\x1b")
	})
}

func TestAWarningIsAnAnnotationUnderActions(t *testing.T) {
	var out strings.Builder
	NewProgress(&out, fakeGetenv("GITHUB_ACTIONS=true")).Warn("5%\n::error::x")
	expect.Equal(t, out.String(), "::warning title=thresh::warning: 5%25%0A\\::error::x\n")
}
