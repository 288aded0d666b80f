package operator

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// isNoise reports whether n, a child of the stack's last node, and all below it should get no mutants.
func (c *cursor) isNoise(n ast.Node) bool {
	var parent ast.Node
	if len(c.stack) > 0 {
		parent = c.stack[len(c.stack)-1]
	}
	if call, ok := parent.(*ast.CallExpr); ok && c.isCapacityHint(call, n) {
		return true
	}
	switch n := n.(type) {
	case *ast.ImportSpec, *ast.TypeSpec, *ast.FieldList, *ast.ArrayType, *ast.CommentGroup:
		return true
	case *ast.FuncDecl:
		return n.Body == nil || n.Name.Name == "_"
	case *ast.ValueSpec:
		return c.usesIota(n)
	case *ast.CallExpr:
		return c.isLogging(n)
	case *ast.IfStmt:
		return n.Init == nil && n.Else == nil && c.onlyLogs(n.Body.List) && c.isPure(n.Cond)
	case *ast.CompositeLit:
		return isDataTable(n)
	case ast.Stmt:
		call := callOf(n)
		return call != nil && (c.isLogging(call) || c.isGrow(call))
	}
	return false
}

func callOf(s ast.Stmt) *ast.CallExpr {
	switch s := s.(type) {
	case *ast.ExprStmt:
		call, _ := ast.Unparen(s.X).(*ast.CallExpr)
		return call
	case *ast.DeferStmt:
		return s.Call
	case *ast.GoStmt:
		return s.Call
	}
	return nil
}

// getCallee returns the import path and the name ("Func" or "Type.Method") of what a call calls.
// A builtin's path is "".
func (c *cursor) getCallee(call *ast.CallExpr) (path, name string) {
	switch callee := typeutil.Callee(c.info, call).(type) {
	case *types.Builtin:
		return "", callee.Name()
	case *types.Func:
		if callee.Pkg() == nil {
			return "", ""
		}
		name = callee.Name()
		if receiver := callee.Signature().Recv(); receiver != nil {
			t := receiver.Type()
			if pointer, ok := t.(*types.Pointer); ok {
				t = pointer.Elem()
			}
			if named, ok := types.Unalias(t).(*types.Named); ok {
				name = named.Obj().Name() + "." + name
			}
		}
		return callee.Pkg().Path(), name
	}
	return "", ""
}

var (
	loggers     = regexp.MustCompile(`^(log|log/slog|go\.uber\.org/zap|github\.com/rs/zerolog(/log)?|github\.com/sirupsen/logrus)$`)
	loggingVerb = regexp.MustCompile(`(^|\.)(Print|Trace|Debug|Info|Warn|Error|Fatal|D?Panic|Log$|Logf|Logw|Logln|LogAttrs|Msg|Send|With)\w*$`)
)

func (c *cursor) isLogging(call *ast.CallExpr) bool {
	path, name := c.getCallee(call)
	if loggers.MatchString(path) && loggingVerb.MatchString(name) {
		return true
	}
	return path != "" && slices.ContainsFunc(c.options.LoggingCalls, func(listed string) bool {
		return strings.HasPrefix(path+"."+name+".", listed+".")
	})
}

// onlyLogs reports whether the statements log and then carry on.
func (c *cursor) onlyLogs(statements []ast.Stmt) bool {
	for _, s := range statements {
		call := callOf(s)
		if call == nil || !c.isLogging(call) || strings.Contains(c.getText(call.Fun), "Fatal") || strings.Contains(c.getText(call.Fun), "Panic") {
			return false
		}
	}
	return len(statements) > 0
}

func (c *cursor) isGrow(call *ast.CallExpr) bool {
	path, name := c.getCallee(call)
	return slices.Contains([]string{"strings.Builder.Grow", "bytes.Buffer.Grow", "slices.Grow"}, path+"."+name)
}

func (c *cursor) isCapacityHint(call *ast.CallExpr, argument ast.Node) bool {
	if len(call.Args) < 2 || call.Args[len(call.Args)-1] != argument {
		return false
	}
	if !c.isBuiltin(call, "make") {
		return c.isGrow(call)
	}
	_, isMap := c.getType(call).Underlying().(*types.Map)
	return isMap || len(call.Args) == 3
}

func (c *cursor) isBuiltin(call *ast.CallExpr, names ...string) bool {
	path, name := c.getCallee(call)
	return path == "" && slices.Contains(names, name)
}

func (c *cursor) usesIota(spec *ast.ValueSpec) bool {
	for n := range ast.Preorder(spec) {
		if id, ok := n.(*ast.Ident); ok && c.info.Uses[id] == types.Universe.Lookup("iota") {
			return true
		}
	}
	return false
}

// tableNumbers is where a literal stops being a few settings and becomes data, which nobody tests cell by cell.
const tableNumbers = 16

func isDataTable(literal *ast.CompositeLit) bool {
	numbers := 0
	for n := range ast.Preorder(literal) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.CallExpr:
			return false
		case *ast.BasicLit:
			if n.Kind != token.STRING {
				numbers++
			}
		}
	}
	return numbers > tableNumbers
}

// isInErrorGuard reports whether the cursor is in an "if err != nil" that only hands the error on.
func (c *cursor) isInErrorGuard() bool {
	for _, n := range slices.Backward(c.stack) {
		if guard, ok := n.(*ast.IfStmt); ok {
			inside := c.node == guard || guard.Cond.Pos() <= c.node.Pos() && c.node.End() <= guard.Body.End()
			return inside && c.operator != "branch_removal" && c.forwardsError(guard)
		}
	}
	return false
}

func (c *cursor) forwardsError(guard *ast.IfStmt) bool {
	test, ok := ast.Unparen(guard.Cond).(*ast.BinaryExpr)
	body := guard.Body.List
	if !ok || test.Op != token.NEQ || !c.info.Types[test.Y].IsNil() || !isError(c.getType(test.X)) || len(body) == 0 {
		return false
	}
	exit, ok := body[len(body)-1].(*ast.ReturnStmt)
	if !ok || len(body) > 1 && !c.onlyLogs(body[:len(body)-1]) {
		return false
	}
	if len(exit.Results) == 0 {
		_, signature := c.findEnclosingFunction()
		id, isName := test.X.(*ast.Ident)
		return isName && slices.ContainsFunc(slices.Collect(signature.Results().Variables()), func(v *types.Var) bool { return v == c.info.Uses[id] })
	}
	for n := range ast.Preorder(exit.Results[len(exit.Results)-1]) {
		if e, ok := n.(ast.Expr); ok && c.getText(e) == c.getText(test.X) {
			return true
		}
	}
	return false
}
