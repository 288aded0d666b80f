package load_test

import (
	"fmt"
	"go/ast"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

const packageWithDependents = `
-- a/a.go --
package a

const K = 1
-- a/a_test.go --
package a

const Exposed = K
-- a/external_test.go --
package a_test

import (
	"example.com/m/a"
	"example.com/m/b"
	"example.com/m/unrelated"
)

const Sum = a.Exposed + b.Derived + unrelated.K
-- b/b.go --
package b

import "example.com/m/a"

const Derived = a.K * 10
-- replacement/a.go --
package a

const K = 2
-- unrelated/unrelated.go --
package unrelated

const K = 100
`

func TestDependentUnitsAreTheTestsAndImportersThatSuitesLink(t *testing.T) {
	graph := loadtest.BuildGraph(t, t.TempDir(), packageWithDependents)
	a, unrelated := graph.Own[0], graph.Own[3]
	units, isComplete := graph.ListDependentUnits(a, []*load.Package{unrelated, a})
	var actual []string
	for _, unit := range units {
		actual = append(actual, fmt.Sprint(unit.Package.Rel, " ", len(unit.Files), " ", unit.IsExternal))
	}
	expect.Elements(t, actual, "a 2 false", "a 1 true", "b 1 false")
	expect.Equal(t, isComplete, true)

	for importPath, expected := range map[string]bool{"fmt": true, a.ImportPath: false} {
		unrelated.Own, unrelated.Package = false, &gotool.Package{ImportPath: unrelated.ImportPath, Imports: []string{importPath}}
		_, isComplete = graph.ListDependentUnits(a, []*load.Package{a})
		expect.Equal(t, isComplete, expected)
	}
}

func TestVariantReachesAnExternalTestThroughEveryImport(t *testing.T) {
	pkg := loadtest.CheckArchive(t, packageWithDependents)
	externalTests := load.Unit{Package: pkg.Package, Files: pkg.Tests[1:], IsExternal: true}
	checkWith := func(replacement *load.File) (*load.Typed, error) {
		return pkg.NewVariant(func(file *load.File) *ast.File {
			if file == pkg.Files[0] {
				return replacement.Syntax
			}
			return file.Syntax
		}).CheckUnit(externalTests)
	}
	typed, err := checkWith(pkg.Graph.Own[2].Files[0])
	expect.NoError(t, err)
	expect.Equal(t, typed.Types.Path(), "example.com/m/a_test")
	sum := pkg.Tests[1].Syntax.Decls[1].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0]
	expect.Equal(t, typed.Info.Types[sum].Value.String(), "122")

	_, err = checkWith(pkg.Tests[0])
	expect.ErrorContains(t, err, "could not import example.com/m/a")
}

func TestFileSpellsOnlyWholeIdentifiers(t *testing.T) {
	file := &load.File{Source: []byte("package m // comment\nvar limit = \"text\"")}
	for name, expected := range map[string]bool{"limit": true, "lim": false, "comment": false, `"text"`: false, "absent": false} {
		expect.Equal(t, file.Spells(name), expected)
	}
}

func TestCgoPackageIsCheckedDespiteErrorsFromItsCHalf(t *testing.T) {
	graph := loadtest.BuildGraph(t, t.TempDir(), "-- m.go --\npackage m\nimport \"C\"\nimport \"unsafe\"\nvar _ unsafe.Pointer = undeclared\n")
	graph.Own[0].CgoFiles = []string{"m.go"}
	expect.Equal(t, loadtest.Typed(t, graph).Types.Name(), "m")
}
