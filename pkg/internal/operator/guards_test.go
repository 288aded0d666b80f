package operator_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

// findLastMutants returns, for a function with each body, the last mutant whose description contains description.
func findLastMutants(t *testing.T, bodies []string, description string) (last []*mutant.Mutant) {
	t.Helper()
	source := "package m\nimport \"strings\"\nvar _ = strings.Index\ntype box struct{ n int }\nvar use func(...any) bool\n"
	for i, body := range bodies {
		source += "func f" + strconv.Itoa(i) + "(a, b int, u uint, f, g float64, s string, xs []int, p *box, ok bool, err error) error { " + body + "; return nil }\n"
	}
	pkg := loadtest.CheckArchive(t, "-- m.go --\n"+source)
	last = make([]*mutant.Mutant, len(bodies))
	const headerLineCount = 5
	for _, m := range operator.Find(pkg, pkg.Files, operator.Options{Warn: func(string) {}}) {
		if strings.Contains(m.Description, description) {
			last[strings.Count(source[:m.Start], "\n")-headerLineCount] = m
		}
	}
	for i, m := range last {
		if m == nil {
			t.Fatalf("%s has no mutant %q", bodies[i], description)
		}
	}
	return last
}

func TestInputThatTypesOrGuardsExcludeIsNotAdvised(t *testing.T) {
	for description, cases := range map[string]struct{ ruledOut, possible []string }{
		"> becomes >=": {
			ruledOut: []string{
				"if a == b { return nil }; use(a > b)", "if b != a { use(a > b) }", "use(a != 5 && a > 5)", "use(len(s) > -1)",
				"if s == \"\" { return nil }; use(len(s) > 0)", "switch { case a <= 5: default: use(a > 5) }", "switch a { case 5: default: use(a > 5) }",
				"if f <= g { panic(0) }; use(f > g)", "for range xs { if a < 9 { continue }; use(a > 5) }",
				"ys := strings.Split(s, \",\"); use(len(ys) > 0)", "if p.n == 5 { use(); return nil }; use(p.n > 5)",
			},
			possible: []string{
				"if a == b { use() }; use(a > b)", "if a == b { return nil }; a++; use(a > b)", "if a == 5 && ok { return nil }; use(a > 5)",
				"if p.n == 5 { return nil }; use(); use(p.n > 5)", "if a == 5 { return nil }; for range xs { use(a > 5); a = b }",
				"if a == 5 { return nil }; { a := b; use(a > 5) }", "if a == 5 { return nil }; use(&a); use(a > 5)",
				"if a == 5 { return nil }; func() { a = b }(); use(a > 5)", "switch a { case 5: fallthrough; default: use(a > 5) }",
				"if a == 5 { return nil }; again: use(a > 5); a = b; if ok { goto again }", "if f < g { return nil }; use(f > g)",
			},
		},
		"always false": {
			ruledOut: []string{
				"if u < 0 { use() }", "if len(xs) < 0 { use() }", "if i := strings.Index(s, \"x\"); i < -1 { use() }",
				"for i := range xs { if i < 0 { use() } }", "if err != nil { return err }; if err != nil { use() }",
				"if len(xs) > 0 { if xs == nil { use() } }",
			},
			possible: []string{"if a < 0 { use() }", "if use() { return nil }; if use() { use() }", "if f < g || f >= g { return nil }; if f != g { use() }"},
		},
		"returns nil": {
			ruledOut: []string{"if err != nil { panic(0) }; if ok { return err }"},
			possible: []string{"if err == nil { panic(0) }; if ok { return err }"},
		},
	} {
		bodies := slices.Concat(cases.ruledOut, cases.possible)
		for i, m := range findLastMutants(t, bodies, description) {
			if expected := i < len(cases.ruledOut); m.IsRuledOut != expected || strings.HasPrefix(m.MissingInput, "no test has") == expected {
				t.Errorf("%s: IsRuledOut is %t with %q, expected %t", bodies[i], m.IsRuledOut, m.MissingInput, expected)
			}
		}
	}
}

func TestAdviceQuotesAnExpressionWholeOrNotAtAll(t *testing.T) {
	medium, long := "use("+strings.Repeat("a, ", 30)+"b)", "use("+strings.Repeat("a, ", 60)+"b)"
	bodies := []string{"if " + medium + " { use() }", "if " + long + " { use() }", "if _, ok := err.(interface{ M() }); !ok { use() }"}
	expected := []string{"no test has `" + medium + "` true", "no test has the condition true", "no test has `!ok` true after `err.(interface{ M() })`"}
	for i, m := range findLastMutants(t, bodies, "always false") {
		if m.MissingInput != expected[i] {
			t.Errorf("actual %q, expected %q", m.MissingInput, expected[i])
		}
	}
}

func TestAdviceOmitsTheOneOfTwoInputsThatAGuardExcludes(t *testing.T) {
	m := findLastMutants(t, []string{"if a < 6 { return nil }; if a == 5 { use() }"}, "5 becomes 6")[0]
	if expected := "no test has `a == 6`"; m.MissingInput != expected {
		t.Errorf("actual %q, expected %q", m.MissingInput, expected)
	}
}
