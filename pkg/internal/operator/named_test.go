package operator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

const constantsWithDependents = `
-- a/a.go --
package a

type Level int

const (
	hidden         = 2
	Chained        = 10
	Typed    Level = 20
	Length         = 30
	Largest        = 255
	Unlinked       = 40
	Local          = 50
)

func Get() int { return hidden }
-- a/a_test.go --
package a

const Exposed = hidden * 2
-- a/external_test.go --
package a_test

import (
	"example.com/m/a"
	"example.com/m/b"
)

var exposed, level a.Level = a.Exposed, b.Raise(a.Typed)
-- b/b.go --
package b

import "example.com/m/a"

const Derived = a.Chained + 1

var row [a.Length]int

var octet byte = a.Largest

func Raise(level a.Level) a.Level { return level }

func hidden() int { return 0 }
-- c/c_test.go --
package c

import "example.com/m/b"

func scale(x float64) float64 { return x * b.Derived }

func get() int {
	const Local = 1
	return Local
}
-- d/d.go --
package d

import "example.com/m/a"

var row [a.Unlinked]int
`

func TestConstantIsSwitchedInTheTestsAndImportersThatSuitesLink(t *testing.T) {
	pkg := loadtest.CheckArchive(t, constantsWithDependents)
	var actual []string
	for _, m := range operator.Find(pkg, pkg.Files, operator.Options{Suites: pkg.Graph.Own[:3], Disable: []string{"return_zero"}}) {
		uses := []string{m.Subject}
		for _, s := range m.Switches {
			uses = append(uses, fmt.Sprintf("%s %s=%s %s", s.File.Rel, s.File.Source[s.Start:s.End], s.Alt, s.Type.Name))
		}
		if m.Rebuild {
			uses = []string{m.Subject, "rebuild"}
		}
		actual = append(actual, strings.Join(uses, "; "))
	}
	expect.Elements(t, actual,
		"hidden; a/external_test.go a.Exposed=6 Level; a/a.go hidden=3 int",
		"Chained; c/c_test.go b.Derived=1.2e+01 float64",
		"Typed; a/external_test.go a.Typed=21 ",
		"Length; rebuild",
		"Largest; rebuild",
		"Unlinked",
		"Local",
	)
}

func TestEachConstantIsSwitchedInTheTestFunctionsThatUseIt(t *testing.T) {
	pkg := loadtest.CheckArchive(t, `
-- a.go --
package a

const first = 1

const second = 20
-- a_test.go --
package a

const derived = second + 1

func useFirst() int { return first }

func useDerived() int { return derived }
`)
	for refused, expected := range map[string][]string{"": {"first=0", "derived=22"}, "first": {"derived=22"}, "second": {"first=0"}} {
		var actual []string
		for _, m := range operator.Find(pkg, pkg.Files, operator.Options{Suites: pkg.Graph.Own, Keep: func(m *mutant.Mutant) bool { return m.Subject != refused }}) {
			expect.Equal(t, m.Rebuild, false)
			for _, s := range m.Switches {
				actual = append(actual, fmt.Sprintf("%s=%s", s.File.Source[s.Start:s.End], s.Alt))
			}
		}
		expect.Elements(t, actual, expected...)
	}
}

// Allocations stand for type checks, since they do not depend on the load of the machine.
func TestUnmutatedTestsAreCheckedOnceForAllConstants(t *testing.T) {
	var declarations strings.Builder
	for i := range 500 {
		fmt.Fprintf(&declarations, "type T%d struct{ a, b, c int }\n", i)
	}
	pkg := loadtest.CheckArchive(t, "-- a.go --\npackage a\n\nconst x = 5\n\nconst y = 6\n-- a_test.go --\npackage a\n\nvar _ = x + y\n"+declarations.String())
	countAllocations := func(refused string) float64 {
		options := operator.Options{Suites: pkg.Graph.Own, Keep: func(m *mutant.Mutant) bool { return m.Subject != refused }}
		return testing.AllocsPerRun(1, func() { operator.Find(pkg, pkg.Files, options) })
	}
	// One mutant needs 2 checks of the test file, and two mutants need 3.
	if ratio := countAllocations("") / countAllocations("y"); ratio > 1.75 {
		t.Errorf("2 mutants take %.2f times the allocations of 1, expected about 1.5", ratio)
	}
}
