package operator_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
)

const surroundings = `package m

import ("bytes"; "errors"; "fmt"; "math"; "os"; "strconv"; "strings"; "unicode/utf8")

var _ = []any{bytes.Equal, errors.New, fmt.Sprint, math.Abs, os.Getpid, strconv.Itoa, strings.Fields, utf8.EncodeRune}

type (
	box   struct{ n int }
	count int
)

const limit = 10

var global int

func (b *box) next() int { b.n++; return b.n }
func (c *count) bump()   { *c++ }
func use(...any) bool    { return false }
func audit(int) int      { return global }
func auditor(int)        {}
func outside() int
`

const parameters = `(a, b int, ok bool, f float64, s string, bs []byte, xs []int, m map[int]int, ptr *int, p *box, v box, k count, e any, ch chan int, fn func() int)`

// eachCase puts every text into a function of its own, and compares what see makes of that function's mutants
// with the key that the text is listed under.
func eachCase(t *testing.T, layout string, cases map[string][]string, see func(m *mutant.Mutant, original string) string) {
	t.Helper()
	source, texts, expectedKeys := surroundings, []string{}, []string{}
	for _, expected := range slices.Sorted(maps.Keys(cases)) {
		for _, text := range cases[expected] {
			source += strings.NewReplacer("NAME", fmt.Sprint("f", len(texts)), "(...)", parameters, "TEXT", text).Replace(layout) + "\n"
			texts, expectedKeys = append(texts, text), append(expectedKeys, expected)
		}
	}
	pkg := loadtest.CheckArchive(t, "-- m.go --\n"+source)
	actual := map[string]string{}
	mutants, _ := find(pkg, pkg.Files, operator.Options{})
	for _, m := range mutants {
		if actual[m.Subject] == "" {
			actual[m.Subject] = see(m, string(m.File.Source[m.Start:m.End]))
		}
	}
	for i, text := range texts {
		if actual := actual[fmt.Sprint("f", i)]; actual != expectedKeys[i] {
			t.Errorf("%s: %q, expected %q", text, actual, expectedKeys[i])
		}
	}
}

func TestMutantThatDropsACallSaysWhetherItHasEffects(t *testing.T) {
	const layout = "func bodyNAME(...) bool { TEXT; return ok }\n" +
		"func NAME(...) { if bodyNAME(a, b, ok, f, s, bs, xs, m, ptr, p, v, k, e, ch, fn) { global++ } }"
	eachCase(t, layout, map[string][]string{
		"pure": {
			"a++", "a, _ = -b, b", "c := 1; _ = c", "for range 3 {}", "for i := range xs { a += i }", "for range m {}", "for range [2]int{} {}",
			"_ = count(len(xs))", "_ = make([]int, a)", "_ = strings.Join([]string{s}, s)", "_ = bytes.Equal(bs, bs)",
			"_ = fmt.Sprint(a)", "_ = fmt.Errorf(s)", "_ = math.Abs(f)", "_ = use(p)",
		},
		"effects": {
			"global++", "global = a", "p.n = a", "xs[0]++", "<-ch", "ch <- a", "go use()", "defer use()", "select {}",
			"for range ch {}", "for global = range xs {}", "fn()", "p.next()", "outside()", "os.Getpid()", "clear(m)",
			"fmt.Print(a)", "_ = fmt.Sprint(k)", "_ = fmt.Sprint([]any{a})", "_ = strconv.AppendInt(bs, 1, 10)", "utf8.EncodeRune(bs, 1)",
			"new(strings.Builder).WriteString(s)",
		},
	}, func(m *mutant.Mutant, _ string) string {
		if m.Operator != "conditional" {
			return ""
		}
		return map[bool]string{true: "effects", false: "pure"}[m.Effects]
	})
}

func TestTraceEvaluatesAnOperandAgainOnlyWhereThatIsHarmless(t *testing.T) {
	eachCase(t, "func NAME(...) { global -= TEXT }", map[string][]string{
		"When":     {"a", "(a)", "-a", "v.n", "a * b", "a + limit/2", "len(xs)", "cap(xs)", "int(f)", "int(k)"},
		"WhenSafe": {"p.n", "xs[a]", "*ptr", "len(xs[a:])", "a / b", "a % b", "a << b", "a >> b", "p.n + a", "*ptr + v.n", "xs[a] * b"},
		"MayChange": {
			"m[a]", "<-ch", "*&a", "fn()", "p.next()", "e.(int)", "len(s + s)", "len(string(bs))", "len([]byte(s))", "min(a, b)",
			"m[a] + v.n", "m[a] + xs[a]", "m[a] + -a", "m[a] + len(xs)", "box{a}.n",
		},
	}, func(m *mutant.Mutant, original string) string {
		if original != "-=" || m.Replacement != "+=" {
			return ""
		}
		return m.Switches[0].Helper
	})
}

func TestOperandsStayInPlaceWhereALaterCallCouldChangeThem(t *testing.T) {
	eachCase(t, "func NAME(...) (_, _ int) { TEXT; return }", map[string][]string{
		"passed to a helper": {
			"use(a-b, p.next())", "use(a-limit, p.next())", "use(a*2-b, p.next())", "use(p.next(), p.n-a)", "use(p.n-a, len(xs))",
			"use(use(p.n-a), p.next())", "use(fn()-a, p.next())", "use(p.n-a > 0 && p.next() > 0)", "use(p.n-a > 0 || p.next() > 0)",
			"global = p.n - a", "if p.n-a > 0 { p.next() }", "use(k-k, p.next())", "use(func() { c := 1; use(c-c, p.next()) })",
		},
		"left in place": {
			"use(p.n-a, p.next())", "use(global-a, p.next())", "use(*ptr-a, p.next())", "use(xs[a]-a, p.next())", "use(e.(int)-a, p.next())",
			"use(len(m)-a, p.next())", "use(a/b-a, p.next())", "use(a*b-a, p.next())", "use(int(p.n-a), p.next())", "use(min(p.n-a, p.next()))",
			"use(p.n - a + p.next())", "use([]int{p.n - a, p.next()})", "use(map[int]int{p.n - a: p.next()})",
			"use(xs[p.n-a : p.next()])", "use(xs[p.n-a:][p.next()])", "xs[p.n-a] = p.next()", "return p.n - a, p.next()",
			"[]chan int{ch}[p.n-a] <- p.next()", "var c, d = p.n - a, p.next(); use(c, d)",
			"use(&a); use(a-b, p.next())", "k.bump(); use(k-k, p.next())", "use(func() { use(a) }); use(a-b, p.next())",
		},
	}, func(m *mutant.Mutant, _ string) string {
		switch {
		case m.Description != "- becomes +":
			return ""
		case !m.Rebuild && m.Switches[0].Form == mutant.Compute:
			return "passed to a helper"
		}
		return "left in place"
	})
}

func TestSurvivingLimitNamesTheInputThatWouldTell(t *testing.T) {
	eachCase(t, "func NAME(...) bool { TEXT; return ok }", map[string][]string{
		"no test has `a == 51`":               {"if a > 50 { use() }", "return a <= 50", "for 50 < a { use() }", "use(ok && 50 >= a)"},
		"no test has `a == 50`":               {"switch { case a < 50: use() }", "use(a >= 50 || ok)"},
		"no test has `a == 50` or `a == 51`":  {"return a == 50", "return 50 != a"},
		"no test has `f` between 0.5 and 1.5": {"return f < 0.5"},
		"none":                                {"use(a > 50)", "return fn() > 50", "return ok == (a > 50)", "return e == 50", "return a+50 > b"},
	}, func(m *mutant.Mutant, _ string) string {
		switch {
		case m.Operator != "number_literal":
			return ""
		case m.MissingInput == "":
			return "none"
		}
		return m.MissingInput
	})
}

func TestConstantThatWouldNotCompileGetsNoMutant(t *testing.T) {
	eachCase(t, "func NAME(...) { TEXT }", map[string][]string{
		"": {
			"use(a / 1)", "use(a % 1)", "a /= 1", "a %= 1", "use(int8(a) + 127)", "use([...]int{a, a, a}[2])", `use("abc"[2])`,
			"use(xs[2:len(\"ab\")])", "use(xs[:2:len(\"ab\")])", "use(map[int]int{2: a, len(\"abc\"): a})", "switch a { case 2, len(\"abc\"): }",
			"use(make([]int, 2, len(\"ab\")))",
		},
		"mutated": {"use(a / 2)", "a += 1", "use(int8(a) + 126)", "use(xs[2])", "use(s[2])", "use(xs[2:])", "use(map[int]int{a: 2})", "use(make([]int, 2))"},
	}, func(m *mutant.Mutant, _ string) string {
		if m.Operator != "number_literal" {
			return ""
		}
		return "mutated"
	})
}

func TestLoggingGetsNoMutantsButWhatSurroundsItDoes(t *testing.T) {
	eachCase(t, "func NAME(...) { TEXT }", map[string][]string{
		"": {
			"audit(a + b)", "go audit(a + b)", "defer audit(a + b)", "(audit(a + b))", "if a > b { audit(a) }", "new(bytes.Buffer).Grow(a + b)",
		},
		"mutated": {
			"auditor(a + b)", "if p.next() > b { audit(a) }", "if a > b { audit(a); use() }", "if a > b { audit(a) } else { use() }",
			"if c := a; c > b { audit(a) }", "if a > b {}", "use(audit(a), a+b)",
		},
	}, func(*mutant.Mutant, string) string { return "mutated" })
}
