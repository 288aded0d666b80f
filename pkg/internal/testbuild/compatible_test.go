package testbuild_test

import (
	"slices"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

// listCompatibleRemovals returns the text of each removed statement that SelectCompatible keeps, sorted.
func listCompatibleRemovals(t *testing.T, archive string) (statements []string) {
	t.Helper()
	suite, mutants := newSuite(t, archive, testrun.Digest{})
	selected, err := suite.SelectCompatible(t.Context(), slices.DeleteFunc(mutants, func(m *testrun.Mutant) bool { return m.Operator != "statement_removal" }))
	expect.NoError(t, err)
	for _, m := range selected {
		statements = append(statements, string(m.File.Source[m.Start:m.End]))
	}
	slices.Sort(statements)
	return statements
}

func TestOnlyTheDeclarationWithAnErrorLosesEdits(t *testing.T) {
	expect.Elements(t, listCompatibleRemovals(t, `
-- a.go --
package m

func use(int, string) {}
-- b.go --
package m

func Before(n int) { use(n, "before 1"); use(n, "before 2") }

func Shared(n int) { x := n; use(x, "shared 1"); use(x, "shared 2"); use(x, "shared 3") }

func After(n int) { use(n, "after 1"); use(n, "after 2") }
-- c.go --
package m

func init() { use(0, "other file") }
`), `use(0, "other file")`, `use(n, "after 1")`, `use(n, "after 2")`, `use(n, "before 1")`, `use(n, "before 2")`, `use(x, "shared 1")`, `use(x, "shared 2")`)
}

func TestFileWhoseImportBecomesUnusedLosesHalfOfItsEdits(t *testing.T) {
	expect.Elements(t, listCompatibleRemovals(t, `
-- a.go --
package m

import "unsafe"

func use(uintptr) {}

func A(a int) { use(unsafe.Sizeof(a)) }

func B(b int) { use(unsafe.Sizeof(b)) }
-- b.go --
package m

func C(c uintptr) { use(c); use(c) }
`), "use(c)", "use(c)", "use(unsafe.Sizeof(a))")
}

func TestSingleEditIsSelected(t *testing.T) {
	expect.Elements(t, listCompatibleRemovals(t, "-- m.go --\npackage m\n\nfunc use() {}\n\nfunc A() { use() }\n"), "use()")
}
