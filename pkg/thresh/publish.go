package thresh

import (
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/export"
	"github.com/thresh-go/thresh/pkg/internal/findings"
	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/thresh-go/thresh/pkg/floor"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/internal/killmatrix"
	"github.com/thresh-go/thresh/pkg/report"
)

// writeOutputDir writes a report with its stats, its page and the CI formats. A floor or a history that cannot be used
// is only a warning, as the results stand.
func (s *session) writeOutputDir(ctx context.Context, r *report.Report) (*export.Exporter, error) {
	outputDir := getOutputDir(s.cfg, r.Run.Scope)
	if err := export.CheckOutputDir(outputDir); err != nil {
		return nil, err
	}
	if err := r.Write(outputDir); err != nil {
		return nil, err
	}
	exporter := export.New(r, export.Options{
		Invocation: s.getInvocation(),
		Project:    filepath.Base(s.cfg.Root),
		// An interrupted run is published too.
		PathPrefix: s.findRepoPrefix(context.WithoutCancel(ctx)),
		Floor:      s.getDisplayedFloor(),
		History:    s.updateHistory(r),
		Matrix:     killmatrix.Load(s.cfg.StateDir(), r),
	})
	return exporter, exporter.WriteFiles(outputDir)
}

// publishToGitHub shows a report on the job's page, under GitHub Actions.
func (s *session) publishToGitHub(exporter *export.Exporter, r *report.Report) error {
	// Shards leave the job's page to merge, which would repeat them.
	if !safetext.IsGitHubActions(s.Getenv) || r.Run.Scope.Shard.Count > 1 {
		return nil
	}
	if path := s.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
		if err := exporter.AppendStepSummary(path); err != nil {
			s.progress.Warn("no step summary was written: " + err.Error())
		}
	}
	// The runner reads both streams, and stdout may be JSON.
	_, err := io.WriteString(s.Stderr, exporter.RenderAnnotations())
	return err
}

func (s *session) getDisplayedFloor() *float64 {
	chosen, err := floor.Choose(s.Getenv(floor.Variable), s.cfg.Thresholds.Break)
	if err != nil {
		s.progress.Warn("the reports show no floor: " + err.Error())
	}
	if chosen.Source == "" {
		return nil
	}
	return &chosen.Percent
}

// updateHistory returns the score history, with r added when it has a score for the whole project.
func (s *session) updateHistory(r *report.Report) (runs []history.Run) {
	var err error
	if stats := r.Stats(); findings.FormatCaveat(r) == "" && stats.Score().Whole > 0 {
		runs, err = history.Append(s.cfg.StateDir(), history.Run{Time: time.Now().UTC().Truncate(time.Second), Stats: stats})
	} else {
		runs, err = history.Read(s.cfg.StateDir())
	}
	if err != nil {
		s.progress.Warn("the score history was not updated: " + err.Error())
	}
	return runs
}
