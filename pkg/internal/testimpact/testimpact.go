// Package testimpact finds the tests of a base version that a change may have weakened: those that it edits or
// deletes, and those that use a helper or a data file that it edits or deletes. It over-approximates, by name.
package testimpact

import (
	"maps"
	"path"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/load"
)

// Change describes the two versions of a project. Its paths are relative to the project's root.
type Change struct {
	Base, Head *load.Graph
	// GoPaths are the added, edited and deleted Go files, and DataPaths the edited and deleted files of any kind.
	GoPaths, DataPaths []string
	Renames            []codediff.Rename
	// IsMutable reports whether a file of the base version is in scope for mutation.
	IsMutable func(path string) bool
}

// Impact is the effect of a Change on the tests.
type Impact struct {
	// TouchesTests is set if the change adds, edits or deletes any test, test helper or test data.
	TouchesTests bool
	// Suites are sorted by directory.
	Suites []Suite
}

// Suite holds the affected tests of one base package.
type Suite struct {
	Package *load.Package
	// Tests holds the sorted names of the affected top-level tests, and AllTests those of all the package's.
	Tests, AllTests []string
}

// Analyze returns the impact of c.
func Analyze(c Change) Impact {
	a := &analysis{Change: c, affected: map[*load.Package]map[*declaration]bool{}}
	a.findHelperPackages()
	impact := Impact{TouchesTests: slices.ContainsFunc(c.GoPaths, isTestFile)}
	for _, pkg := range c.Base.Own {
		if len(pkg.Tests) == 0 {
			continue
		}
		affected := a.findAffected(pkg)
		if suite, isAffected := buildSuite(pkg, affected); isAffected {
			impact.TouchesTests, impact.Suites = true, append(impact.Suites, suite)
		}
	}
	return impact
}

func buildSuite(pkg *load.Package, affected map[*declaration]bool) (suite Suite, isAffected bool) {
	if len(affected) == 0 {
		return Suite{}, false
	}
	declarations := slices.Collect(maps.Keys(affected))
	suite = Suite{pkg, testCode(declarations).listTestNames(), parseTestCode(pkg.Tests).listTestNames()}
	if slices.ContainsFunc(declarations, (*declaration).affectsAllTests) {
		suite.Tests = suite.AllTests
	}
	return suite, len(suite.Tests) > 0
}

type analysis struct {
	Change
	isHelper map[*load.Package]bool
	affected map[*load.Package]map[*declaration]bool
}

// findAffected returns the affected declarations in the test code of a base package.
func (a *analysis) findAffected(pkg *load.Package) map[*declaration]bool {
	if affected, isKnown := a.affected[pkg]; isKnown {
		return affected
	}
	affected := map[*declaration]bool{}
	a.affected[pkg] = affected
	names := map[string]bool{}
	for _, importPath := range slices.Concat(pkg.Imports, pkg.TestImports, pkg.XTestImports) {
		if imported := a.Base.Packages[importPath]; imported != nil && imported.Own && imported != pkg {
			for d := range a.findAffected(imported) {
				if !d.file.IsTest() {
					d.addNames(names)
					if d.affectsAllTests() {
						affected[d] = true
					}
				}
			}
		}
	}
	isEdited := slices.ContainsFunc(a.GoPaths, func(changed string) bool { return path.Dir(changed) == pkg.Rel })
	if !isEdited && len(names) == 0 && len(a.DataPaths) == 0 {
		return affected
	}
	code := parseTestCode(a.listTestFiles(pkg, pkg))
	if isEdited {
		for _, d := range findEdited(code, parseTestCode(a.listTestFiles(a.findHeadPackage(pkg), pkg)), a.Renames) {
			affected[d] = true
			d.addAssignedVariables(code, names)
		}
	}
	for _, d := range findDataReaders(pkg, code, a.DataPaths) {
		affected[d] = true
	}
	code.propagate(affected, names)
	return affected
}

func (a *analysis) findHeadPackage(base *load.Package) *load.Package {
	if i := slices.IndexFunc(a.Head.Own, func(pkg *load.Package) bool { return pkg.Rel == base.Rel }); i >= 0 {
		return a.Head.Own[i]
	}
	return nil
}
