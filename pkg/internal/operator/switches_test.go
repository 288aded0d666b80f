package operator_test

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

func TestSwitchNamesATypeOnlyWhereTheNameIsVisible(t *testing.T) {
	checkSnippets(t, "logical negation arithmetic", asStatements, formatSwitches, map[string]string{
		"use(!fl)":                           "Inverts[flag]",
		"flag := 0; use(flag, !fl)":          "MayChange",
		"use(p.n == a, use())":               "inline",
		"u = 1<<a + 2":                       "Add[uint]",
		"u = 1>>a + 2":                       "Add[uint]",
		"u = 1<<a + min(2, 3)":               "Add[uint]",
		"u = 1<<a + min(2, u)":               "Add",
		"a = 1<<a + len(\"x\")":              "Add",
		"uint := 0; use(uint); u = 1<<a + 2": "MayChange",
	})
}

func TestStatementIsSwitchedOnlyWhereAnIfCanReplaceIt(t *testing.T) {
	buildCall := func(byteCount int) string { return "use(-z" + strings.Repeat(" ", byteCount-len("use(-z)")) + ")" }
	checkSnippets(t, "unary_minus increment", "func NAME(a int, z complex128, ch chan complex128) { TEXT }", formatSwitches, map[string]string{
		"for ; ; z = -z {}":               "MayChange",
		"for z = -z; ; {}":                "rebuild",
		"for z = -z; a > 0; {}":           "rebuild",
		"if z = -z; a > 0 {}":             "rebuild",
		"if a++; a > 0 {}":                "Changes",
		"for a++; ; {}":                   "rebuild",
		"var c = -z; use(c)":              "rebuild",
		"switch -z {}":                    "rebuild",
		"select { case ch <- -z: }":       "rebuild",
		"switch { case a > 0, -z == z: }": "MayChange",
		buildCall(4096):                   "MayChange",
		buildCall(4097):                   "rebuild",
	})
	checkSnippets(t, "statement_removal", "func NAME(z complex128) { TEXT }", formatSwitches, map[string]string{buildCall(4097): "Changes"})
}

func TestAssignedValueIsReadAgainOnlyWhereThatIsSafe(t *testing.T) {
	checkSnippets(t, "statement_removal", asStatements, formatSwitches, map[string]string{
		"ok = e == e":                          "WhenSafe",
		"ok = p == nil":                        "When",
		"ok = p.n > 0 && a > b":                "WhenSafe",
		"ok = err.Error == nil":                "MayChange",
		"ok = m[a] > 0 && a > b":               "MayChange",
		"s = string(rune(a))":                  "MayChange",
		"u = uint(uintptr(unsafe.Pointer(p)))": "MayChange",
	})
}

func TestResultIsObservedOnlyWhereNoOtherResultCanChangeIt(t *testing.T) {
	checkSnippets(t, "return_nil return_zero", "func NAME(p *struct{ xs []int; n int }, a int) TEXT", formatSwitches, map[string]string{
		"[]int { return p.xs }":                 "WhenSafe",
		"([]int, bool) { return p.xs, use() }":  "MayChange",
		"int { return -a }":                     "inline+Skips",
		"int { return p.n + <-make(chan int) }": "inline+Skips",
	})
}

const typesOfOtherPackages = `
-- a/a.go --
package a

import (
	"example.com/m/b"
	"example.com/m/internal/direct"
)

func f() {
	b.TakePublic(2)
	b.TakeUnexported(2)
	b.TakeInternal(2)
	direct.Take(2)
}
-- b/b.go --
package b

import (
	"example.com/m/b/internal/hidden"
	"example.com/m/c"
)

type unexported int

func TakePublic(c.Count)        {}
func TakeUnexported(unexported) {}
func TakeInternal(hidden.Count) {}
-- b/internal/hidden/hidden.go --
package hidden

type Count int
-- c/c.go --
package c

type Count int
-- internal/direct/direct.go --
package direct

type Count int

func Take(Count) {}
`

func listSwitches(t *testing.T, archive, operators string) (texts []string) {
	t.Helper()
	pkg := loadtest.CheckArchive(t, archive)
	mutants, _ := find(pkg, pkg.Files, selectOperators(operators))
	for _, m := range mutants {
		texts = append(texts, formatSwitches(m))
	}
	return texts
}

func TestSwitchNamesOnlyATypeThatThePackageMayImport(t *testing.T) {
	expect.Elements(t, listSwitches(t, typesOfOtherPackages, "number_literal"),
		"Pick[example.com/m/c/Count]", "MayChange", "MayChange", "Pick[example.com/m/internal/direct/Count]")
}

func TestConstantIsRebuiltUnlessEveryUseCanBeSwitched(t *testing.T) {
	for source, expected := range map[string]string{
		"const k = 2\nvar _ [k]int\nvar _ = k":                           "rebuild",
		"const k = 2\nvar _ = k * 1i":                                    "rebuild",
		"const (\nk = 2\nrepeated\n)\nfunc f() { print(repeated) }":      "Pick[int]",
		"func f() { const k = 2; const derived = k; print(derived, k) }": "Pick[int]+Pick[int]",
	} {
		expect.Equal(t, listSwitches(t, "-- m.go --\npackage m\n"+source+"\n", "number_literal")[0], expected)
	}
}

func TestConstantThatAssemblyOrCMayReadIsRebuilt(t *testing.T) {
	const archive = "-- a/a.go --\npackage a\nconst K = 2\n-- b/b.go --\npackage b\nimport \"example.com/m/a\"\nvar _ = a.K\n"
	for packageIndex := range 2 {
		for _, files := range []struct{ cgo, assembly []string }{{cgo: []string{"c.go"}}, {assembly: []string{"a.s"}}, {[]string{"c.go"}, []string{"a.s"}}} {
			pkg := loadtest.CheckArchive(t, archive)
			pkg.Graph.Own[packageIndex].CgoFiles, pkg.Graph.Own[packageIndex].SFiles = files.cgo, files.assembly
			mutants, _ := find(pkg, pkg.Files, operator.Options{})
			expect.Equal(t, formatSwitches(mutants[0]), "rebuild")
		}
	}
}

func TestExportedConstantIsRebuiltIfAnotherModuleMayUseIt(t *testing.T) {
	pkg := loadtest.CheckArchive(t, "-- a/a.go --\npackage a\nconst Exported = 2\nconst unexported = 2\nfunc f() { const Local = 2 }\n"+
		"-- a/a_test.go --\npackage a_test\nimport _ \"example.com/m/b\"\n-- b/b.go --\npackage b\nimport _ \"example.com/m/a\"\n")
	pkg.Graph.Own[1].Own, pkg.Graph.Own = false, pkg.Graph.Own[:1]
	mutants, _ := find(pkg, pkg.Files, operator.Options{})
	expect.Elements(t, []bool{mutants[0].Rebuild, mutants[1].Rebuild, mutants[2].Rebuild}, true, false, false)
}

func TestImporterThatCannotUseAConstantDoesNotForceARebuild(t *testing.T) {
	for source, expected := range map[string]bool{"var _ = a.K": true, "var _ = a.Other": false, "var _, derived = a.Other, 0": false} {
		pkg := loadtest.CheckArchive(t, "-- a/a.go --\npackage a\nconst (\nK = 2\nOther = 'x'\nderived = K\n)\n"+
			"-- b/b.go --\npackage b\nimport \"example.com/m/a\"\n"+source+"\n")
		pkg.Graph.Own[1].SFiles = []string{"b.s"}
		mutants, _ := find(pkg, pkg.Files, operator.Options{})
		expect.Equal(t, mutants[0].Rebuild, expected)
	}
}

func TestSwitchedConstantIsSpelledWithItsExactValue(t *testing.T) {
	pkg := loadtest.CheckArchive(t, "-- m.go --\npackage m\nconst off, ratio = false, 0.125\nvar _, _ = off, ratio\n")
	mutants, _ := find(pkg, pkg.Files, operator.Options{})
	expect.Elements(t, []string{mutants[0].Switches[0].Alt, mutants[1].Switches[0].Alt}, "0 == 0", "1.125e+00")
}
