package operator

import (
	"go/ast"
	"go/token"
	"slices"
)

// This file applies the language's rules for terminating statements, break and continue to the statements around
// the cursor. The type checker could only apply them to the whole function, once for each mutant.

// mustTerminate reports whether the function would lack a return if c.stack[index] did not terminate.
// The function compiles, so it does if it is the last statement of every list up to the function's body.
func (c *cursor) mustTerminate(index int) bool {
	for ; ; index-- {
		child := c.stack[index]
		switch parent := c.stack[index-1].(type) {
		case *ast.FuncDecl:
			return parent.Type.Results.NumFields() > 0
		case *ast.FuncLit:
			return parent.Type.Results.NumFields() > 0
		case *ast.ForStmt, *ast.RangeStmt:
			return false
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			if !isClause(child) && findLastStatement(getStatements(parent)) != child {
				return false
			}
		}
	}
}

func isClause(n ast.Node) bool {
	switch n.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	}
	return false
}

func getStatements(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// findLastStatement skips empty statements, and returns nil if there is no other.
func findLastStatement(statements []ast.Stmt) ast.Stmt {
	for _, s := range slices.Backward(statements) {
		if _, isEmpty := s.(*ast.EmptyStmt); !isEmpty {
			return s
		}
	}
	return nil
}

// canReplaceStatement reports whether the cursor's statement can give way to text, which does not terminate.
func (c *cursor) canReplaceStatement(text string) bool {
	index := len(c.stack) - 1
	_, isLabeled := c.stack[index-1].(*ast.LabeledStmt)
	if c.mustTerminate(index) {
		statements := getStatements(c.stack[index-1])
		return text == "" && !isLabeled && c.isTerminating(findLastStatement(statements[:slices.Index(statements, c.node.(ast.Stmt))]), "")
	}
	if text != "" || !isLabeled {
		return true
	}
	// A label may stand before a closing brace, but not before the next case.
	for isLabeled {
		index--
		_, isLabeled = c.stack[index-1].(*ast.LabeledStmt)
	}
	clause := c.stack[index-1]
	return !isClause(clause) || clause.End() != c.node.End() || findLastStatement(getStatements(c.stack[index-2])) == clause
}

// canSwapBranch reports whether the cursor's break can become a continue, or its continue a break.
func (c *cursor) canSwapBranch(branch *ast.BranchStmt) bool {
	for index, n := range slices.Backward(c.stack) {
		_, isFor := n.(*ast.ForStmt)
		_, isRange := n.(*ast.RangeStmt)
		switch n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			labeled, _ := c.stack[index-1].(*ast.LabeledStmt)
			switch {
			case branch.Label != nil && (labeled == nil || labeled.Label.Name != branch.Label.Name):
			case branch.Tok == token.CONTINUE:
				return !c.mustTerminate(index)
			case isFor || isRange:
				return true
			}
		}
	}
	return false
}

// isTerminating reports whether s, which may be nil, is a terminating statement. label is the label of s, if any.
func (c *cursor) isTerminating(s ast.Stmt, label string) bool {
	clausesTerminate := func(body *ast.BlockStmt) bool {
		return !hasBreak(body, label, true) && !slices.ContainsFunc(body.List, func(clause ast.Stmt) bool {
			return !c.isTerminating(findLastStatement(getStatements(clause)), "")
		})
	}
	switch s := s.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return s.Tok == token.GOTO || s.Tok == token.FALLTHROUGH
	case *ast.ExprStmt:
		return callOf(s) != nil && c.isBuiltin(callOf(s), "panic")
	case *ast.LabeledStmt:
		return c.isTerminating(s.Stmt, s.Label.Name)
	case *ast.BlockStmt:
		return c.isTerminating(findLastStatement(s.List), "")
	case *ast.IfStmt:
		return c.isTerminating(s.Body, "") && c.isTerminating(s.Else, "")
	case *ast.ForStmt:
		return s.Cond == nil && !hasBreak(s.Body, label, true)
	case *ast.SwitchStmt:
		return hasDefault(s.Body) && clausesTerminate(s.Body)
	case *ast.TypeSwitchStmt:
		return hasDefault(s.Body) && clausesTerminate(s.Body)
	case *ast.SelectStmt:
		return clausesTerminate(s.Body)
	}
	return false
}

func hasDefault(body *ast.BlockStmt) bool {
	return slices.ContainsFunc(body.List, func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil })
}

// hasBreak reports whether body holds a break to label or, if countsUnlabeled, one that leaves body's own statement.
func hasBreak(body ast.Node, label string, countsUnlabeled bool) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.BranchStmt:
			found = found || n.Tok == token.BREAK && (n.Label == nil && countsUnlabeled || n.Label != nil && n.Label.Name == label)
		case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if countsUnlabeled {
				found = found || hasBreak(n, label, false)
				return false
			}
		}
		return !found
	})
	return found
}
