package terminal

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// Cell is text with a style.
type Cell struct {
	Text  string
	Style Style
}

// NewRow returns a row of plain cells.
func NewRow(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// numericCell matches a number, a percentage, or a placeholder for a missing number.
var numericCell = regexp.MustCompile(`^([0-9.]+%?|-|n/a|)$`)

// WriteTable writes rows under a header. Columns of numbers are aligned to the right.
func (t *Terminal) WriteTable(header []string, rows [][]Cell) {
	alignment := slices.Repeat(tw.Alignment{tw.AlignRight}, len(header))
	colorized := make([][]string, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			if !numericCell.MatchString(cell.Text) {
				alignment[column] = tw.AlignLeft
			}
			colorized[i] = append(colorized[i], t.colorizeLines(cell))
		}
	}

	var text strings.Builder
	table := tablewriter.NewTable(&text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.Separators{BetweenColumns: tw.Off}},
		})),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithAlignment(alignment),
	)
	table.Header(header)
	if t.err == nil {
		t.err = errors.Join(table.Bulk(colorized), table.Render())
	}
	for line := range strings.Lines(text.String()) {
		t.write(strings.TrimRight(line, " \n") + "\n")
	}
}

// colorizeLines colorizes each line of cell separately, so that its style does not extend to adjacent cells.
func (t *Terminal) colorizeLines(cell Cell) string {
	lines := strings.Split(safetext.EscapeControls(strings.ReplaceAll(cell.Text, "\t", "  ")), "\n")
	for i, line := range lines {
		lines[i] = t.colorize(cell.Style, line)
	}
	return strings.Join(lines, "\n")
}
