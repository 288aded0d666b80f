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

func TestOnlyLibraryFunctionsAreSwappedForTheirCounterparts(t *testing.T) {
	checkSnippets(t, "library_call", asDeclaration, formatEdit, map[string]string{
		"func NAME(...) { use(errors.Is(err, err)) }":                             "errors.Is(err, err) -> (err == err)",
		"func NAME(...) { use(errors.Join(err, err)) }":                           "",
		"func Is(x, y error) bool { return Is(x, y) }":                            "",
		"func Min() {}; func Max() {}; func NAME() { Min() }":                     "",
		"func NAME(...) { use(slices.Min[[]int](xs)) }":                           "",
		"func NAME(...) { max := 0; use(max, min(a, b)) }":                        "",
		"func NAME(...) { use(strings.HasSuffix(s, s), strings.Contains(s, s)) }": "HasSuffix -> HasPrefix",
	})
}

func TestOnlyDistinctArgumentsAndNonzeroFieldsAreEdited(t *testing.T) {
	checkSnippets(t, "argument_swap field_removal", "func NAME(...) { type T struct{ v, w any }; use(TEXT) }", formatEdit, map[string]string{
		"a, a":               "",
		"a, b":               "a, b -> b, a",
		"T{v: a}":            "v: a ->",
		"T{v: true , w: 1}":  "v: true , -> | w: 1 ->",
		`T{v: "x"}`:          `v: "x" ->`,
		`T{v: "", w: false}`: "",
		"T{v: nil, w: 0}":    "",
		"map[int]int{a: b}":  "",
	})
}

func TestOnlyTheFormatOfErrorfLosesItsWrapping(t *testing.T) {
	checkSnippets(t, "error_wrap", asDeclaration, formatEdit, map[string]string{
		`var _ = fmt.Errorf("%w%%w%w", nil, nil)`:              `"%w%%w%w" -> "%v%%w%w" | "%w%%w%w" -> "%w%%w%v"`,
		`var _ = fmt.Errorf("%s%", "%w")`:                      "",
		`var _ = fmt.Sprintf("%w")`:                            "",
		`func Errorf(string) {}; func NAME() { Errorf("%w") }`: "",
	})
}

func TestLiteralKeepsItsNotation(t *testing.T) {
	checkSnippets(t, "number_literal boolean_literal", asStatements, formatEdit, map[string]string{
		"use(07)":                       "07 -> 010",
		"use(false)":                    "false -> true",
		"const true = 0 > 9; _ = ok":    "",
		"true := ok; use(true, nil)":    "",
		"const false = 'x'; use(false)": "",
	})
}

func TestResultThatIsZeroAlreadyGetsNoMutant(t *testing.T) {
	checkSnippets(t, "return_nil return_zero return_bool", "func NAME(...) TEXT", formatEdit, map[string]string{
		"int { return 0 }":                            "",
		"int { return (1) }":                          "",
		"int { return -1 }":                           "",
		"int { return ^1 }":                           "^1 -> 0",
		"int { return 3 - 2 }":                        "3 - 2 -> 0",
		`rune { return '\x01' }`:                      `'\x01' -> 0`,
		"string { return `` }":                        "",
		`string { const k = ""; return k }`:           "",
		`string { return "x" }`:                       `"x" -> ""`,
		"box { return (box{}) }":                      "",
		"box { return box{a} }":                       "box{a} -> box{}",
		"*box { return (nil) }":                       "",
		"bool { return true }":                        "",
		"(int, error) { return read() }":              "",
		"unsafe.Pointer { return unsafe.Pointer(p) }": "unsafe.Pointer(p) -> nil",
		`{ use(func() string { return s }) }`:         `s -> ""`,
	})
}

func TestRemovedBodyReturnsAZeroValueOfEachKind(t *testing.T) {
	checkSnippets(t, "body_removal", "func NAME() TEXT { panic(0) }", formatEdit, map[string]string{
		"(*box, bool, []int)": "panic(0) -> return nil, false, nil",
	})
}

func TestCaseIsEmptiedOnlyIfThatChangesMoreThanLogging(t *testing.T) {
	checkSnippets(t, "branch_removal", "func NAME(...) { l: for { switch { case ok: TEXT }; continue l } }", getDescription, map[string]string{
		"break":              "",
		"audit(a); audit(b)": "",
		"break l":            "the case is emptied",
		"continue":           "the case is emptied",
		"a++; break":         "the case is emptied",
	})
}

func TestRemovalMentionsEachVariableThatWouldBeUnusedOnce(t *testing.T) {
	checkSnippets(t, "statement_removal", asStatements, formatEdit, map[string]string{
		"c := 0; use(c, c)":             "use(c, c) -> _ = c",
		"c := 0; use(c); _ = c":         "use(c) ->",
		"c := 0; use(c); d := c; _ = d": "use(c) ->",
		"use(func() { c := 0; _ = c })": "use(func() { c := 0; _ = c }) ->",
		"c := 0; use(c); c += 1":        "use(c) -> | c += 1 ->",
	})
}

func TestNoiseGetsNoMutants(t *testing.T) {
	buildTable := func(count int, last string) string {
		return "var _ = []any{" + strings.Repeat("'x', ", count) + last + "}"
	}
	checkSnippets(t, "arithmetic", asDeclaration, getDescription, map[string]string{
		"func _(a int) { use(a + a) }":                        "",
		"const NAME = iota + 2":                               "",
		"const NAME = len(\"x\") + 2":                         "+ becomes -",
		"var _ = audit(audited + 2)":                          "",
		"func NAME(...) { use(slices.Grow(xs, a+b)) }":        "",
		"func NAME(...) { use(err.Error()[a+b:]) }":           "+ becomes -",
		"func NAME(...) { if a+b > 0 { log.Print() } }":       "",
		"func NAME(...) { if a+b > 0 { log.Panic() } }":       "+ becomes -",
		"func NAME(...) { e.(interface{ M(int) }).M(a + b) }": "+ becomes -",
		buildTable(15, "audited + 2"):                         "+ becomes -",
		buildTable(16, "audited + 2"):                         "",
		buildTable(15, `"x", audited + 2`):                    "+ becomes -",
		buildTable(17, "use(audited + 2)"):                    "+ becomes -",
	})
}

func TestOnlyCodeThatForwardsAnErrorIsAnErrorGuard(t *testing.T) {
	formatGuard := func(m *mutant.Mutant) string { return fmt.Sprint(m.ErrorGuard) }
	checkSnippets(t, "negation arithmetic branch_removal", "func NAME(...) (result any, failure error) { TEXT; return }", formatGuard, map[string]string{
		"if err != nil { return a + b, err }":                          "true | true",
		"if failure != nil { return }":                                 "true",
		"if err != nil { return }":                                     "false",
		"if e.(error) != nil { return }":                               "false",
		"if err != nil {}":                                             "false",
		"if err == nil { return nil, err }":                            "false",
		"if err != failure { return nil, err }":                        "false",
		"if result != nil { return }":                                  "false",
		"if a = a + b; err != nil { return nil, err }":                 "false | true",
		"if err != nil { return nil, err } else { return a + b, nil }": "true | false | false",
	})
}

func TestOnlyTheDocumentedOperatorsAreOptIn(t *testing.T) {
	expect.Elements(t, listOptInNames(), "string_literal", "error_wrap", "body_removal", "library_call", "argument_swap", "field_removal")
}

func TestEditKeepsLineNumbersOnRequest(t *testing.T) {
	pkg := loadtest.CheckArchive(t, "-- m.go --\npackage m\nfunc f() {\nprint(\n)\nprint()\n}\n")
	mutants, _ := find(pkg, pkg.Files, operator.Options{KeepLines: true})
	expect.Elements(t, []string{mutants[0].Replacement, mutants[1].Replacement}, " /*line :4:2*/", "")
}

func TestMutantThatTouchesAnEmbeddedFileIsRebuilt(t *testing.T) {
	for embeddedIndex, expected := range [][]string{{"rebuild", "rebuild", "Changes"}, {"rebuild", "Changes", "rebuild"}} {
		pkg := loadtest.CheckArchive(t, "-- a.go --\npackage m\nconst k = 2\nfunc f() { print() }\n-- b.go --\npackage m\nfunc g() { print(k) }\n")
		pkg.Files[embeddedIndex].IsData = true
		mutants, _ := find(pkg, pkg.Files, operator.Options{})
		var actual []string
		for _, m := range mutants {
			actual = append(actual, formatSwitches(m))
			expect.Equal(t, m.InFunction, !m.Rebuild)
		}
		expect.Elements(t, actual, expected...)
	}
}
