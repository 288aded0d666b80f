// Package reporttest builds reports for the tests of the output formats.
package reporttest

import (
	"fmt"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// NewMutant returns a mutant that replaces the first occurrence of find in source.
func NewMutant(source, find, replacement string) *report.Mutant {
	start, text := strings.Index(source, find), report.NewText(source)
	return &report.Mutant{Location: report.Location{Start: text.Position(start), End: text.Position(start + len(find))}, Replacement: replacement}
}

const invoiceSource = `package billing

const maxItems = 100

// Total adds up an invoice.
func Total(items []int, limit int) (int, error) {
	sum := 0
	for _, n := range items {
		if n < limit {
			sum += n % 7
		}
	}
	if sum > maxItems {
		audit(sum)
		return 0, errTooLarge
	}
	return sum, nil
}

func Save(name string) error {
	if err := write("é𝄞", name); err != nil {
		return err
	}
	return nil
}
`

// injectionSource holds what a terminal, a CI runner, Markdown and a browser would each interpret.
const injectionSource = "package odd\r\n\r\nvar banner = `</script><img src=x onerror=alert(1)> {{data}}\r\n::error::boom ##[error]boom \x1b[2J` + \"```\"\r\n"

const injectionPath = "odd, one/a:b%[c]|@d.go"

// NewSample returns a report that has every status and cause. Its ids count up from 000000000001.
func NewSample() *report.Report {
	const total, save, injectionTest = "billing:TestTotal", "billing:TestSave", "odd, one:Test<b>*x*</b>"
	r := report.New()
	r.Thresholds = report.Thresholds{High: 80, Low: 40}
	r.Files["billing/invoice.go"] = &report.File{Language: "go", Source: invoiceSource}
	r.Files[injectionPath] = &report.File{Language: "go", Source: injectionSource}
	r.TestFiles = map[string]*report.TestFile{
		"billing/invoice_test.go": {Tests: []report.Test{{ID: total, Name: "TestTotal"}, {ID: save, Name: "TestSave"}}},
		"odd, one/a_test.go":      {Tests: []report.Test{{ID: injectionTest, Name: "Test<b>*x*</b>"}}},
	}
	r.Run.SkippedTests, r.Run.FlakyTests = []string{"billing:TestPostgres"}, []string{"billing:TestRetry", "billing:TestClock"}
	r.Run.ExcludedTestFiles = []string{"billing/e2e_test.go"}
	r.Run.Reused = 1

	path, n := "billing/invoice.go", 0
	add := func(subject, operator, find, replacement string, result report.Result) *report.Mutant {
		m := NewMutant(r.Files[path].Source, find, replacement)
		n++
		m.ID, m.Subject, m.Operator, m.Result = fmt.Sprintf("%012x", n), subject, operator, result
		m.Description = strings.Join(strings.Fields(find), " ") + " becomes " + replacement
		if replacement == "" {
			m.Description = "removes " + find
		}
		r.Files[path].Mutants = append(r.Files[path].Mutants, m)
		return m
	}
	killed := report.Result{Status: report.Killed, KilledBy: []string{total}, StatusReason: "invoice_test.go:9: wrong sum\n--- want\n+++ got\n@@ -1 +1 @@\n-3\n+4"}
	notCovered := report.Result{Status: report.NoCoverage, Cause: report.NotCovered, Extend: total}
	unchecked := report.Result{Status: report.Survived, Cause: report.MissingAssertion, Extend: total, CoveredBy: []string{total, save}}

	add("maxItems", "number_literal", "100", "101", report.Result{Status: report.Survived, Accepted: "any large limit will do"})
	add("Total", "number_literal", "0\n\tfor", "1\n\tfor", killed).Description = "0 becomes 1"
	add("Total", "boundary", "n < limit", "n <= limit", report.Result{Status: report.Survived, Cause: report.MissingInput, StatusReason: "no test has `n == limit`", Extend: total, CoveredBy: []string{total}})
	add("Total", "negation", "n < limit", "n >= limit", killed)
	add("Total", "arithmetic", "n % 7", "n * 7", unchecked)
	add("Total", "number_literal", "7", "8", unchecked)
	add("Total", "conditional", "sum > maxItems", "true", killed)
	add("Total", "statement_removal", "audit(sum)", "", notCovered)
	add("Total", "number_literal", "0, err", "1, err", notCovered)
	add("Total", "return_nil", "errTooLarge", "nil", notCovered)
	add("Total", "return_zero", "sum, nil", "0, nil", report.Result{Status: report.Timeout, StatusReason: report.MemoryCapReason, IsOverMemory: true})
	add("Save", "negation", "err != nil", "err == nil", report.Result{Status: report.Ignored, StatusReason: "//thresh:ignore"})
	add("Save", "return_nil", "return err\n\t}", "return nil\n\t}", report.Result{Status: report.NoCoverage}).ErrorGuard = true
	path = injectionPath
	add("banner", "string_literal", "boom ##[error]boom \x1b[2J", "::x", report.Result{Status: report.Survived, Cause: report.MissingInput, StatusReason: "no test has `<i>`\n::error::why", Extend: injectionTest})
	add("banner", "string_literal", "\"```\"", `""`, report.Result{Status: report.Killed, KilledBy: []string{injectionTest}, StatusReason: "<script>alert(2)</script>\n::error::boom\r##[error]x \x1b]0;title\a"})
	return r
}

// NewUniform returns a report of packageCount packages, each with one function of lineCount lines.
// Every line has one mutant, with the given result.
func NewUniform(packageCount, lineCount int, result report.Result) *report.Report {
	r := report.New()
	r.Thresholds = report.Thresholds{High: 80, Low: 60}
	for p := range packageCount {
		file := &report.File{Language: "go", Source: strings.Repeat("x++\n", lineCount)}
		for line := 1; line <= lineCount; line++ {
			file.Mutants = append(file.Mutants, &report.Mutant{
				ID: fmt.Sprintf("%06x%06x", p, line), Operator: "increment", Subject: fmt.Sprintf("F%d", p), Replacement: "--", Result: result,
				Location: report.Location{Start: report.Position{Line: line, Column: 2}, End: report.Position{Line: line, Column: 4}},
			})
		}
		r.Files[fmt.Sprintf("p%03d/a.go", p)] = file
	}
	return r
}

// Survived is the result of a survivor with no cause.
var Survived = report.Result{Status: report.Survived}

// HasWorkflowCommand parses text as GitHub's runner does: "::" after trimmed space, or "##[" anywhere.
func HasWorkflowCommand(text string) bool {
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			return true
		}
	}
	return false
}
