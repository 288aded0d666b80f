package codediff

import (
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/reporttest"
	"github.com/thresh-go/thresh/pkg/report"
)

// newReport has a mutant of a.go for each "operator:text", which is also its id, and one in a file that is not compared.
func newReport(source string, ids ...string) *report.Report {
	r := report.New()
	r.Files["a.go"], r.Files["other.go"] = &report.File{Source: source}, &report.File{Mutants: []*report.Mutant{{ID: "other"}}}
	for _, id := range ids {
		operator, text, _ := strings.Cut(id, ":")
		m := reporttest.NewMutant(source, text, "")
		m.ID, m.Operator = id, strings.TrimRight(operator, "12")
		r.Files["a.go"].Mutants = append(r.Files["a.go"].Mutants, m)
	}
	return r
}

func TestMutantsAreMatchedByOperatorAndTokens(t *testing.T) {
	const base = "package p\n\nfunc F(a, b int) int {\n\tprint(7)\n\tif a < b {\n\t\ta++\n\t}\n\treturn max(a*2, b) + 9\n}\n"
	const head = "package p\n\n// F has a comment.\nfunc F(x, y int) int {\n\tprint(8)\n\tif x < y {\n\t\tx--\n\t}\n\treturn (max((x * 2), y)) + (9)\n}\n"
	diff, _ := compareArchives(t, "-- a.go --\n"+base, "-- a.go --\n"+head)
	matches := diff.MatchMutants(
		newReport(base, "literal:7", "negation:a < b", "boundary:a < b", "operand:< b", "removal:if a < b {\n\t\ta++", "literal1:2", "literal2:2", "zero:max(a*2, b)", "literal:9", "end:9\n}\n"),
		newReport(head, "literal:8", "boundary:x < y", "negation:x < y", "operand:x <", "removal:if x < y {\n\t\tx--", "literal1:2", "literal2:2", "zero:max((x * 2), y)", "literal:9", "new:9"),
	)
	actual := map[string]string{}
	for id, original := range matches {
		actual[id] = original.ID
	}
	expect.DeepEqual(t, actual, map[string]string{
		"boundary:x < y": "boundary:a < b", "negation:x < y": "negation:a < b", "literal1:2": "literal1:2", "literal2:2": "literal2:2",
		"zero:max((x * 2), y)": "zero:max(a*2, b)", "literal:9": "literal:9",
	})
}
