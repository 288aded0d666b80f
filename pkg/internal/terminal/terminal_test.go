package terminal

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"

	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/report"
)

func renderSummary(r *report.Report, options SummaryOptions) string {
	options.PagePath = "index.html"
	return captureOutput(false, func(t *Terminal) { t.WriteSummary(r, options) })
}

func TestSummary(t *testing.T) {
	write := func(t *Terminal) { t.WriteSummary(reporttest.NewSample(), SummaryOptions{PagePath: "out/index.html"}) }
	plain, colored := captureOutput(false, write), captureOutput(true, write)
	golden.Check(t, "summary.txt", plain)
	golden.Check(t, "summary-color.txt", strings.ReplaceAll(colored, "\x1b", "␛"))
	expect.Equal(t, reporttest.HasWorkflowCommand(plain), false)
	expect.Equal(t, regexp.MustCompile("\x1b\\[[0-9]+m").ReplaceAllString(colored, ""), plain)
	expect.Equal(t, captureOutput(true, write, "NO_COLOR=1"), plain)
	expect.Equal(t, captureOutput(true, write, "TERM=dumb"), plain)
}

func TestSummaryOfAnEmptyReport(t *testing.T) {
	expect.Equal(t, renderSummary(report.New(), SummaryOptions{}), "No mutants in scope.\n")
}

func TestSummaryCapsItsListsAndSaysWhereTheRestIs(t *testing.T) {
	expect.NotContains(t, renderSummary(reporttest.NewUniform(1, maxSummaryEntries, reporttest.Survived), SummaryOptions{}), "more undetected")
	over := renderSummary(reporttest.NewUniform(1, maxSummaryEntries+1, reporttest.Survived), SummaryOptions{})
	expect.Equal(t, strings.Count(over, "--id"), maxSummaryEntries)
	expect.Contains(t, over, "\n1 more undetected mutant in index.html\n")

	suspicious := report.Result{Status: report.RuntimeError, StatusReason: "disk\nfull"}
	over = renderSummary(reporttest.NewUniform(1, maxSummaryEntries+2, suspicious), SummaryOptions{})
	expect.Equal(t, strings.Count(over, "disk full"), maxSummaryEntries)
	expect.Contains(t, over, "\nsuspicious  p000/a.go:2:2  increment  000000000002  disk full\n", "\n\n2 more mutants in index.html\n",
		"14 suspicious mutants had no reliable result.", "\nThis run cannot be trusted: over 5% of its mutants are suspicious.")
}

func TestSummaryListsSurvivorsFirstAndAnUncoveredPackageOnOneLine(t *testing.T) {
	r := reporttest.NewUniform(3, 20, report.Result{Status: report.NoCoverage})
	r.Files["p001/a.go"].Mutants[0].Status = report.Killed
	r.Files["p002/a.go"].Mutants = r.Files["p002/a.go"].Mutants[:1]
	r.Files["p002/a.go"].Mutants[0].Result = reporttest.Survived
	text := renderSummary(r, SummaryOptions{})
	expect.Equal(t, strings.Join(regexp.MustCompile(`(?m)^\w+  .*`).FindAllString(text, -1), "\n"),
		"F2  1 of 1 mutant undetected\nF1  19 of 20 mutants undetected\np000  no test covers this package: 20 mutants undetected")
	expect.NotContains(t, text, "p000/a.go")

	for _, m := range r.Files["p000/a.go"].Mutants {
		m.Accepted = "wiring only"
	}
	expect.NotContains(t, renderSummary(r, SummaryOptions{}), "no test covers this package")
}

func TestSummaryDetailsUncoveredCodeThatWasAskedFor(t *testing.T) {
	r := reporttest.NewUniform(1, 2, report.Result{Status: report.NoCoverage})
	r.Run.Scope.Paths = []string{"p000/a.go"}
	expect.Contains(t, renderSummary(r, SummaryOptions{}), "p000/a.go:1:2", "write a test to cover this code")
}

func TestSummaryListsTimeoutsOnlyWhereTheyFail(t *testing.T) {
	timedOut := reporttest.NewUniform(1, 3, report.Result{Status: report.Timeout})
	mutants := timedOut.Files["p000/a.go"].Mutants
	mutants[0].Status, mutants[1].Accepted = report.Killed, "spins"
	expect.NotContains(t, renderSummary(timedOut, SummaryOptions{}), "a.go")
	strict := renderSummary(timedOut, SummaryOptions{ListTimeouts: true})
	expect.Contains(t, strict, "timeout  p000/a.go:3:2  increment  000000000003\n\n")
	expect.Equal(t, strings.Count(strict, "a.go"), 1)
	expect.NotContains(t, strict, "reused")
}

func TestRecheckSaysWhichTestKills(t *testing.T) {
	r := reporttest.NewUniform(1, 2, report.Result{Status: report.Killed, KilledBy: []string{"p000:TestX"}})
	r.Files["p000/a.go"].Mutants[1].Result = reporttest.Survived
	r.Run.Scope.IDs = []string{"000000000001"}
	text := renderSummary(r, SummaryOptions{})
	expect.Contains(t, text, "killed  p000/a.go:1:2  increment  000000000001  by TestX (p000)\n", "This is a partial run: mutant 000000000001.")
	expect.Equal(t, strings.Count(text, "a.go:2"), 1)
}

func renderExplanation(id string, isTerminal bool, variables ...string) string {
	r := reporttest.NewSample()
	path, m := r.Find(id)
	patch := report.NewText(r.Files[path].Source).Patch(path, m)
	return captureOutput(isTerminal, func(t *Terminal) { t.WriteExplanation(r, path, m, findings.Invocation{}, patch) }, variables...)
}

func TestExplain(t *testing.T) {
	var all []string
	for _, id := range []string{"000000000001", "000000000003", "000000000004", "00000000000b", "00000000000c", "00000000000d"} {
		all = append(all, renderExplanation(id, false))
	}
	all = append(all, renderExplanation("000000000005", true), renderExplanation("00000000000c", true), renderExplanation("00000000000f", true))
	golden.Check(t, "explain.txt", strings.ReplaceAll(strings.Join(all, "\n=====\n"), "\x1b", "␛"))
}

func TestGitAppliesAnExplanation(t *testing.T) {
	for _, id := range []string{"000000000004", "00000000000f"} {
		r, dir := reporttest.NewSample(), t.TempDir()
		path, m := r.Find(id)
		file, source := filepath.Join(dir, path), r.Files[path].Source
		expect.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		expect.NoError(t, os.WriteFile(file, []byte(source), 0o644))

		apply := exec.CommandContext(t.Context(), "git", "apply")
		apply.Dir, apply.Stdin = dir, strings.NewReader(renderExplanation(id, false, "GITHUB_ACTIONS=true"))
		apply.Env = append(apply.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
		if out, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("git apply: %v\n%s", err, out)
		}
		actual, err := os.ReadFile(file)
		expect.NoError(t, err)
		expect.Equal(t, string(actual), report.NewText(source).Apply(m))
	}
}

func TestWorkflowCommandsAreDisabledAroundAPatchThatContainsOne(t *testing.T) {
	before, rest, _ := strings.Cut(renderExplanation("00000000000f", false, "GITHUB_ACTIONS=true"), "::stop-commands::")
	token, _, _ := strings.Cut(rest, "\n")
	expect.Equal(t, reporttest.HasWorkflowCommand(before), false)
	expect.Equal(t, len(token) > 20 && strings.HasSuffix(rest, "\n::"+token+"::\n"), true)
	expect.NotContains(t, renderExplanation("00000000000f", false), "stop-commands")
	expect.NotContains(t, renderExplanation("000000000004", false, "GITHUB_ACTIONS=true"), "stop-commands")
}

func TestTableAlignsNumbersAndSanitizesCells(t *testing.T) {
	actual := captureOutput(false, func(t *Terminal) {
		t.WriteTable([]string{"Where it is", "Count", "Diff"}, [][]Cell{NewRow("::x", "7", "-\ta\n+ b"), NewRow("é", "12.5%", "\x1b")})
	})
	golden.Check(t, "table.txt", actual)
	expect.Equal(t, reporttest.HasWorkflowCommand(actual), false)
}

type failOnceWriter struct{ failed bool }

func (w *failOnceWriter) Write(data []byte) (int, error) {
	if w.failed {
		return len(data), nil
	}
	w.failed = true
	return 0, io.ErrClosedPipe
}

func TestTheFirstWriteErrorIsKept(t *testing.T) {
	terminal := New(&failOnceWriter{}, fakeGetenv())
	terminal.Printf("one")
	terminal.WriteTable([]string{"two"}, nil)
	terminal.Printf("three")
	expect.Equal(t, errors.Is(terminal.Err(), io.ErrClosedPipe), true)
}

func TestFileOutputHasNoColor(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	expect.NoError(t, err)
	expect.Equal(t, New(file, fakeGetenv()).colorize(Red, "x"), "x")
	expect.NoError(t, file.Close())
}

func fakeGetenv(pairs ...string) func(string) string {
	return func(name string) string {
		for _, pair := range pairs {
			if value, found := strings.CutPrefix(pair, name+"="); found {
				return value
			}
		}
		return ""
	}
}

// captureOutput returns what write writes to a pipe, or to a terminal.
func captureOutput(isTerminal bool, write func(*Terminal), variables ...string) string {
	var out strings.Builder
	write(newTerminal(&out, isTerminal, fakeGetenv(variables...)))
	return out.String()
}
