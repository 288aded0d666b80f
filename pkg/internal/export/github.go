package export

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
)

// The limits of GitHub's runner, for one step.
const (
	maxAnnotations      = 10
	maxStepSummaryBytes = 1 << 20
)

// RenderAnnotations returns the workflow commands that annotate the highest-ranked findings in their files.
func (e *Exporter) RenderAnnotations() string {
	var text strings.Builder
	functions, omittedCount := selectForReview(e.analysis.Functions, maxAnnotations)
	for _, f := range functions {
		for _, group := range f.Groups {
			text.WriteString(e.renderAnnotation(f, group))
		}
	}
	if omittedCount > 0 {
		text.WriteString(safetext.FormatWorkflowCommand("notice", "title=thresh", safetext.FormatCount(omittedCount, "more undetected mutant")+" in the job's summary and in "+PageFile))
	}
	return text.String()
}

func (e *Exporter) renderAnnotation(f *findings.Function, group findings.Group) string {
	m := group[0]
	start, end := m.Location.Start, m.Location.End
	properties := fmt.Sprintf("file=%s,line=%d,endLine=%d", safetext.EscapeWorkflowProperty(e.options.PathPrefix+f.Path), start.Line, end.Line)
	if start.Line == end.Line {
		properties += fmt.Sprintf(",col=%d,endColumn=%d", start.Column, end.Column)
	}
	properties += ",title=" + safetext.EscapeWorkflowProperty("Surviving mutant ("+safetext.Truncate(findings.FormatEdit(m), findings.MaxLineRunes)+")")

	lines := []string{findings.FormatDiff(f.Text, m), "Why: " + findings.FormatReason(m), "To kill it: " + e.analysis.Tests.FormatAdvice(m), "Recheck: " + e.options.Invocation.FormatRecheckFor(e.analysis.Report, m), group.DescribeRest()}
	level := "warning"
	if m.ErrorGuard {
		level = "notice"
	}
	return safetext.FormatWorkflowCommand(level, properties, strings.TrimSpace(strings.Join(lines, "\n")))
}

// AppendStepSummary adds the Markdown report to the file that GITHUB_STEP_SUMMARY names. It refuses
// to exceed GitHub's limit, since that would lose what other tools wrote too.
func (e *Exporter) AppendStepSummary(path string) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	text := "\n" + e.renderMarkdown()
	if info.Size()+int64(len(text)) > maxStepSummaryBytes {
		return errors.New("the step's summary would exceed GitHub's limit of 1 MiB; run thresh in a step of its own")
	}
	_, err = file.WriteString(text)
	return err
}
