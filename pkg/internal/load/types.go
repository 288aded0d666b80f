package load

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// Typed is a package with its types.
type Typed struct {
	*Package
	Graph *Graph
	Types *types.Package
	Info  *types.Info
	// Config checked the package, and can check a changed copy of it.
	Config  types.Config
	checker *checker
}

// Check type-checks targets and calls use for each, concurrently. Own packages are checked from source,
// which spares compiling them; everything else comes from the compiler's export data.
func (g *Graph) Check(ctx context.Context, targets []*Package, use func(*Typed) error) error {
	c := &checker{graph: g, targets: targets, isFromSource: map[*Package]bool{}, exports: map[string]string{}, imported: map[string]*types.Package{}}
	c.prepareImports = func(importPaths []string) error { return c.prepare(ctx, importPaths) }
	var importPaths []string
	for _, p := range targets {
		importPaths = append(importPaths, p.ImportPath)
	}
	if err := c.prepare(ctx, importPaths); err != nil {
		return err
	}
	return workerpool.ForEach(ctx, runtime.GOMAXPROCS(0), targets, func(ctx context.Context, p *Package) error {
		typed, err := c.getCheck(p.ImportPath)()
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, context.Cause(ctx))
		}
		return use(typed)
	})
}

type checker struct {
	graph   *Graph
	targets []*Package
	// prepareImports is prepare, with the context of Check.
	prepareImports func(importPaths []string) error
	// checks holds a checkFunc for each import path that is checked from source.
	checks sync.Map

	mu           sync.Mutex
	isFromSource map[*Package]bool
	exports      map[string]string
	imported     map[string]*types.Package
}

type checkFunc = func() (*Typed, error)

// getCheck returns nil for a package that comes from export data.
func (c *checker) getCheck(importPath string) checkFunc {
	stored, _ := c.checks.Load(importPath)
	check, _ := stored.(checkFunc)
	return check
}

// prepare makes packages importable.
func (c *checker) prepare(ctx context.Context, importPaths []string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var added []*Package
	for _, importPath := range importPaths {
		c.plan(c.graph.Packages[importPath], &added)
	}
	var files []*File
	for _, p := range added {
		if c.isFromSource[p] {
			files, importPaths = append(files, p.Files...), slices.Concat(importPaths, p.Imports)
			c.checks.Store(p.ImportPath, sync.OnceValues(func() (*Typed, error) { return c.check(ctx, p, slices.Contains(c.targets, p)) }))
		}
	}
	if err := Broken(added); err != nil {
		return err
	}
	external := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(importPaths))), func(importPath string) bool {
		return importPath == "C" || importPath == "unsafe" || c.exports[importPath] != "" || c.getCheck(importPath) != nil
	})
	parsed := make(chan error, 1)
	go func() { parsed <- c.graph.Parse(files) }()
	exports, err := c.graph.findExports(ctx, external)
	maps.Copy(c.exports, exports)
	return errors.Join(<-parsed, err)
}

// plan reports whether p is checked from source, as it must be if it imports a package that is. It appends new packages to added.
func (c *checker) plan(p *Package, added *[]*Package) bool {
	if isFromSource, isPlanned := c.isFromSource[p]; isPlanned || p == nil || p.Standard {
		return isFromSource
	}
	c.isFromSource[p], *added = p.Own, append(*added, p)
	for _, importPath := range p.Imports {
		if c.plan(c.graph.Packages[importPath], added) {
			c.isFromSource[p] = true
		}
	}
	return c.isFromSource[p]
}

// NewInfo returns the tables that operators read.
func NewInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

func (c *checker) check(ctx context.Context, p *Package, isTarget bool) (*Typed, error) {
	var syntax []*ast.File
	for _, f := range p.Files {
		syntax = append(syntax, f.Syntax)
	}
	if !p.Own {
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			file, err := parser.ParseFile(c.graph.Fset, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				return nil, c.graph.explainFailure(ctx, p, err)
			}
			limitGoVersion(file)
			syntax = append(syntax, file)
		}
	}
	typed := &Typed{Package: p, Graph: c.graph, checker: c, Config: types.Config{
		Importer: c, FakeImportC: true, IgnoreFuncBodies: !isTarget, Sizes: types.SizesFor("gc", c.graph.Tool.Env["GOARCH"]),
	}}
	if isTarget {
		typed.Info = NewInfo()
	}
	var problems []error
	config := typed.Config
	config.Error = func(err error) { problems = append(problems, err) }
	typed.Types, _ = config.Check(p.ImportPath, c.graph.Fset, syntax, typed.Info)
	// Without the C half, a cgo package has errors that the compiler will not see.
	if len(problems) > 0 && len(p.CgoFiles) == 0 {
		return nil, c.graph.explainFailure(ctx, p, errors.Join(problems[:min(len(problems), 10)]...))
	}
	return typed, nil
}

func (c *checker) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	if check := c.getCheck(importPath); check != nil {
		typed, err := check()
		if err != nil {
			return nil, err
		}
		return typed.Types, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.imported[importPath]; p != nil && p.Complete() {
		return p, nil
	}
	file, err := os.Open(c.exports[importPath])
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := gcexportdata.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, c.graph.Fset, c.imported, importPath)
}
