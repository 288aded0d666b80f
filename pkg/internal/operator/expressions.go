package operator

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// A swap is what an operator becomes, with the function of probe that computes both.
type swap struct {
	to     token.Token
	helper string
}

var (
	arithmeticSwaps = map[token.Token]swap{
		token.ADD: {token.SUB, "Add"}, token.SUB: {token.ADD, "Subtract"},
		token.MUL: {token.QUO, "Multiply"}, token.QUO: {token.MUL, "Divide"}, token.REM: {token.MUL, "Remainder"},
	}
	bitwiseSwaps = map[token.Token]swap{
		token.AND: {token.OR, "And"}, token.OR: {token.AND, "Or"}, token.XOR: {token.AND, "Xor"}, token.AND_NOT: {token.AND, "AndNot"},
		token.SHL: {token.SHR, "ShiftLeft"}, token.SHR: {token.SHL, "ShiftRight"},
	}
	boundarySwaps = map[token.Token]swap{
		token.LSS: {token.LEQ, "Less"}, token.LEQ: {token.LSS, "LessEqual"}, token.GTR: {token.GEQ, "Greater"}, token.GEQ: {token.GTR, "GreaterEqual"},
	}
	opposites = map[token.Token]token.Token{
		token.LSS: token.GEQ, token.LEQ: token.GTR, token.GTR: token.LEQ, token.GEQ: token.LSS, token.EQL: token.NEQ, token.NEQ: token.EQL,
	}
)

func arithmetic(c *cursor) { c.compute(arithmeticSwaps) }

func bitwise(c *cursor) { c.compute(bitwiseSwaps) }

func (c *cursor) compute(swaps map[token.Token]swap) {
	n, ok := c.node.(*ast.BinaryExpr)
	if !ok || swaps[n.Op].helper == "" || !is(c.getType(n), types.IsNumeric) || c.swapIsIdle(n.Op, n.Y) {
		return
	}
	e := c.swapOperator(n, swaps[n.Op].to)
	e.change, e.missingInput = c.describeChange(n), "no test has operands for which "+quote(c.getText(n))+" differs with "+swaps[n.Op].to.String()
	if (n.Op == token.ADD || n.Op == token.SUB) && c.getValue(n.Y) == nil {
		c.requireNonzero(&e, n.Y, "")
	}
	if is(c.getType(n), types.IsInteger|types.IsFloat) {
		typed := !c.isUntyped(n)
		e.switches = c.newHelperSwitch(mutant.Compute, n, n.OpPos, n.Op, swaps[n.Op].helper, typed, c.getType(n))
	}
	c.emit(e)
}

// swapIsIdle reports whether swapping op changes nothing (x*1, x+0) or cannot compile (x*0).
func (c *cursor) swapIsIdle(op token.Token, right ast.Expr) bool {
	switch op {
	case token.ADD, token.SUB, token.SHL, token.SHR:
		return c.equals(right, 0)
	case token.MUL, token.QUO:
		return c.equals(right, 0, 1, -1)
	}
	return false
}

// newHelperSwitch hands n's operands to a generic function, naming their type unless it can be inferred.
func (c *cursor) newHelperSwitch(form mutant.Form, n ast.Expr, at token.Pos, op token.Token, helper string, typed bool, t types.Type) []mutant.Switch {
	s := c.switchOn(form, n)
	s.Operator, s.Helper = c.getSpan(at, at+token.Pos(len(op.String()))), helper
	if !typed {
		s.Type, typed = c.spell(t, n.Pos())
	}
	if !typed || c.wouldReorder(n) {
		return nil
	}
	return []mutant.Switch{s}
}

// maxChainCopy bounds the operand that an edit of a chain such as a || b || c repeats: about a thousand terms.
// Each operator of a chain would repeat all terms before it, so the report would grow with the square of their number.
const maxChainCopy = 16 << 10

func (c *cursor) isLongChain(e ast.Expr) bool {
	_, isChain := e.(*ast.BinaryExpr)
	return isChain && len(c.getText(e)) > maxChainCopy
}

// swapOperator changes n's operator, adding the parentheses that keep the expression's shape.
func (c *cursor) swapOperator(n *ast.BinaryExpr, to token.Token) edit {
	end := n.OpPos + token.Pos(len(n.Op.String()))
	e := edit{from: n.OpPos, to: end, text: to.String(), description: n.Op.String() + " becomes " + to.String()}
	if end == n.Y.Pos() && strings.ContainsAny(c.getText(n.Y)[:1], "+-*&^<") {
		e.text += " " // a+-b must not become a--b.
	}
	if c.isLongChain(n.X) && n.X.(*ast.BinaryExpr).Op.Precedence() < to.Precedence() {
		e.invalid = true
		return e
	}
	left, right := c.spellOperand(n.X, to.Precedence()), c.spellOperand(n.Y, to.Precedence()+1)
	wrap := c.bindsLooser(n, to.Precedence())
	if wrap || left != c.getText(n.X) || right != c.getText(n.Y) {
		e.text = left + c.getTextBetween(n.X.End(), n.OpPos) + e.text + c.getTextBetween(end, n.Y.Pos()) + right
		e.from, e.to = n.Pos(), n.End()
	}
	if wrap {
		e.text = "(" + e.text + ")"
	}
	return e
}

// spellOperand returns e's text, in parentheses if it binds more loosely than precedence.
func (c *cursor) spellOperand(e ast.Expr, precedence int) string {
	if binary, ok := e.(*ast.BinaryExpr); ok && binary.Op.Precedence() < precedence {
		return "(" + c.getText(e) + ")"
	}
	return c.getText(e)
}

// bindsLooser reports whether an expression of the given precedence needs parentheses in place of n, the cursor's node.
func (c *cursor) bindsLooser(n ast.Expr, precedence int) bool {
	switch parent := c.stack[len(c.stack)-2].(type) {
	case *ast.BinaryExpr:
		return precedence < parent.Op.Precedence() || precedence == parent.Op.Precedence() && parent.Y == n
	case *ast.UnaryExpr:
		return true
	}
	return false
}

func unaryMinus(c *cursor) {
	n, ok := c.node.(*ast.UnaryExpr)
	if !ok || n.Op != token.SUB || !is(c.getType(n), types.IsNumeric) {
		return
	}
	e := replace(n, c.separateTokens(n, c.getText(n.X)), "the minus is dropped")
	e.change = c.describeChange(n)
	c.requireNonzero(&e, n.X, "")
	if is(c.getType(n), types.IsInteger|types.IsFloat) {
		e.switches = c.newHelperSwitch(mutant.Compute, n, n.OpPos, n.Op, "Negate", !c.isUntyped(n), c.getType(n))
	}
	c.emit(e)
}

// separateTokens keeps text that replaces n from joining the token before it, as in return-x or a/-*p.
func (c *cursor) separateTokens(n ast.Node, text string) string {
	if before := c.getTextBetween(n.Pos()-1, n.Pos()); !strings.ContainsAny(before, " \t\n([{,:=") {
		return " " + text
	}
	return text
}

func boundary(c *cursor) {
	if n, ok := c.node.(*ast.BinaryExpr); ok && boundarySwaps[n.Op].helper != "" {
		e := c.compare(n, boundarySwaps[n.Op].to, probe.Boundary)
		e.change.MissingValue = cmp.Or(formatNumber(c.getValue(n.X)), formatNumber(c.getValue(n.Y)))
		e.requireInput("no test has "+quoteOr(c.getText(n.X)+" == "+c.getText(n.Y), "equal operands here"),
			n, func() *formula { return c.parseComparison(n.X, token.EQL, n.Y) })
		c.emit(e)
	}
}

func negation(c *cursor) {
	n, ok := c.node.(*ast.BinaryExpr)
	switch {
	case !ok || opposites[n.Op] == token.ILLEGAL:
	case n.Op == token.EQL || n.Op == token.NEQ:
		e := c.swapOperator(n, opposites[n.Op])
		e.switches, e.change = c.newFlipSwitch(n), c.describeChange(n)
		c.emit(e)
	default:
		e := c.compare(n, opposites[n.Op], probe.Negation)
		e.missingInput = "every test compares a NaN here"
		c.emit(e)
	}
}

func (c *cursor) compare(n *ast.BinaryExpr, to token.Token, slot int) edit {
	e := c.swapOperator(n, to)
	e.change = c.describeChange(n)
	e.change.Comparison = describeComparison(c.file, c.info, n)
	if is(c.getType(n.X), types.IsOrdered) && is(c.getType(n.Y), types.IsOrdered) {
		typed := !c.isUntyped(n.X) || !c.isUntyped(n.Y)
		e.switches = c.newHelperSwitch(mutant.Compare, n, n.OpPos, n.Op, boundarySwaps[n.Op].helper, typed, c.getType(n.X))
	}
	for i := range e.switches {
		e.switches[i].Slot = slot
	}
	return e
}
