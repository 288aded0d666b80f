package operator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// formatChange lists the fields of m.Change that are set, and the operands that the trace records.
func formatChange(m *mutant.Mutant) string {
	change := m.Change
	fields := []string{change.Expression, change.Effect}
	if change.Original+change.Mutated != "" {
		fields = append(fields, change.Original+"->"+change.Mutated)
	}
	if c := change.Comparison; c != nil {
		fields = append(fields, fmt.Sprintf("compares(%s: %s,%s)", getSpanText(c.File, c.Span), c.Operands[0], c.Operands[1]))
	}
	if change.MissingValue != "" {
		fields = append(fields, "missing("+change.MissingValue+")")
	}
	for _, s := range m.Switches {
		if s.Operands != "" {
			fields = append(fields, "records("+s.Operands+")")
		}
	}
	return strings.Join(strings.Fields(strings.Join(fields, " ")), " ")
}

func TestChangeOfAnOperationNamesItsExpression(t *testing.T) {
	checkSnippets(t, "arithmetic unary_minus boundary logical", asStatements, formatChange, map[string]string{
		"use(a + b)":             "a + b",
		"use(-a)":                "-a",
		"use(!ok)":               "!ok",
		"use(a < b)":             "a < b compares(a < b: a,b)",
		"use(5 < b)":             "5 < b compares(5 < b: ,b) missing(5)",
		"use(f < 0.25)":          "f < 0.25 compares(f < 0.25: f,) missing(0.25)",
		"use(u < 1234567890123)": "u < 1234567890123 compares(u < 1234567890123: u,) missing(1234567890123)",
		`use(s < "x")`:           `s < "x" compares(s < "x": s,)`,
		"use(s+`x` < s)":         "",
		"use(ok && use())":       "ok && use() false->true | ok && use() false->true | ok && use() false->true",
		"use(ok || use())":       "ok || use() true->false | ok || use() true->false | ok || use() true->false",
	})
}

func TestChangeOfAForcedConditionHasBothValues(t *testing.T) {
	checkSnippets(t, "conditional", asCondition, formatChange, map[string]string{
		"ok":          "ok false->true | ok true->false",
		"ok && a > 0": "ok && a > 0 false->true | ok && a > 0 true->false",
		"(a == 1)":    "(a == 1) false->true compares(a == 1: a,) | (a == 1) true->false compares(a == 1: a,)",
	})
}

func TestExpressionIsQuotedOnlyIfItFitsOnOneLine(t *testing.T) {
	buildSum := func(runeCount int) string { return `a+len("` + strings.Repeat("é", runeCount-len(`a+len("")`)) + `")` }
	buildIndentedSum := func(byteCount int) string { return "a+\n" + strings.Repeat("\t", byteCount-len("a+\nb")) + "b" }
	checkSnippets(t, "arithmetic", "func NAME(...) { use(TEXT) }", func(m *mutant.Mutant) string { return m.Change.Expression }, map[string]string{
		"a +\n\t\tb":          "a + b",
		"a + // comment\nb":   "",
		`a + len("x  //")`:    `a + len("x  //")`,
		"a + len(`x`)":        "",
		buildSum(120):         buildSum(120),
		buildSum(121):         "",
		buildIndentedSum(960): "a+ b",
		buildIndentedSum(961): "",
	})
}

func TestChangeOfARemovedStatementRecordsTheValuesThatAreSafeToRead(t *testing.T) {
	checkSnippets(t, "statement_removal loop_control", asStatements, formatChange, map[string]string{
		"use()":         "`use()` was skipped",
		"use(`x`)":      "the statement was skipped",
		"a = b":         "a `a = b` was skipped records(a, b)",
		"a = 5":         "a `a = 5` was skipped records(a, 5)",
		"ok = a < b":    "ok `ok = a < b` was skipped records(ok, a < b)",
		"fl = a < b":    "`fl = a < b` was skipped",
		"u = 1 << a":    "`u = 1 << a` was skipped",
		"u = 1 >> a":    "`u = 1 >> a` was skipped",
		"p = nil":       "p `p = nil` was skipped nil->non-nil",
		"a = m[b]":      "`a = m[b]` was skipped",
		"_ = use()":     "`_ = use()` was skipped",
		"for { break }": "`break` ran as `continue`",
	})
}

func TestChangeOfAnUpdateRecordsBothResults(t *testing.T) {
	checkSnippets(t, "assignment increment", asStatements, formatChange, map[string]string{
		"a++":         "a `a++` ran with -- records((a)-1, (a)+1)",
		"p.n++":       "`p.n++` ran with --",
		"a += 2":      "a `a += 2` ran with -= records((a)-(2), (a)+(2)) | a `a += 2` ran with = records((2), (a)+(2))",
		"a += 0":      "a `a += 0` ran with = records((0), (a)+(0))",
		"a ^= b":      "`a ^= b` ran with &= | a `a ^= b` ran with = records((b), (a)^(b))",
		"a |= b":      "`a |= b` ran with &= | `a |= b` ran with =",
		"a >>= b":     "`a >>= b` ran with <<=",
		"p.n += b":    "`p.n += b` ran with -= | p.n `p.n += b` ran with = records((b), (p.n)+(b))",
		"u += 1 << a": "`u += 1 << a` ran with -= | `u += 1 << a` ran with =",
	})
}

func TestChangeOfAResultNamesTheReplacement(t *testing.T) {
	checkSnippets(t, "return_nil return_zero return_bool", "func NAME(...) TEXT", formatChange, map[string]string{
		"int { return a }":     "a `0` was returned in place of `a`",
		"int { return 7 }":     "`0` was returned in place of `7`",
		"*box { return p }":    "p `nil` was returned in place of `p` non-nil->nil",
		"string { return s }":  "s `\"\"` was returned in place of `s`",
		"float64 { return f }": "f `0` was returned in place of `f`",
		"bool { return ok }":   "ok `true` was returned in place of `ok` | ok `false` was returned in place of `ok`",
	})
}

func TestChangeOfAConstantQuotesTheCodeAroundIt(t *testing.T) {
	checkSnippets(t, "number_literal", asStatements, formatChange, map[string]string{
		"use(5)":                      "`use(5)` ran with `6` in place of `5`",
		"a = 5":                       "`a = 5` ran with `6` in place of `5`",
		"ch <- 5":                     "the code ran with `6` in place of `5`",
		"if a > 5 {}":                 "a > 5 compares(a > 5: a,) missing(6) records(a, (a) > (5), (a) > (6))",
		"if a == 5 {}":                "a == 5 compares(a == 5: a,) records(a, (a) == (5), (a) == (6))",
		"const k = 5; use(k)":         "`use(k)` ran with `6` in place of `k`",
		"const k = 5; use(k); use(k)": "a use of the constant ran with its new value",
	})
}

func TestAdviceNamesTheCallThatSetsTheOnlyVariableOfACondition(t *testing.T) {
	getOrigin := func(m *mutant.Mutant) string {
		_, origin, _ := strings.Cut(m.MissingInput, " after ")
		return origin
	}
	const none = " | "
	checkSnippets(t, "conditional", asStatements, getOrigin, map[string]string{
		"a, err = read(); if err != nil { use() }":                                              "`read()` | `read()`",
		"use(); err = e.(error); if err != nil { use() }":                                       "`e.(error)` | `e.(error)`",
		"use(); if a, err = read(); err != nil { use() }":                                       "`read()` | `read()`",
		"a, err = read(); if a > 0 { use() }":                                                   none,
		"a, err = read(); if err != nil && ok { use() }":                                        none,
		"a, err = b, e.(error); if err != nil { use() }":                                        none,
		"ok = use(); if ok { use() }":                                                           none,
		"err, xs[0] = e.(error), 1; if err != nil { use() }":                                    none,
		"a, e.([]error)[0] = read(); if a > 0 { use() }":                                        none,
		"a, ok = m[len(`x`)]; if ok { use() }":                                                  none,
		"a, err = read(); if err != nil && use(\"" + strings.Repeat("x", 120) + "\") { use() }": none,
	})
}
