package findings

import (
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/report"
)

func newOperand(expression string, values ...string) report.Operand {
	return report.Operand{Expression: expression, Values: values}
}

func TestValuesAreDescribedWithoutTheContentOfStrings(t *testing.T) {
	for expected, values := range map[string]report.Values{
		"":                       {},
		"`n` was 1 and became 2": {Expression: "n", Original: "1", Mutated: "2"},
		"`s` was a string of 3 bytes and became \"\"":                  {Expression: "s", Original: `"key"`, Mutated: `""`},
		"`s` was a string of 1 byte and became another of that length": {Expression: "s", Original: `"a"`, Mutated: `"b"`},
		"`n < 3` was true and became false when `n` was 2":             {Expression: "n < 3", Original: "true", Mutated: "false", Operands: []report.Operand{newOperand("n", "2")}},
		"`n` was 1 and 9, never 3":                                     {Operands: []report.Operand{newOperand("n", "1", "9")}, Missing: "3"},
		"`n` was 1 and `limit` was 3, or 9 and 4":                      {Operands: []report.Operand{newOperand("n", "1", "9"), newOperand("limit", "3", "4")}},
		"`s` was a string of 2 bytes, or a string of 3 bytes":          {Operands: []report.Operand{newOperand("s", `"ab"`, `"abc"`), newOperand("other")}},
	} {
		expect.Equal(t, DescribeValues(&values), expected)
	}
}

func TestRevealStringsEscapesTheirContentInACopy(t *testing.T) {
	m := &report.Mutant{}
	expect.Equal(t, RevealStrings(m), m)

	m.Values = &report.Values{Expression: "s", Original: "\"a`b  c\"", Mutated: `""`}
	redacted := "in TestA, " + DescribeValues(m.Values)
	m.StatusReason = redacted
	expect.Equal(t, RevealStrings(m).StatusReason, "in TestA, `s` was \"a\\x60b\\x20\\x20c\" and became \"\"")
	expect.Equal(t, m.StatusReason, redacted)
}
