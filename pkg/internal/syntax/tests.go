package syntax

import (
	"go/ast"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// TestKind is the prefix of a test function's name.
type TestKind string

// The kinds of function that go test runs.
const (
	PlainTest  TestKind = "Test"
	FuzzTarget TestKind = "Fuzz"
	Example    TestKind = "Example"
)

// Test is a function that go test may run.
type Test struct {
	Name string
	// ID is "<package directory>:<name>". If both test packages use the name, the external one's is qualified.
	ID   string
	Kind TestKind
	File *load.File
	Decl *ast.FuncDecl
}

// ListTests returns the tests of a package whose test files are parsed. The probe knows each by its index here.
func ListTests(p *load.Package) (tests []Test) {
	isNameUsed := map[string]bool{}
	for _, file := range p.Tests {
		for _, decl := range file.Syntax.Decls {
			f, isFunction := decl.(*ast.FuncDecl)
			if !isFunction || classifyTest(file, f) == "" {
				continue
			}
			name, id := f.Name.Name, p.Rel+":"+f.Name.Name
			if isNameUsed[name] {
				id = p.Rel + ":" + file.Syntax.Name.Name + "." + name
			}
			isNameUsed[name], tests = true, append(tests, Test{name, id, classifyTest(file, f), file, f})
		}
	}
	return tests
}

// classifyTest returns "" for a function that is no test.
func classifyTest(file *load.File, f *ast.FuncDecl) TestKind {
	if f.Recv != nil || f.Body == nil || f.Type.Results != nil {
		return ""
	}
	for kind, parameterCount := range map[TestKind]int{PlainTest: 1, FuzzTarget: 1, Example: 0} {
		suffix, hasPrefix := strings.CutPrefix(f.Name.Name, string(kind))
		first, _ := utf8.DecodeRuneInString(suffix)
		if params := f.Type.Params; hasPrefix && !unicode.IsLower(first) && params.NumFields() == parameterCount &&
			(kind == Example || !strings.HasSuffix(file.Text(params.List[0].Type), "M")) {
			return kind
		}
	}
	return ""
}
