package findings

import (
	"fmt"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/report"
)

// FormatCaveat says why a report's score is not the project's score. It is empty for a complete, trusted run.
func FormatCaveat(r *report.Report) string {
	scope, stats := r.Run.Scope, r.Stats()
	switch limits := describeScope(scope); {
	case scope.Shard.Count > 1:
		return fmt.Sprintf("This is shard %d of %d; merge the shards for the score.", scope.Shard.Index, scope.Shard.Count)
	case stats.Interrupted > 0:
		return fmt.Sprintf("This run is unfinished: %d of %s not evaluated.", stats.Interrupted, safetext.FormatCount(stats.Total, "mutant"))
	case stats.TooSuspicious():
		return fmt.Sprintf("This run cannot be trusted: over %d%% of its mutants are suspicious.", report.MaxSuspiciousPercent)
	case len(limits) > 0:
		return "This is a partial run: " + strings.Join(limits, "; ") + "."
	}
	return ""
}

func describeScope(scope report.Scope) []string {
	var limits []string
	for _, limit := range []struct{ label, value string }{
		{"", safetext.FormatList(scope.Paths)}, {"lines ", scope.Lines}, {"mutant ", safetext.FormatList(scope.IDs)}, {"changes since ", scope.Since},
	} {
		if limit.value != "" {
			limits = append(limits, limit.label+limit.value)
		}
	}
	if scope.SinceLastRun {
		limits = append(limits, "changes since the last run")
	}
	return limits
}

// ListNotes lists what is excluded from the score or from the findings.
func ListNotes(r *report.Report) []string {
	var notes []string
	addNote := func(itemCount int, noun, text string) {
		if itemCount > 0 {
			notes = append(notes, safetext.FormatCount(itemCount, noun)+" "+text+".")
		}
	}
	tests := IndexTests(r)
	stats, acceptedCount := r.Stats(), 0
	for _, m := range r.All() {
		if m.Accepted != "" {
			acceptedCount++
		}
	}
	addNote(len(r.Run.SkippedTests), "test", "called Skip and killed nothing: "+safetext.FormatList(tests.FormatNames(r.Run.SkippedTests)))
	addNote(len(r.Run.ExcludedTestFiles), "test file", "left out by build tags (set -tags in test_args): "+safetext.FormatList(r.Run.ExcludedTestFiles))
	addNote(len(r.Run.FlakyTests), "flaky test", "both passed and failed without a mutant, and killed nothing: "+safetext.FormatList(tests.FormatNames(r.Run.FlakyTests)))
	addNote(stats.Suspicious, "suspicious mutant", "had no reliable result")
	addNote(stats.Skipped, "mutant", "skipped: ignored by a comment, or proven equivalent")
	addNote(acceptedCount, "mutant", "accepted in mutation-accepted.toml: counted, but not listed")
	return notes
}
