package export

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestAReviewShowsOneFindingPerLineAndSevenPerFileMostUsefulFirst(t *testing.T) {
	r := report.New()
	r.Run.Scope.Since = "main"
	file := &report.File{Source: strings.Repeat("x\n", 20)}
	r.Files["a.go"] = file
	addMutant := func(line int, operator string, cause report.Cause) {
		position := report.Position{Line: line, Column: 1}
		file.Mutants = append(file.Mutants, &report.Mutant{
			ID: strconv.Itoa(len(file.Mutants)), Operator: operator, Subject: "F", Location: report.Location{Start: position, End: position},
			Result: report.Result{Status: report.Survived, Cause: cause},
		})
	}
	for line := 1; line <= 9; line++ {
		addMutant(line, "boundary", report.MissingInput)
	}
	file.Mutants[0].ErrorGuard = true
	addMutant(3, "negation", report.MissingAssertion)
	addMutant(12, report.RevertOperator, report.MissingAssertion)

	e := New(r, Options{})
	for text, linePattern := range map[string]string{e.RenderAnnotations(): `,line=(\d+)`, e.renderMarkdown(): "`a.go:(\\d+):"} {
		var lines []string
		for _, match := range regexp.MustCompile(linePattern).FindAllStringSubmatch(text, -1) {
			lines = append(lines, match[1])
		}
		expect.Equal(t, strings.Join(lines, " "), "12 3 2 4 5 6 7")
		expect.Contains(t, text, "negation", "4 more undetected mutants", "thresh survivors --revert --since main")
	}
}
