package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// indexUses records where the file uses each thing that Go insists be used, and which locals have aliases.
func (c *cursor) indexUses() {
	c.uses, c.aliased = map[token.Pos][]token.Pos{}, map[types.Object]bool{}
	ast.PreorderStack(c.file.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		object := c.info.Uses[id]
		if !ok || object == nil {
			return true
		}
		if declared := c.mustBeUsed(object); declared.IsValid() && !isAssigned(id, stack) {
			c.uses[declared] = append(c.uses[declared], id.Pos())
		}
		if _, isVar := object.(*types.Var); isVar && c.makesAlias(object, stack) {
			c.aliased[object] = true
		}
		return true
	})
}

// mustBeUsed returns where a local variable, a label or an import is declared. Positions serve as keys
// because a type switch declares its one variable once for each clause.
func (c *cursor) mustBeUsed(object types.Object) token.Pos {
	switch object := object.(type) {
	case *types.Label, *types.PkgName:
		return object.Pos()
	case *types.Var:
		if object.Kind() == types.LocalVar {
			return object.Pos()
		}
	}
	if from := object.Pkg(); from != nil && from != c.pkg.Types && object.Parent() == from.Scope() {
		for _, spec := range c.file.Syntax.Imports {
			if spec.Name != nil && spec.Name.Name == "." && strings.Trim(spec.Path.Value, "\"`") == from.Path() {
				return spec.Pos()
			}
		}
	}
	return token.NoPos
}

// isAssigned reports whether id is only written to, which is no use of it.
func isAssigned(id ast.Expr, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr:
		return isAssigned(parent, stack[:len(stack)-1])
	case *ast.AssignStmt:
		return (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) && slices.Contains(parent.Lhs, id)
	case *ast.RangeStmt:
		return parent.Key == id || parent.Value == id
	}
	return false
}

func (c *cursor) makesAlias(variable types.Object, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			return true
		}
	case *ast.SelectorExpr:
		if is(variable.Type(), types.IsConstType) { // A method may take its address.
			return true
		}
	}
	return slices.ContainsFunc(stack, func(n ast.Node) bool {
		_, isClosure := n.(*ast.FuncLit)
		return isClosure && variable.Pos() < n.Pos()
	})
}

// findOrphans returns what would be left unused without the given neighbouring nodes: the names of local
// variables, and whether there are imports or labels too.
func (c *cursor) findOrphans(removed ...ast.Node) (variables []string, others bool) {
	from, to := removed[0].Pos(), removed[len(removed)-1].End()
	outside := func(pos token.Pos) bool { return pos < from || pos >= to }
	for _, root := range removed {
		for n := range ast.Preorder(root) {
			id, _ := n.(*ast.Ident)
			object := c.info.Uses[id]
			if object == nil {
				continue
			}
			declared := c.mustBeUsed(object)
			if !declared.IsValid() || !outside(declared) || slices.ContainsFunc(c.uses[declared], outside) {
				continue
			}
			if v, isVar := object.(*types.Var); !isVar || v.Kind() != types.LocalVar {
				others = true
			} else if !slices.Contains(variables, id.Name) {
				variables = append(variables, id.Name)
			}
		}
	}
	return variables, others
}

func (c *cursor) leavesOrphans(removed ast.Node) bool {
	variables, others := c.findOrphans(removed)
	return others || len(variables) > 0
}

// spellUses returns statements that do nothing but keep in use whatever only the removed nodes used.
// statements is the text that holds those nodes.
func (c *cursor) spellUses(statements string, removed ...ast.Node) string {
	variables, others := c.findOrphans(removed...)
	switch {
	case others:
		return "if " + c.spellBool(false) + " { " + statements + " }"
	case len(variables) > 0:
		return strings.Repeat("_, ", len(variables)-1) + "_ = " + strings.Join(variables, ", ")
	}
	return ""
}

// joinStatements joins two statements, of which the first may be empty.
func joinStatements(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "; " + second
}
