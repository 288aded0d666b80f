package floor

import (
	"fmt"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// headroom is how many points above its floor a score stands before a higher floor is suggested.
const headroom = 5

// Value spells the ratio so that it never reads as equal to a floor that it misses.
func (m Measure) Value() string { return m.Ratio.Beside(m.Floor.Percent) }

// Outcome says in a few words whether a score passed, and what to do next.
func (m Measure) Outcome() string { return m.describeOutcome(m.describeMissingKills()) }

func (m Measure) describeOutcome(remedy string) string {
	switch {
	case m.Ratio.Whole == 0:
		return "nothing to score"
	case !m.Passed():
		return "failed; " + remedy
	}
	if whole := m.Ratio.Part * 100 / m.getWorstRatio().Whole; float64(whole) >= m.Floor.Percent+headroom {
		return fmt.Sprintf("passed; you can raise the floor to %d", whole)
	}
	return "passed"
}

func (m Measure) describeMissingKills() string {
	if short := m.Ratio.Shortfall(m.Floor.Percent); short != 1 {
		return fmt.Sprintf("%d more kills would pass", short)
	}
	return "1 more kill would pass"
}

func (m Measure) describeMissingCoverage() string {
	return fmt.Sprintf("covering %d more would pass", m.Ratio.Shortfall(m.Floor.Percent))
}

func (f Floor) String() string {
	if f.Source == "" {
		return "floor 0% (the default)"
	}
	return fmt.Sprintf("floor %s (from %s)", report.FormatPercent(f.Percent), f.Source)
}

// Summary gives the score, what it was made from, and its floor; then the same for coverage, if that has a floor.
func (r *Result) Summary() string {
	s := r.Stats
	text := fmt.Sprintf("mutation score %s: %d killed, %d survived\n", r.Score.Value(), s.Killed, s.Survived)
	text += fmt.Sprintf("scored %d of %d mutants", r.Score.Ratio.Whole, s.Total)
	if rest := describeUnscored(s); rest != "" {
		text += "; the rest: " + rest
	}
	text += fmt.Sprintf("\n%s: %s\n", r.Score.Floor, r.Score.Outcome())
	if m := r.Reach; m != nil {
		text += fmt.Sprintf("tests cover %s: %d of %d mutants\ncoverage %s: %s\n", m.Value(), m.Ratio.Part, m.Ratio.Whole, m.Floor, m.describeOutcome(m.describeMissingCoverage()))
	}
	return text
}

// Warnings lists the reasons why a pass may mean less than it seems to.
func (r *Result) Warnings() []string {
	var warnings []string
	switch floor := r.Score.Floor; {
	case floor.Source == "":
		warnings = append(warnings, "no floor is set, so every score passes; set "+Variable+" or thresholds.break")
	case floor.Percent > 0 && floor.Percent < 1:
		warnings = append(warnings, fmt.Sprintf("%s is a percentage, so %v is less than one kill in a hundred", floor.Source, floor.Percent))
	}
	switch {
	case r.Stats.Total == 0:
		warnings = append(warnings, "there is no score to hold to the floor: the run had no mutants")
	case r.Score.Ratio.Whole == 0:
		warnings = append(warnings, "there is no score to hold to the floor, as no mutant was killed or survived: "+describeUnscored(r.Stats))
	}
	return warnings
}

// describeUnscored says where the mutants went that are in neither side of the score.
func describeUnscored(s Stats) string {
	var parts []string
	for _, kind := range []struct {
		count int
		name  string
	}{
		{s.NoTests, "no_tests"}, {s.Timeout, "timeout"}, {s.Segfault, "segfault"},
		{s.Suspicious, "suspicious"}, {s.Skipped, "skipped"}, {s.Total - sumCounts(s), "not checked or not compiled"},
	} {
		if kind.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", kind.count, kind.name))
		}
	}
	return strings.Join(parts, ", ")
}
