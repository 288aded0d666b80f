package instrument

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// The compiler numbers a function's literals in source order, and tests can see the numbers in stack traces.
// So a switch may add a literal only after the last one of its function, and may copy none.

// renamesClosure reports whether a switch cannot be written without changing the name of a function literal.
func renamesClosure(s mutant.Switch) bool {
	mayCopyLiteral := strings.Contains(s.Alt, "func") && !strings.HasPrefix(s.Alt, "if false {")
	if !mayCopyLiteral && (!s.InHeader || findSignedStep(s) != nil) {
		return false
	}
	start, end := s.File.Token.Pos(s.Start), s.File.Token.Pos(s.End)
	for _, node := range findPath(s) {
		var body *ast.BlockStmt
		switch node := node.(type) {
		case *ast.FuncDecl:
			body = node.Body
		case *ast.FuncLit:
			body = node.Body
		}
		if body != nil && body.Lbrace < start {
			return slices.ContainsFunc(listFunctions(body), func(literal function) bool {
				return start <= literal.node.Pos() && (s.InHeader || literal.node.End() <= end)
			})
		}
	}
	return false
}

func findPath(s mutant.Switch) []ast.Node {
	path, _ := astutil.PathEnclosingInterval(s.File.Syntax, s.File.Token.Pos(s.Start), s.File.Token.Pos(s.End))
	return path
}

// A signedStep is a statement in a header whose mutant only changes its direction, which needs no literal.
type signedStep struct {
	counter ast.Expr
	// amount is nil for ++ and --.
	amount   ast.Expr
	operator mutant.Span
}

// findSignedStep returns nil if the switch is anything else.
func findSignedStep(s mutant.Switch) *signedStep {
	if !s.InHeader {
		return nil
	}
	var step signedStep
	switch statement := findPath(s)[0].(type) {
	case *ast.IncDecStmt:
		step.counter, step.operator.Start = statement.X, s.File.Offset(statement.TokPos)
	case *ast.AssignStmt:
		step.counter, step.amount, step.operator.Start = statement.Lhs[0], statement.Rhs[0], s.File.Offset(statement.TokPos)
	default:
		return nil
	}
	step.operator.End = step.operator.Start + len(token.INC.String())
	source := s.File.Source
	reversed := map[string]string{"++": "--", "--": "++", "+=": "-=", "-=": "+="}[string(source[step.operator.Start:step.operator.End])]
	isRepeatable := !strings.ContainsAny(s.File.Text(step.counter), "(<\n")
	if reversed == "" || !isRepeatable || s.Alt != string(source[s.Start:step.operator.Start])+reversed+string(source[step.operator.End:s.End]) {
		return nil
	}
	return &step
}
