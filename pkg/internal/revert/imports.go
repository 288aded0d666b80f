package revert

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"

	"github.com/aymanbagabas/go-udiff"

	"github.com/thresh-go/thresh/pkg/internal/load"
)

// fixImports makes the unused imports of text blank, and adds those of baseFiles that it uses. Line numbers do not change.
func (b Builder) fixImports(text string, baseFiles []*load.File) (string, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, 0)
	if err != nil {
		return "", err
	}
	getOffset := fset.File(syntax.FileStart).Offset
	isQualifier := map[string]bool{}
	for node := range ast.Preorder(syntax) {
		if selector, isSelector := node.(*ast.SelectorExpr); isSelector {
			// The parser resolves the identifiers that this file declares, so a local that shadows a package has an Obj.
			if id, isIdentifier := selector.X.(*ast.Ident); isIdentifier && id.Obj == nil {
				isQualifier[id.Name] = true
			}
		}
	}
	var edits []udiff.Edit
	for _, spec := range syntax.Imports {
		name := b.getImportName(spec)
		if !isQualifier[name] && name != "." && name != "C" {
			edits = append(edits, udiff.Edit{Start: getOffset(spec.Pos()), End: getOffset(spec.Path.Pos()), New: "_ "})
		}
		delete(isQualifier, name)
	}
	for _, base := range baseFiles {
		for _, spec := range base.Syntax.Imports {
			if name := b.getImportName(spec); isQualifier[name] {
				offset := getOffset(syntax.Name.End())
				edits = append(edits, udiff.Edit{Start: offset, End: offset, New: fmt.Sprintf("; import %s %s", name, spec.Path.Value)})
				delete(isQualifier, name)
			}
		}
	}
	return udiff.Apply(text, edits)
}

func (b Builder) getImportName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return b.GetPackageName(importPath)
}
