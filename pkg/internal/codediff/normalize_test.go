package codediff

import (
	"fmt"
	"testing"
)

const statementTemplate = `-- a.go --
package p

import "unsafe"

type point struct{ x, y int }

type number int

func Sizeof(int) uintptr { return unsafe.Sizeof(0) }

func use(...any) int { return 0 }

func F(a, b int, ratio float64, ok bool, s []any, p *point, c chan int) {
	for {
		%s
	}
}
`

// runStatementCases checks whether each pair of base and head statements differs.
func runStatementCases(t *testing.T, expected bool, cases map[string][2]string) {
	t.Helper()
	for name, statements := range cases {
		t.Run(name, func(t *testing.T) {
			diff, _ := compareArchives(t, fmt.Sprintf(statementTemplate, statements[0]), fmt.Sprintf(statementTemplate, statements[1]))
			if actual := len(diff.GetChangedLines("a.go")) > 0; actual != expected {
				t.Errorf("changed = %t for %q, which was %q", actual, statements[1], statements[0])
			}
		})
	}
}

func TestEquivalentSpellingsAreNotChanges(t *testing.T) {
	runStatementCases(t, false, map[string][2]string{
		"empty statement":    {"a++", "a++;;"},
		"field comment":      {"type T struct{ x int }", "type T struct{\nx int // Why.\n}"},
		"blank assignment":   {"use(a)", "_ = use(a)"},
		"pointer conversion": {"use(p)", "use((*point)(p))"},
		"integer conversion": {"use(a)", "use(int(a))"},
		"tag quotes":         {"type T struct{ x int `a` }", `type T struct{ x int "a" }`},
		"map element type":   {"use(map[int]point{1: point{}})", "use(map[int]point{1: {}})"},
		"else after break":   {"if ok { break } else { a++ }", "if ok { break }; a++"},
		"else if":            {"if ok { a++ } else { if a > b { b++ } }", "if ok { a++ } else if a > b { b++ }"},
	})
}

func TestEachSemanticDifferenceIsAChange(t *testing.T) {
	runStatementCases(t, true, map[string][2]string{
		"second blank value":  {"_, _ = a, a", "_, _ = a, b"},
		"assignment target":   {"use()", "a = use()"},
		"assignment operator": {"a += b", "a -= b"},
		"other type":          {"use(a)", "use(number(a))"},
		"constant conversion": {"use(1)", "use(int8(1))"},
		"nil conversion":      {"use(nil)", "use((*point)(nil))"},
		"float conversion":    {"use(ratio * ratio)", "use(float64(ratio * ratio))"},
		"identity call":       {"a = b", "a = use(b)"},
		"literal kind":        {"use(97)", "use('a')"},
		"builtin":             {"use(min(a, b))", "use(max(a, b))"},
		"package":             {"use(Sizeof(a))", "use(unsafe.Sizeof(a))"},
		"foreign function":    {"use(unsafe.Alignof(a))", "use(unsafe.Sizeof(a))"},
		"call nesting":        {"use(use(a), b)", "use(use(a, b))"},
		"literal nesting":     {"use([]any{[]any{a}, b})", "use([]any{[]any{a, b}})"},
		"new block":           {"a++", "{ a++ }"},
		"if initializer":      {"if a++; ok {}", "if b++; ok {}"},
		"new else":            {"if ok { a++ }; b++", "if ok { a++ } else { b++ }"},
		"else of empty body":  {"if ok {}; b++", "if ok {} else { b++ }"},
		"else body":           {"if ok {} else { a++ }", "if ok {} else { b++ }"},
		"else if condition":   {"if ok {} else if a > 0 {}", "if ok {} else if b > 0 {}"},
		"case value":          {"switch a { case 1: }", "switch a { case 2: }"},
		"case body":           {"switch a { case 1: a++ }", "switch a { case 1: b++ }"},
		"new default":         {"switch a { case 1: }", "switch a { case 1: ; default: }"},
		"select operation":    {"select { case c <- a: }", "select { case c <- b: }"},
		"select body":         {"select { case <-c: a++ }", "select { case <-c: b++ }"},
		"select default":      {"select { case <-c: }", "select { case <-c: ; default: }"},
		"interface method":    {"type T interface{}", "type T interface{ M() }"},
		"result or parameter": {"type T func(int)", "type T func() int"},
		"field tag":           {"type T struct{ x int `a` }", "type T struct{ x int `b` }"},
		"literal type":        {"use([]int{})", "use([]uint{})"},
		"element type":        {"use([]any{point{}})", "use([]any{struct{}{}})"},
		"element key":         {"use(point{x: 1})", "use(point{y: 1})"},
		"keyed element":       {"use([]int{1, 2})", "use([]int{1: 2})"},
		"unary operator":      {"use(-a)", "use(^a)"},
		"increment":           {"a++", "a--"},
		"branch":              {"break", "continue"},
		"range declaration":   {"for a = range 3 { use(a) }", "for a := range 3 { use(a) }"},
		"declaration keyword": {"const x = 1; use(x)", "var x = 1; use(x)"},
		"loop clause":         {"for a++; ; {}", "for ; ; a++ {}"},
		"slice bound":         {"use(s[a:])", "use(s[:a])"},
		"spread":              {"use(s)", "use(s...)"},
		"channel direction":   {"type T chan int", "type T <-chan int"},
		"struct or signature": {"type T func(x int)", "type T func() (x int)"},
		"alias":               {"type T int", "type T = int"},
	})
}
