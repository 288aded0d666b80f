package findings

import (
	"strings"
	"unicode/utf8"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/report"
)

// The limits of a short diff. The show command prints the whole patch.
const (
	maxDiffLines = 4
	// MaxLineRunes also limits other one-line descriptions of a mutant.
	MaxLineRunes = 140
	// diffContextRunes is how much of a truncated line is kept before the change.
	diffContextRunes = 40
)

// FormatDiff returns the lines that m changes, marked "- " and "+ ", without their indent and truncated.
func FormatDiff(text *report.Text, m *report.Mutant) string {
	prefix, suffix := text.Around(m)
	if n := utf8.RuneCountInString(prefix); n > MaxLineRunes-diffContextRunes {
		prefix = "…" + string([]rune(prefix)[n-diffContextRunes:])
	}
	before := strings.Split(prefix+text.Original(m)+suffix, "\n")
	after := strings.Split(prefix+m.Replacement+suffix, "\n")
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	indent := prefix[:len(prefix)-len(strings.TrimLeft(prefix, " \t"))]
	return strings.Join(append(formatDiffLines("- ", before, indent), formatDiffLines("+ ", after, indent)...), "\n")
}

func formatDiffLines(sign string, lines []string, indent string) []string {
	var out []string
	for _, line := range lines {
		if line = strings.TrimRight(strings.TrimPrefix(line, indent), " \t\r"); line != "" {
			out = append(out, sign+safetext.Truncate(strings.ReplaceAll(line, "\t", "    "), MaxLineRunes))
		}
	}
	if len(out) > maxDiffLines {
		out = append(out[:maxDiffLines-1], sign+"… "+safetext.FormatCount(len(out)-maxDiffLines+1, "more line"))
	}
	return out
}
