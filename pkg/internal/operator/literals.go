package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math/big"
	"strconv"
	"strings"
)

func booleanLiteral(c *cursor) {
	id, ok := c.node.(*ast.Ident)
	if ok && (id.Name == "true" || id.Name == "false") && c.info.Uses[id] == types.Universe.Lookup(id.Name) && c.constant != nil {
		c.emit(replace(id, c.spellBool(id.Name == "false"), id.Name+" becomes "+strconv.FormatBool(id.Name == "false")))
	}
}

func numberLiteral(c *cursor) {
	n, ok := c.node.(*ast.BasicLit)
	if !ok || n.Kind != token.INT && n.Kind != token.FLOAT || c.constant == nil {
		return
	}
	one := constant.MakeInt64(1)
	value := constant.MakeFromLiteral(n.Value, n.Kind, 0)
	next := constant.BinaryOp(value, token.ADD, one)
	if isSameValue(value, one) {
		next = constant.MakeInt64(0)
	}
	text := spellLike(n, next)
	c.emit(replace(n, text, n.Value+" becomes "+text))
}

// spellLike writes v in the base, and as the kind, of the literal that it replaces.
func spellLike(literal *ast.BasicLit, v constant.Value) string {
	if literal.Kind == token.FLOAT {
		f, _ := constant.Float64Val(v)
		text := strconv.FormatFloat(f, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	n, _ := new(big.Int).SetString(v.ExactString(), 10)
	if len(literal.Value) < 2 || literal.Value[0] != '0' {
		return n.String()
	}
	if base := map[string]int{"x": 16, "o": 8, "b": 2}[strings.ToLower(literal.Value[1:2])]; base != 0 {
		return literal.Value[:2] + n.Text(base)
	}
	return "0" + n.Text(8)
}

func stringLiteral(c *cursor) {
	n, ok := c.node.(*ast.BasicLit)
	switch {
	case !ok || n.Kind != token.STRING || c.constant == nil:
	case len(n.Value) == 2:
		c.emit(replace(n, `"mutant"`, "the empty string is filled"))
	default:
		c.emit(replace(n, `""`, "the string is emptied"))
	}
}

func errorWrap(c *cursor) {
	n, ok := c.node.(*ast.BasicLit)
	if !ok || n.Kind != token.STRING || c.constant == nil {
		return
	}
	call, ok := c.findParent(c.constant).(*ast.CallExpr)
	if !ok || call.Args[0] != c.constant {
		return
	}
	if path, name := c.getCallee(call); path != "fmt" || name != "Errorf" {
		return
	}
	format := c.getText(n)
	for i := 0; i < len(format)-1; i++ {
		if format[i] != '%' {
			continue
		}
		if i++; format[i] == 'w' {
			e := replace(n, format[:i]+"v"+format[i+1:], "%w becomes %v")
			e.variant = strconv.Itoa(i)
			c.emit(e)
		}
	}
}
