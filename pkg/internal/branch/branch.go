// Package branch compares a checkout with an earlier commit: its changed code, the mutants that the commit's
// tests killed, and the mutants that undo the change.
package branch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/testimpact"
	"github.com/thresh-go/thresh/pkg/report"
)

// Options name the two versions to compare.
type Options struct {
	Config   *config.Config
	Observer engine.Observer
	Repo     *gitdiff.Repo
	// Commit is the base version. The head version is the files on disk.
	Commit string
	// Head is the open head version, or nil for Compare to open it.
	Head *engine.Project
}

// Comparison holds both versions of a project. Close removes its copy of the base version.
type Comparison struct {
	Options
	changes gitdiff.Changes
	// head is nil if no file changed.
	head project
	// loadBase exports and opens the base version on its first call.
	loadBase   func() (project, error)
	removeBase func() error
	// code is nil if no non-test Go file changed, or if a version does not type-check.
	code   *codediff.Diff
	impact testimpact.Impact
}

// Compare finds the changed code, and fails if that does not compile. Head stays nil if no file changed.
func Compare(ctx context.Context, options Options) (*Comparison, error) {
	changes, err := options.Repo.FindChanges(ctx, options.Commit)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Options: options, changes: changes, removeBase: func() error { return nil }}
	if len(changes.GoFiles)+len(changes.OtherPaths) == 0 {
		return c, nil
	}
	if c.Head == nil {
		if c.Head, err = engine.Open(ctx, c.Config, c.Observer); err != nil {
			return nil, err
		}
	}
	c.head = engineProject{c.Head}
	c.loadBase = sync.OnceValues(func() (project, error) { return c.openBase(ctx, c.Repo.Export, openEngineProject) })
	if err := c.compareCode(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close removes the copy of the base version.
func (c *Comparison) Close() error { return c.removeBase() }

// errBaseUnusable marks a base version that the go command rejects, which the change may well repair.
var errBaseUnusable = errors.New("the base version cannot be listed")

func (c *Comparison) compareCode(ctx context.Context) error {
	paths := slices.DeleteFunc(c.listGoPaths(), func(path string) bool { return isTestFile(path) || isOutsideRoot(path) })
	var compareErr error
	if len(paths) > 0 {
		var base project
		if base, compareErr = c.loadBase(); compareErr == nil {
			c.code, compareErr = codediff.Compare(ctx, base.GetGraph(), c.head.GetGraph(), paths)
		} else if !errors.Is(compareErr, errBaseUnusable) {
			return compareErr
		}
	}
	if err := c.checkChangedPackages(ctx); err != nil || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if compareErr != nil {
		c.Observer.Warn("moved and renamed code counts as changed, and no hunk is reverted, because " + compareErr.Error())
	}
	return nil
}

// checkChangedPackages fails if a package in scope has a changed Go file and does not parse or type-check. No later step
// compiles a package that has no tests, or that only lost lines.
func (c *Comparison) checkChangedPackages(ctx context.Context) error {
	isInScope, hasChangedCode := map[string]bool{}, map[string]bool{}
	for _, name := range c.listGoPaths() {
		dir := path.Dir(name)
		// The patterns decide, because a file with an invalid header is not among the sources.
		isInScope[dir] = isInScope[dir] || c.head.HasSuite(dir) || c.Config.PathsToMutate.Match(name) && !c.Config.DoNotMutate.Match(name)
		hasChangedCode[dir] = hasChangedCode[dir] || !isTestFile(name)
	}
	graph := c.head.GetGraph()
	var unchecked []*load.Package
	for _, pkg := range graph.Own {
		if !isInScope[pkg.Rel] {
			continue
		}
		if err := cmp.Or(graph.Parse(pkg.AllFiles()), load.Broken([]*load.Package{pkg})); err != nil {
			return err
		}
		isCompared := c.code != nil && slices.ContainsFunc(pkg.Files, func(f *load.File) bool { return c.code.IsInHead(f.Rel) })
		if hasChangedCode[pkg.Rel] && !isCompared {
			unchecked = append(unchecked, pkg)
		}
	}
	return graph.Check(ctx, unchecked, func(*load.Typed) error { return nil })
}

func (c *Comparison) listGoPaths() []string { return slices.Sorted(maps.Keys(c.changes.GoFiles)) }

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func isOutsideRoot(path string) bool { return strings.HasPrefix(path, "../") }

// MapMutants finds the head version of each base mutant in changed files that isSelected accepts. The result
// is keyed by the id in the base version, and omits mutants whose code changed.
func (c *Comparison) MapMutants(ctx context.Context, isSelected func(id string) bool) (map[string]LocatedMutant, error) {
	if c.code == nil {
		return nil, nil
	}
	base, err := c.loadBase()
	if err != nil {
		return nil, err
	}
	listed, err := base.Scan(ctx, engine.Request{File: c.code.IsInBase})
	if err != nil {
		return nil, err
	}
	return c.mapListedMutants(ctx, listed, func(m *report.Mutant) bool { return isSelected(m.ID) })
}

// LocatedMutant is a mutant with the path of its file.
type LocatedMutant struct {
	Path string
	*report.Mutant
}

// mapListedMutants is MapMutants for a report that holds all the base mutants of its files. A mutant in a file
// that did not change maps to itself.
func (c *Comparison) mapListedMutants(ctx context.Context, base *report.Report, isSelected func(*report.Mutant) bool) (map[string]LocatedMutant, error) {
	mapped := map[string]LocatedMutant{}
	hasComparedFile := false
	for path, m := range base.All() {
		if !isSelected(m) {
			continue
		}
		if c.code != nil && c.code.IsInBase(path) {
			hasComparedFile = true
		} else {
			mapped[m.ID] = LocatedMutant{path, m}
		}
	}
	if !hasComparedFile {
		return mapped, nil
	}
	head, err := c.head.Scan(ctx, engine.Request{File: c.code.IsInHead})
	if err != nil {
		return nil, err
	}
	originals := c.code.MatchMutants(base, head)
	for path, m := range head.All() {
		if original := originals[m.ID]; original != nil && isSelected(original) {
			mapped[original.ID] = LocatedMutant{path, m}
		}
	}
	return mapped, nil
}
