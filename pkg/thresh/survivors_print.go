package thresh

import (
	"fmt"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/gate"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/internal/terminal"
	"github.com/thresh-go/thresh/pkg/report"
)

// printOutcome writes to Stderr, for a person, what the JSON holds. r is nil if no mutant was evaluated.
func (s *session) printOutcome(outcome Outcome, r *report.Report, since string) error {
	if len(outcome.Untested) > 0 {
		s.progress.Warn("no test imports the package of " + safetext.FormatList(outcome.Untested) + ", so its changes were not evaluated")
	}
	if outcome.Status == GateSkipped {
		explanations := map[gate.Reason]string{
			ReasonNoConfig:      "there is no " + config.FileName + "; an empty one turns the gate on, and init writes one",
			ReasonNoChangedCode: "no Go code in scope has changed since " + since + ", other than by a move or a rename",
			ReasonNoTests:       "none of the changed code has tests",
		}
		s.progress.Warn(fmt.Sprintf("survivors skipped (%s): %s", outcome.Reason, explanations[outcome.Reason]))
	}
	log := terminal.New(s.Stderr, s.Getenv)
	printUnchecked(log, outcome.Unchecked)
	if r == nil {
		if outcome.Status == GatePassed {
			log.Printf("0 mutant(s) since %s: the change to the tests puts no kill at risk\n", since)
		}
		return log.Err()
	}
	for path, m := range r.All() {
		if m.Operator == report.RevertOperator && m.Status == report.Ignored {
			s.progress.Warn(fmt.Sprintf("the hunk at %s:%d was not reverted: %s", path, m.Location.Start.Line, m.StatusReason))
		}
	}
	var lostKills []Survivor
	for _, row := range outcome.LostKills {
		lostKills = append(lostKills, row.Survivor)
	}
	printSurvivors(log, r, "Survivors in error guards, which do not fail the gate", outcome.ErrorGuards)
	printSurvivors(log, r, "Lost kills", lostKills)
	printSurvivors(log, r, "Survivors", outcome.Survivors)
	if failures := slices.Concat(outcome.Survivors, lostKills); len(failures) > 0 {
		_, first := r.Find(failures[0].ID)
		log.Printf("Recheck one:  %s\nAccept one:   %s\n", s.getInvocation().FormatRecheckFor(r, first), s.getInvocation().FormatAccept(first.ID))
	}
	stats := r.Stats()
	log.Printf("%d mutant(s) since %s: %d detected, %d undetected, %d skipped\n",
		stats.Total, since, stats.Killed+stats.Timeout+stats.Segfault, stats.Survived+stats.NoTests, stats.Skipped)
	return log.Err()
}

// printUnchecked writes the rows by reason, each reason with its remedy.
func printUnchecked(log *terminal.Terminal, rows []Unchecked) {
	locations := map[gate.UncheckedReason][]string{}
	var reasons []gate.UncheckedReason
	for _, row := range rows {
		if locations[row.Reason] == nil {
			reasons = append(reasons, row.Reason)
		}
		location := row.File
		if row.Line > 0 {
			location = fmt.Sprintf("%s:%d", row.File, row.Line)
		}
		locations[row.Reason] = append(locations[row.Reason], location)
	}
	for _, reason := range reasons {
		log.Printf("Not checked (%s); to check it, %s:\n", reason, reason.DescribeRemedy())
		for _, location := range locations[reason] {
			log.Printf("  %s\n", location)
		}
	}
}

func printSurvivors(log *terminal.Terminal, r *report.Report, title string, survivors []Survivor) {
	if len(survivors) == 0 {
		return
	}
	var rows [][]terminal.Cell
	mutantsByID := r.IndexByID()
	for _, row := range survivors {
		m := mutantsByID[row.ID]
		location := fmt.Sprintf("%s:%d\n%s", row.File, row.Line, row.Subject)
		rows = append(rows, terminal.NewRow(location, row.ID+"\n"+row.Kind, row.Diff+"\n"+findings.FormatReason(m)+"\n"+row.Advice))
	}
	log.Printf("\n%s:\n", title)
	log.WriteTable([]string{"location", "mutant", "change, and why it survives"}, rows)
	log.Printf("\n")
}
