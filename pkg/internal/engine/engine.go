// Package engine turns a configured project into mutants, and mutants into statuses.
package engine

import (
	"bytes"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/config"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/trace"
	"github.com/thresh-go/thresh/pkg/report"
)

// Observer is told of a run as it goes. Its methods may be called from several goroutines.
type Observer interface {
	// Phase announces a step that has no count, such as "building 3 test binaries".
	Phase(text string)
	// Progress says that done of total mutants have a status.
	Progress(done, total int)
	Warn(text string)
}

// Project is a module or workspace whose packages have been listed.
type Project struct {
	cfg      *config.Config
	observer Observer
	graph    *load.Graph
	// files are in scope for mutation, by path; suites are the packages whose tests may kill.
	files  []*load.File
	suites []*load.Package
	// listing is how long Open took.
	listing time.Duration
	// inputs are what the tests read in the last Evaluate.
	inputs trace.Inputs
}

// Source is a Go file that the config puts in scope for mutation.
type Source struct {
	// Path is slash-separated and relative to the config's directory.
	Path string
	// Tested is set when some test in tests_dir imports the file's package, directly or not.
	Tested bool
}

// Request picks the mutants of a run. The zero value asks for all of them.
type Request struct {
	// File and Keep narrow the run: what they refuse is left out of the report.
	File func(path string) bool
	Keep func(path string, m *report.Mutant) bool
	// IsNotCovered marks a mutant no_tests without running it.
	IsNotCovered func(path string, m *report.Mutant) bool
	// Shard leaves the other shards' mutants Pending.
	Shard report.Shard
	// Fresh ignores the result cache.
	Fresh bool
	// AllKills lists, for each detected mutant, every test that fails with it and every test that covers it.
	AllKills bool
	// AlwaysScripts is as in evaluate.Options.
	AlwaysScripts bool
}

func (r Request) isWhole() bool {
	return r.File == nil && r.Keep == nil && r.IsNotCovered == nil && r.Shard.Count == 0
}

// Open lists the project's packages and reads their files. It builds nothing.
func Open(ctx context.Context, cfg *config.Config, observer Observer) (*Project, error) {
	start := time.Now()
	graph, err := load.List(ctx, cfg.Root, cfg.TestArgs)
	if err != nil {
		return nil, err
	}
	if err := graph.Read(); err != nil {
		return nil, err
	}
	p := &Project{cfg: cfg, observer: observer, graph: graph}
	for _, pkg := range graph.Own {
		if len(pkg.Tests) > 0 && (cfg.OwnTestsOnly || cfg.TestsDir.Match(pkg.Rel)) {
			p.suites = append(p.suites, pkg)
		}
		for _, file := range pkg.Files {
			if cfg.PathsToMutate.Match(file.Rel) && !cfg.DoNotMutate.Match(file.Rel) && isHandWritten(file) {
				p.files = append(p.files, file)
			}
		}
	}
	slices.SortFunc(p.files, func(a, b *load.File) int { return strings.Compare(a.Rel, b.Rel) })
	if err := graph.CheckSyntax(ctx, p.listUsedPackages()); err != nil {
		return nil, err
	}
	p.listing = time.Since(start)
	return p, nil
}

// listUsedPackages returns the own packages that have files in scope, or that tests in scope link.
func (p *Project) listUsedPackages() []*load.Package {
	isUsed := map[*load.Package]bool{}
	for _, file := range p.files {
		isUsed[file.Package] = true
	}
	for _, suite := range p.suites {
		for _, linked := range suite.Linked {
			isUsed[linked] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(p.graph.Own), func(pkg *load.Package) bool { return !isUsed[pkg] })
}

// isHandWritten is false for generated code, and for code that is not the product.
func isHandWritten(file *load.File) bool {
	// As for go's ./..., only the directories below one called vendor are vendored code.
	dirNames := strings.Split(file.Package.Rel, "/")
	if slices.Contains(dirNames[:len(dirNames)-1], "vendor") || slices.Contains(dirNames, "testdata") || slices.Contains(dirNames, "magefiles") {
		return false
	}
	if !bytes.Contains(file.Source, []byte("DO NOT EDIT")) {
		return true
	}
	header, err := parser.ParseFile(token.NewFileSet(), "", file.Source, parser.PackageClauseOnly|parser.ParseComments)
	return err != nil || !ast.IsGenerated(header)
}

// Sources returns the files in scope, sorted by path.
func (p *Project) Sources() []Source {
	sources := make([]Source, len(p.files))
	tested := map[*load.Package]bool{}
	for _, suite := range p.suites {
		for _, linked := range suite.Linked {
			tested[linked] = tested[linked] || linked == suite || !p.cfg.OwnTestsOnly
		}
	}
	for i, file := range p.files {
		// What a test_command tests cannot be known.
		sources[i] = Source{file.Rel, tested[file.Package] || len(p.cfg.TestCommand) > 0}
	}
	return sources
}
