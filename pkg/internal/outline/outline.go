// Package outline reads the declarations and tokens of one Go file, without types.
package outline

import (
	"go/ast"
	"go/parser"
	"go/token"
)

// Declaration is a top-level function, method, type, or constant or variable spec.
type Declaration struct {
	// Name is what mutants call their subject: "Parse", "Reader.Read", "maxDepth".
	Name string
	// Start and End take no notice of //line directives, and leave out the doc comment.
	Start, End token.Position
	Node       ast.Node
}

// Declarations lists the declarations of a file in source order. The path only names it in errors.
func Declarations(path, source string) ([]Declaration, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var found []Declaration
	ast.Inspect(file, func(node ast.Node) bool {
		name := Name(node)
		if name != "" {
			found = append(found, Declaration{name, fset.PositionFor(node.Pos(), false), fset.PositionFor(node.End(), false), node})
		}
		return name == ""
	})
	return found, nil
}

// Name names a top-level function or spec. It is "" for any other node.
func Name(node ast.Node) string {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv.NumFields() == 0 {
			return node.Name.Name
		}
		return getTypeName(node.Recv.List[0].Type) + "." + node.Name.Name
	case *ast.TypeSpec:
		return node.Name.Name
	case *ast.ValueSpec:
		return node.Names[0].Name
	}
	return ""
}

// getTypeName finds List in *List[T].
func getTypeName(receiver ast.Expr) string {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}
