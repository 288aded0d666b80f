package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// getType is never nil; what comes from C is invalid.
func (c *cursor) getType(e ast.Expr) types.Type {
	if t := c.info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (c *cursor) getValue(e ast.Expr) constant.Value {
	if v := c.info.Types[e].Value; v != nil && v.Kind() != constant.Unknown {
		return v
	}
	return nil
}

// equals reports whether e is a constant with one of the given values.
func (c *cursor) equals(e ast.Expr, values ...int64) bool {
	v := c.getValue(e)
	return v != nil && is(c.getType(e), types.IsNumeric) &&
		slices.ContainsFunc(values, func(n int64) bool { return constant.Compare(v, token.EQL, constant.MakeInt64(n)) })
}

// is reports whether t, or every type that a type parameter admits, is basic and of the given kinds.
func is(t types.Type, kinds types.BasicInfo) bool {
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		return admitsOnly(parameter.Constraint(), kinds)
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func admitsOnly(constraint types.Type, kinds types.BasicInfo) bool {
	switch t := constraint.Underlying().(type) {
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), func(e types.Type) bool { return admitsOnly(e, kinds) })
	case *types.Union:
		return !slices.ContainsFunc(slices.Collect(t.Terms()), func(term *types.Term) bool { return !admitsOnly(term.Type(), kinds) })
	}
	return is(constraint, kinds)
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func isPlainBool(t types.Type) bool { return types.Identical(types.Default(t), types.Typ[types.Bool]) }

// isUntyped reports whether e takes its type from where it stands, as 1 and 1<<n do.
func (c *cursor) isUntyped(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident:
		object := c.info.Uses[e]
		return object != nil && is(object.Type(), types.IsUntyped)
	case *ast.SelectorExpr:
		return c.isUntyped(e.Sel)
	case *ast.UnaryExpr:
		return c.isUntyped(e.X)
	case *ast.BinaryExpr:
		isComparison := e.Op.Precedence() == token.EQL.Precedence()
		return isComparison || c.isUntyped(e.X) && (e.Op == token.SHL || e.Op == token.SHR || c.isUntyped(e.Y))
	case *ast.CallExpr:
		return c.isBuiltin(e, "min", "max", "real", "imag", "complex") && !slices.ContainsFunc(e.Args, func(a ast.Expr) bool { return !c.isUntyped(a) })
	}
	return false
}

// lookup returns what a name means at pos.
func (c *cursor) lookup(name string, pos token.Pos) types.Object {
	scope := c.pkg.Types.Scope()
	if c.innerNames[name] { // Innermost takes time in proportion to the function.
		scope = scope.Innermost(pos)
	}
	_, object := scope.LookupParent(name, pos)
	return object
}

// collectInnerNames returns the names that are declared in a scope inside the package's.
func collectInnerNames(pkg *types.Package) map[string]bool {
	names := map[string]bool{}
	for pending := slices.Collect(pkg.Scope().Children()); len(pending) > 0; pending = pending[1:] {
		for _, name := range pending[0].Names() {
			names[name] = true
		}
		pending = slices.AppendSeq(pending, pending[0].Children())
	}
	return names
}

func (c *cursor) isPredeclared(name string, pos token.Pos) bool {
	return c.lookup(name, pos) == types.Universe.Lookup(name)
}

// spellBool spells true or false, even where those names are shadowed.
func (c *cursor) spellBool(value bool) string {
	name, otherwise := "true", "(0 == 0)"
	if !value {
		name, otherwise = "false", "(0 != 0)"
	}
	if c.isPredeclared(name, c.node.Pos()) {
		return name
	}
	return otherwise
}

// spell names t at pos, if it has a name that can be used there.
func (c *cursor) spell(t types.Type, pos token.Pos) (mutant.TypeName, bool) {
	var object *types.TypeName
	switch t := types.Unalias(types.Default(t)).(type) {
	case *types.Basic:
		return mutant.TypeName{Name: t.Name()}, t.Kind() != types.Invalid && c.isPredeclared(t.Name(), pos)
	case *types.TypeParam:
		object = t.Obj()
	case *types.Named:
		if object = t.Obj(); t.TypeArgs() != nil || object.Pkg() == nil {
			return mutant.TypeName{}, false
		}
	default:
		return mutant.TypeName{}, false
	}
	if object.Pkg() == c.pkg.Types {
		return mutant.TypeName{Name: object.Name()}, c.lookup(object.Name(), pos) == object
	}
	path := object.Pkg().Path()
	importable := slices.Contains(c.pkg.Imports, path) || !strings.Contains("/"+path+"/", "/internal/") && !strings.HasPrefix(path, "vendor/")
	return mutant.TypeName{Import: path, Name: object.Name()}, object.Exported() && importable
}
