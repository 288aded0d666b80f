package findings

import (
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/safetext"
	"github.com/thresh-go/thresh/pkg/report"
)

// DescribeValues words values for a StatusReason. It gives a string's length in place of its content.
func DescribeValues(values *report.Values) string { return describeValues(values, redactString) }

// RevealStrings returns a copy of m whose StatusReason shows the content of recorded strings. They may be secrets,
// so it is only for the terminal, the HTML page and --json: never for an annotation, a comment or a committed file.
func RevealStrings(m *report.Mutant) *report.Mutant {
	if m.Values == nil {
		return m
	}
	revealed := *m
	revealed.StatusReason = strings.Replace(m.StatusReason, DescribeValues(m.Values), describeValues(m.Values, escapeString), 1)
	return &revealed
}

func redactString(value string) string {
	if text, err := strconv.Unquote(value); err == nil && text != "" {
		return "a string of " + safetext.FormatCount(len(text), "byte")
	}
	return value
}

// escapeString keeps a literal's value where sentences are rendered: a backtick would open a code span, and spaces would collapse.
var escapeString = strings.NewReplacer("`", `\x60`, "  ", `\x20\x20`).Replace

func describeValues(values *report.Values, formatValue func(string) string) string {
	change := ""
	if values.Expression != "" {
		original, mutated := formatValue(values.Original), formatValue(values.Mutated)
		if original == mutated { // Only their lengths are shown.
			mutated = "another of that length"
		}
		change = "`" + values.Expression + "` was " + original + " and became " + mutated
	}
	operands := describeOperands(values.Operands, formatValue)
	switch {
	case change != "" && operands != "":
		return change + " when " + operands
	case values.Missing != "":
		return operands + ", never " + values.Missing
	}
	return change + operands
}

// describeOperands returns "`n` was 1 and 9", or for two operands "`n` was 1 and `limit` was 3, or 9 and 4".
func describeOperands(operands []report.Operand, formatValue func(string) string) string {
	if len(operands) == 0 {
		return ""
	}
	var evaluations []string
	for index := range operands[0].Values {
		var parts []string
		for _, operand := range operands {
			if index == 0 && len(operand.Values) > 0 {
				parts = append(parts, "`"+operand.Expression+"` was "+formatValue(operand.Values[0]))
			} else if index < len(operand.Values) {
				parts = append(parts, formatValue(operand.Values[index]))
			}
		}
		evaluations = append(evaluations, strings.Join(parts, " and "))
	}
	if len(operands) == 1 {
		return strings.Join(evaluations, " and ")
	}
	return strings.Join(evaluations, ", or ")
}
