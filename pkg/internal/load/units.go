package load

import (
	"errors"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// Unit is what the compiler takes at once: a package with or without its internal tests, or its external tests.
type Unit struct {
	Package    *Package
	Files      []*File
	IsExternal bool
}

// ListDependentUnits returns the units in the suites' test binaries that could use a name of pkg, less pkg without its tests.
// isComplete is false if a package from outside the project could too.
func (g *Graph) ListDependentUnits(pkg *Package, suites []*Package) (units []Unit, isComplete bool) {
	isListed, isComplete := map[*Package]bool{pkg: true}, true
	suites = slices.DeleteFunc(slices.Clone(suites), func(suite *Package) bool { return !suite.Links(pkg) })
	for _, suite := range suites {
		isListed[suite] = true
		units = append(units, Unit{Package: suite, Files: suite.listInternalFiles()}, Unit{suite, suite.Tests[len(suite.TestGoFiles):], true})
	}
	for _, suite := range suites {
		for _, linked := range suite.Linked {
			if isListed[linked] {
				continue
			}
			isListed[linked] = true
			if linked.Own && linked.Links(pkg) {
				units = append(units, Unit{Package: linked, Files: linked.Files})
			}
			isComplete = isComplete && (linked.Own || !slices.ContainsFunc(linked.Imports, g.isOwn))
		}
	}
	return units, isComplete
}

func (g *Graph) isOwn(importPath string) bool {
	return g.Packages[importPath] != nil && g.Packages[importPath].Own
}

func (p *Package) listInternalFiles() []*File {
	return slices.Concat(p.Files, p.Tests[:len(p.TestGoFiles)])
}

// A Variant type-checks units against a changed copy of one package. It is not safe for concurrent use.
type Variant struct {
	origin *Typed
	// base imports the packages that do not depend on changed.
	base      types.Importer
	changed   Unit
	getSyntax func(*File) *ast.File
	imported  map[string]*types.Package
}

// NewVariant returns a variant of the package in which getSyntax supplies every parsed file. Call it within Check.
func (t *Typed) NewVariant(getSyntax func(*File) *ast.File) *Variant {
	return &Variant{t, t.checker, Unit{Package: t.Package, Files: t.Files}, getSyntax, map[string]*types.Package{}}
}

// CheckChanged is CheckUnit for the changed package without its tests.
func (v *Variant) CheckChanged() (*Typed, error) {
	typed, err := v.check(v.changed, NewInfo())
	if err == nil { // Its importers need no second check of it.
		v.imported[v.changed.Package.ImportPath] = typed.Types
	}
	return typed, err
}

// CheckUnit returns the types of a unit, or an error if it does not compile. Unused imports are no error.
func (v *Variant) CheckUnit(unit Unit) (*Typed, error) {
	p := unit.Package
	importPaths := []string{p.ImportPath}
	if unit.IsExternal || len(unit.Files) > len(p.Files) {
		importPaths = slices.Concat(importPaths, p.TestImports, p.XTestImports)
	}
	if err := v.origin.checker.prepareImports(importPaths); err != nil {
		return nil, err
	}
	if unit.IsExternal { // It imports the package with its internal tests, as does all between the two.
		v = &Variant{v.origin, v, Unit{Package: p, Files: p.listInternalFiles()}, v.getSyntax, map[string]*types.Package{}}
	}
	return v.check(unit, NewInfo())
}

// check ignores function bodies if info is nil.
func (v *Variant) check(unit Unit, info *types.Info) (*Typed, error) {
	graph := v.origin.Graph
	if err := graph.Parse(unit.Files); err != nil {
		return nil, err
	}
	var syntax []*ast.File
	for _, file := range unit.Files {
		syntax = append(syntax, v.getSyntax(file))
	}
	typed := &Typed{Package: unit.Package, Graph: graph, Info: info, Config: v.origin.Config}
	var problems []error
	typed.Config.Importer, typed.Config.IgnoreFuncBodies = v, info == nil
	typed.Config.Error = func(err error) {
		if !isUnusedImport(err) {
			problems = append(problems, err)
		}
	}
	importPath := unit.Package.ImportPath
	if unit.IsExternal {
		importPath += "_test"
	}
	typed.Types, _ = typed.Config.Check(importPath, graph.Fset, syntax, info)
	return typed, errors.Join(problems...)
}

// isUnusedImport reports whether a type error is one that removing function bodies can cause.
func isUnusedImport(err error) bool { return strings.Contains(err.Error(), "and not used") }

// Import implements types.Importer.
func (v *Variant) Import(importPath string) (*types.Package, error) {
	graph, unit := v.origin.Graph, v.changed
	if imported := v.imported[importPath]; imported != nil {
		return imported, nil
	}
	if p := graph.Packages[importPath]; p != unit.Package {
		if !graph.isOwn(importPath) || !slices.Contains(graph.collectImported(p.Imports), unit.Package) {
			return v.base.Import(importPath)
		}
		unit = Unit{Package: p, Files: p.Files}
	}
	typed, err := v.check(unit, nil)
	if err != nil {
		return nil, err
	}
	v.imported[importPath] = typed.Types
	return typed.Types, nil
}
