package branch

import (
	"context"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/report"
)

// project is one version of the code. A comparison builds and tests it only through these methods.
type project interface {
	GetGraph() *load.Graph
	Sources() []engine.Source
	HasSuite(dir string) bool
	Scan(ctx context.Context, request engine.Request) (*report.Report, error)
	Evaluate(ctx context.Context, request engine.Request) (*report.Report, error)
	Try(ctx context.Context, edits []engine.Edit) ([]engine.EditResult, error)
	TryOverlays(ctx context.Context, overlays []string) ([]engine.EditResult, error)
	// EvaluateSubset is Evaluate with only the suites in dirs. runPattern is a -run pattern, or "" for all their tests.
	EvaluateSubset(ctx context.Context, dirs []string, runPattern string, request engine.Request) (*report.Report, error)
	// CheckCompiles reports whether the packages compile with the -overlay file at overlayPath.
	CheckCompiles(ctx context.Context, overlayPath string, importPaths []string) (bool, error)
}

type engineProject struct{ *engine.Project }

func openEngineProject(ctx context.Context, cfg *config.Config, observer engine.Observer) (project, error) {
	opened, err := engine.Open(ctx, cfg, observer)
	return engineProject{opened}, err
}

func (p engineProject) EvaluateSubset(ctx context.Context, dirs []string, runPattern string, request engine.Request) (*report.Report, error) {
	subset, err := p.OpenTestSubset(ctx, dirs, runPattern)
	if err != nil {
		return nil, err
	}
	return subset.Evaluate(ctx, request)
}

func (p engineProject) CheckCompiles(ctx context.Context, overlayPath string, importPaths []string) (bool, error) {
	return p.GetGraph().Tool.CheckCompiles(ctx, overlayPath, importPaths)
}
