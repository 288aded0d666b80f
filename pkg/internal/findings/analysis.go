// Package findings derives from a report what every output format shows: its findings (undetected mutants
// that are not accepted) in groups, their causes, advice, and the commands to run next.
package findings

import (
	"fmt"

	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// Analysis is a report with the derived values that output formats share.
type Analysis struct {
	Report *report.Report
	Stats  report.Stats
	// Caveat is the result of FormatCaveat.
	Caveat string
	// Floor is nil when none is set, and when Caveat is not empty: a floor applies to the whole project's score.
	Floor     *float64
	Functions []*Function
	Tests     TestIndex
}

// Analyze derives the Analysis of r. floor is a percentage, or nil.
func Analyze(r *report.Report, floor *float64) *Analysis {
	a := &Analysis{Report: r, Stats: r.Stats(), Caveat: FormatCaveat(r), Functions: RankFunctions(r), Tests: IndexTests(r)}
	if a.Caveat == "" {
		a.Floor = floor
	}
	return a
}

// FormatScore uses as many decimals as the floor has, so a failing score never prints as equal to it.
func (a *Analysis) FormatScore() string {
	if a.Floor == nil {
		return a.Stats.Score().String()
	}
	return a.Stats.Score().Beside(*a.Floor)
}

// CompareToFloor says whether the score meets a.Floor, which must not be nil.
func (a *Analysis) CompareToFloor() (message string, rating Rating) {
	score, floorText := a.Stats.Score(), report.FormatPercent(*a.Floor)
	switch {
	case score.Whole == 0:
		return "Nothing was scored against the floor of " + floorText + ".", Medium
	case score.Meets(*a.Floor):
		return "✓ Meets the floor of " + floorText + ".", High
	}
	return fmt.Sprintf("✗ Below the floor of %s: %s would pass.", floorText, safetext.FormatCount(score.Shortfall(*a.Floor), "more kill")), Low
}
