package thresh

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/export"
	"github.com/thresh-go/thresh/pkg/internal/history"
	"github.com/thresh-go/thresh/pkg/internal/killmatrix"
	"github.com/thresh-go/thresh/pkg/report"
)

// TestsOptions are the options of Tests.
type TestsOptions struct {
	Options
	// Paths select the code to mutate, as in Selection. Every test that may kill its mutants is rated.
	Paths []string
	// MaxWorkers replaces the config's value when it is not nil.
	MaxWorkers *int
	// JSON prints the result as JSON instead of text.
	JSON bool
}

// TestMatrix rates each test by the mutants that it covers and kills.
type TestMatrix = report.TestMatrix

// Tests runs every test on every mutant that it covers, and reports what each test adds to the suite.
// Of the reports it writes only the HTML page, so the stats that Floor reads and the score history stay as they are.
func Tests(ctx context.Context, o TestsOptions) (*TestMatrix, error) {
	s, err := beginSession(o.Options)
	if err != nil {
		return nil, err
	}
	s.selectOutput(o.JSON)
	if len(s.cfg.TestCommand) > 0 {
		return nil, exitcode.NewUsageError("tests needs each test's result, which test_command does not give; use a config without it")
	}
	p, err := s.planRun(MutateOptions{Selection: Selection{Paths: o.Paths}, MaxWorkers: o.MaxWorkers})
	if err != nil {
		return nil, err
	}
	outputDir := getOutputDir(s.cfg, p.scope)
	if err := export.CheckOutputDir(outputDir); err != nil {
		return nil, err
	}
	project, err := s.openProject(ctx)
	if err != nil {
		return nil, err
	}
	p.request.AllKills = true
	r, err := s.evaluateMutants(ctx, project, p.request)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	r.Run.Scope = p.scope
	s.warnOfSize(r, Selection{})
	if err := r.Stats().CheckSuspicious(); err != nil {
		return nil, err
	}
	matrix := killmatrix.Build(r)
	if err := s.saveMatrix(r, matrix, outputDir); err != nil {
		return matrix, fmt.Errorf("writing the Tests view: %w", err)
	}
	s.out.WriteMatrix(r, matrix, s.cfg.Display(filepath.Join(outputDir, export.PageFile)))
	return matrix, s.finishOutput(matrix)
}

// saveMatrix writes the page, and stores the matrix so that later pages of the same results keep the Tests view.
func (s *session) saveMatrix(r *report.Report, matrix *TestMatrix, outputDir string) error {
	if err := killmatrix.Save(s.cfg.StateDir(), r, matrix); err != nil {
		return err
	}
	runs, err := history.Read(s.cfg.StateDir())
	if err != nil {
		s.progress.Warn("the page shows no score history: " + err.Error())
	}
	options := export.Options{Invocation: s.getInvocation(), Project: filepath.Base(s.cfg.Root), Floor: s.getDisplayedFloor(), History: runs, Matrix: matrix}
	return export.New(r, options).WritePage(outputDir)
}
