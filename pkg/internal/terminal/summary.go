package terminal

import (
	"fmt"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/report"
)

// maxSummaryEntries keeps each of the summary's lists to about two screens; the page has the rest.
const maxSummaryEntries = 12

// SummaryOptions configures WriteSummary.
type SummaryOptions struct {
	Invocation findings.Invocation
	// PagePath is the path of the HTML report, as it is displayed.
	PagePath string
	// ListTimeouts lists the mutants that timed out, for a run in which they count as failures.
	ListTimeouts bool
	// Progress holds the counts of the progress line. The report of a shard does not say which pending mutants are its own.
	Progress Counts
}

// WriteSummary writes the result of a run: its findings, a table of packages, and the score.
func (t *Terminal) WriteSummary(r *report.Report, options SummaryOptions) {
	page := options.PagePath
	stats := r.Stats()
	if stats.Total == 0 {
		t.Printf("No mutants in scope.\n")
		return
	}
	t.writeFindings(r, options.Invocation, page)
	t.writeResults(r, page, func(m *report.Mutant) bool { return findings.IsNotable(r, m, options.ListTimeouts) })
	t.writePackageTable(r)
	t.write("\n")
	if shard := r.Run.Scope.Shard; shard.Count > 1 {
		t.Printf("%s; the Mutants column counts those of all %d shards.\n", formatShardProgress(options.Progress), shard.Count)
	}
	t.writeNotes(r)
	t.writeLine(0, Cell{"Mutation score: " + stats.Score().String(), ratingStyles[findings.RateScore(stats.Score(), r.Thresholds)]}, Cell{Text: findings.FormatScoreCounts(stats)})
	if r.Run.Reused > 0 {
		t.writeLine(0, Cell{safetext.FormatCount(r.Run.Reused, "result") + " reused from earlier runs.", Faint})
	}
	t.Printf("Report: %s\n", page)
}

func formatShardProgress(counts Counts) string {
	if counts.Total == 0 {
		return "This shard evaluated no mutants"
	}
	return fmt.Sprintf("This shard evaluated %d of its %s", counts.Done, safetext.FormatCount(counts.Total, "mutant"))
}

func (t *Terminal) writeNotes(r *report.Report) {
	for _, note := range findings.ListNotes(r) {
		t.writeLine(0, Cell{Text: note})
	}
	if caveat := findings.FormatCaveat(r); caveat != "" {
		t.writeLine(0, Cell{caveat, Yellow})
	}
}

func (t *Terminal) writeFindings(r *report.Report, in findings.Invocation, page string) {
	tests := findings.IndexTests(r)
	ranked, uncovered := findings.RankForSummary(r)
	functions, omittedCount := findings.LimitGroups(ranked, maxSummaryEntries)
	for _, f := range functions {
		name, counts := f.FormatHeading()
		t.writeLine(0, Cell{name, Bold}, Cell{Text: counts})
		for _, group := range f.Groups {
			m := group[0]
			t.writeLine(2, Cell{findings.FormatLocation(f.Path, m), Bold}, Cell{Text: findings.FormatEdit(m)})
			t.writeDiff(4, findings.FormatDiff(f.Text, m))
			t.writeLine(4, Cell{findings.FormatReason(findings.RevealStrings(m)), Yellow})
			if rest := group.DescribeRest(); rest != "" {
				t.writeLine(4, Cell{Text: rest})
			}
			t.writeLine(4, Cell{Text: tests.FormatAdvice(m)})
			t.writeLine(4, Cell{"recheck: " + in.FormatRecheck(m.ID), Faint})
			t.write("\n")
		}
	}
	t.writeOmittedCount(omittedCount, "more undetected mutant", page)
	t.writeUncoveredPackages(uncovered, page)
}

func (t *Terminal) writeUncoveredPackages(packages []*findings.Package, page string) {
	for _, p := range packages[:min(len(packages), maxSummaryEntries)] {
		t.writeLine(0, Cell{p.Path, Bold}, Cell{"no test covers this package: " + safetext.FormatCount(p.Stats.NoTests, "mutant") + " undetected", Yellow})
	}
	if len(packages) > 0 {
		t.write("\n")
	}
	t.writeOmittedCount(len(packages)-maxSummaryEntries, "more uncovered package", page)
}

// writeResults writes one line for each mutant that matches.
func (t *Terminal) writeResults(r *report.Report, page string, matches func(*report.Mutant) bool) {
	tests, matchCount := findings.IndexTests(r), 0
	for path, m := range r.All() {
		if !matches(m) {
			continue
		}
		if matchCount++; matchCount > maxSummaryEntries {
			continue
		}
		cells := []Cell{{findings.FormatStatus(m.Status), getStatusStyle(m.Status)}, {Text: findings.FormatLocation(path, m)}, {Text: findings.FormatEdit(m)}, {m.ID, Faint}}
		if len(m.KilledBy) > 0 {
			cells = append(cells, Cell{Text: "by " + safetext.FormatList(tests.FormatNames(m.KilledBy))})
		} else if m.StatusReason != "" {
			cells = append(cells, Cell{Text: safetext.Truncate(safetext.CollapseWhitespace(m.StatusReason), findings.MaxLineRunes)})
		}
		t.writeLine(0, cells...)
	}
	if matchCount > 0 {
		t.write("\n")
	}
	t.writeOmittedCount(matchCount-maxSummaryEntries, "more mutant", page)
}

func (t *Terminal) writeOmittedCount(omittedCount int, noun, page string) {
	if omittedCount > 0 {
		t.Printf("%s in %s\n\n", safetext.FormatCount(omittedCount, noun), page)
	}
}

func (t *Terminal) writePackageTable(r *report.Report) {
	header, rows := findings.BuildPackageTable(r)
	styledRows := make([][]Cell, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			styledRows[i] = append(styledRows[i], Cell{cell.Text, ratingStyles[cell.Rating]})
		}
	}
	t.WriteTable(header, styledRows)
}
