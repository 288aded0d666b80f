package syntax_test

import (
	"bytes"
	"fmt"
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/gotool"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/syntax"
)

func parseFile(t *testing.T, source string) *load.File {
	t.Helper()
	fileSet := token.NewFileSet()
	tree, err := parser.ParseFile(fileSet, "m.go", source, parser.ParseComments)
	expect.NoError(t, err)
	pkg := &load.Package{Package: &gotool.Package{ImportPath: "example.com/m"}, Rel: "dir"}
	for _, path := range []string{"example.com/go-a", "example.com/go-b"} {
		pkg.Linked = append(pkg.Linked, &load.Package{Package: &gotool.Package{ImportPath: path, Name: "linked"}})
	}
	return &load.File{Package: pkg, Source: []byte(source), Syntax: tree, Token: fileSet.File(tree.Pos())}
}

func TestKeyIsThatOfTheEnclosingDeclaration(t *testing.T) {
	const source = "package m\nimport \"os\"\ntype T int\nconst c = 1\nvar (\n\ta = 1\n\tb = os.Args\n)\nfunc F() {}\nfunc (T) F() {}\n"
	file := parseFile(t, source)
	declarations, keys := syntax.ListDeclarations(file), map[uint16]bool{}
	var texts []string
	for _, decl := range declarations {
		key := syntax.GetKey(file, decl)
		texts, keys[key] = append(texts, file.Text(decl)), true
		expect.Elements(t, []uint16{syntax.FindKey(file, file.Offset(decl.Pos())), syntax.FindKey(file, file.Offset(decl.End())-1)}, key, key)
	}
	expect.Elements(t, texts, "a = 1", "b = os.Args", "func F() {}", "func (T) F() {}")
	expect.Equal(t, len(keys), len(declarations))

	edited := parseFile(t, "package m\nfunc F(n int) { println(n) }\n")
	expect.Equal(t, syntax.GetKey(edited, edited.Syntax.Decls[0]), syntax.GetKey(file, declarations[2]))
	edited.Package.ImportPath = "example.com/other"
	expect.Equal(t, keys[syntax.GetKey(edited, edited.Syntax.Decls[0])], false)
}

func TestEditChangesTheDigestsOfWhatItCanAffect(t *testing.T) {
	// Each file ends with the function F, and «old|new» marks the edit.
	for edit, expected := range map[string]struct{ changesFunction, changesDeclarations bool }{
		"func F() { g(«1|2») }":                                       {true, false},
		"«|// comment\n\n»func F() {}":                                {false, false},
		"«|func g() {}»\nfunc F() {}":                                 {false, false},
		"func (T) m() { «|g()» }\nfunc F() {}":                        {false, false},
		"«|func (T) m() {}»\nfunc F() {}":                             {false, true},
		"func («T|*T») m() {}\nfunc F() {}":                           {false, true},
		"«|func init() {}»\nfunc F() {}":                              {false, true},
		"«|func TestMain(m *M) {}»\nfunc F() {}":                      {false, true},
		"«|func len() {}»\nfunc F() {}":                               {false, true},
		"type T «int|uint»\nfunc F() {}":                              {false, true},
		"var v = «1|2»\nfunc F() {}":                                  {false, true},
		"«var|const» v = 1\nfunc F() {}":                              {false, true},
		"const (a = iota«;|); const (» b = iota)\nfunc F() {}":        {false, true},
		"«|//go:noinline»\nfunc F() {}":                               {false, true},
		"import «|_ \"embed\"; import »\"os\"\nfunc F() {}":           {false, true},
		"import . \"«bytes|strings»\"\nfunc F() {}":                   {false, true},
		"// #define N «1|2»\nimport \"C\"\nfunc F() {}":               {false, true},
		"import (\n// #define N «1|2»\n\"C\"\n)\nfunc F() {}":         {false, true},
		"import \"«math|crypto»/rand\"\nfunc F() { rand.Int() }":      {true, false},
		"import \"«math|crypto»/rand\"\nfunc F() {}":                  {false, false},
		"import r \"«bytes|strings»\"\nfunc F() { r.Clone() }":        {true, false},
		"import \"example.com/go-«a|b»\"\nfunc F() { linked.Call() }": {true, false},
	} {
		prefix, rest, _ := strings.Cut(edit, "«")
		versions, suffix, _ := strings.Cut(rest, "»")
		var summaries []*syntax.File
		var functions []*syntax.Function
		for version := range strings.SplitSeq(versions, "|") {
			summary := syntax.Summarize(parseFile(t, "package m\n"+prefix+version+suffix))
			summaries, functions = append(summaries, summary), append(functions, summary.Functions[len(summary.Functions)-1])
		}
		if functions[0].Digest != functions[1].Digest != expected.changesFunction || bytes.Equal(summaries[0].Declarations, summaries[1].Declarations) == expected.changesDeclarations {
			t.Errorf("%q: expected %+v", edit, expected)
		}
	}
}

func TestSummaryListsFunctionsAndInitializersWithTheNamesThatTheySpell(t *testing.T) {
	file := parseFile(t, "package m\ntype T struct{ queue int }\nvar v = queue\nfunc F() { println(\"queue\", other) }\nfunc G() { _ = func() { pkg.queue() } }\n")
	var mentions []bool
	for _, function := range syntax.Summarize(file).Functions {
		expect.Equal(t, function.Key, syntax.GetKey(file, function.Decl))
		mentions = append(mentions, function.Mentions(map[string]bool{"queue": true}))
	}
	expect.Elements(t, mentions, true, false, true)
	expect.Elements(t, syntax.Summarize(parseFile(t, "package m\nfunc F() {}\n")).Declarations)
}

func TestTestsAreWhatGoTestRunsAndHaveDistinctIDs(t *testing.T) {
	internal := parseFile(t, `package m
var TestVariable int
func Test(*testing.T) {}
func TestShared(t *testing.T) {}
func Test_lower(t *testing.T) {}
func Testing(t *testing.T) {}
func Testé(t *testing.T) {}
func TestMain(m *testing.M) {}
func TestHelper(t *testing.T, n int) {}
func TestResult(t *testing.T) error { return nil }
func TestAssembly(t *testing.T)
func (s suite) TestMethod(t *testing.T) {}
func FuzzParse(f *testing.F) {}
func BenchmarkParse(b *testing.B) {}
func Example() {}
func ExampleHelper(n int) {}
`)
	internal.Package.Tests = []*load.File{internal, parseFile(t, "package m_test\nfunc TestShared(t *testing.T) {}\nfunc TestMain(t *testing.T) {}\n")}
	var actual []string
	for _, test := range syntax.ListTests(internal.Package) {
		actual = append(actual, fmt.Sprint(test.Kind, " ", test.ID))
		expect.Contains(t, test.File.Text(test.Decl), "func "+test.Name+"(")
	}
	expect.Elements(t, actual, "Test dir:Test", "Test dir:TestShared", "Test dir:Test_lower", "Fuzz dir:FuzzParse", "Example dir:Example", "Test dir:m_test.TestShared", "Test dir:TestMain")
}
