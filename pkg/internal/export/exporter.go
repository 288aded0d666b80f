// Package export renders a report in the formats that browsers, GitHub and GitLab read, and writes the report directory.
package export

import (
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/report"
)

// Options holds what the formats need in addition to the report.
type Options struct {
	Invocation findings.Invocation
	// Project is a short name for the mutated code.
	Project string
	// PathPrefix makes the report's paths relative to the repository: "" or, for example, "services/api/".
	PathPrefix string
	// Floor is nil when none is set.
	Floor   *float64
	History []history.Run
	// Matrix adds the Tests view to the HTML page. It is nil when no kill matrix was computed.
	Matrix *report.TestMatrix
}

// Exporter renders the files and the CI output of one report.
type Exporter struct {
	options  Options
	analysis *findings.Analysis
}

// New analyzes r once for all formats.
func New(r *report.Report, options Options) *Exporter {
	return &Exporter{options, findings.Analyze(r, options.Floor)}
}
