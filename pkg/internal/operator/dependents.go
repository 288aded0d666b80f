package operator

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"sync"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// A dependentUnit is a test or an importer that could use a constant of the package.
type dependentUnit struct {
	load.Unit
	// checkOriginal type-checks the unmutated unit on its first call. It returns nil if that fails.
	checkOriginal func() *checkedUnit
}

type checkedUnit struct {
	*load.Typed
	innerNames map[string]bool
}

// dependentUnits holds what load.Graph.ListDependentUnits returns for the package.
type dependentUnits struct {
	units      []*dependentUnit
	isComplete bool
}

// listDependentUnits returns the package's dependents, with unmutated types that serve every mutant of the constants of specs.
func (c *cursor) listDependentUnits(specs []ast.Node) (dependents dependentUnits) {
	getUnmutated := sync.OnceValue(func() *load.Variant {
		names, _, _ := c.followConstants(specs, dependents.units)
		return c.pkg.NewVariant(func(file *load.File) *ast.File { return c.stubOtherBodies(file.Syntax, names) })
	})
	units, isComplete := c.pkg.Graph.ListDependentUnits(c.pkg.Package, c.options.Suites)
	dependents.isComplete = isComplete
	for _, unit := range units {
		dependents.units = append(dependents.units, &dependentUnit{unit, sync.OnceValue(func() *checkedUnit {
			typed, err := getUnmutated().CheckUnit(unit)
			if err != nil {
				return nil
			}
			return &checkedUnit{typed, collectInnerNames(typed.Types)}
		})})
	}
	return dependents
}

// findDependentUnits returns the names that depend on the constants at the cursor, and the tests and importers that
// spell one. areKnown is false if code that cannot be read may spell one too.
func (c *cursor) findDependentUnits(dependents dependentUnits) (names map[string]bool, units []*dependentUnit, areKnown bool) {
	if !isConstDecl(c.stack[0]) {
		return c.findDependentNames(c.stack, c.pkg.Files), nil, true
	}
	names, units, areParsed := c.followConstants(c.stack, dependents.units)
	return names, units, areParsed && (dependents.isComplete || !slices.ContainsFunc(slices.Collect(maps.Keys(names)), token.IsExported))
}

// followConstants returns the names that depend on the constants of specs, and the candidates that spell one.
func (c *cursor) followConstants(specs []ast.Node, candidates []*dependentUnit) (names map[string]bool, units []*dependentUnit, areParsed bool) {
	for files := c.pkg.Files; ; {
		names = c.findDependentNames(specs, files)
		index := slices.IndexFunc(candidates, func(unit *dependentUnit) bool { return !slices.Contains(units, unit) && c.spellsAny(unit.Unit, names) })
		if index < 0 {
			return names, units, true
		}
		if c.pkg.Graph.Parse(candidates[index].Files) != nil {
			return names, nil, false
		}
		units, files = append(units, candidates[index]), slices.Concat(files, candidates[index].Files)
	}
}

// spellsAny reports whether a unit has, outside the cursor's package, one of the names that it can see.
func (c *cursor) spellsAny(unit load.Unit, names map[string]bool) bool {
	isInternal := unit.Package == c.pkg.Package && !unit.IsExternal
	for name := range names {
		spellsName := func(file *load.File) bool { return (!isInternal || file.IsTest()) && file.Spells(name) }
		if (isInternal || token.IsExported(name)) && slices.ContainsFunc(unit.Files, spellsName) {
			return true
		}
	}
	return false
}

// findDependentNames returns the names of the constants that specs declare and of those made from them, by spelling alone.
func (c *cursor) findDependentNames(specs []ast.Node, files []*load.File) map[string]bool {
	names := map[string]bool{}
	groups := listConstDecls(files)
	if at := slices.IndexFunc(c.stack, isConstDecl); at > 0 {
		groups = append(groups, c.stack[at].(*ast.GenDecl))
	}
	for known := -1; known != len(names); {
		known = len(names)
		for _, group := range groups {
			changed := false
			for _, spec := range group.Specs {
				spec := spec.(*ast.ValueSpec)
				// A spec without values repeats the one before it.
				changed = changed && len(spec.Values) == 0 || slices.Contains(specs, ast.Node(spec)) || mentions(spec, names)
				for _, name := range spec.Names {
					if changed {
						names[name.Name] = true
					}
				}
			}
		}
	}
	return names
}

func listConstDecls(files []*load.File) (groups []*ast.GenDecl) {
	for _, file := range files {
		for _, decl := range file.Syntax.Decls {
			if isConstDecl(decl) {
				groups = append(groups, decl.(*ast.GenDecl))
			}
		}
	}
	return groups
}
