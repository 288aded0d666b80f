package operator_test

import (
	"slices"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// checkAgainstTypeChecker checks that each edit of each source is listed exactly if the edited package type-checks.
func checkAgainstTypeChecker(t *testing.T, operators string, sources ...string) {
	t.Helper()
	for _, source := range sources {
		pkg := loadtest.CheckArchive(t, "-- m.go --\npackage m\n"+source+"\n")
		var candidates []*mutant.Mutant
		options := selectOperators(operators)
		options.Keep = func(m *mutant.Mutant) bool {
			candidates = append(candidates, m)
			return true
		}
		listed, _ := find(pkg, pkg.Files, options)
		if len(candidates) == 0 {
			t.Errorf("%s: no edit by %s", source, operators)
		}
		for _, m := range candidates {
			if err, isListed := check(pkg, m), slices.Contains(listed, m); isListed != (err == nil) {
				t.Errorf("%s: %s: listed = %t, type error = %v", source, formatEdit(m), isListed, err)
			}
		}
	}
}

func TestFinalPanicIsRemovedOnlyAfterATerminatingStatement(t *testing.T) {
	var sources []string
	for _, statement := range []string{
		"<-ch", "l: goto l", "{ return 0 }", "{}", "{ return 0;; }", "l: for { continue l }", "l: for { break l }", "for ok {}", "for { break }",
		"for { break; continue }", "for { break; for {} }", "for { for { break } }", "for { l: for { break l } }", "for { _ = func() { for { break } } }",
		"if ok { return 0 } else { return 1 }", "if ok { return 0 } else {}", "if ok {} else { return 0 }",
		"switch { default: return 0 }", "switch { default: }", "switch { case ok: return 0 }", "switch { default: if ok { break }; return 0 }",
		"switch e.(type) { default: return 0 }", "switch e.(type) { default: }", "switch e.(type) { case int: return 0 }",
		"select { case <-ch: return 0 }", "select { case <-ch: }", "l: select { default: for { break l } }",
	} {
		sources = append(sources, "func f(ok bool, e any, ch chan int) int { "+statement+"; panic(0) }")
	}
	checkAgainstTypeChecker(t, "statement_removal", sources...)
}

func TestRemovalKeepsFunctionLiteralsAndLabelsValid(t *testing.T) {
	checkAgainstTypeChecker(t, "statement_removal branch_removal",
		"var _ = func() int { panic(0) }",
		"var _ = func() { panic(0) }",
		"func f() { _ = func() int { panic(0) } }",
		"func f() int { panic(0);; }",
		"func f() int { c := 0; return 0; panic(c) }",
		"func f(a int) { switch a { case 0: goto l; l: a++\ncase 1: } }",
		"func f(a int) { switch a { case 0: c := 0; goto l; l: print(c)\ncase 1: } }",
		"func f(a int) { switch a { case 0: goto k; goto l; k: l: a++\ncase 1: } }",
		"func f(a int) { { goto l; l: a++}; a++ }",
	)
}

func TestBranchIsSwappedOnlyWhereBothKindsAreValid(t *testing.T) {
	checkAgainstTypeChecker(t, "loop_control",
		"func f(xs []int) { for range xs { break } }",
		"func f() { k: switch { default: l: for { break k; continue l } } }",
		"func f() int { k: for { l: for { continue k; continue l } } }",
	)
}

func TestRemovalKeepsVariablesInUse(t *testing.T) {
	checkAgainstTypeChecker(t, "statement_removal assignment",
		"func f() { c := 0; c = 1; print(c) }",
		"func f() { c := 0; (c) = 1; print(c) }",
		"func f() { c := 0; c, d := 1, 2; print(c); print(d) }",
		"func f(xs []int) { c := 0; for c = range xs {}; print(c) }",
		"func f() { c := 0; c += 1 }",
		"func f() { c := []int{0}; c[0] += 1 }",
	)
}

func TestConstantIsMutatedOnlyToAValueThatItsContextAccepts(t *testing.T) {
	checkAgainstTypeChecker(t, "number_literal unary_minus arithmetic",
		"func f(u uint) { u = 1 - 1; u = 2 - 2 }",
		"func f(a int) { a = 4.0 / 2; a = 2 * 9223372036854775807 / 2 }",
		"func f(xs []int, ys [2]int) { _, _, _ = xs[2:2], ys[2:], ys[:2] }",
		"func f(e any) { switch [2]any{e}[1].(type) {} }",
		"func f(e any) { switch c := [3]any{e}[1+1].(type) { default: _ = c } }",
		"func f(e any, b int8) { switch b = 127; e.(type) {} }",
		"func f(b int8) { switch b { case 126, 127: }; for b = range 127 {}; for range 200 {} }",
		"func f(b int8) { switch 127 { case 1: }; if [2]bool{}[1] {}; for [300]bool{}[200] {} }",
		"func f(b int8) { switch { case [2]bool{}[1], [300]bool{}[200]: } }",
		"func f(b int8) { b, c := 127, 200; _ = c }",
		"func f(a uint) int8 { return min(127, 200) << a }",
		"func f(a uint) (b int8) { b = 127<<a + 1; b = 1<<a + 127; return 127 }",
		"func f(b int8) bool { return b+127 > 126 || b == 127 }",
	)
}

func TestKeyIsMutatedOnlyToOneThatItsLiteralAccepts(t *testing.T) {
	checkAgainstTypeChecker(t, "number_literal string_literal boolean_literal",
		"var _ = map[float64]int8{2: 127, 3.0: 200 - 100, 0.5: 0, 1.5: 0}",
		"var _ = map[float32]bool{16777217: true, 16777218: false}",
		"var _ = map[any]bool{2: true, 3: true, 4.0: true}",
		`var _ = map[string]bool{"": true, "a": false}`,
		"var _ = map[bool]int{true: 2, false: 2}",
		"var _ [4]int = [...]int{3: 2}",
		"var _ [2]int = [...]int{1: 2}",
		"var _ [9]int = [...]int{2: 2, 8: 2}",
		"var _ = []int{2: 2, 2, 4: 2}",
		"var _ = []*struct{ a, b int8 }{{127, 126}, {a: 127}}",
		"var _ = []*[3]int{{2: 2}, {0: 2}}",
		"var _ = [][]int8{{127, 126}, {}}",
		"var _ = struct{ a, b int }{200, 300}",
		"type T struct{ n int }\nfunc (t T) f() { var _ [4]int = [...]int{3: t.n}; _ = [...]int{3: t.n} }",
		"type T[E any] struct{ e E }\nfunc (t T[E]) f() { _ = [...]E{3: t.e} }",
		"func f[E any](e E) { _ = [...]E{3: e} }",
	)
}

func TestOptInEditIsListedOnlyIfItCompiles(t *testing.T) {
	checkAgainstTypeChecker(t, "argument_swap field_removal body_removal return_zero logical",
		"func g(int, any) {}\nfunc f(a, b int) { g(a, b) }",
		"func f(xs []int) { _ = make([]int, 2, 3); _ = append(xs, 2, 3); _ = min(2, 3) }",
		"type T struct{ a int }\nfunc f(t T) T { { T := t; return T } }",
		"type T struct{ a int }\nfunc f(t T) (T, *T, bool) { return t, nil, true }",
		"type T struct{ a int }\nfunc f(nil int) *T { return &T{a: nil} }",
		"func f(ok bool) { switch ok { case true: case ok && true: } }",
	)
}
