package export

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestEveryFormat(t *testing.T) {
	read := exportFiles(t, reporttest.NewSample(), newSampleOptions())
	golden.Check(t, MarkdownFile, read(MarkdownFile))
	for _, name := range []string{SARIFFile, CodeQualityFile, BadgeFile} {
		golden.CheckJSON(t, name, read(name))
	}
	for _, name := range []string{MarkdownFile, SARIFFile, CodeQualityFile, BadgeFile} {
		expect.Equal(t, reporttest.HasWorkflowCommand(read(name)), false)
	}
}

func TestFormatsOfAnEmptyReportHoldEmptyLists(t *testing.T) {
	floor := 80.0
	read := exportFiles(t, report.New(), Options{Floor: &floor})
	expect.Equal(t, read(CodeQualityFile), "[]\n")
	expect.Contains(t, read(SARIFFile), `"rules":[]`, `"results":[]`)
	expect.Contains(t, read(BadgeFile), `"message":"n/a","color":"lightgrey"`)
	expect.Contains(t, read(MarkdownFile), "Nothing was scored against the floor of 80%.")
	expect.NotContains(t, read(MarkdownFile), "|")
}

func TestOneMutantIsEnoughForAScore(t *testing.T) {
	read := exportFiles(t, reporttest.NewUniform(1, 1, reporttest.Survived), Options{})
	expect.Contains(t, read(MarkdownFile), "## Mutation score: 0.0%", "| p000 |")
	expect.NotContains(t, read(MarkdownFile), "| all |")
}

func TestScoreHasTheFloorsPrecision(t *testing.T) {
	r := reporttest.NewUniform(1, 3, report.Result{Status: report.Killed})
	r.Files["p000/a.go"].Mutants[0].Status = report.Survived
	for floor, expected := range map[float64]string{
		66.66: "66.66%\n\n**✓ Meets the floor of 66.66%.**",
		66.67: "66.66%\n\n**✗ Below the floor of 66.67%: 1 more kill would pass.**",
	} {
		read := exportFiles(t, r, Options{Floor: &floor})
		expect.Contains(t, read(MarkdownFile), expected)
	}
}

func TestAPartialRunClaimsNoFloorAndNoBadge(t *testing.T) {
	r := reporttest.NewSample()
	r.Run.Scope.Since = "my_branch"
	read := exportFiles(t, r, newSampleOptions())
	expect.Contains(t, read(MarkdownFile), `> This is a partial run: changes since my\_branch.`)
	expect.NotContains(t, read(MarkdownFile), "floor")
	expect.Contains(t, read(BadgeFile), `"message":"incomplete","color":"lightgrey"`)
}

func TestLargeReportsStayWithinTheLimits(t *testing.T) {
	verbose := report.Result{Status: report.Survived, StatusReason: strings.Repeat("why ", 2000)}
	markdown := New(reporttest.NewUniform(maxMarkdownPackages, 1, verbose), Options{}).renderMarkdown()
	expect.Equal(t, len(markdown) < 65536, true)
	expect.Contains(t, markdown, "| p099 |", "The other packages are in `index.html`.", "\n94 more undetected mutants in `index.html`.\n")
	expect.NotContains(t, New(reporttest.NewUniform(maxMarkdownPackages-1, 1, reporttest.Survived), Options{}).renderMarkdown(), "other packages")

	expect.Contains(t, New(reporttest.NewUniform(51, 1, reporttest.Survived), Options{}).renderMarkdown(), "\n1 more undetected mutant in")

	resultCount := 0
	for range New(reporttest.NewUniform(1, 5001, reporttest.Survived), Options{}).listResults() {
		resultCount++
	}
	expect.Equal(t, resultCount, 5000)

	annotations := New(reporttest.NewUniform(11, 1, verbose), Options{}).RenderAnnotations()
	expect.Equal(t, strings.Count(annotations, "::warning "), 10)
	expect.Equal(t, len([]rune(strings.ReplaceAll(extractBetween(annotations, ")::", "\n"), "%0A", "\n"))), 4096)
	expect.Contains(t, annotations, "\n::notice title=thresh::1 more undetected mutant in")
}

func TestAnnotations(t *testing.T) {
	golden.Check(t, "annotations.txt", New(reporttest.NewSample(), newSampleOptions()).RenderAnnotations())
}

func TestTheStepSummaryIsAppendedUpToTheLimit(t *testing.T) {
	e, path := New(reporttest.NewSample(), Options{}), filepath.Join(t.TempDir(), "summary")
	earlier := strings.Repeat("x", 1024*1024-len(e.renderMarkdown())-1)
	expect.NoError(t, os.WriteFile(path, []byte(earlier), 0o644))
	expect.NoError(t, e.AppendStepSummary(path))
	expect.Contains(t, e.AppendStepSummary(path).Error(), "1 MiB")
	actual, err := os.ReadFile(path)
	expect.NoError(t, err)
	expect.Equal(t, string(actual) == earlier+"\n"+e.renderMarkdown(), true)
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	for text, expected := range map[string]string{
		"has `a|b` <i>": "has `a|b` \\<i\\>",
		"`a` and `b`":   "`a` and `b`",
		"`_`":           "`_`",
		"a ``":          "a \\`\\`",
		"``\n@you":      "\\`\\` \\@you",
	} {
		expect.Equal(t, formatSentence(text), expected)
	}
	expect.Equal(t, formatCodeSpan("`"), "`` ` ``")
	expect.Equal(t, formatCodeSpan("`a``\nb"), "``` `a`` b ```")
}

func exportFiles(t *testing.T, r *report.Report, options Options) func(name string) string {
	t.Helper()
	dir := t.TempDir()
	expect.NoError(t, New(r, options).WriteFiles(dir))
	return func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		expect.NoError(t, err)
		return string(data)
	}
}

func extractBetween(text, start, end string) string {
	_, text, _ = strings.Cut(text, start)
	text, _, _ = strings.Cut(text, end)
	return text
}

func newSampleOptions() Options {
	floor := 62.5
	day := time.Date(2026, 3, 1, 2, 0, 0, 0, time.UTC)
	return Options{Project: "shop", PathPrefix: "svc/", Floor: &floor, History: []history.Run{
		{Time: day, Stats: report.Stats{Killed: 1, Survived: 3}},
		{Time: day.AddDate(0, 0, 1), Stats: report.Stats{Killed: 4, Survived: 5}},
	}}
}
