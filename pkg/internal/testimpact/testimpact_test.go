package testimpact

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/codediff"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
)

const module = `
-- a/a.go --
package a

func Double(n int) int { return n * 2 }
-- a/a_test.go --
package a

import (
	"fmt"
	"os"
	"testing"

	"example.com/m/check"
)

var shared int

var skipped = []struct{ name string }{{"old"}}

func TestTable(t *testing.T) {
	cases := []struct{ input, expected int }{{1, 2}, {2, 4}}
	for _, c := range cases {
		compare(t, Double(c.input), c.expected)
	}
	t.Run("negative", func(t *testing.T) {
		cases := []struct{ input int }{{-1}}
		for _, c := range cases {
			Double(c.input)
		}
	})
}

func compare(t *testing.T, actual, expected int) { check.Equal(t, actual, expected) }

func TestWriter(t *testing.T) { shared = Double(3) }

func TestReader(t *testing.T) {
	for _, s := range skipped {
		if s.name == t.Name() {
			t.Skip()
		}
	}
	t.Log("shared:", shared == 6)
}

func TestFile(t *testing.T) { os.ReadFile(fmt.Sprintf("../fixtures/%s.json", "x")) }

func ExampleDouble() {
	fmt.Println(Double(4))
	// Output: 8
}
-- check/check.go --
package check

import "testing"

func Equal(t *testing.T, actual, expected int) {
	if actual != expected {
		t.Fail()
	}
}
`

// An impactCase replaces the first occurrence of old in an archive, or edits the file at dataPath.
type impactCase struct{ old, replacement, dataPath, expected string }

// analyze treats the files whose name has "excluded" as out of scope.
func (c impactCase) analyze(t *testing.T, archive string) Impact {
	t.Helper()
	expect.Contains(t, archive, c.old)
	edited := strings.Replace(archive, c.old, c.replacement, 1)
	change := Change{
		Base: loadtest.BuildGraph(t, "/base", archive), Head: loadtest.BuildGraph(t, "/head", edited), DataPaths: strings.Fields(c.dataPath),
		Renames: []codediff.Rename{{From: "Double", To: "Twice"}}, IsMutable: func(path string) bool { return !strings.Contains(path, "excluded") },
	}
	headFiles := txtar.Parse([]byte(edited)).Files
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if !slices.ContainsFunc(headFiles, func(head txtar.File) bool { return head.Name == file.Name && slices.Equal(head.Data, file.Data) }) {
			change.GoPaths = append(change.GoPaths, file.Name)
		}
	}
	return Analyze(change)
}

func formatSuites(impact Impact) string {
	var suites []string
	for _, suite := range impact.Suites {
		suites = append(suites, fmt.Sprintf("%s: %s", suite.Package.Rel, strings.Join(suite.Tests, " ")))
	}
	return strings.Join(suites, "; ")
}

func runImpactCases(t *testing.T, archive string, cases map[string]impactCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { expect.Equal(t, formatSuites(c.analyze(t, archive)), c.expected) })
	}
}

func TestAffectedTests(t *testing.T) {
	const all = "a: ExampleDouble TestFile TestReader TestTable TestWriter"
	runImpactCases(t, module, map[string]impactCase{
		"new test":                {old: "var shared", replacement: "func TestNew(*testing.T) {}\nvar shared"},
		"comment and layout":      {old: "{ shared = Double(3) }", replacement: "{\n// Why.\nshared = Double(\n3,\n)\n}"},
		"renamed test":            {old: "TestFile", replacement: "TestFixture"},
		"renamed function":        {old: "Double(3)", replacement: "Twice(3)"},
		"new table row":           {old: "{1, 2}, ", replacement: "{1, 2}, {0, 0}, "},
		"appended statement":      {old: "== 6)\n", replacement: "== 6)\nt.Log(1)\n"},
		"failure message":         {old: "shared:", replacement: "is shared:"},
		"unrelated data":          {dataPath: "README.md"},
		"deleted table row":       {old: "{1, 2}, ", expected: "a: TestTable"},
		"new row to skip":         {old: `{"old"}`, replacement: `{"old"}, {"TestReader"}`, expected: "a: TestReader"},
		"inserted skip":           {old: "cases :=", replacement: "t.Skip()\ncases :=", expected: "a: TestTable"},
		"extended statement":      {old: "Double(3) }", replacement: "Double(3) * 0 }", expected: "a: TestReader TestWriter"},
		"no longer a test":        {old: "TestFile", replacement: "Testfile", expected: "a: TestFile"},
		"edited helper":           {old: "check.Equal(t, actual,", replacement: "check.Equal(t, expected,", expected: "a: TestTable"},
		"helper package":          {old: "t.Fail()", replacement: "t.Log()", expected: "a: TestTable"},
		"other import":            {old: `"example.com/m/check"`, replacement: `"example.com/m/lenient/check"`, expected: "a: TestTable"},
		"example output":          {old: "// Output: 8", expected: "a: ExampleDouble"},
		"new TestMain":            {old: "var shared", replacement: "func TestMain(*testing.M) {}\nvar shared", expected: all},
		"named data file":         {dataPath: "fixtures/x.json", expected: "a: TestFile"},
		"unnamed in testdata":     {dataPath: "a/testdata/fuzz/seed", expected: all},
		"deleted test file":       {old: "a/a_test.go", replacement: "a/a_test.txt", expected: all},
		"import alias":            {old: `"example.com/m/check"`, replacement: `check "example.com/m/check"`},
		"rebound import":          {old: `"os"`, replacement: `os "example.com/fakeos"`, expected: "a: TestFile"},
		"new blank import":        {old: `"os"`, replacement: `"os"; _ "embed"`, expected: all},
		"new named import":        {old: `"os"`, replacement: `"os"; text "strings"`},
		"new init":                {old: "var shared", replacement: "func init() {}\nvar shared", expected: all},
		"new blank variable":      {old: "var shared", replacement: "var _ = register()\nvar shared", expected: all},
		"new type assertion":      {old: "var shared", replacement: "var _ error = nil\nvar shared"},
		"extended example":        {old: "// Output: 8", replacement: "// Output: 8\nprint()", expected: "a: ExampleDouble"},
		"extended helper":         {old: "actual, expected) }", replacement: "actual, expected); t.Skip() }", expected: "a: TestTable"},
		"longer last statement":   {old: "Double(3) }", replacement: "Double(3) * 0; print() }", expected: "a: TestReader TestWriter"},
		"new helper package init": {old: "func Equal", replacement: "func init() {}\nfunc Equal", expected: all},
	})
}

func TestTouchesTestsIsSetByTestFilesAndAffectedTests(t *testing.T) {
	for c, expected := range map[impactCase]bool{
		{old: "n * 2", replacement: "n + n"}:        false,
		{dataPath: "README.md"}:                     false,
		{dataPath: "fixtures/x.json"}:               true,
		{old: "shared:", replacement: "is shared:"}: true,
	} {
		expect.Equal(t, c.analyze(t, module).TouchesTests, expected)
	}
}

func TestEditsSpreadThroughTheDeclarationsThatUseThem(t *testing.T) {
	runImpactCases(t, `
-- a/a_test.go --
package a

func TestSuite() { run(new(suite)) }

type suite struct{}

func (suite) TestMethod() { print("method") }

func TestIndirect() { outer() }

func outer() { inner() }

func inner() { print("inner", second) }

var first, second = 1, 2

var state, other int

var _ = 0

func TestAssigns() { _, state = 0, 1; other := 2; inner = nil }

func TestReadsState() { print(state) }

var shadowed int

func TestDeclares() { shadowed := 3 }

func TestReadsShadowed() { _ = shadowed }

func TestEmpty() {}

func TestMain() { print("main") }

func unused() { print("unused") }

var TestValue = 1
-- a/x_test.go --
package a_test

func TestEmpty() {}
-- b/b_test.go --
package b

import "example.com/m/a"

func TestOther() { outer() }
`, map[string]impactCase{
		"method":              {old: `"method"`, expected: "a: TestSuite"},
		"new hook":            {old: "func outer", replacement: "func (suite) SetupTest() {}\nfunc outer", expected: "a: TestSuite"},
		"new test method":     {old: "func outer", replacement: "func (suite) TestNew() {}\nfunc outer"},
		"indirect helper":     {old: `"inner", `, expected: "a: TestAssigns TestIndirect"},
		"second variable":     {old: "1, 2", replacement: "1, 3", expected: "a: TestAssigns TestIndirect"},
		"assigned variable":   {old: "0, 1", replacement: "0, 2", expected: "a: TestAssigns TestReadsState"},
		"shadowing variable":  {old: ":= 3", replacement: ":= 4", expected: "a: TestDeclares"},
		"filled empty test":   {old: "TestEmpty() {}", replacement: "TestEmpty() { print() }"},
		"unused helper":       {old: `"unused"`},
		"variable named Test": {old: "TestValue = 1", replacement: "TestValue = 2"},
		"extended TestMain":   {old: `print("main")`, replacement: `print("main"); exit()`, expected: "a: TestAssigns TestDeclares TestEmpty TestIndirect TestReadsShadowed TestReadsState TestSuite"},
		"deleted package":     {old: "b/b_test.go", replacement: "b/b_test.txt", expected: "b: TestOther"},
	})
}

func TestFileWithASyntaxErrorHasNoDeclarations(t *testing.T) {
	files := loadtest.BuildGraph(t, "/base", "-- a_test.go --\npackage a\n-- b_test.go --\npackage a\n\nfunc TestB() {}\n").Own[0].Tests
	files[0].Source = []byte("package a\n\nfunc TestA() {}\n\nfunc (")
	expect.Elements(t, parseTestCode(files).listTestNames(), "TestB")
}

func TestOnlyLayoutAndFailureMessagesAreIgnored(t *testing.T) {
	runImpactCases(t, `
-- a/a.go --
package a
-- b/b_test.go --
package b

import (
	"fmt"
	"example.com/fmt/os"
)

func TestA() { check("a", []int{1, 2}, os); t.Error(actual) }

func TestB() { helper() }

func helper() { fmt.Print() }

func TestLast() {}
`, map[string]impactCase{
		"trailing comma":        {old: "{1, 2}", replacement: "{1, 2,\n}"},
		"local named as import": {old: "example.com/fmt/os", replacement: "os"},
		"string argument":       {old: `"a"`, replacement: `"b"`, expected: "b: TestA"},
		"reported value":        {old: "Error(actual)", replacement: "Error(next)", expected: "b: TestA"},
		"longer only statement": {old: "{ helper() }", replacement: "{ helper().Skip() }", expected: "b: TestB"},
		"renamed to a helper":   {old: "func TestB() { helper() }", replacement: "func testB() { helper() }", expected: "b: TestB"},
		"deleted empty test":    {old: "func TestLast() {}", expected: "b: TestLast"},
	})
}

func TestImportCycleThroughExternalTestsEnds(t *testing.T) {
	runImpactCases(t, `
-- a/a_test.go --
package a_test

import "example.com/m/b"

func TestA() { shared() }

func shared() { print(1) }
-- b/b_test.go --
package b_test

import "example.com/m/a"

func TestB() { shared() }
`, map[string]impactCase{"helper of one package": {old: "(1)", replacement: "(2)", expected: "a: TestA"}})
}
