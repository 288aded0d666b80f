package findings

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestReasonAndAdviceFollowTheCause(t *testing.T) {
	for _, c := range []struct {
		result         report.Result
		reason, advice string
	}{
		{report.Result{Status: report.NoCoverage}, "missing test: no test covers it", "write a test to cover this code"},
		{report.Result{Cause: report.MissingInput}, "missing input: tests cover it, but the value never differs", "write a test with that input"},
		{report.Result{Cause: report.MissingAssertion}, "missing assertion: the value differs, and nothing checks it", "write a test to check the effect"},
		{report.Result{Status: report.Survived}, "survived: the tests pass with this change", "write a test to fail with this change"},
		{
			report.Result{Cause: report.MissingInput, StatusReason: "no test has\n\t`n < 0`", IsRuledOut: true, Extend: ".:TestA"},
			"missing input: no test has `n < 0`", "write no test: simplify the code, or accept the mutant",
		},
	} {
		m := &report.Mutant{Result: c.result}
		expect.Equal(t, FormatReason(m), c.reason)
		expect.Equal(t, TestIndex{}.FormatAdvice(m), c.advice)
	}
}

func TestIDIsSplitBeforeTheTestName(t *testing.T) {
	for id, expected := range map[string][3]string{
		"a:b:TestX/c:d/e": {"a:b", "TestX/c:d/e", "a:b:TestX"},
		"a:b:spec/c":      {"a:b", "spec/c", "a:b:spec"},
		"TestX":           {"", "TestX", "TestX"},
	} {
		dir, name := SplitTestID(id)
		expect.Equal(t, [3]string{dir, name, GetTopLevelID(id)}, expected)
	}
}

func TestMutantIsDescribedOnOneLine(t *testing.T) {
	m := &report.Mutant{Operator: "boundary", Location: report.Location{Start: report.Position{Line: 3, Column: 7}}}
	expect.Equal(t, FormatLocation("a/b.go", m), "a/b.go:3:7")
	expect.Equal(t, FormatEdit(m), "boundary")
	m.Description = "<\n\tbecomes <="
	expect.Equal(t, FormatEdit(m), "boundary: < becomes <=")
}

func TestStatusDisplayNames(t *testing.T) {
	for status, expected := range map[report.Status]string{
		report.NoCoverage: "no tests", report.RuntimeError: "suspicious", report.Ignored: "skipped", report.Pending: "not evaluated", report.Killed: "killed",
	} {
		expect.Equal(t, FormatStatus(status), expected)
	}
}
