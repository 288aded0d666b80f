package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// isPure reports whether evaluating n changes nothing that outlives it. It may still panic.
func (c *cursor) isPure(n ast.Node) bool {
	for n := range ast.Preorder(n) {
		if c.hasEffect(n) {
			return false
		}
	}
	return true
}

// hasEffect classifies one node, leaving its operands aside.
func (c *cursor) hasEffect(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.CallExpr:
		return !c.isPureCall(n)
	case *ast.UnaryExpr:
		return n.Op == token.ARROW
	case *ast.AssignStmt:
		return slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return !c.isLocal(e) })
	case *ast.IncDecStmt:
		return !c.isLocal(n.X)
	case *ast.RangeStmt:
		switch c.getType(n.X).Underlying().(type) {
		case *types.Basic, *types.Slice, *types.Array, *types.Map:
			return n.Tok == token.ASSIGN
		}
		return true
	case *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.SelectStmt:
		return true
	}
	return false
}

func (c *cursor) isLocal(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	if !ok {
		return false
	}
	object := c.info.ObjectOf(id)
	return object == nil || object.Pkg() != nil && object.Parent() != object.Pkg().Scope()
}

func (c *cursor) isPureCall(call *ast.CallExpr) bool {
	if c.info.Types[call.Fun].IsType() {
		return true
	}
	path, name := c.getCallee(call)
	switch path {
	case "":
		return slices.Contains([]string{"len", "cap", "min", "max", "real", "imag", "complex", "new", "make"}, name)
	case "strings", "bytes", "strconv", "unicode", "unicode/utf8", "math", "math/bits", "path", "errors", "fmt":
		writes := strings.Contains(name, ".") || strings.HasPrefix(name, "Append") || strings.HasPrefix(name, "Encode") ||
			path == "fmt" && !strings.HasPrefix(name, "Sprint") && name != "Errorf"
		// Any other argument could be a function, or have methods, that the library calls.
		return !writes && !slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return !isPlainData(c.getType(e)) })
	}
	return c.isPureFunc(typeutil.StaticCallee(c.info, call))
}

func isPlainData(t types.Type) bool {
	if slice, ok := t.(*types.Slice); ok {
		t = slice.Elem()
	}
	_, isBasic := t.(*types.Basic)
	return isBasic
}

func (c *cursor) isPureFunc(f *types.Func) bool {
	if f == nil || f.Pkg() != c.pkg.Types {
		return false
	}
	if c.funcDecls == nil {
		c.funcDecls = map[*types.Func]*ast.FuncDecl{}
		for _, file := range c.pkg.Files {
			for _, decl := range file.Syntax.Decls {
				if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil {
					declared, _ := c.info.Defs[decl.Name].(*types.Func)
					c.funcDecls[declared] = decl
				}
			}
		}
	}
	f = f.Origin()
	if _, known := c.pureFuncs[f]; !known {
		c.pureFuncs[f] = false // Recursion counts as impure.
		c.pureFuncs[f] = c.funcDecls[f] != nil && c.isPure(c.funcDecls[f].Body)
	}
	return c.pureFuncs[f]
}

// isPeekable reports whether the trace can evaluate the expressions once more: they call nothing, allocate
// nothing, and read no map, which another goroutine could be writing.
func (c *cursor) isPeekable(all ...ast.Expr) (readable, mayPanic bool) {
	readable = true
	for _, root := range all {
		ast.Inspect(root, func(n ast.Node) bool {
			e, _ := n.(ast.Expr)
			if n == nil || c.getValue(e) != nil || c.info.Types[e].IsType() {
				return false
			}
			switch e := n.(type) {
			case *ast.Ident, *ast.ParenExpr:
			case *ast.SelectorExpr:
				selection := c.info.Selections[e]
				readable = readable && (selection == nil || selection.Kind() == types.FieldVal)
				mayPanic = mayPanic || selection != nil && selection.Indirect()
			case *ast.IndexExpr:
				_, isMap := c.getType(e.X).Underlying().(*types.Map)
				readable, mayPanic = readable && !isMap, true
			case *ast.StarExpr, *ast.SliceExpr:
				mayPanic = true
			case *ast.UnaryExpr:
				readable = readable && e.Op != token.ARROW && e.Op != token.AND
			case *ast.BinaryExpr:
				readable = readable && !is(c.getType(e), types.IsString)
				mayPanic = mayPanic || slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, e.Op) ||
					!is(c.getType(e.X), types.IsConstType) && !c.info.Types[e.Y].IsNil()
			case *ast.CallExpr:
				isConversion := c.info.Types[e.Fun].IsType() && is(c.getType(e), types.IsNumeric) && is(c.getType(e.Args[0]), types.IsNumeric)
				readable = readable && (isConversion || c.isBuiltin(e, "len", "cap"))
			default:
				readable = false
			}
			return readable
		})
	}
	return readable, mayPanic
}

// wouldReorder reports whether passing e's operands to a function could change what they read. The compiler
// makes a statement's calls first and reads variables afterwards, so in p.n+1 + p.next() the sum sees the new p.n.
func (c *cursor) wouldReorder(e ast.Expr) bool {
	if !c.readsShared(e) {
		return false
	}
	for i := len(c.stack) - 1; i >= 0; i-- {
		var later []ast.Expr
		switch n := c.stack[i].(type) {
		case *ast.BinaryExpr:
			if n != e && (n.Op == token.LAND || n.Op == token.LOR) {
				return false // These are evaluated in order, like calls.
			}
			later = []ast.Expr{n.Y}
		case *ast.CallExpr:
			if !c.info.Types[n.Fun].IsType() && n != e && c.info.Types[n.Fun].IsValue() {
				return c.anyEffectAfter(e, n.Args) // What follows this call comes after its arguments too.
			}
			later = n.Args
		case *ast.AssignStmt:
			return c.anyEffectAfter(e, slices.Concat(n.Lhs, n.Rhs))
		case *ast.ReturnStmt:
			return c.anyEffectAfter(e, n.Results)
		case *ast.SendStmt:
			return c.anyEffectAfter(e, []ast.Expr{n.Value})
		case *ast.ValueSpec:
			return c.anyEffectAfter(e, n.Values)
		case ast.Stmt:
			return false
		case *ast.CompositeLit:
			later = n.Elts
		case *ast.KeyValueExpr:
			later = []ast.Expr{n.Value}
		case *ast.IndexExpr:
			later = []ast.Expr{n.Index}
		case *ast.SliceExpr:
			later = []ast.Expr{n.Low, n.High, n.Max}
		}
		if c.anyEffectAfter(e, later) {
			return true
		}
	}
	return false
}

func (c *cursor) anyEffectAfter(e ast.Expr, others []ast.Expr) bool {
	return slices.ContainsFunc(others, func(other ast.Expr) bool { return other != nil && other.Pos() >= e.End() && !c.isPure(other) })
}

// readsShared reports whether e reads, outside its own calls' arguments, anything that a call could write, or may panic.
func (c *cursor) readsShared(e ast.Expr) (shared bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); !ok || c.getValue(e) != nil {
			return false
		}
		switch n := n.(type) {
		case *ast.CallExpr:
			return !c.info.Types[n.Fun].IsValue()
		case *ast.Ident:
			if v, ok := c.info.Uses[n].(*types.Var); ok {
				_, isMap := v.Type().Underlying().(*types.Map)
				shared = shared || isMap || !c.isLocal(n) || c.aliased[v]
			}
		case *ast.BinaryExpr: // A division, or the mutant of a product, may panic before the call is made.
			shared = shared || slices.Contains([]token.Token{token.MUL, token.QUO, token.REM}, n.Op) && c.getValue(n.Y) == nil
		case *ast.SelectorExpr, *ast.StarExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.TypeAssertExpr:
			shared = true
		}
		return !shared
	})
	return shared
}
