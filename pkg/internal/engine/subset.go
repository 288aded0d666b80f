package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// GetGraph returns the project's packages.
func (p *Project) GetGraph() *load.Graph { return p.graph }

// HasSuite reports whether the tests of the package in dir may kill mutants.
func (p *Project) HasSuite(dir string) bool {
	return slices.ContainsFunc(p.suites, func(suite *load.Package) bool { return suite.Rel == dir })
}

// OpenTestSubset opens the project again with only the suites in dirs. runPattern is a -run pattern, or "" for all their tests.
func (p *Project) OpenTestSubset(ctx context.Context, dirs []string, runPattern string) (*Project, error) {
	cfg := *p.cfg
	if runPattern != "" {
		cfg.TestArgs = slices.Concat([]string{"-run=" + runPattern}, cfg.TestArgs)
	}
	subset, err := Open(ctx, &cfg, p.observer)
	if err != nil {
		return nil, err
	}
	subset.suites = slices.DeleteFunc(subset.suites, func(suite *load.Package) bool { return !slices.Contains(dirs, suite.Rel) })
	return subset, nil
}

// TryOverlays is Try for edits of several Go files each, given as the content of -overlay files whose keys are
// relative to the root. It runs go test, even when test_command is set.
func (p *Project) TryOverlays(ctx context.Context, overlays []string) (results []EditResult, err error) {
	if err := p.cfg.MakeStateDir(); err != nil {
		return nil, err
	}
	// The edited file is the overlay itself, which is empty in the baseline run.
	file, err := os.CreateTemp(p.cfg.StateDir(), "overlay-*.json")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString("{}")
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	path, err := filepath.Rel(p.cfg.Root, file.Name())
	if err != nil {
		return nil, err
	}
	cfg := *p.cfg
	cfg.TestCommand, cfg.TestArgs = nil, slices.Concat([]string{"-overlay=" + path}, cfg.TestArgs)
	edits := make([]Edit, len(overlays))
	for i, overlay := range overlays {
		edits[i] = Edit{Path: filepath.ToSlash(path), Text: overlay}
	}
	withOverlay := *p
	withOverlay.cfg = &cfg
	return withOverlay.Try(ctx, edits)
}
