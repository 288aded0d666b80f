package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/killmatrix"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// maxMatrixRows keeps each list of tests to a screen; the page and --json have all.
const maxMatrixRows = 30

// WriteMatrix writes the tests of r with their kills, those that add none, and the minimal set.
func (t *Terminal) WriteMatrix(r *report.Report, matrix *report.TestMatrix, page string) {
	if len(matrix.Tests) == 0 {
		t.Printf("No test covers a mutant in scope.\n")
		return
	}
	index := findings.IndexTests(r)
	t.writeTestTable(matrix.Tests, index, page)

	var killNothing, onlyShared []report.TestKills
	for _, test := range matrix.Tests {
		switch {
		case test.Killed == 0 && test.Covered > 0:
			killNothing = append(killNothing, test)
		case test.Killed > 0 && test.UniqueKills == 0:
			onlyShared = append(onlyShared, test)
		}
	}
	t.writeTestList(Cell{"Tests that cover code and kill nothing", Red}, killNothing, index, page, "Check that they assert on the result.")
	t.writeTestList(Cell{"Tests whose kills are all shared", Yellow}, onlyShared, index, page, "Another test kills each of their mutants too.")
	t.writeMinimalSet(matrix)

	t.Printf("A test with no unique kill may still be worth keeping: it can document a case, or catch a bug that no mutant models.\n")
	if count := killmatrix.CountUnattributedKills(r); count > 0 {
		t.Printf("%s failed outside any test, as in init or TestMain, and counted for none.\n", safetext.FormatCount(count, "mutant"))
	}
	t.writeNotes(r)
	t.Printf("Report: %s\n", page)
}

func (t *Terminal) writeTestTable(tests []report.TestKills, index findings.TestIndex, page string) {
	tests = slices.Clone(tests)
	slices.SortStableFunc(tests, func(a, b report.TestKills) int {
		return cmp.Or(b.UniqueKills-a.UniqueKills, b.Killed-a.Killed, b.Covered-a.Covered)
	})
	var rows [][]Cell
	for _, test := range tests[:min(len(tests), maxMatrixRows)] {
		rows = append(rows, NewRow(index.FormatName(test.ID), fmt.Sprintf("%.1f", test.DurationMS), strconv.Itoa(test.Covered), strconv.Itoa(test.Killed), strconv.Itoa(test.UniqueKills)))
	}
	t.WriteTable([]string{"Test", "Time (ms)", "Covered", "Killed", "Unique kills"}, rows)
	t.write("\n")
	t.writeOmittedCount(len(tests)-maxMatrixRows, "more test", page)
}

// writeTestList lists the slowest tests first, since they cost the most.
func (t *Terminal) writeTestList(heading Cell, tests []report.TestKills, index findings.TestIndex, page, advice string) {
	if len(tests) == 0 {
		return
	}
	slices.SortStableFunc(tests, func(a, b report.TestKills) int { return cmp.Compare(b.DurationMS, a.DurationMS) })
	t.writeLine(0, Cell{fmt.Sprintf("%s: %d.", heading.Text, len(tests)), heading.Style}, Cell{Text: advice})
	for _, test := range tests[:min(len(tests), maxMatrixRows)] {
		t.writeLine(2, Cell{Text: index.FormatName(test.ID)}, Cell{fmt.Sprintf("%s, %d covered, %d killed", formatMilliseconds(test.DurationMS), test.Covered, test.Killed), Faint})
	}
	t.write("\n")
	t.writeOmittedCount(len(tests)-maxMatrixRows, "more test", page)
}

func (t *Terminal) writeMinimalSet(matrix *report.TestMatrix) {
	if len(matrix.MinimalSet) == 0 {
		return
	}
	var totalMS, savedMS float64
	for _, test := range matrix.Tests {
		totalMS += test.DurationMS
		if _, isSelected := slices.BinarySearch(matrix.MinimalSet, test.ID); !isSelected {
			savedMS += test.DurationMS
		}
	}
	t.writeLine(0, Cell{fmt.Sprintf("Minimal set: %d of %s.", len(matrix.MinimalSet), safetext.FormatCount(len(matrix.Tests), "test")), Green},
		Cell{Text: fmt.Sprintf("It keeps every kill, and saves %s of %s.", formatMilliseconds(savedMS), formatMilliseconds(totalMS))})
	for _, run := range killmatrix.ListPackageRuns(matrix.MinimalSet) {
		t.writeLine(2, Cell{Text: findings.FormatGoTest(run.Dir, run.Pattern)})
	}
	t.write("\n")
}

func formatMilliseconds(milliseconds float64) string {
	if milliseconds >= 1000 {
		return fmt.Sprintf("%.1f s", milliseconds/1000)
	}
	return fmt.Sprintf("%.1f ms", milliseconds)
}
