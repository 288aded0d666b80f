package testimpact

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/outline"
)

// testCode holds the top-level declarations of a package's test files and helpers.
type testCode []*declaration

type declaration struct {
	file *parsedFile
	node ast.Node
	// name is "TestParse", "Suite.TestParse", or "_" for a blank import.
	name string
	// directives holds the //go: comments above the declaration, such as an embed pattern.
	directives []string
}

type parsedFile struct {
	*load.File
	syntax    *ast.File
	positions *token.File
}

func (f *parsedFile) getText(from, to token.Pos) string {
	return string(f.Source[f.positions.Offset(from):f.positions.Offset(to)])
}

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func listImports(f *load.File) (importPaths []string) {
	syntax, _ := parser.ParseFile(token.NewFileSet(), "", f.Source, parser.ImportsOnly)
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		importPaths = append(importPaths, importPath)
	}
	return importPaths
}

// parseTestCode skips a file with a syntax error: its tests then count as deleted, and the test run reports the error.
func parseTestCode(files []*load.File) testCode {
	var code testCode
	for _, source := range files {
		fset := token.NewFileSet()
		syntax, err := parser.ParseFile(fset, source.Rel, source.Source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		f := &parsedFile{source, syntax, fset.File(syntax.FileStart)}
		for _, decl := range syntax.Decls {
			group, isGroup := decl.(*ast.GenDecl)
			if !isGroup {
				code = append(code, &declaration{file: f, node: decl, name: outline.Name(decl)})
				continue
			}
			for _, spec := range group.Specs {
				d := &declaration{file: f, node: spec, name: outline.Name(spec)}
				switch spec := spec.(type) {
				case *ast.ImportSpec:
					if spec.Name == nil || spec.Name.Name != "_" {
						continue
					}
					d.name = "_"
				case *ast.ValueSpec:
					d.directives = listDirectives(group.Doc, spec.Doc)
				}
				code = append(code, d)
			}
		}
	}
	return code
}

func listDirectives(groups ...*ast.CommentGroup) (directives []string) {
	for _, group := range groups {
		if group == nil {
			continue
		}
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text, "//go:") {
				directives = append(directives, comment.Text)
			}
		}
	}
	return directives
}

// go test requires that no lower-case letter follows the prefix.
var testFunctionName = regexp.MustCompile(`^(Test|Example|Fuzz)([^\p{Ll}.][^.]*)?$`)

func (d *declaration) isTestFunction() bool {
	_, isFunction := d.node.(*ast.FuncDecl)
	return isFunction && d.file.IsTest() && d.name != "TestMain" && testFunctionName.MatchString(d.name)
}

// affectsAllTests reports whether d runs without a caller.
func (d *declaration) affectsAllTests() bool {
	if spec, isValue := d.node.(*ast.ValueSpec); isValue && spec.Type != nil {
		return false // var _ Interface = value is a compile-time assertion.
	}
	return d.name == "TestMain" || d.name == "init" || d.name == "_"
}

// addNames adds the identifiers through which other code can use d. A method is also used through its receiver's type.
func (d *declaration) addNames(names map[string]bool) {
	for name := range strings.SplitSeq(d.name, ".") {
		names[name] = true
	}
	if spec, isValue := d.node.(*ast.ValueSpec); isValue {
		for _, id := range spec.Names {
			names[id.Name] = true
		}
	}
	delete(names, "_")
}

// addAssignedVariables adds the package-level variables of code that d assigns to: other tests may read them.
func (d *declaration) addAssignedVariables(code testCode, names map[string]bool) {
	for node := range ast.Preorder(d.node) {
		assignment, isAssignment := node.(*ast.AssignStmt)
		if !isAssignment || assignment.Tok == token.DEFINE {
			continue
		}
		for _, target := range assignment.Lhs {
			for _, other := range code {
				if _, isValue := other.node.(*ast.ValueSpec); isValue && other.name != "_" && mentionsAny(target, map[string]bool{other.name: true}) {
					other.addNames(names)
				}
			}
		}
	}
}

func mentionsAny(root ast.Node, names map[string]bool) bool {
	for node := range ast.Preorder(root) {
		if id, isIdentifier := node.(*ast.Ident); isIdentifier && names[id.Name] {
			return true
		}
	}
	return false
}

// propagate adds to affected every declaration that uses one of names or an affected declaration, transitively.
func (code testCode) propagate(affected map[*declaration]bool, names map[string]bool) {
	for d := range affected {
		d.addNames(names)
	}
	for isGrowing := len(names) > 0; isGrowing; {
		isGrowing = false
		for _, d := range code {
			if !affected[d] && mentionsAny(d.node, names) {
				affected[d], isGrowing = true, true
				d.addNames(names)
			}
		}
	}
}

func (code testCode) findByName(name string) testCode {
	return slices.DeleteFunc(slices.Clone(code), func(d *declaration) bool { return d.name != name })
}

func (code testCode) listTestNames() (names []string) {
	for _, d := range code {
		if d.isTestFunction() {
			names = append(names, d.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
