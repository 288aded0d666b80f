package export

import (
	"iter"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// maxResults is how many results of a SARIF file GitHub keeps.
const maxResults = 5000

// listResults yields the highest-ranked findings, with paths relative to the repository.
func (e *Exporter) listResults() iter.Seq2[string, *report.Mutant] {
	return func(yield func(string, *report.Mutant) bool) {
		resultCount := 0
		for _, f := range e.analysis.Functions {
			for _, group := range f.Groups {
				for _, m := range group {
					if resultCount++; resultCount > maxResults || !yield(e.options.PathPrefix+f.Path, m) {
						return
					}
				}
			}
		}
	}
}

// formatResultMessage describes a finding in one line, for SARIF and Code Quality.
func (e *Exporter) formatResultMessage(m *report.Mutant) string {
	// The sentences that thresh writes fit, so none is cut inside an expression.
	const maxSentenceRunes = 800
	return safetext.EscapeControls(strings.Join([]string{
		"Surviving mutant (" + safetext.Truncate(findings.FormatEdit(m), maxSentenceRunes) + ")",
		"Why: " + safetext.Truncate(findings.FormatReason(m), maxSentenceRunes),
		"To kill it: " + e.analysis.Tests.FormatAdvice(m),
		"Recheck: " + e.options.Invocation.FormatRecheckFor(e.analysis.Report, m),
	}, ". "))
}
