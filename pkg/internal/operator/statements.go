package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// assignOffset turns += into +.
const assignOffset = token.ADD_ASSIGN - token.ADD

func assignment(c *cursor) {
	n, ok := c.node.(*ast.AssignStmt)
	if !ok || n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
		return
	}
	op, left, right := n.Tok-assignOffset, n.Lhs[0], n.Rhs[0]
	becomes := func(to token.Token) edit {
		end := n.TokPos + token.Pos(len(n.Tok.String()))
		return edit{from: n.TokPos, to: end, text: to.String(), variant: to.String(), description: n.Tok.String() + " becomes " + to.String(),
			change: c.describeEffect(n, "ran with "+to.String())}
	}
	to := max(arithmeticSwaps[op].to, bitwiseSwaps[op].to)
	if is(c.getType(left), types.IsNumeric) && !c.swapIsIdle(op, right) {
		e := becomes(to + assignOffset)
		if op == token.ADD || op == token.SUB {
			e = c.requireNonZero(e, right)
			c.observeUpdate(&e, n, to)
		}
		c.emit(e)
	}
	if op != token.SHL && op != token.SHR && c.getType(left) != types.Typ[types.Invalid] {
		e := becomes(token.ASSIGN)
		_, isName := ast.Unparen(left).(*ast.Ident)
		unusedVariables, _ := c.findOrphans(left)
		e.invalid = isName && len(unusedVariables) > 0
		if op == token.ADD || op == token.OR || op == token.XOR {
			e = c.requireNonZero(e, left)
			c.observeUpdate(&e, n, token.ASSIGN)
		}
		c.emit(e)
	}
}

// requireNonZero gives e its switch, for an edit that changes nothing when operand is zero or empty.
func (c *cursor) requireNonZero(e edit, operand ast.Expr) edit {
	zero := "0"
	switch t := c.getType(operand); {
	case c.getValue(operand) != nil:
		return c.swap(e, "")
	case is(t, types.IsString):
		zero = `""`
	case !is(t, types.IsInteger) || c.isUntyped(operand):
		return e
	}
	differs := c.spellOperand(operand, token.ADD.Precedence()) + " != " + zero
	c.requireNonzero(&e, operand, " here")
	return c.swap(e, differs, operand)
}

func increment(c *cursor) {
	if n, ok := c.node.(*ast.IncDecStmt); ok {
		to := (token.INC + token.DEC - n.Tok).String()
		e := c.swap(edit{from: n.TokPos, to: n.End(), text: to, description: n.Tok.String() + " becomes " + to, change: c.describeEffect(n, "ran with "+to)}, "")
		c.observeUpdate(&e, n, token.ADD+token.SUB-stepOperators[n.Tok])
		c.emit(e)
	}
}

func statementRemoval(c *cursor) {
	n, ok := c.node.(ast.Stmt)
	if !ok || !c.isRemovable(n) || !c.isInList(n) {
		return
	}
	e := replace(n, c.spellUses(c.getText(n), n), "the statement is removed")
	e.invalid, e.change = !c.canReplaceStatement(e.text), c.describeEffect(n, "was skipped")
	assign, ok := n.(*ast.AssignStmt)
	if !ok {
		c.emit(c.swap(e, ""))
		return
	}
	// The trace must not take x[i] = 0 for idle when i is out of range or x is a map, so it reads both sides.
	left, right := assign.Lhs[0], assign.Rhs[0]
	if t := c.getType(left); assign.Tok == token.ASSIGN && len(assign.Lhs) == 1 && c.getText(left) != "_" &&
		(c.info.Types[right].IsNil() || is(t, types.IsInteger|types.IsBoolean|types.IsString)) {
		differs := c.getText(left) + " != " + c.spellOperand(right, token.ADD.Precedence())
		e.requireInput("no test has "+quoteOr(differs, "another value in the target")+" before this assignment",
			assign, func() *formula { return c.parseComparison(left, token.NEQ, right) })
		e = c.swap(e, differs, left, right)
		c.observeAssignment(&e, left, right)
	}
	c.emit(e)
}

func (c *cursor) isRemovable(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.AssignStmt:
		keeps := slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return c.getText(e) != "_" })
		return s.Tok != token.DEFINE && (keeps || !c.isPure(s))
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	}
	return false
}

func branchRemoval(c *cursor) {
	var body []ast.Stmt
	description := "the case is emptied"
	switch n := c.node.(type) {
	case *ast.CaseClause:
		body = n.Body
	case *ast.CommClause:
		body = n.Body
	case *ast.IfStmt:
		if block, ok := n.Else.(*ast.BlockStmt); ok {
			body, description = block.List, "the else is emptied"
		}
	}
	if len(body) == 0 || c.onlyLogs(body) || len(body) == 1 && c.isRemovable(body[0]) {
		return
	}
	if jump, ok := body[len(body)-1].(*ast.BranchStmt); ok && (jump.Tok == token.FALLTHROUGH || len(body) == 1 && jump.Tok == token.BREAK && jump.Label == nil) {
		return
	}
	e := c.removeAll(body, "", description)
	e.invalid = c.mustTerminate(len(c.stack) - 1)
	c.emit(e)
}

// removeAll replaces a list of statements with ending.
func (c *cursor) removeAll(body []ast.Stmt, ending, description string) edit {
	from, to := body[0].Pos(), body[len(body)-1].End()
	removed := make([]ast.Node, len(body))
	for i, s := range body {
		removed[i] = s
	}
	s := mutant.Switch{Form: mutant.Statement, File: c.file, Span: c.getSpan(from, to), Helper: "Changes", Alt: ending}
	text := joinStatements(c.spellUses(c.getTextBetween(from, to), removed...), ending)
	return edit{from: from, to: to, text: text, description: description, switches: []mutant.Switch{s},
		change: mutant.Change{Effect: "the removed statements were skipped"}}
}

func loopControl(c *cursor) {
	n, ok := c.node.(*ast.BranchStmt)
	if !ok || n.Tok != token.BREAK && n.Tok != token.CONTINUE {
		return
	}
	to := (token.BREAK + token.CONTINUE - n.Tok).String()
	e := edit{from: n.Pos(), to: n.Pos() + token.Pos(len(n.Tok.String())), text: to, description: n.Tok.String() + " becomes " + to, invalid: !c.canSwapBranch(n)}
	e.change = c.describeEffect(n, "ran as `"+to+"`")
	c.emit(c.swap(e, ""))
}

func bodyRemoval(c *cursor) {
	n, ok := c.node.(*ast.FuncDecl)
	if !ok || len(n.Body.List) == 0 {
		return
	}
	ending := ""
	_, signature := c.findEnclosingFunction()
	for i := range signature.Results().Len() {
		if i == 0 {
			ending = "return "
		} else {
			ending += ", "
		}
		ending += c.spellZeroResult(i)
	}
	e := c.removeAll(n.Body.List, ending, "the body is removed")
	e.risky = true
	c.emit(e)
}
