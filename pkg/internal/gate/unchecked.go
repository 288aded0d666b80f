package gate

import (
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/outline"
	"github.com/thresh-go/thresh/pkg/report"
)

// findLinesWithoutMutants returns a row for each run of changed lines that no evaluated mutant overlaps.
func findLinesWithoutMutants(r *report.Report, files Files, hasReverts bool) (rows []Unchecked) {
	for path, f := range files {
		file := r.Files[path]
		if file == nil {
			continue
		}
		nextLine := 0
		for _, lines := range splitIntoRuns(file.Source, f.Lines) {
			mutants := slices.DeleteFunc(slices.Clone(file.Mutants), func(m *report.Mutant) bool { return !overlapsAny(m, lines) })
			if slices.ContainsFunc(mutants, func(m *report.Mutant) bool { return m.Status != report.Ignored }) {
				continue
			}
			// Lines that no revert overlaps were undone together with the hunk that uses them.
			if hasReverts && len(mutants) == 0 {
				continue
			}
			row := Unchecked{File: path, Reason: NoMutants, Line: lines[0]}
			if slices.ContainsFunc(mutants, func(m *report.Mutant) bool { return m.Operator != report.RevertOperator }) {
				row.Reason = Excluded
			}
			// Adjacent declarations, such as the constants of a group, share a row.
			if row.Line != nextLine || rows[len(rows)-1].Reason != row.Reason {
				rows = append(rows, row)
			}
			nextLine = lines[len(lines)-1] + 1
		}
	}
	return rows
}

// splitIntoRuns groups the sorted lines that lie in one declaration and have no other statement between them.
func splitIntoRuns(source string, lines []int) (runs [][]int) {
	declarations, _ := outline.Declarations("", source) // The engine has parsed it.
	isCode, texts := outline.CodeLines(source), strings.Split(source, "\n")
	for _, declaration := range declarations {
		var run []int
		for line := declaration.Start.Line; line <= declaration.End.Line; line++ {
			if _, isChanged := slices.BinarySearch(lines, line); isChanged {
				run = append(run, line)
			} else if run != nil && isCode[line] && strings.Trim(texts[line-1], " \t\r{}(),") != "" {
				runs, run = append(runs, run), nil
			}
		}
		if run != nil {
			runs = append(runs, run)
		}
	}
	return runs
}

// DescribeRemedy says what would check the code that was not evaluated for this reason.
func (reason UncheckedReason) DescribeRemedy() string {
	return map[UncheckedReason]string{
		Excluded:        "add it to paths_to_mutate, or remove it from do_not_mutate or from its //thresh:ignore",
		OtherModule:     "run the gate in that module with --cwd, or list both modules in a go.work beside the config",
		BuildConstraint: "run the gate on that platform, or with its tag in test_args",
		Generated:       "run the gate on its generator",
		NoMutants:       "use --revert, a seam, or more enable_operators",
	}[reason]
}
