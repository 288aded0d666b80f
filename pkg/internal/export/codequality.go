package export

import (
	"github.com/thresh-go/thresh/pkg/internal/safetext"
)

type qualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// renderCodeQuality returns GitLab's Code Quality report.
func (e *Exporter) renderCodeQuality() ([]byte, error) {
	issues := []qualityIssue{}
	for path, m := range e.listResults() {
		// Ids are unique within a module, and the prefix distinguishes two modules of one repository.
		issue := qualityIssue{Description: e.formatResultMessage(m), CheckName: "thresh/" + m.Operator, Fingerprint: e.options.PathPrefix + m.ID, Severity: "minor"}
		if m.ErrorGuard {
			issue.Severity = "info"
		}
		issue.Location.Path = path
		issue.Location.Lines.Begin = m.Location.Start.Line
		issues = append(issues, issue)
	}
	return safetext.MarshalJSON(issues)
}
