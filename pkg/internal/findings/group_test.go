package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"

	"github.com/thresh-go/thresh/pkg/report"
)

// formatGroups returns functions as "F0[1 2][3]": each group's lines, in order.
func formatGroups(functions []*Function) string {
	var text string
	for _, f := range functions {
		text += f.Subject
		for _, group := range f.Groups {
			var lines []int
			for _, m := range group {
				lines = append(lines, m.Location.Start.Line)
			}
			text += fmt.Sprint(lines)
		}
	}
	return text
}

func TestConsecutiveUncoveredMutantsFormOneGroup(t *testing.T) {
	r := reporttest.NewUniform(1, 8, report.Result{Status: report.NoCoverage})
	mutants := r.Files["p000/a.go"].Mutants
	mutants[1].Status, mutants[2].Status, mutants[4].Status = report.Ignored, report.Pending, report.Killed
	mutants[7].Subject = "G"
	expect.Equal(t, formatGroups(RankFunctions(r)), "F0[1 4][6 7]G[8]")
}

func TestSeparateCoverageGapsFormSeparateGroups(t *testing.T) {
	r := reporttest.NewUniform(1, 6, report.Result{Status: report.NoCoverage})
	mutants := r.Files["p000/a.go"].Mutants
	mutants[3].Result, mutants[4].Accepted = reporttest.Survived, "never happens"
	functions := RankFunctions(r)
	expect.Equal(t, formatGroups(functions), "F0[1 2 3][4][6]")
	expect.Equal(t, functions[0].Groups[0].DescribeRest(), "2 more with this cause on lines 2-3")
}

func TestOverlappingSurvivorsWithOneCauseFormOneGroup(t *testing.T) {
	input := func(reason string) report.Result {
		return report.Result{Status: report.Survived, Cause: report.MissingInput, StatusReason: reason}
	}
	r := reporttest.NewUniform(1, 6, report.Result{Status: report.Survived, Cause: report.MissingAssertion})
	mutants := r.Files["p000/a.go"].Mutants
	mutants[0].Location.End.Line, mutants[1].Location.End.Line = 5, 5
	mutants[1].Result, mutants[2].Result, mutants[3].Result = input("a"), input("b"), input("a")
	mutants[4].StatusReason = "worded another way"
	expect.Equal(t, formatGroups(RankFunctions(r)), "F0[1 5][2 4][3][6]")
}

func TestFunctionsRankByFindingCountThenMutantCount(t *testing.T) {
	r := reporttest.NewUniform(4, 2, reporttest.Survived)
	r.Files["p000/a.go"].Mutants[0].Status = report.Killed
	r.Files["p001/a.go"].Mutants = r.Files["p001/a.go"].Mutants[:1]
	r.Files["p003/a.go"].Mutants[0].Accepted, r.Files["p003/a.go"].Mutants[1].Status = "fine", report.Timeout
	expect.Equal(t, formatGroups(RankFunctions(r)), "F2[1][2]F1[1]F0[2]")
}

func TestFunctionsOfAPackageWithoutCoverageRankLast(t *testing.T) {
	r := reporttest.NewUniform(3, 3, report.Result{Status: report.NoCoverage})
	r.Files["p001/a.go"].Mutants[0].Status = report.Killed
	r.Files["p002/a.go"].Mutants = r.Files["p002/a.go"].Mutants[:1]
	r.Files["p002/a.go"].Mutants[0].Result = reporttest.Survived
	expect.Equal(t, formatGroups(RankFunctions(r)), "F2[1]F1[2 3]F0[1 2 3]")
}

func TestLimitGroupsKeepsSeveralFunctions(t *testing.T) {
	r := reporttest.NewUniform(3, 5, reporttest.Survived)
	listed, omittedCount := LimitGroups(RankFunctions(r), 4)
	expect.Equal(t, formatGroups(listed), "F0[1][2][3]F1[1]")
	expect.Equal(t, omittedCount, 11)
	listed, _ = LimitGroups(RankFunctions(r), 9)
	expect.Equal(t, formatGroups(listed), "F0[1][2][3]F1[1][2][3]F2[1][2][3]")

	r.Files["p001/a.go"].Mutants, r.Files["p002/a.go"].Mutants = r.Files["p001/a.go"].Mutants[:1], nil
	listed, omittedCount = LimitGroups(RankFunctions(r), 6)
	expect.Equal(t, formatGroups(listed), "F0[1][2][3][4][5]F1[1]")
	expect.Equal(t, omittedCount, 0)
}

func TestDiffShowsOnlyTheChangedLines(t *testing.T) {
	long := strings.Repeat("é", MaxLineRunes-diffContextRunes)
	for _, c := range []struct{ source, find, replacement, expected string }{
		{"\t\ta < b\r\nc", "<", "<=", "- a < b\n+ a <= b"},
		{"x\n\tf()\ny", "f()", "", "- f()"},
		{"\tif a {\n\t\tb()\n\t}", "{\n\t\tb()\n\t}", "{\n\t}", "-     b()"},
		{"a\nb", "a", "a\nc", "+ c"},
		{"a\nb", "a\nb", "a", "- b"},
		{"b", "b", "a\nb", "+ a"},
		{"1\n2\n3\n4", "1\n2\n3\n4", "0", "- 1\n- 2\n- 3\n- 4\n+ 0"},
		{"1\n2\n3\n4\n5", "1\n2\n3\n4\n5", "", "- 1\n- 2\n- 3\n- … 2 more lines"},
		{long + "+", "+", "-", "- " + long + "+\n+ " + long + "-"},
		{"x" + long + "+", "+", "-", "- …" + long[:2*diffContextRunes] + "+\n+ …" + long[:2*diffContextRunes] + "-"},
		{"+" + long + long, "+" + long + long, "", "- +" + strings.Repeat("é", MaxLineRunes-2) + "…"},
	} {
		expect.Equal(t, FormatDiff(report.NewText(c.source), reporttest.NewMutant(c.source, c.find, c.replacement)), c.expected)
	}
}

func TestAdviceNamesTheTestAndItsLocation(t *testing.T) {
	for id, expected := range map[string]string{
		"billing:TestSave":     "extend TestSave (billing/invoice_test.go)",
		"billing:TestSave/a:b": "extend TestSave/a:b (billing/invoice_test.go)",
		"a:b:TestX":            "extend TestX (a:b)",
		".:TestX":              "extend TestX",
		"7":                    "extend 7",
	} {
		expect.Equal(t, IndexTests(reporttest.NewSample()).FormatAdvice(&report.Mutant{Result: report.Result{Status: report.Survived, Extend: id}}), expected+" to fail with this change")
	}
}

func TestSummaryListsAPackageWithoutCoverageWhole(t *testing.T) {
	summarize := func(r *report.Report) string {
		functions, uncovered := RankForSummary(r)
		text := formatGroups(functions)
		for _, p := range uncovered {
			text += " " + p.Path
		}
		return text
	}
	r := reporttest.NewUniform(3, 2, report.Result{Status: report.NoCoverage})
	r.Files["p002/a.go"].Mutants[0].Accepted, r.Files["p002/a.go"].Mutants[1].Status = "unreachable", report.Ignored
	expect.Equal(t, summarize(r), " p000 p001")
	r.Run.Scope.Since = "main"
	expect.Equal(t, summarize(r), "F0[1 2]F1[1 2]")
	for _, status := range []report.Status{report.Killed, report.Pending, report.RuntimeError} {
		r.Files["p001/a.go"].Mutants[0].Status = status
		expect.Equal(t, summarize(r), "F1[2] p000")
	}
	r.Run.Scope.IDs = []string{"ab"}
	expect.Equal(t, summarize(r), "F1[2]F0[1 2]")
}

func TestNotableMutantsAreRequestedSuspiciousOrTimedOut(t *testing.T) {
	for _, c := range []struct {
		result                              report.Result
		isRequested, listTimeouts, expected bool
	}{
		{result: report.Result{Status: report.Killed}, listTimeouts: true},
		{result: report.Result{Status: report.Killed}, isRequested: true, expected: true},
		{result: reporttest.Survived, isRequested: true},
		{result: report.Result{Status: report.RuntimeError}, expected: true},
		{result: report.Result{Status: report.Timeout}},
		{result: report.Result{Status: report.Timeout}, listTimeouts: true, expected: true},
		{result: report.Result{Status: report.Timeout, Accepted: "a polling loop"}, listTimeouts: true},
	} {
		r := report.New()
		if c.isRequested {
			r.Run.Scope.IDs = []string{"ab"}
		}
		if actual := IsNotable(r, &report.Mutant{Result: c.result}, c.listTimeouts); actual != c.expected {
			t.Errorf("IsNotable = %t for %+v", actual, c)
		}
	}
}

func TestHeadingAndGroupTextsGiveCounts(t *testing.T) {
	r := reporttest.NewUniform(1, 3, report.Result{Status: report.NoCoverage})
	r.Files["p000/a.go"].Mutants[0].Status = report.Killed
	f := RankFunctions(r)[0]
	name, counts := f.FormatHeading()
	expect.Equal(t, name+": "+counts, "F0: 2 of 3 mutants undetected")
	f.Subject = ""
	name, _ = f.FormatHeading()
	expect.Equal(t, name, "p000/a.go")
	expect.Equal(t, f.Groups[0].DescribeRest(), "1 more with this cause on line 3")
	expect.Equal(t, f.Groups[0][:1].DescribeRest(), "")
}

func TestOnlyTheLastEightGroupsAcceptAFinding(t *testing.T) {
	for groupCount, expected := range map[int]int{8: 8, 9: 10} {
		r := reporttest.NewUniform(1, groupCount+1, report.Result{Status: report.Survived, Cause: report.MissingInput})
		for i, m := range r.Files["p000/a.go"].Mutants {
			m.Location.Start.Line, m.StatusReason = 1, fmt.Sprint(i%groupCount)
		}
		expect.Equal(t, len(RankFunctions(r)[0].Groups), expected)
	}
}
