package testimpact

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// findTables returns the test tables of d in source order: literals of struct rows that are only iterated, by
// loops that visit every row. A new row in such a table cannot disable another.
func (code testCode) findTables(d *declaration) (tables []*ast.CompositeLit) {
	users := testCode{d}
	if _, isPackageLevel := d.node.(*ast.ValueSpec); isPackageLevel {
		users = code
	}
	ast.Inspect(d.node, func(node ast.Node) bool {
		var name, value ast.Expr
		switch node := node.(type) {
		case *ast.CompositeLit:
			return false
		case *ast.AssignStmt:
			name, value = node.Lhs[0], node.Rhs[0]
		case *ast.ValueSpec:
			if len(node.Values) > 0 {
				name, value = node.Names[0], node.Values[0]
			}
		case *ast.RangeStmt:
			if visitsEveryRow(node) {
				value = node.X
			}
		}
		id, _ := name.(*ast.Ident)
		if table, isLiteral := value.(*ast.CompositeLit); isLiteral && hasStructRows(table) && (name == nil || id != nil && users.onlyIterates(id)) {
			tables = append(tables, table)
		}
		return true
	})
	return tables
}

func hasStructRows(table *ast.CompositeLit) bool {
	switch table.Type.(type) {
	case *ast.ArrayType, *ast.MapType:
	default:
		return false
	}
	return !slices.ContainsFunc(table.Elts, func(row ast.Expr) bool {
		if pair, isPair := row.(*ast.KeyValueExpr); isPair {
			row = pair.Value
		}
		_, isLiteral := row.(*ast.CompositeLit)
		return !isLiteral
	})
}

// onlyIterates reports whether each use of the variable that definition declares is a loop over all of its rows.
func (code testCode) onlyIterates(definition *ast.Ident) bool {
	useCount, loopCount := 0, 0
	for _, d := range code {
		for node := range ast.Preorder(d.node) {
			switch node := node.(type) {
			case *ast.Ident:
				if node.Name == definition.Name {
					useCount++
				}
			// Sibling subtests often declare tables of one name.
			case *ast.AssignStmt:
				if node.Tok == token.DEFINE && types.ExprString(node.Lhs[0]) == definition.Name {
					useCount--
				}
			case *ast.ValueSpec:
				if node.Names[0].Name == definition.Name {
					useCount--
				}
			case *ast.RangeStmt:
				if id, isIdentifier := node.X.(*ast.Ident); isIdentifier && id.Name == definition.Name && visitsEveryRow(node) {
					loopCount++
				}
			}
		}
	}
	return loopCount > 0 && loopCount == useCount
}

// visitsEveryRow reports whether the body of loop has no early exit, and calls something: a loop without a call
// checks nothing, and may build a list of cases to skip.
func visitsEveryRow(loop *ast.RangeStmt) bool {
	hasCall, hasExit := false, false
	ast.Inspect(loop.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			hasCall = true
		case *ast.ReturnStmt:
			hasExit = true
		case *ast.BranchStmt:
			hasExit = hasExit || node.Tok != token.CONTINUE
		case *ast.SelectorExpr:
			hasExit = hasExit || strings.HasPrefix(node.Sel.Name, "Skip")
		}
		return true
	})
	return hasCall && !hasExit
}
