package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// forEachResult calls do for each value of the cursor's return statement, with the type that the function declares.
func (c *cursor) forEachResult(do func(i int, value ast.Expr, declared types.Type)) {
	n, ok := c.node.(*ast.ReturnStmt)
	if !ok {
		return
	}
	if _, signature := c.findEnclosingFunction(); signature != nil && signature.Results().Len() == len(n.Results) {
		for i, value := range n.Results {
			if declared := signature.Results().At(i).Type(); declared.Underlying() != types.Typ[types.Invalid] {
				do(i, value, declared)
			}
		}
	}
}

func isNilable(t types.Type) bool {
	if _, isParameter := types.Unalias(t).(*types.TypeParam); isParameter {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Chan, *types.Signature, *types.Interface:
		return true
	}
	return t.Underlying() == types.Typ[types.UnsafePointer]
}

func returnNil(c *cursor) {
	c.forEachResult(func(i int, value ast.Expr, declared types.Type) {
		if isNilable(declared) && !c.info.Types[value].IsNil() && c.isPredeclared("nil", value.Pos()) {
			c.emit(c.newReturnEdit(i, value, declared, "nil"))
		}
	})
}

func returnZero(c *cursor) {
	c.forEachResult(func(i int, value ast.Expr, declared types.Type) {
		if isNilable(declared) || is(declared, types.IsBoolean) || c.isZero(value) {
			return
		}
		e := c.newReturnEdit(i, value, declared, c.spellZeroResult(i))
		e.risky = !is(declared, types.IsConstType)
		c.emit(e)
	})
}

// isZero reports whether value is plainly zero already, or a literal that number_literal makes zero.
func (c *cursor) isZero(value ast.Expr) bool {
	value = ast.Unparen(value)
	if signed, ok := value.(*ast.UnaryExpr); ok && signed.Op == token.SUB {
		value = signed.X
	}
	switch value := value.(type) {
	case *ast.CompositeLit:
		return len(value.Elts) == 0
	case *ast.BasicLit:
		if c.equals(value, 1) && value.Kind != token.CHAR {
			return true
		}
	}
	v := c.getValue(value)
	return c.equals(value, 0) || v != nil && v.Kind() == constant.String && constant.StringVal(v) == ""
}

func returnBool(c *cursor) {
	c.forEachResult(func(i int, value ast.Expr, declared types.Type) {
		if is(declared, types.IsBoolean) && c.getValue(value) == nil {
			c.emit(c.newReturnEdit(i, value, declared, c.spellBool(true)))
			c.emit(c.newReturnEdit(i, value, declared, c.spellBool(false)))
		}
	})
}

// spellZeroResult spells the zero value of the enclosing function's i'th result.
func (c *cursor) spellZeroResult(i int) string {
	syntax, signature := c.findEnclosingFunction()
	t := signature.Results().At(i).Type()
	switch {
	case isNilable(t):
		return "nil"
	case is(t, types.IsNumeric):
		return "0"
	case is(t, types.IsString):
		return `""`
	case is(t, types.IsBoolean):
		return c.spellBool(false)
	}
	var name string
	for _, field := range syntax.Results.List {
		if i >= 0 {
			name, i = c.getText(field.Type), i-max(1, len(field.Names))
		}
	}
	if _, isParameter := types.Unalias(t).(*types.TypeParam); isParameter {
		return "*new(" + name + ")"
	}
	return name + "{}"
}

// newReturnEdit makes the cursor's return statement give text in place of its i'th value.
func (c *cursor) newReturnEdit(i int, value ast.Expr, declared types.Type, text string) edit {
	statement := c.node
	e := replace(value, c.separateTokens(value, text), "returns "+text)
	e.variant, e.effects = strconv.Itoa(i), !c.isPure(value)
	if is(declared, types.IsBoolean) {
		e.variant += text
	}
	c.describeResult(&e, value, declared, text)

	s := c.switchOn(mutant.Statement, statement)
	s.Alt = c.getTextBetween(statement.Pos(), value.Pos()) + e.text + c.getTextBetween(value.End(), statement.End())
	if keeper := c.spellUses(c.getText(statement), value); keeper != "" {
		e.from, e.to, e.text = statement.Pos(), statement.End(), joinStatements(keeper, s.Alt)
	}
	t := c.getType(value)
	readable, _ := c.isPeekable(value)
	switch {
	case c.getValue(value) != nil, types.IsInterface(declared) && !types.IsInterface(t), isFresh(value):
		s.Helper = "Changes"
	case c.isObservable(value, declared):
		observe := c.switchOn(mutant.Observe, value)
		s.Helper, observe.Alt = "Skips", text
		if is(t, types.IsFloat) {
			observe.Helper = "YieldsFloat"
		}
		e.switches = append(e.switches, observe)
	case readable && text == "nil" && !c.hasEffectsBeside(value):
		s.Helper, s.Peek = "WhenSafe", c.getText(value)+" != nil"
	default:
		s.Helper = "MayChange"
	}
	e.switches = append(e.switches, s)
	return e
}

func isFresh(value ast.Expr) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.UnaryExpr:
		return value.Op == token.AND
	case *ast.FuncLit:
		return true
	}
	return false
}

// isObservable reports whether a returned value can pass through a function that compares it with its mutant.
func (c *cursor) isObservable(value ast.Expr, declared types.Type) bool {
	t := c.getType(value)
	_, isPointer := t.Underlying().(*types.Pointer)
	exact := isPointer || types.IsInterface(t) && isNilable(t) || isPlainBool(declared) ||
		(is(t, types.IsInteger|types.IsString) || is(t, types.IsFloat)) && !c.isUntyped(value)
	return exact && !c.hasEffectsBeside(value)
}

// hasEffectsBeside reports whether another result could change what value reads.
func (c *cursor) hasEffectsBeside(value ast.Expr) bool {
	for _, other := range c.node.(*ast.ReturnStmt).Results {
		if other != value && !c.isPure(other) {
			return c.readsShared(value)
		}
	}
	return false
}
