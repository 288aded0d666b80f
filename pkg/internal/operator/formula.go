package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A formula is a condition on terms, which are expressions identified by their source. It only words advice.
type formula struct {
	// op is LAND, LOR or NOT over operands. Otherwise the formula is the atom "term op limit", with op EQL or LSS.
	op       token.Token
	operands []*formula
	term     term
	limit    int64
}

// A term is an integer between min and max. A boolean is 0 or 1, and the order of two operands is -1, 0, 1 or, for a NaN, 2.
type term struct {
	name     string
	min, max int64
}

func newAnd(operands ...*formula) *formula { return &formula{op: token.LAND, operands: operands} }
func newOr(operands ...*formula) *formula  { return &formula{op: token.LOR, operands: operands} }
func newNot(operand *formula) *formula     { return &formula{op: token.NOT, operands: []*formula{operand}} }
func newXor(a, b *formula) *formula        { return newOr(newAnd(a, newNot(b)), newAnd(newNot(a), b)) }

// newAtom returns t op limit.
func newAtom(t term, op token.Token, limit int64) *formula {
	switch op {
	case token.EQL, token.LSS:
		return &formula{op: op, term: t, limit: limit}
	case token.LEQ:
		return newOr(newAtom(t, token.LSS, limit), newAtom(t, token.EQL, limit))
	}
	return newNot(newAtom(t, opposites[op], limit))
}

// An assumption is a formula with its value.
type assumption struct {
	*formula
	value bool
}

// isSatisfiable reports whether some values of the terms make f true. It gives up, with true, on a large formula.
func isSatisfiable(f *formula) bool {
	const maxSteps = 2000
	stepCount := 0
	var search func(pending, atoms []assumption) bool
	search = func(pending, atoms []assumption) bool {
		if stepCount++; len(pending) == 0 || stepCount > maxSteps {
			return true
		}
		next, rest := pending[len(pending)-1], slices.Clip(pending[:len(pending)-1])
		switch {
		case next.op == token.NOT:
			return search(append(rest, assumption{next.operands[0], !next.value}), atoms)
		case next.op != token.LAND && next.op != token.LOR:
			atoms = append(atoms, next)
			return hasValue(next.term, atoms) && search(rest, atoms)
		case next.value == (next.op == token.LAND):
			for _, operand := range next.operands {
				rest = append(rest, assumption{operand, next.value})
			}
			return search(rest, atoms)
		}
		return slices.ContainsFunc(next.operands, func(operand *formula) bool { return search(append(rest, assumption{operand, next.value}), atoms) })
	}
	return search([]assumption{{f, true}}, nil)
}

// hasValue reports whether a value of t agrees with all atoms on it. If one does, so does one next to a limit, or t.min.
func hasValue(t term, atoms []assumption) bool {
	agrees := func(value int64) bool {
		return t.min <= value && value <= t.max && !slices.ContainsFunc(atoms, func(atom assumption) bool {
			return atom.term.name == t.name && atom.value != (atom.op == token.EQL && value == atom.limit || atom.op == token.LSS && value < atom.limit)
		})
	}
	return agrees(t.min) || slices.ContainsFunc(atoms, func(atom assumption) bool { return agrees(atom.limit) || agrees(atom.limit+1) })
}

// parseCondition returns the formula of a boolean expression.
func (c *cursor) parseCondition(e ast.Expr) *formula {
	switch n := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if n.Op == token.NOT {
			return newNot(c.parseCondition(n.X))
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			return &formula{op: n.Op, operands: []*formula{c.parseCondition(n.X), c.parseCondition(n.Y)}}
		}
		return c.parseComparison(n.X, n.Op, n.Y)
	}
	return newAtom(term{c.nameTerm(e), 0, 1}, token.EQL, 1)
}

// nameTerm returns a name that e shares with every expression that computes the same from the same variables.
func (c *cursor) nameTerm(e ast.Expr) string {
	if !c.isPure(e) {
		return strconv.Itoa(int(e.Pos())) + "-" + strconv.Itoa(int(e.End()))
	}
	return c.getText(ast.Unparen(e))
}

func (c *cursor) parseComparison(x ast.Expr, op token.Token, y ast.Expr) *formula {
	switch {
	case c.getValue(y) != nil, c.info.Types[y].IsNil():
		return c.compareWithConstant(x, op, c.getValue(y))
	case c.getValue(x) != nil, c.info.Types[x].IsNil():
		return c.compareWithConstant(y, mirrored[op], c.getValue(x))
	}
	return compareByOrder(c.nameTerm(x), op, c.nameTerm(y), c.getType(x))
}

// compareWithConstant returns x op v. v is nil for the value nil.
func (c *cursor) compareWithConstant(x ast.Expr, op token.Token, v constant.Value) *formula {
	t, isEquality := c.getType(x), op == token.EQL || op == token.NEQ
	var isEqual *formula
	switch {
	case v == nil:
		isEqual = compareByOrder(c.nameTerm(x), token.EQL, "nil", t)
		switch t.Underlying().(type) {
		case *types.Slice, *types.Map:
			isEqual = newAnd(isEqual, newAtom(c.getLengthTerm(x), token.EQL, 0))
		}
	case v.Kind() == constant.Bool && is(t, types.IsBoolean):
		if isEqual = c.parseCondition(x); !constant.BoolVal(v) {
			isEqual = newNot(isEqual)
		}
	case v.Kind() == constant.String && constant.StringVal(v) == "" && isEquality && is(t, types.IsString):
		isEqual = newAtom(c.getLengthTerm(x), token.EQL, 0)
	default:
		if limit, isExact := constant.Int64Val(constant.ToInt(v)); is(t, types.IsInteger) && isExact && limit != math.MaxInt64 {
			low, high := c.getRange(x)
			return newAtom(term{c.nameTerm(x), low, high}, op, limit)
		}
		return compareByOrder(c.nameTerm(x), op, v.ExactString(), t)
	}
	if op == token.NEQ {
		return newNot(isEqual)
	}
	return isEqual
}

func (c *cursor) getLengthTerm(x ast.Expr) term {
	return term{"len(" + c.nameTerm(x) + ")", 0, math.MaxInt64}
}

// compareByOrder returns x op y, for operands of type t.
func compareByOrder(x string, op token.Token, y string, t types.Type) *formula {
	if x > y {
		x, op, y = y, mirrored[op], x
	}
	order := term{x + " <=> " + y, -1, 2}
	if is(t, types.IsInteger|types.IsString) {
		order.max = 1
	}
	if op == token.GTR || op == token.GEQ {
		return newAnd(newAtom(order, op, 0), newAtom(order, token.NEQ, 2))
	}
	return newAtom(order, op, 0)
}

var integerRanges = map[types.BasicKind][2]int64{
	types.Int8: {math.MinInt8, math.MaxInt8}, types.Int16: {math.MinInt16, math.MaxInt16}, types.Int32: {math.MinInt32, math.MaxInt32},
	types.Uint8: {0, math.MaxUint8}, types.Uint16: {0, math.MaxUint16}, types.Uint32: {0, math.MaxUint32},
}

// getRange returns bounds on an integer expression, from its type or from the library function that it calls.
func (c *cursor) getRange(e ast.Expr) (low, high int64) {
	if call, isCall := ast.Unparen(e).(*ast.CallExpr); isCall {
		path, name := c.getCallee(call)
		isSearch := path == "strings" || path == "bytes" || path == "slices"
		switch {
		case c.isBuiltin(call, "len", "cap", "copy"), isSearch && name == "Count":
			return 0, math.MaxInt64
		case isSearch && (strings.HasPrefix(name, "Index") || strings.HasPrefix(name, "LastIndex")):
			return -1, math.MaxInt64
		case (isSearch || path == "cmp") && name == "Compare":
			return -1, 1
		}
	}
	if basic, isBasic := c.getType(e).Underlying().(*types.Basic); isBasic {
		if bounds, isNarrow := integerRanges[basic.Kind()]; isNarrow {
			return bounds[0], bounds[1]
		}
	}
	if is(c.getType(e), types.IsUnsigned) {
		return 0, math.MaxInt64
	}
	return math.MinInt64, math.MaxInt64
}
