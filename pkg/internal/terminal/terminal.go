// Package terminal writes tables, colors and progress to a terminal, a pipe or a CI log.
package terminal

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"golang.org/x/term"
)

// Style is the color or weight of a piece of text. The text must carry the meaning without it.
type Style string

// The styles, as SGR parameters.
const (
	Plain  Style = ""
	Green  Style = "32"
	Yellow Style = "33"
	Red    Style = "31"
	Faint  Style = "2"
	Bold   Style = "1"
)

// Terminal writes sanitized text to a terminal, a pipe or a CI log.
type Terminal struct {
	out             io.Writer
	interactive     bool
	color           bool
	isGitHubActions bool
	err             error
}

// New uses color when out is a terminal and NO_COLOR is unset or empty.
func New(out io.Writer, getenv func(string) string) *Terminal {
	file, isFile := out.(*os.File)
	return newTerminal(out, isFile && term.IsTerminal(int(file.Fd())), getenv)
}

func newTerminal(out io.Writer, isTerminal bool, getenv func(string) string) *Terminal {
	interactive := isTerminal && getenv("TERM") != "dumb"
	return &Terminal{
		out:             out,
		interactive:     interactive,
		color:           interactive && getenv("NO_COLOR") == "",
		isGitHubActions: safetext.IsGitHubActions(getenv),
	}
}

// Printf writes formatted text, sanitized.
func (t *Terminal) Printf(format string, args ...any) {
	t.write(safetext.Sanitize(fmt.Sprintf(format, args...)))
}

// Err returns the first write error.
func (t *Terminal) Err() error { return t.err }

func (t *Terminal) write(text string) {
	if t.err == nil {
		_, t.err = io.WriteString(t.out, text)
	}
}

// colorize sanitizes text and applies style.
func (t *Terminal) colorize(style Style, text string) string {
	text = safetext.Sanitize(text)
	if !t.color || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// writeLine writes cells side by side, two spaces apart, after an indent.
func (t *Terminal) writeLine(indent int, cells ...Cell) {
	colorized := make([]string, len(cells))
	for i, cell := range cells {
		colorized[i] = t.colorize(cell.Style, cell.Text)
	}
	t.write(strings.Repeat(" ", indent) + strings.Join(colorized, "  ") + "\n")
}

// writeDiff writes a patch or a short diff, colored by each line's sign.
func (t *Terminal) writeDiff(indent int, text string) {
	styles := map[byte]Style{'-': Red, '+': Green, '@': Faint}
	for line := range strings.Lines(text) {
		t.writeLine(indent, Cell{strings.TrimRight(line, "\r\n"), styles[line[0]]})
	}
}

// writePatch writes a patch byte for byte unless the output is interactive. Where a CI runner could find a
// command in it, commands are disabled around it; git apply ignores those two lines.
func (t *Terminal) writePatch(text string) {
	switch {
	case t.interactive:
		t.writeDiff(0, text)
	case t.isGitHubActions && safetext.Sanitize(text) != text:
		token := rand.Text()
		t.write("::stop-commands::" + token + "\n" + text + "::" + token + "::\n")
	default:
		t.write(text)
	}
}

// ratingStyles gives each rating its color.
var ratingStyles = map[findings.Rating]Style{findings.High: Green, findings.Medium: Yellow, findings.Low: Red}
