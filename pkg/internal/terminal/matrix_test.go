package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/internal/golden"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func renderMatrix(r *report.Report, matrix *report.TestMatrix) string {
	return captureOutput(false, func(t *Terminal) { t.WriteMatrix(r, matrix, "index.html") })
}

func TestMatrix(t *testing.T) {
	text := renderMatrix(reporttest.NewSample(), &report.TestMatrix{
		Tests: []report.TestKills{
			{ID: ".:TestIdle", DurationMS: 0.04},
			{ID: "billing:TestSave", DurationMS: 1500, Covered: 2},
			{ID: "billing:TestShared", DurationMS: 20, Covered: 4, Killed: 1},
			{ID: "billing:TestTotal", DurationMS: 3.25, Covered: 9, Killed: 3, UniqueKills: 2},
			{ID: "odd, one:TestOdd", DurationMS: 1, Covered: 2, Killed: 1, UniqueKills: 1},
		},
		MinimalSet: []string{"billing:TestTotal", "odd, one:TestOdd"},
	})
	golden.Check(t, "matrix.txt", text)
}

func TestMatrixCapsItsLists(t *testing.T) {
	var matrix report.TestMatrix
	expect.Equal(t, renderMatrix(report.New(), &matrix), "No test covers a mutant in scope.\n")
	for i := range maxMatrixRows + 2 {
		matrix.Tests = append(matrix.Tests, report.TestKills{ID: fmt.Sprintf(".:Test%d", i), Covered: 1})
	}
	text := renderMatrix(report.New(), &matrix)
	expect.Equal(t, strings.Count(text, "2 more tests in index.html"), 2)
	expect.NotContains(t, text, "Minimal set")
}
