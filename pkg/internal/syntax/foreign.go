package syntax

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

var setterName = regexp.MustCompile(`^(Must)?(Add|Handle|Init|Notify|Publish|Register|Reset|Seed|Set|Use)([A-Z]|$)`)

// MaySetForeignState reports whether the function assigns to a variable of a package outside the project, or calls one of its
// setters. Scripts cannot observe that state. This is a hint, which only adds test runs.
func (f *Function) MaySetForeignState() bool { return f.maySetForeignState() }

func (f *Function) findForeignSetter() bool {
	for node := range ast.Preorder(f.Decl) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if slices.ContainsFunc(node.Lhs, f.startsWithForeignPackage) {
				return true
			}
		case *ast.CallExpr:
			if callee, isSelector := node.Fun.(*ast.SelectorExpr); isSelector && setterName.MatchString(callee.Sel.Name) && f.startsWithForeignPackage(callee) {
				return true
			}
		}
	}
	return false
}

// startsWithForeignPackage holds for p.Variable.Field[i] and for p.Default().Method, but not for p.New(x).Method.
func (f *Function) startsWithForeignPackage(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		return f.startsWithForeignPackage(e.X)
	case *ast.IndexExpr:
		return f.startsWithForeignPackage(e.X)
	case *ast.CallExpr:
		return len(e.Args) == 0 && f.startsWithForeignPackage(e.Fun)
	case *ast.SelectorExpr:
		if name, isName := e.X.(*ast.Ident); isName {
			return slices.ContainsFunc(f.file.Syntax.Imports, func(imported *ast.ImportSpec) bool {
				return getImportName(f.file, imported) == name.Name && isForeign(f.file, strings.Trim(imported.Path.Value, "\"`"))
			})
		}
		return f.startsWithForeignPackage(e.X)
	}
	return false
}

// isForeign leaves out sync/atomic, whose setters change only their arguments.
func isForeign(file *load.File, importPath string) bool {
	return importPath != "sync/atomic" && !slices.ContainsFunc(file.Package.Linked, func(linked *load.Package) bool { return linked.Own && linked.ImportPath == importPath })
}
