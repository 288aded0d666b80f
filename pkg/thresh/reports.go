package thresh

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/export"
	"github.com/thresh-go/thresh/pkg/report"
)

// getOutputDir keeps a narrowed run away from the result that floor reads.
func getOutputDir(cfg *config.Config, scope report.Scope) string {
	if scope.Narrowed() {
		return cfg.PartialOut()
	}
	return cfg.Out
}

// prepareOutputDir withdraws the stats that a run will replace, and fails early if the run could not write its report.
func prepareOutputDir(outputDir string) error {
	return cmp.Or(export.WithdrawStats(outputDir), export.CheckOutputDir(outputDir))
}

// prepareOutput comes before anything that can fail, so that floor never passes on an earlier run.
func (o MutateOptions) prepareOutput() error {
	cfg, err := config.Locate(o.getConfigFlags())
	if err != nil || o.UpdateManifest {
		return err
	}
	if len(o.Functions) > 0 || (report.Scope{Lines: o.Lines, IDs: o.IDs, Since: o.Since, SinceLastRun: o.SinceLastRun}).Narrowed() {
		return prepareOutputDir(cfg.PartialOut())
	}
	relation := sameScope
	if len(o.Paths) > 0 {
		// An error is reported when the run loads the config and the paths.
		relation = narrowerScope
		if loaded, err := config.Load(o.getConfigFlags()); err == nil {
			patterns, _ := loaded.Paths(o.Paths)
			relation = compareToScope(loaded, patterns)
		}
	}
	if relation != narrowerScope {
		err = prepareOutputDir(cfg.Out)
	}
	if relation != sameScope {
		err = cmp.Or(err, prepareOutputDir(cfg.PartialOut()))
	}
	return err
}

// save writes a report, its stats and its views. The lock keeps two runs in one checkout from mixing their files.
func (s *session) save(ctx context.Context, r *report.Report) error {
	if err := s.cfg.MakeStateDir(); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(s.cfg.StateDir(), "report.lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if whole := extractWholeRun(&s.asWritten, r); whole != nil {
		if _, err := s.writeOutputDir(ctx, whole); err != nil {
			return err
		}
	}
	exporter, err := s.writeOutputDir(ctx, r)
	if err != nil {
		return err
	}
	return s.publishToGitHub(exporter, r)
}

// extractWholeRun returns the part of r that is in the configured scope, if r's paths go beyond that scope. Otherwise it is nil.
func extractWholeRun(cfg *config.Config, r *report.Report) *report.Report {
	whole := *r
	whole.Run.Scope.Paths = nil
	if r.Run.Scope.Paths == nil || whole.Run.Scope.Narrowed() || compareToScope(cfg, r.Run.Scope.Paths) == narrowerScope {
		return nil
	}
	whole.Files = maps.Clone(r.Files)
	maps.DeleteFunc(whole.Files, func(path string, _ *report.File) bool { return !cfg.PathsToMutate.Match(path) })
	whole.Run.Reused = min(whole.Run.Reused, whole.Stats().Total)
	return &whole
}

// iterateLastReports yields the whole and the partial report, the newer first. They only save work, so one that is
// missing or unreadable is left out. Decoding dominates a short command, so each is read on demand, and once.
func (s *session) iterateLastReports(yield func(*report.Report) bool) {
	paths := []string{filepath.Join(s.cfg.PartialOut(), report.ReportFile), filepath.Join(s.cfg.Out, report.ReportFile)}
	slices.SortFunc(paths, func(a, b string) int { return getModTime(b).Compare(getModTime(a)) })
	for _, path := range paths {
		r := s.reportsByPath[path]
		if r == nil {
			var err error
			if r, err = report.Read(path); err != nil {
				continue
			}
			s.reportsByPath[path] = r
		}
		s.accepted.Mark(r)
		if !yield(r) {
			return
		}
	}
}

// loadLastReports returns all that iterateLastReports yields.
func (s *session) loadLastReports() []*report.Report { return slices.Collect(s.iterateLastReports) }

func getModTime(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
