package terminal

import (
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"

	"github.com/thresh-go/thresh/pkg/report"
)

// WriteExplanation writes a mutant's status, the reason for it, and its patch. Every line before the patch is
// labelled or indented, so git apply takes the whole output even when a test's failure holds a diff.
func (t *Terminal) WriteExplanation(r *report.Report, path string, m *report.Mutant, in findings.Invocation, patch string) {
	tests := findings.IndexTests(r)
	t.writeField("mutant", Cell{m.ID, Bold})
	t.writeField("at", Cell{Text: strings.TrimSpace(findings.FormatLocation(path, m) + "  " + m.Subject)})
	t.writeField("change", Cell{Text: findings.FormatEdit(m)})
	t.writeField("status", Cell{findings.FormatStatus(m.Status), getStatusStyle(m.Status)})
	t.writeField("killed by", Cell{Text: strings.Join(tests.FormatNames(m.KilledBy), "\n")})
	switch {
	case m.Status.Undetected():
		t.writeField("why", Cell{Text: findings.FormatReason(findings.RevealStrings(m))})
		t.writeField("to kill it", Cell{Text: tests.FormatAdvice(m)})
	case m.Status == report.Killed:
		t.writeField("failure", Cell{Text: m.StatusReason})
	default:
		t.writeField("why", Cell{Text: m.StatusReason})
	}
	t.writeField("covered by", Cell{Text: strings.Join(tests.FormatNames(m.CoveredBy), "\n")})
	t.writeField("accepted", Cell{Text: m.Accepted})
	t.writeField("recheck", Cell{Text: in.FormatRecheck(m.ID)})
	t.write("\n")
	t.writePatch(patch)
}

// WriteEditResult writes what the tests did with the edit at location.
func (t *Terminal) WriteEditResult(location string, result report.Result) {
	t.writeField("edit", Cell{location, Bold})
	t.writeField("status", Cell{findings.FormatStatus(result.Status), getStatusStyle(result.Status)})
	t.writeField("killed by", Cell{Text: strings.Join(findings.TestIndex{}.FormatNames(result.KilledBy), "\n")})
	if result.Status.Detected() {
		t.writeField("failure", Cell{Text: result.StatusReason})
	}
}

// writeField writes a label and its value, or nothing when there is no value.
func (t *Terminal) writeField(label string, value Cell) {
	const width = len("to kill it")
	for line := range strings.Lines(strings.TrimSpace(value.Text)) {
		t.writeLine(0, Cell{label + strings.Repeat(" ", width-len(label)), Faint}, Cell{strings.TrimRight(line, "\r\n"), value.Style})
		label = ""
	}
}

func getStatusStyle(status report.Status) Style {
	switch {
	case status.Undetected():
		return Red
	case status.Detected():
		return Green
	}
	return Yellow
}
