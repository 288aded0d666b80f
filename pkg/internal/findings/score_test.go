package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

func TestCaveatSaysWhyARunIsIncomplete(t *testing.T) {
	for expected, scope := range map[string]report.Scope{
		"": {Shard: report.Shard{Index: 1, Count: 1}},
		"This is shard 1 of 2; merge the shards for the score.": {Shard: report.Shard{Index: 1, Count: 2}},
		"This is a partial run: a, b, c; lines 4-5.":            {Paths: []string{"a", "b", "c"}, Lines: "4-5"},
		"This is a partial run: a, b, c and 1 more.":            {Paths: []string{"a", "b", "c", "d"}},
		"This is a partial run: changes since main.":            {Since: "main"},
		"This is a partial run: changes since the last run.":    {SinceLastRun: true},
	} {
		r := reporttest.NewUniform(1, 1, reporttest.Survived)
		r.Run.Scope = scope
		expect.Equal(t, FormatCaveat(r), expected)
	}
	expect.Equal(t, FormatCaveat(reporttest.NewUniform(1, 1, report.Result{Status: report.Pending})), "This run is unfinished: 1 of 1 mutant not evaluated.")
}

func TestRatingThresholdsAreInclusive(t *testing.T) {
	for killed, expected := range map[int]Rating{59: Low, 60: Medium, 79: Medium, 80: High} {
		expect.Equal(t, RateScore(report.Ratio{Part: killed, Whole: 100}, report.Thresholds{High: 80, Low: 60}), expected)
	}
	expect.Equal(t, RateScore(report.Ratio{}, report.Thresholds{High: 80, Low: 60}), Unrated)
}

func TestPackageListsAllItsFiles(t *testing.T) {
	r := reporttest.NewUniform(2, 2, reporttest.Survived)
	r.Files["p000/b.go"] = r.Files["p001/a.go"]
	expect.Equal(t, strings.Join(ListPackages(r)[0].Files, " "), "p000/a.go p000/b.go")
}

func TestPackageTableHasATotalRowForSeveralPackages(t *testing.T) {
	r := reporttest.NewSample()
	header, rows := BuildPackageTable(r)
	expect.Elements(t, header, "Package", "Score", "Covered", "Killed", "Survived", "No tests", "Timeout", "Mutants")
	expect.Equal(t, fmt.Sprint(rows), "[[{billing } {42.8% medium} {66.6% } {3 } {4 } {4 } {1 } {13 }] "+
		"[{odd, one } {50.0% medium} {100.0% } {1 } {1 } {0 } {0 } {2 }] [{all } {44.4% medium} {71.4% } {4 } {5 } {4 } {1 } {15 }]]")
	expect.Equal(t, FormatScoreCounts(r.Stats()), "4 killed, 5 survived; tests cover 71.4% of the mutants (10 of 14)")

	_, rows = BuildPackageTable(reporttest.NewUniform(1, 2, report.Result{Status: report.Timeout}))
	expect.Equal(t, fmt.Sprint(rows), "[[{p000 } {n/a } {100.0% } {0 } {0 } {0 } {2 } {2 }]]")
}
