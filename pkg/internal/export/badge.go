package export

import (
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"
)

var badgeColors = map[findings.Rating]string{findings.High: "brightgreen", findings.Medium: "yellow", findings.Low: "red", findings.Unrated: "lightgrey"}

// renderBadge returns a shields.io endpoint, whose schema allows no other keys.
func (e *Exporter) renderBadge() ([]byte, error) {
	message, rating := e.analysis.FormatScore(), findings.RateScore(e.analysis.Stats.Score(), e.analysis.Report.Thresholds)
	if e.analysis.Caveat != "" {
		message, rating = "incomplete", findings.Unrated
	}
	return safetext.MarshalJSON(struct {
		SchemaVersion int    `json:"schemaVersion"`
		Label         string `json:"label"`
		Message       string `json:"message"`
		Color         string `json:"color"`
	}{1, "mutation", message, badgeColors[rating]})
}
