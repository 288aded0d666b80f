package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// editConstant finishes a mutant inside a constant expression: the switch picks the whole expression's new
// value. It refuses an edit that leaves the value as it was, or has none.
func (c *cursor) editConstant(m *mutant.Mutant) (made madeEdit, risky, ok bool) {
	whole := c.constant
	alt := c.getEditedText(whole.Pos(), whole.End(), m)
	result, ok := c.evaluate(alt, whole.Pos())
	if !ok || result.Value == nil || isSameValue(result.Value, c.getValue(whole)) {
		return made, false, false
	}
	m.Switches, m.Effects, m.MissingInput, m.Change = nil, false, "", mutant.Change{}
	if at := slices.Index(c.stack, ast.Node(whole)); !c.switchConstant(m, c.file, constantUse{whole, c.getValue(whole), [2]ast.Node(c.stack[at-2:])}, alt, result.Value) {
		m.Switches = nil
	}
	return madeEdit{c.getSpan(whole.Pos(), whole.End()), result.Value.ExactString()}, !c.fitsAnywhere(result.Value), true
}

func isSameValue(a, b constant.Value) bool {
	numeric := func(v constant.Value) bool { return v.Kind() >= constant.Int }
	return (a.Kind() == b.Kind() || numeric(a) && numeric(b)) && constant.Compare(a, token.EQL, b)
}

// fitsAnywhere reports whether a new value for c.constant is sure to compile.
func (c *cursor) fitsAnywhere(v constant.Value) bool {
	if v.Kind() >= constant.Int {
		if n, exact := constant.Int64Val(constant.ToInt(v)); !exact || n < 0 || n > math.MaxInt8 {
			return false
		}
	}
	switch parent := c.findParent(c.constant).(type) {
	case *ast.BinaryExpr:
		return parent.Op != token.QUO && parent.Op != token.REM
	case *ast.AssignStmt:
		return parent.Tok != token.QUO_ASSIGN && parent.Tok != token.REM_ASSIGN
	case *ast.CallExpr:
		return !c.isBuiltin(parent, "make")
	case *ast.IndexExpr:
		return c.hasNoFixedLength(parent.X)
	case *ast.SliceExpr:
		return c.hasNoFixedLength(parent.X) && (parent.Low == nil || parent.High == nil) && !parent.Slice3
	case *ast.KeyValueExpr:
		return ast.Unparen(parent.Key) != ast.Unparen(c.constant)
	case *ast.CaseClause:
		return false
	}
	return true
}

func (c *cursor) hasNoFixedLength(e ast.Expr) bool {
	switch c.getType(e).Underlying().(type) {
	case *types.Slice, *types.Map:
		return true
	case *types.Basic:
		return c.getValue(e) == nil
	}
	return false
}

// A constantUse is a constant expression that is part of no larger one.
type constantUse struct {
	expr  ast.Expr
	value constant.Value
	// parents holds its grandparent and its parent.
	parents [2]ast.Node
}

// switchConstant adds to m a switch from use to alt, whose value is v. It reports whether that can be done.
func (c *cursor) switchConstant(m *mutant.Mutant, file *load.File, use constantUse, alt string, v constant.Value) bool {
	e := use.expr
	s := mutant.Switch{Form: mutant.Constant, File: file, Span: mutant.Span{Start: file.Offset(e.Pos()), End: file.Offset(e.End())}, Helper: "Pick", Alt: alt}
	ok := true
	if c.isUntyped(e) {
		s.Type, ok = c.spell(c.getType(e), e.Pos())
	}
	m.Change = describeConstantUse(file, use, alt)
	// In n > 50, another limit matters only for some n.
	if other, op := c.findComparedOperand(use); other != nil {
		test := "(" + file.Text(other) + ") " + op.String()
		s.Helper, s.Operands = "PickWhen", file.Text(other)+", "+test+" ("+file.Text(e)+"), "+test+" ("+alt+")"
		c.describeLimit(m, file, use, other, op, v)
	}
	m.Switches = append(m.Switches, s)
	return ok && !c.mustBeConstant(use)
}

var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.LEQ: token.GEQ, token.GTR: token.LSS, token.GEQ: token.LEQ, token.EQL: token.EQL, token.NEQ: token.NEQ,
}

// findComparedOperand returns x and op if use stands in x op use, and the trace can evaluate that with nothing happening in between.
func (c *cursor) findComparedOperand(use constantUse) (x ast.Expr, op token.Token) {
	comparison, ok := use.parents[1].(*ast.BinaryExpr)
	if !ok || mirrored[comparison.Op] == token.ILLEGAL {
		return nil, op
	}
	if x, op = comparison.X, comparison.Op; x == use.expr {
		x, op = comparison.Y, mirrored[op]
	}
	alone := false
	switch around := use.parents[0].(type) {
	case *ast.IfStmt, *ast.ForStmt, *ast.CaseClause:
		alone = true
	case *ast.BinaryExpr:
		alone = around.Op == token.LAND || around.Op == token.LOR
	case *ast.ReturnStmt:
		alone = len(around.Results) == 1
	}
	if readable, _ := c.isPeekable(x); !alone || !readable || !is(c.getType(x), types.IsOrdered) {
		return nil, op
	}
	return x, op
}

// mustBeConstant reports whether use is an array's length or an index key.
func (c *cursor) mustBeConstant(use constantUse) bool {
	switch parent := use.parents[1].(type) {
	case *ast.ArrayType:
		return true
	case *ast.KeyValueExpr:
		literal, _ := use.parents[0].(ast.Expr)
		_, isMap := c.getType(literal).Underlying().(*types.Map)
		return parent.Key == use.expr && !isMap
	}
	return false
}
