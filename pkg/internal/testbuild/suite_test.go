package testbuild_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/operator"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/testbuild"
	"github.com/thresh-go/thresh/pkg/internal/testrun"
)

const module = `
-- m.go --
package m

type Size int

var queue []int

func Push(n int) { queue = append(queue, n+n) }

func Report(n int) {
	doubled := n * n
	println(doubled)
	println(doubled)
}
-- m_test.go --
package m

import "testing"

func TestPush(*testing.T) { Push(1) }

func FuzzPush(*testing.F) {}

func ExamplePush() {}
`

// newSuite builds nothing.
func newSuite(t *testing.T, archive string, settings testrun.Digest) (suite *testbuild.Suite, mutants []*testrun.Mutant) {
	t.Helper()
	graph := loadtest.Graph(t, loadtest.Module(t, archive))
	pkg := loadtest.Typed(t, graph)
	found := operator.Find(pkg, pkg.Files, operator.Options{Keep: func(*mutant.Mutant) bool { return true }})
	box, err := sandbox.Open(sandbox.Options{Root: graph.Root, GoEnv: graph.Tool.Env})
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, box.Close()) })
	project := testbuild.NewProject(graph, box, func(string) {}, func(string) {})
	expect.NoError(t, project.Instrument(t.Context(), found, graph.Own))
	suite, err = project.NewSuite(graph.Own[0], settings)
	expect.NoError(t, err)
	for _, m := range found {
		mutants = append(mutants, suite.Locate(m))
	}
	return suite, mutants
}

func filterBySubject(mutants []*testrun.Mutant, subject string) []*testrun.Mutant {
	return slices.DeleteFunc(slices.Clone(mutants), func(m *testrun.Mutant) bool { return m.Subject != subject })
}

func TestSuiteListsItsTestsAndGivesEachMutantItsOwnSwitch(t *testing.T) {
	suite, mutants := newSuite(t, module, testrun.Digest{})
	expect.Elements(t, suite.Tests,
		testrun.Test{Name: "TestPush", ID: ".:TestPush", File: "m_test.go", CanScript: true},
		testrun.Test{Name: "FuzzPush", ID: ".:FuzzPush", File: "m_test.go"},
		testrun.Test{Name: "ExamplePush", ID: ".:ExamplePush", File: "m_test.go", IsExample: true})
	isUsed := map[uint32]bool{}
	for _, m := range mutants {
		if m.Key == 0 || !m.IsLinked || m.Cell >= suite.CellCount || isUsed[m.Cell] {
			t.Errorf("%s has key %d and cell %d of %d", m.Description, m.Key, m.Cell, suite.CellCount)
		}
		isUsed[m.Cell] = true
		expect.Equal(t, suite.MentionsAny(m.Functions, []string{"queue"}), m.Subject == "Push")
	}
	suite.Demote([]string{mutants[0].ID})
	expect.Elements(t, suite.ListDemoted(), mutants[0].ID)
	expect.Equal(t, suite.Locate(mutants[0].Mutant).Key, 0)
}

func TestDigestOfAFunctionIgnoresOtherFunctions(t *testing.T) {
	hashAll := func(archive string, settings testrun.Digest) [3]testrun.Digest {
		suite, mutants := newSuite(t, archive, settings)
		return [3]testrun.Digest{suite.HashCode(filterBySubject(mutants, "Push")[0].Functions), suite.HashSources(), suite.HashBinary()}
	}
	original := hashAll(module, testrun.Digest{})
	listChanges := func(actual [3]testrun.Digest) []bool {
		return []bool{actual[0] != original[0], actual[1] != original[1], actual[2] != original[2]}
	}
	expect.Elements(t, listChanges(hashAll(module, testrun.Digest{})), false, false, false)
	expect.Elements(t, listChanges(hashAll(module, testrun.Digest{1})), true, true, true)
	for edit, changesPush := range map[[2]string]bool{{"n+n", "n-n"}: true, {"Size int", "Size uint"}: true, {"n * n", "n / n"}: false, {"Push(1)", "Push(2)"}: false} {
		expect.Elements(t, listChanges(hashAll(strings.Replace(module, edit[0], edit[1], 1), testrun.Digest{})), changesPush, true, true)
	}
}

func TestEditsThatCompileOnlyApartAreNotSelectedTogether(t *testing.T) {
	suite, mutants := newSuite(t, module, testrun.Digest{})
	removals := slices.DeleteFunc(mutants, func(m *testrun.Mutant) bool { return m.Operator != "statement_removal" })
	expect.Equal(t, len(filterBySubject(removals, "Report")), 2)
	selected, err := suite.SelectCompatible(t.Context(), removals)
	expect.NoError(t, err)
	expect.Elements(t, selected, removals[:len(removals)-1]...)
}
