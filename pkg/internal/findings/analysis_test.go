package findings

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

// newTwoThirdsReport returns a report with two kills and one survivor.
func newTwoThirdsReport() *report.Report {
	r := reporttest.NewUniform(1, 3, report.Result{Status: report.Killed})
	r.Files["p000/a.go"].Mutants[0].Result = reporttest.Survived
	return r
}

func TestScoreIsComparedToTheFloor(t *testing.T) {
	for _, c := range []struct {
		report         *report.Report
		floor          float64
		score, message string
		rating         Rating
	}{
		{newTwoThirdsReport(), 66, "66.6%", "✓ Meets the floor of 66%.", High},
		{newTwoThirdsReport(), 66.67, "66.66%", "✗ Below the floor of 66.67%: 1 more kill would pass.", Low},
		{report.New(), 80, "n/a", "Nothing was scored against the floor of 80%.", Medium},
	} {
		analysis := Analyze(c.report, &c.floor)
		message, rating := analysis.CompareToFloor()
		expect.Equal(t, analysis.FormatScore(), c.score)
		expect.Equal(t, message, c.message)
		expect.Equal(t, rating, c.rating)
	}
}

func TestFloorDoesNotApplyToAPartialRun(t *testing.T) {
	r, floor := newTwoThirdsReport(), 66.67
	r.Run.Scope.IDs = []string{"ab"}
	analysis := Analyze(r, &floor)
	expect.Equal(t, analysis.Floor, nil)
	expect.Equal(t, analysis.Caveat, "This is a partial run: mutant ab.")
	expect.Equal(t, analysis.FormatScore(), "66.6%")
	expect.Equal(t, formatGroups(analysis.Functions), "F0[1]")
}

func TestNotesListWhatIsExcluded(t *testing.T) {
	expect.Elements(t, ListNotes(newTwoThirdsReport()))
	r := reporttest.NewSample()
	r.Files["billing/invoice.go"].Mutants[1].Status = report.RuntimeError
	expect.Elements(t, ListNotes(r),
		"1 test called Skip and killed nothing: TestPostgres (billing).",
		"1 test file left out by build tags (set -tags in test_args): billing/e2e_test.go.",
		"2 flaky tests both passed and failed without a mutant, and killed nothing: TestRetry (billing), TestClock (billing).",
		"1 suspicious mutant had no reliable result.",
		"1 mutant skipped: ignored by a comment, or proven equivalent.",
		"1 mutant accepted in mutation-accepted.toml: counted, but not listed.")
	expect.Equal(t, FormatCaveat(r), "This run cannot be trusted: over 5% of its mutants are suspicious.")
}
