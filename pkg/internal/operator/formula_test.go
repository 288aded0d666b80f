package operator_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// checkLastCondition checks whether the last condition of each snippet is reported as one that cannot be true.
func checkLastCondition(t *testing.T, layout string, impossible, possible []string) {
	t.Helper()
	snippets := slices.Concat(impossible, possible)
	for i, mutants := range findSnippetMutants(t, "conditional", layout, snippets) {
		alwaysFalse := mutants[len(mutants)-1]
		if expected := i < len(impossible); alwaysFalse.IsRuledOut != expected {
			t.Errorf("%.200s: IsRuledOut is %t, expected %t", snippets[i], alwaysFalse.IsRuledOut, expected)
		}
	}
}

func TestContradictoryConditionIsRuledOut(t *testing.T) {
	checkLastCondition(t, asCondition, []string{
		"ok && !ok", "ok == true && !ok", "ok == false && ok", "ok != true && ok", "5 < a && a < 6", "nil == p && p != nil",
		`s != "" && len(s) == 0`, `s == "" && len(s) > 0`, "a < b && b < a", "a != b && !(a < b) && !(a > b)", "f > g && !(f >= g)",
		`s != "x" && !(s < "x") && !(s > "x")`, "a < b && a == b", "f > g && g > f",
	}, []string{
		"ok", "!ok", "ok == true && ok", "ok == false && !ok", "5 < a && a < 7", "<-make(chan bool) && !<-make(chan bool)",
		`s == "x" && len(s) > 0`, `s > "" && len(s) > 0`, `e == "" && e != 0`, "e == true && e != false", "f > 1 && f < 2",
		"f != g && !(f < g) && !(f > g)", "!(f > g) && !(f <= g)", "a == b && a <= b", "a < b", "u > 1<<63", "u > 1<<63 - 1",
	})
}

func TestValueOutsideTheRangeOfItsTypeIsRuledOut(t *testing.T) {
	checkLastCondition(t, asCondition, []string{
		"int8(a) > 127", "int8(a) < -128", "uint8(a) > 255", "uint8(a) < 0", "uint16(a) > 65535", "uint32(a) < 0", "cap(xs) < 0",
	}, []string{
		"int8(a) == 127", "int8(a) == -128", "uint8(a) == 0", "uint8(a) == 255", "uint16(a) == 0", "uint32(a) == 0", "u == 0", "u > 300",
		"len(xs) == 0", "len(xs) > 300", "audit(a) < -1",
	})
}

func TestValueOutsideTheRangeOfALibraryFunctionIsRuledOut(t *testing.T) {
	checkLastCondition(t, "type NAMEtype interface{ Count() int; Index() int; Compare() int }\nfunc NAME(...) { if TEXT { use() } }", []string{
		"strings.Count(s, s) < 0", "bytes.Count(nil, nil) < 0", "slices.Index(xs, a) < -1", "strings.LastIndex(s, s) < -1",
		"strings.Compare(s, s) > 1", "cmp.Compare(a, b) < -1", "slices.Compare(xs, xs) > 1",
	}, []string{
		"strings.Count(s, s) == 0", "strings.Count(s, s) > 1", "strings.Index(s, s) == -1", "strings.Index(s, s) > 1",
		"strings.Compare(s, s) == 1", "cmp.Compare(a, b) == -1", "slices.Min(xs) < -1", "cmp.Or(a, b) < -1",
		"e.(NAMEtype).Count() < -1", "e.(NAMEtype).Index() < -1", "e.(NAMEtype).Compare() < -1",
	})
}

func TestEnclosingStatementsRuleOutACondition(t *testing.T) {
	checkLastCondition(t, asStatements, []string{
		"if a > 5 { a = b } else if a > 6 {}", "for a > 5 { if a < 5 {} }", "for i := range s { if i < 0 {} }",
		"switch a { case 5: if a != 5 {} }", "switch { case a > 5: if a < 5 {} }", "switch a { case 5: a++; break; default: if a == 5 {} }",
		"switch { case a > 5: fallthrough; case a > 6: }", "switch a { case 5: a++;default:if a == 5 {} }",
	}, []string{
		"if a > 5 {} else if a < 5 {}", "for a > 5 { if a > 6 {} }", "for i := range xs { if i == 0 {} }", "for i := range m { if i < 0 {} }",
		"switch a { case 5: if a == 5 {} }", "switch a { case 5, 6: if a == 6 {} }", "switch a { case b: b++; if a != b {} }",
		"if a > 5 { use(func() { if a < 5 {} }) }", "if a == b { return }; { var a int; if a == b {} }",
	})
}

func TestAssignmentRulesOutACondition(t *testing.T) {
	checkLastCondition(t, asStatements, []string{
		"a = 5; if a != 5 {}", "c := 5; if c != 5 {}", "a = len(s); if a < 0 {}", `c := strings.Split(s, ","); if len(c) == 0 {}`,
	}, []string{
		"a = 5; if a == 5 {}", "a += 5; if a != 5 {}", "a, b = 5, 6; a, a = 5, 6; if a != 5 {}", "a = len(s); if a == 0 {}",
		`c := strings.Split(s, ","); if len(c) == 1 {}`, `c := strings.Split(s, ""); if len(c) == 0 {}`,
		"c := strings.Split(s, s); if len(c) == 0 {}", `c := strings.TrimLeft(s, ","); if len(c) == 0 {}`,
		`c := strings.Fields(s); if len(c) == 0 {}`, `c := strings.Split("", s); if len(c) == 0 {}`,
	})
}

func TestGuardHoldsUntilItsVariableMayChange(t *testing.T) {
	checkLastCondition(t, "func NAME(...) { if a == 5 { return }; TEXT }", []string{
		"b = a; if a == 5 {}", "b++; if a == 5 {}", "xs[0] = b; if a == 5 {}", "use(); if a == 5 {}", "for b = range xs {}; if a == 5 {}",
		"for _, b = range xs {}; if a == 5 {}", "if a == 5 { a++ }; a++", "if a == 5 {}; a = b",
	}, []string{
		"a = b; if a == 5 {}", "for a = range xs {}; if a == 5 {}", "for _, a = range xs {}; if a == 5 {}", "{ var a int; if a == 5 {} }",
		"a++; b++; if a == 5 {}",
	})
}

func TestGuardOnACallHoldsUntilAnySideEffect(t *testing.T) {
	checkLastCondition(t, asStatements, []string{
		"if len(s) > 0 { return }; use(); if len(s) > 0 {}", "if int(u) > 0 { return }; use(); if int(u) > 0 {}",
		"if audit(a) > 0 && ok { return }; if ok && audit(a) > 0 {}", "for range xs { if a > 0 { continue }; if a > 0 {}; a = b }",
	}, []string{
		"if audit(a) > 0 { return }; use(); if audit(a) > 0 {}",
	})
}

func TestSearchForGuardsIsBounded(t *testing.T) {
	padCondition := func(byteCount int) string { return "a ==" + strings.Repeat(" ", byteCount-len("a ==5")) + "5" }
	separateBy := func(text string) string { return "if a == 5 { return };" + text + "if a == 5 {}" }
	padToDistance := func(byteCount int) string { return separateBy(strings.Repeat(" ", byteCount-len(" { return };if "))) }
	checkLastCondition(t, asStatements, []string{
		"if " + padCondition(512) + " { return }; if a == 5 {}", "if a == 5 { return }; if " + padCondition(512) + " {}",
		separateBy(strings.Repeat("b++;", 15)), padToDistance(4096),
	}, []string{
		"if " + padCondition(513) + " { return }; if a == 5 {}", "if a == 5 { return }; if " + padCondition(513) + " {}",
		separateBy(strings.Repeat("b++;", 16)), padToDistance(4097),
	})
}

func TestResultThatAGuardFixesIsRuledOut(t *testing.T) {
	formatRuledOut := func(m *mutant.Mutant) string {
		return map[bool]string{true: "ruled out", false: "possible"}[m.IsRuledOut]
	}
	checkSnippets(t, "return_zero return_bool", "func NAME(...) TEXT", formatRuledOut, map[string]string{
		"int { if a != 0 { panic(a) }; return a }":     "ruled out",
		"int { if a != 1 { panic(a) }; return a }":     "possible",
		`string { if s != "" { panic(s) }; return s }`: "ruled out",
		`string { if s == "" { panic(s) }; return s }`: "possible",
		"bool { if ok { panic(ok) }; return ok }":      "possible | ruled out",
		"bool { if !ok { panic(ok) }; return ok }":     "ruled out | possible",
		"float64 { if f != 0 { panic(f) }; return f }": "possible", // It may be negative zero.
	})
}
