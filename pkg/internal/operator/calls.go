package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

// counterparts pairs library functions that are easy to confuse. A builtin has no path.
var counterparts = [][3]string{
	{"", "min", "max"}, {"math", "Min", "Max"}, {"slices", "Min", "Max"}, {"time", "Time.Before", "Time.After"},
	{"strings", "HasPrefix", "HasSuffix"}, {"bytes", "HasPrefix", "HasSuffix"},
}

func libraryCall(c *cursor) {
	call, ok := c.node.(*ast.CallExpr)
	if !ok {
		return
	}
	path, name := c.getCallee(call)
	if path == "errors" && name == "Is" && len(call.Args) == 2 {
		text := "(" + c.getText(call.Args[0]) + " == " + c.getText(call.Args[1]) + ")"
		if c.leavesOrphans(call.Fun) {
			text = "(" + c.spellUnevaluated(false, call) + " || " + text + ")"
		}
		e := replace(call, text, "errors.Is becomes ==")
		e.risky = true
		c.emit(e)
	}
	callee := call.Fun
	if selector, ok := callee.(*ast.SelectorExpr); ok {
		callee = selector.Sel
	}
	if _, isName := callee.(*ast.Ident); !isName {
		return
	}
	for _, pair := range counterparts {
		for i, from := range pair[1:] {
			if to := pair[2-i]; pair[0] == path && from == name {
				e := replace(callee, to[strings.LastIndex(to, ".")+1:], from+" becomes "+to)
				e.risky = true
				c.emit(e)
			}
		}
	}
}

func argumentSwap(c *cursor) {
	call, ok := c.node.(*ast.CallExpr)
	if !ok || !c.info.Types[call.Fun].IsValue() {
		return
	}
	for i := 1; i < len(call.Args); i++ {
		a, b := call.Args[i-1], call.Args[i]
		if t := c.getType(a); t == types.Typ[types.Invalid] || !types.Identical(t, c.getType(b)) || c.getText(a) == c.getText(b) {
			continue
		}
		c.emit(edit{
			from: a.Pos(), to: b.End(), text: c.getText(b) + c.getTextBetween(a.End(), b.Pos()) + c.getText(a), variant: strconv.Itoa(i),
			description: quote(c.getText(a)) + " and " + quote(c.getText(b)) + " change places", risky: true,
		})
	}
}

func fieldRemoval(c *cursor) {
	field, ok := c.node.(*ast.KeyValueExpr)
	if !ok {
		return
	}
	key, _ := field.Key.(*ast.Ident)
	if v, ok := c.info.Uses[key].(*types.Var); !ok || !v.IsField() || c.leavesOrphans(field) {
		return
	}
	if v := c.getValue(field.Value); c.info.Types[field.Value].IsNil() || c.equals(field.Value, 0) || v != nil && (v.String() == "false" || v.String() == `""`) {
		return
	}
	e := replace(field, "", "the field "+key.Name+" is dropped")
	after := c.getTextBetween(field.End(), c.getParent().End())
	if rest := strings.TrimLeft(after, " \t"); rest[0] == ',' {
		e.to += token.Pos(len(after) - len(rest) + 1)
	}
	e.risky = true
	c.emit(e)
}
