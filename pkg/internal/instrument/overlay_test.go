package instrument_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/instrument"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// A fixture is a type-checked package with its mutants and their program.
type fixture struct {
	*instrument.Program
	pkg     *load.Typed
	mutants []*mutant.Mutant
}

func keepPath(path string) string { return path }

func newFixture(t *testing.T, archive string) fixture {
	t.Helper()
	pkg := loadtest.CheckArchive(t, archive)
	mutants := operator.Find(pkg, pkg.Files, operator.Options{Suites: pkg.Graph.Own})
	program, err := instrument.New(pkg.Graph, mutants, keepPath)
	expect.NoError(t, err)
	return fixture{program, pkg, mutants}
}

// getText returns the instrumented text of a file, or "" if the overlay does not hold it.
func (f fixture) getText(name string) string {
	return string(f.GetOverlay(f.pkg.Graph.Own, true)[filepath.Join(os.TempDir(), name)])
}

func TestOnlyAnOldLanguageVersionIsRaisedForSwitches(t *testing.T) {
	const body = "package m\nfunc f(a int) { a++ }\n"
	for _, test := range []struct{ moduleVersion, header, expectedStart string }{
		{"1.21", "", "package m"},
		{"1.24", "", "package m"},
		{"1.20", "//go:build go1.22\n\n", "//go:build go1.22\n\npackage m"},
		{"1.20", "//go:build !js\n// +build !js\n\n// A comment.\n", "//go:build go1.21\n\n//line :1:1\n\n\n\n// A comment.\npackage m"},
	} {
		f := newFixture(t, "-- m.go --\n"+test.header+body+"// +build is no constraint here\n")
		f.pkg.Module.GoVersion = test.moduleVersion
		start, rest, _ := strings.Cut(f.getText("m.go"), ";")
		expect.Equal(t, start, test.expectedStart)
		expect.Contains(t, rest, "// +build is no constraint here")
	}
}

func TestSwitchedCopyCountsLoopsAndHasItsOwnLabels(t *testing.T) {
	text := newFixture(t, "-- m.go --\npackage m\nfunc external()\nfunc f(a int) { _: a++; outer: for { continue outer } }\n").getText("m.go")
	expect.Contains(t, text, " outer: for {_thresh.Note(", " _: a++; _threshouter: for {_thresh.Note(", "continue _threshouter")
}

func TestOnlyARedeclaredParameterGoesThroughATemporary(t *testing.T) {
	for body, expected := range map[string]bool{
		"a++; a, b := 2, 3; print(b)":       true,
		"goto l; l: a, b := 2, 3; print(b)": true,
		"a, _ = 2, 3; b := 2; print(b)":     false,
	} {
		text := newFixture(t, "-- m.go --\npackage m\nfunc f(a int) { "+body+" }\n").getText("m.go")
		expect.Equal(t, strings.Contains(text, "; a = _threshAt"), expected)
	}
}

func TestSwitchAddsAFunctionLiteralOnlyAfterTheLastOne(t *testing.T) {
	for declaration, expected := range map[string]bool{
		"func f(xs []int, a int) { xs[a] = a }":                true,
		"func f(xs []int, a int) { _ = func() {}; xs[a] = a }": true,
		"func f(xs []int, a int) { xs[a] = a; _ = func() {} }": false,
		"var a, b bool\nvar _ = a && b":                        false,
	} {
		text := newFixture(t, "-- m.go --\npackage m\n"+declaration+"\n").getText("m.go")
		expect.Equal(t, strings.Contains(text, "func() _thresh.Bool"), expected)
	}
}

func TestEachKindOfTestFunctionHasItsOpening(t *testing.T) {
	for declaration, expected := range map[string]string{
		"import \"testing\"\nfunc TestA(t *testing.T) {}":        "Begin EnterTest",
		"import . \"testing\"\nfunc TestA(t *T) {}":              "Begin EnterTest",
		"import \"testing\"\nfunc FuzzA(f *testing.F) {}":        "Begin",
		"func Example() {\n// Output:\n}":                        "Example",
		"import \"testing\"\nfunc helper(t *testing.T) {}":       "EnterTest",
		"import std \"testing\"\nfunc helper(t *std.T) {}":       "EnterTest",
		"import testing \"other\"\nfunc helper(t *testing.T) {}": "",
		"import \"testing\"\nfunc helper(t *testing.T) int {}":   "",
		"func (s S) TestA() {}":                                  "EnterMethod",
	} {
		text := newFixture(t, "-- m.go --\npackage m\n-- m_test.go --\npackage m\n"+declaration+"\n").getText("m_test.go")
		var calls []string
		for _, name := range []string{"Begin", "Example", "EnterTest", "EnterMethod"} {
			if strings.Contains(text, "_thresh."+name+"(") {
				calls = append(calls, name)
			}
		}
		if actual := strings.Join(calls, " "); actual != expected {
			t.Errorf("%s: calls %q, expected %q", declaration, actual, expected)
		}
	}
}

const variablesInBothPackages = "-- m.go --\npackage m\nvar v, _ int\nfunc f() {}\n-- m_test.go --\npackage m_test\nvar external int\n"

func TestNamedVariablesAreRegisteredForScripts(t *testing.T) {
	f := newFixture(t, variablesInBothPackages)
	expect.Contains(t, f.getText("zzz_thresh.go"), `RegisterVariable("v", &v)`)
	expect.NotContains(t, f.getText("zzz_thresh.go"), "&_")
	expect.Contains(t, f.getText("zzz_thresh_external_test.go"), "package m_test", "&external")
}

func TestOverlayLeavesWhatTestsEmbedUnchanged(t *testing.T) {
	f := newFixture(t, variablesInBothPackages)
	f.pkg.Files[0].IsData, f.pkg.Files[0].IsDataByPattern = true, true
	expect.Equal(t, f.getText("m.go"), "")
	expect.Equal(t, f.getText("zzz_thresh.go"), "")
}

func TestMutantsOfOneOperatorShareASwitchAndHaveDistinctKeys(t *testing.T) {
	f := newFixture(t, "-- m.go --\npackage m\nvar a, b bool\nvar x, y int\nvar _, _ = a && b, x < y\n")
	isTaken := map[uint32]bool{0: true}
	for _, m := range f.mutants {
		key := f.GetKey(m)
		expect.Equal(t, isTaken[key], false)
		isTaken[key] = true
		expect.Contains(t, f.getText("m.go"), fmt.Sprintf("(%d, ", key-uint32(m.Switches[0].Slot)))
	}
	expect.Equal(t, len(f.mutants), 5)
	expect.Equal(t, strings.Count(f.getText("m.go"), "_thresh.Left("), 1)

	negation := f.mutants[4]
	alone, err := instrument.New(f.pkg.Graph, []*mutant.Mutant{negation}, keepPath)
	expect.NoError(t, err)
	expect.Equal(t, alone.GetKey(negation)%(1<<probe.SlotBits), 1+probe.Negation)
}

func TestMutantThatCannotBeSwitchedHasNoKey(t *testing.T) {
	for _, source := range []string{"const k = 2\nvar _ [k]int", "func g(h func(func(), complex128), z complex128) { h(func() {}, -z) }"} {
		f := newFixture(t, "-- m.go --\npackage m\n"+source+"\n")
		expect.Equal(t, f.GetKey(f.mutants[len(f.mutants)-1]), 0)
	}
}

func TestPackagesGetDistinctNumbersOrAnErrorPastTheLimit(t *testing.T) {
	const packageCount = 1000 // Enough for hash collisions.
	graph := &load.Graph{}
	for i := range packageCount {
		graph.Own = append(graph.Own, &load.Package{Package: &gotool.Package{ImportPath: fmt.Sprint("p", i)}})
	}
	program, err := instrument.New(graph, nil, keepPath)
	expect.NoError(t, err)
	numbers := map[uint32]bool{}
	for _, pkg := range graph.Own {
		number, _ := program.GetCells(pkg)
		numbers[number] = true
	}
	expect.Equal(t, len(numbers), packageCount)

	graph.Own = make([]*load.Package, probe.MaxPackages+1)
	_, err = instrument.New(graph, nil, keepPath)
	expect.ErrorContains(t, err, "run it in each module")
}
