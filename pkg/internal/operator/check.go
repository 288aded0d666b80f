package operator

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// compiles type-checks m in the smallest context that decides whether it compiles: an operation whose type is its own,
// a composite literal without its other elements, a case without the other cases, or a statement. The cost therefore
// does not grow with the function. Operators themselves account for control flow and for variables that become unused.
func (c *cursor) compiles(m *mutant.Mutant) bool {
	for i, n := range slices.Backward(c.stack) {
		if span := c.getSpan(n.Pos(), n.End()); m.Start < span.Start || span.End < m.End {
			continue
		}
		switch n := n.(type) {
		case *ast.CallExpr:
			if c.getValue(n) == nil && !c.isUntyped(n) {
				return c.isValid(c.getEditedText(n.Pos(), n.End(), m), n.Pos())
			}
		case *ast.BinaryExpr:
			if n != c.node && c.getValue(n) == nil && (opposites[n.Op] != token.ILLEGAL || !c.isUntyped(n)) {
				return c.isValid(c.getEditedText(n.Pos(), n.End(), m), n.Pos())
			}
		case *ast.CompositeLit:
			if n.Type != nil && i+1 < len(c.stack) {
				return c.literalCompiles(i, m)
			}
		case *ast.ValueSpec:
			blanks := strings.Repeat("_, ", len(n.Names)-1) + "_"
			return c.isValidBody("", "var "+blanks+c.getEditedText(n.Names[len(n.Names)-1].End(), n.End(), m), n.Pos())
		case ast.Stmt:
			return c.statementCompiles(i, m)
		}
	}
	return c.declarationCompiles(m)
}

// statementCompiles checks the part of the statement c.stack[index] that holds m.
func (c *cursor) statementCompiles(index int, m *mutant.Mutant) bool {
	statement := c.stack[index]
	// In a statement with a block, only an expression of the header can hold m. It is the next node of the stack.
	operand := c.stack[min(index+1, len(c.stack)-1)]
	if typeSwitch, ok := c.stack[index-1].(*ast.TypeSwitchStmt); ok && typeSwitch.Assign == statement {
		operand = c.stack[index+2] // The operand of .(type).
		return c.isValid(c.getEditedText(operand.Pos(), operand.End(), m), operand.Pos())
	}
	text := c.getEditedText(operand.Pos(), operand.End(), m)
	switch s := statement.(type) {
	case *ast.ReturnStmt:
		results, isVisible := c.spellResults(s.Pos())
		if !isVisible {
			return c.declarationCompiles(m)
		}
		return c.isValidBody(results, c.getEditedText(s.Pos(), s.End(), m), s.Pos())
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			return c.isValidBody("", c.spellAssigned(s)+" = "+c.getEditedText(s.Rhs[0].Pos(), s.End(), m), s.Pos())
		}
	case *ast.CaseClause:
		if parent, ok := c.stack[index-2].(*ast.SwitchStmt); ok && parent.Tag != nil {
			cases := append(c.findEqualConstants(parent, operand, m), text)
			return c.isValidBody("", "switch ("+c.getText(parent.Tag)+") { case "+strings.Join(cases, ", ")+": }", s.Pos())
		}
		return c.isValid(text, s.Pos())
	case *ast.RangeStmt:
		header := "for range (" + text + ")"
		if s.Tok == token.ASSIGN {
			header = c.getEditedText(s.Pos(), s.X.End(), m)
		}
		return c.isValidBody("", header+" {}", operand.Pos())
	case *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt:
		return c.isValidBody("", "_ = "+text, operand.Pos())
	}
	return c.isValidBody("", c.getEditedText(statement.Pos(), statement.End(), m), statement.Pos())
}

// spellResults returns the enclosing function's result types, and whether their names mean the same at pos.
func (c *cursor) spellResults(pos token.Pos) (text string, isVisible bool) {
	syntax, _ := c.findEnclosingFunction()
	var resultTypes []string
	for _, field := range syntax.Results.List {
		resultTypes = append(resultTypes, slices.Repeat([]string{c.getText(field.Type)}, max(1, len(field.Names)))...)
		for n := range ast.Preorder(field.Type) {
			if id, ok := n.(*ast.Ident); ok && c.lookup(id.Name, pos) != c.lookup(id.Name, id.Pos()) {
				return "", false
			}
		}
	}
	return "(" + strings.Join(resultTypes, ", ") + ")", true
}

// spellAssigned returns the left side of a := with a blank for each new variable, which would otherwise be unused.
func (c *cursor) spellAssigned(s *ast.AssignStmt) string {
	names := make([]string, len(s.Lhs))
	for i, left := range s.Lhs {
		names[i] = "_"
		if id, ok := left.(*ast.Ident); ok && c.info.Uses[id] != nil {
			names[i] = id.Name
		}
	}
	return strings.Join(names, ", ")
}

// declarationCompiles checks the whole declaration around the cursor, as a function literal.
func (c *cursor) declarationCompiles(m *mutant.Mutant) bool {
	pos := c.file.Syntax.Name.Pos()
	decl, isFunction := c.stack[0].(*ast.FuncDecl)
	if !isFunction {
		spec := c.stack[1].(*ast.ValueSpec)
		blanks := strings.Repeat("_, ", len(spec.Names)-1) + "_"
		return c.isValidBody("", "var "+blanks+c.getEditedText(spec.Names[len(spec.Names)-1].End(), spec.End(), m), pos)
	}
	// Parameters may be unused, so the receiver becomes a parameter of an outer literal.
	receiver := "()"
	if decl.Recv != nil {
		receiver = c.getText(decl.Recv)
	}
	if signature, _ := c.getType(decl.Name).(*types.Signature); signature.TypeParams() != nil || signature.RecvTypeParams() != nil {
		pos = decl.Type.Params.Opening
	}
	return c.isValid("func"+receiver+"{ _ = func"+c.getEditedText(decl.Type.Params.Pos(), decl.End(), m)+" }", pos)
}

// isValidBody type-checks statements as the body of a function literal at pos.
func (c *cursor) isValidBody(results, statements string, pos token.Pos) bool {
	return c.isValid("func() "+results+" { "+statements+" }", pos)
}

func (c *cursor) isValid(expression string, pos token.Pos) bool {
	_, ok := c.evaluate(expression, pos)
	return ok
}

// evaluate type-checks an expression as if it stood at pos.
func (c *cursor) evaluate(expression string, pos token.Pos) (types.TypeAndValue, bool) {
	fset := c.pkg.Graph.Fset
	e, err := parser.ParseExprFrom(fset, "", expression, parser.SkipObjectResolution)
	if err != nil {
		return types.TypeAndValue{}, false
	}
	defer fset.RemoveFile(fset.File(e.Pos()))
	info := &types.Info{}
	if _, isFunction := e.(*ast.FuncLit); !isFunction {
		info.Types = map[ast.Expr]types.TypeAndValue{}
	}
	if _, isLiteral := e.(*ast.BasicLit); isLiteral {
		pos = token.NoPos // Finding the scope of pos takes time in proportion to the function.
	}
	err = types.CheckExpr(fset, c.pkg.Types, pos, e, info)
	return info.Types[e], err == nil
}
