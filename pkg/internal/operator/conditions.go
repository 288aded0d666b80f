package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
	"github.com/thresh-go/thresh/pkg/internal/probe"
)

// newBoolSwitch covers a boolean expression, keeping its type if that is a named one.
func (c *cursor) newBoolSwitch(form mutant.Form, n ast.Expr) []mutant.Switch {
	s, ok := c.switchOn(form, n), true
	if !isPlainBool(c.getType(n)) && !c.isUntyped(n) {
		s.Type, ok = c.spell(c.getType(n), n.Pos())
	}
	if !ok {
		return nil
	}
	return []mutant.Switch{s}
}

// newFlipSwitch negates n, and lets the trace see its value unless that would change the order of evaluation.
func (c *cursor) newFlipSwitch(n ast.Expr) []mutant.Switch {
	switches := c.newBoolSwitch(mutant.Flip, n)
	if switches != nil && !c.wouldReorder(n) {
		switches[0].Helper = "Inverts"
	}
	return switches
}

func logical(c *cursor) {
	switch n := c.node.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			e := replace(n, c.separateTokens(n, c.getText(n.X)), "the ! is dropped")
			e.switches, e.change = c.newFlipSwitch(n), c.describeChange(n)
			c.emit(e)
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			c.swapLogic(n)
			c.dropOperand(n, n.X, n.Y, probe.DropLeft)
			c.dropOperand(n, n.Y, n.X, probe.DropRight)
		}
	}
}

func (c *cursor) newLogicSwitch(n *ast.BinaryExpr, slot int) []mutant.Switch {
	switches := c.newBoolSwitch(mutant.Logic, n)
	for i := range switches {
		s := &switches[i]
		s.Operator, s.Slot, s.Value = c.getSpan(n.OpPos, n.OpPos+2), slot, n.Op == token.LAND
		if readable, _ := c.isPeekable(n.Y); readable && !c.options.Race {
			s.Peek = c.getText(n.Y)
		}
	}
	return switches
}

func (c *cursor) swapLogic(n *ast.BinaryExpr) {
	e := c.swapOperator(n, token.LAND+token.LOR-n.Op)
	e.switches, e.effects = c.newLogicSwitch(n, probe.Swap), !c.isPure(n.Y)
	e.change = c.describeBoolChange(n, n.Op == token.LAND)
	e.requireInput("no test has just one of "+quoteOr(c.getText(n.X), "the left operand")+" and "+quoteOr(c.getText(n.Y), "the right operand")+" true",
		n, func() *formula { return newXor(c.parseCondition(n.X), c.parseCondition(n.Y)) })
	c.emit(e)
}

func (c *cursor) dropOperand(n *ast.BinaryExpr, dropped, kept ast.Expr, slot int) {
	// In a && b && c, dropping a and b together says nothing that dropping each does not.
	if chain, ok := dropped.(*ast.BinaryExpr); ok && chain.Op == n.Op {
		return
	}
	neutral := n.Op == token.LAND
	e := replace(n, c.separateTokens(n, c.getText(kept)), quoteOr(c.getText(dropped), "an operand")+" is dropped")
	if c.leavesOrphans(dropped) || !types.Identical(c.getType(n), c.getType(kept)) || !isPlainBool(c.getType(n)) && c.isUntyped(kept) {
		e.from, e.to, e.text = dropped.Pos(), dropped.End(), "("+c.spellUnevaluated(neutral, dropped)+")"
	} else if kept == n.X && c.isLongChain(kept) {
		e.from, e.text = kept.End(), ""
	}
	e.variant, e.switches, e.effects = strconv.Itoa(slot), c.newLogicSwitch(n, slot), !c.isPure(dropped)
	e.risky = c.getValue(kept) != nil
	e.change = c.describeBoolChange(n, neutral)
	e.requireInput("no test has "+quoteOr(c.getText(dropped), "the dropped operand")+" "+strconv.FormatBool(!neutral)+
		" while "+quoteOr(c.getText(kept), "the other operand")+" is "+strconv.FormatBool(neutral),
		n, func() *formula { return newAnd(c.parseWithValue(dropped, !neutral), c.parseWithValue(kept, neutral)) })
	c.emit(e)
}

// spellUnevaluated spells a boolean value in a way that mentions e without evaluating it.
func (c *cursor) spellUnevaluated(value bool, e ast.Expr) string {
	if value {
		return c.spellBool(true) + " || " + c.getText(e)
	}
	return c.spellBool(false) + " && " + c.spellOperand(e, token.LAND.Precedence())
}

func conditional(c *cursor) {
	_, isLoop := c.node.(*ast.ForStmt)
	for i, condition := range c.listConditions(c.node) {
		for _, value := range []bool{true, false} {
			if c.getValue(condition) != nil || value && isLoop { // An endless loop tells nothing about the tests.
				continue
			}
			word := strconv.FormatBool(value)
			e := replace(condition, c.separateTokens(condition, c.spellBool(value)), "the condition is always "+word)
			if c.leavesOrphans(condition) {
				e.text = c.separateTokens(condition, c.spellUnevaluated(value, condition))
			}
			s := c.switchOn(mutant.Force, condition)
			s.Value = value
			e.variant, e.switches, e.effects = word+strconv.Itoa(i), []mutant.Switch{s}, !c.isPure(condition)
			e.change = c.describeBoolChange(condition, value)
			e.change.Comparison = describeComparison(c.file, c.info, condition)
			e.requireInput("no test has "+quoteOr(c.getText(condition), "the condition")+" "+strconv.FormatBool(!value)+c.describeOrigin(condition),
				condition, func() *formula { return c.parseWithValue(condition, !value) })
			c.emit(e)
		}
	}
}
