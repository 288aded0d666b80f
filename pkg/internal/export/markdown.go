package export

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
)

// maxMarkdownBytes fits a pull-request comment of 65,536 characters, far below a step summary's 1 MiB.
// The other limits leave most of it to the survivors.
const (
	maxMarkdownBytes    = 60_000
	maxMarkdownGroups   = 50
	maxMarkdownPackages = 100
)

// renderMarkdown returns the report for a step summary or a pull-request comment.
func (e *Exporter) renderMarkdown() string {
	blocks := []string{"## Mutation score: " + e.analysis.FormatScore()}
	if e.analysis.Caveat != "" {
		blocks = append(blocks, "> "+formatSentence(e.analysis.Caveat))
	}
	if e.analysis.Floor != nil {
		message, _ := e.analysis.CompareToFloor()
		blocks = append(blocks, "**"+message+"**")
	}
	blocks = append(blocks, findings.FormatScoreCounts(e.analysis.Stats)+".")
	if e.analysis.Stats.Total > 0 {
		blocks = append(blocks, renderMarkdownTable(findings.BuildPackageTable(e.analysis.Report)))
	}
	for _, note := range findings.ListNotes(e.analysis.Report) {
		blocks = append(blocks, "- "+formatSentence(note))
	}
	text := strings.Join(blocks, "\n\n") + "\n"
	return safetext.Sanitize(text + e.renderMarkdownFindings(maxMarkdownBytes-len(text)))
}

func renderMarkdownTable(header []string, rows [][]findings.TableCell) string {
	lines := []string{"| " + strings.Join(header, " | ") + " |", "|:--" + strings.Repeat("|--:", len(header)-1) + "|"}
	for _, row := range rows[:min(len(rows), maxMarkdownPackages)] {
		line := "|"
		for _, cell := range row {
			line += " " + escapeMarkdown(cell.Text) + " |"
		}
		lines = append(lines, line)
	}
	if len(rows) > maxMarkdownPackages {
		lines = append(lines, fmt.Sprintf("\nThe other packages are in `%s`.", PageFile))
	}
	return strings.Join(lines, "\n")
}

func (e *Exporter) renderMarkdownFindings(maxBytes int) string {
	var text strings.Builder
	functions, omittedCount := selectForReview(e.analysis.Functions, maxMarkdownGroups)
	for _, f := range functions {
		name, counts := f.FormatHeading()
		heading := fmt.Sprintf("\n### %s: %s\n", formatCodeSpan(name), counts)
		for _, group := range f.Groups {
			entry := heading + e.renderMarkdownGroup(f, group)
			if text.Len()+len(entry) > maxBytes {
				omittedCount += len(group)
				continue
			}
			text.WriteString(entry)
			heading = ""
		}
	}
	if omittedCount > 0 {
		fmt.Fprintf(&text, "\n%s in `%s`.\n", safetext.FormatCount(omittedCount, "more undetected mutant"), PageFile)
	}
	return text.String()
}

func (e *Exporter) renderMarkdownGroup(f *findings.Function, group findings.Group) string {
	m := group[0]
	// Every line of the diff begins with its sign, so none can close the fence.
	text := fmt.Sprintf("\n%s %s\n\n```diff\n%s\n```\n\n- Why: %s\n- To kill it: %s\n",
		formatCodeSpan(findings.FormatLocation(e.options.PathPrefix+f.Path, m)), formatCodeSpan(findings.FormatEdit(m)), safetext.EscapeControls(findings.FormatDiff(f.Text, m)), formatSentence(findings.FormatReason(m)), escapeMarkdown(e.analysis.Tests.FormatAdvice(m)))
	if rest := group.DescribeRest(); rest != "" {
		text += "- " + rest + "\n"
	}
	return text + "- Recheck: " + formatCodeSpan(e.options.Invocation.FormatRecheckFor(e.analysis.Report, m)) + "\n"
}

var (
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$#@!]")
	backticks = regexp.MustCompile("`+")
)

// escapeMarkdown returns text that Markdown displays literally, on one line.
func escapeMarkdown(text string) string {
	return markup.ReplaceAllString(strings.ReplaceAll(safetext.EscapeControls(text), "\n", " "), `\$0`)
}

// formatCodeSpan returns a code span, fenced by more backticks than the text has in a row.
func formatCodeSpan(text string) string {
	text = strings.ReplaceAll(safetext.EscapeControls(text), "\n", " ")
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	if longest > 0 {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}

// formatSentence is escapeMarkdown, except that phrases in backticks, as in "no test has `n == limit`", stay code.
func formatSentence(text string) string {
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return escapeMarkdown(text)
	}
	for i, part := range parts {
		if parts[i] = escapeMarkdown(part); i%2 == 1 {
			parts[i] = formatCodeSpan(part)
		}
	}
	return strings.Join(parts, "")
}
