package operator_test

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

// findIgnored returns the statements of source whose removal is ignored, and the warnings.
func findIgnored(t *testing.T, source string) (ignored, warnings string) {
	t.Helper()
	pkg := loadtest.CheckArchive(t, "-- m.go --\n"+source+"\n")
	mutants, messages := find(pkg, pkg.Files, selectOperators("statement_removal"))
	for _, m := range mutants {
		if m.Ignored != "" {
			ignored += getSpanText(m.File, m.Span)
		}
	}
	return ignored, strings.Join(messages, "\n")
}

func TestDirectiveCoversItsFileItsLineOrTheNextNode(t *testing.T) {
	for source, expected := range map[string]string{
		"//thresh:ignore\npackage m\nfunc f(a int) { a++ }\nfunc g(a int) { a-- }":                "a++a--",
		"package m\nfunc f(a int) {\n//thresh:ignore\na++\na--\n}":                                "a++",
		"package m\nfunc f(a int) {\na++ //thresh:ignore\na--\n}":                                 "a++",
		"package m\nfunc f(a int) {\n// A comment.\n//thresh:ignore\na++\na--\n}":                 "a++",
		"package m\n//thresh:ignore\n// A comment.\nfunc f(a int) { a++ }\nfunc g(a int) { a-- }": "a++",
		"package m\nfunc f(a int) {\n{\na++\n//thresh:ignore\n}\na--\n}":                          "",
		"package m\nfunc f(a int) {\n{\na++\n} //thresh:ignore\na--\n}":                           "",
	} {
		if actual, _ := findIgnored(t, source); actual != expected {
			t.Errorf("%q: ignored %q, expected %q", source, actual, expected)
		}
	}
}

func TestCommentThatResemblesADirectiveGetsAWarning(t *testing.T) {
	for comment, isExpected := range map[string]bool{
		"//thresh:disable": true, "// thresh:ignore": true, "//thrsh:ignor": true, "// resh:ignore": true, "//thrsh:igno": false, "//lint:ignore": false,
	} {
		if _, warnings := findIgnored(t, "package m\n"+comment); strings.Contains(warnings, "ignores nothing") != isExpected {
			t.Errorf("%s: warnings are %q, expected a warning = %t", comment, warnings, isExpected)
		}
	}
}

func TestWarningGivesThePhysicalLineDespiteALineDirective(t *testing.T) {
	_, warnings := findIgnored(t, "package m\n//line other.go:50\n//thresh:ignore")
	expect.Contains(t, warnings, "m.go:3: //thresh:ignore covers no mutant")
}
