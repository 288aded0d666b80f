package gate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/report"
)

// guard is an "if err != nil" that only forwards the error, with its evaluated mutants.
type guard struct {
	condition, body []*report.Mutant
	// isRedundant is set when the next statement returns what the guard would return for a nil error.
	isRedundant bool
}

// findExemptGuards returns the mutants in error guards that only a test of the error path could kill, where no test takes that path.
func findExemptGuards(r *report.Report) map[*report.Mutant]bool {
	exempt := map[*report.Mutant]bool{}
	for _, file := range r.Files {
		for _, g := range findGuards(file) {
			for _, m := range g.body {
				exempt[m] = m.Status == report.NoCoverage
			}
			isUntaken := slices.ContainsFunc(g.body, func(m *report.Mutant) bool { return m.Status == report.NoCoverage }) ||
				slices.ContainsFunc(g.condition, func(m *report.Mutant) bool { return forcesCondition(m, "false") && m.Cause == report.MissingInput })
			for _, m := range g.condition {
				// Entering a redundant guard with a nil error changes no result, so no test can kill that mutant.
				isEquivalent := g.isRedundant && forcesCondition(m, "true")
				changesNothing := m.Cause == report.MissingInput || g.isRedundant
				exempt[m] = m.Status == report.Survived && (isEquivalent || isUntaken && changesNothing)
			}
		}
	}
	return exempt
}

func forcesCondition(m *report.Mutant, value string) bool {
	return m.Operator == "conditional" && strings.HasPrefix(m.Replacement, value)
}

func findGuards(file *report.File) (guards []guard) {
	mutants := slices.DeleteFunc(slices.Clone(file.Mutants), func(m *report.Mutant) bool { return !m.ErrorGuard })
	if len(mutants) == 0 {
		return nil
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", file.Source, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	text := report.NewText(file.Source)
	findWithin := func(node ast.Node) []*report.Mutant {
		getPosition := func(pos token.Pos) report.Position { return text.Position(fset.File(pos).Offset(pos)) }
		start, end := getPosition(node.Pos()), getPosition(node.End())
		return slices.DeleteFunc(slices.Clone(mutants), func(m *report.Mutant) bool {
			return isBefore(m.Location.Start, start) || !isBefore(m.Location.Start, end)
		})
	}
	nextStatement := map[ast.Stmt]ast.Stmt{}
	for node := range ast.Preorder(syntax) {
		var list []ast.Stmt
		switch node := node.(type) {
		case *ast.BlockStmt:
			list = node.List
		case *ast.CaseClause:
			list = node.Body
		case *ast.CommClause:
			list = node.Body
		case *ast.IfStmt:
			guards = append(guards, guard{findWithin(node.Cond), findWithin(node.Body), isRedundantGuard(node, nextStatement[node])})
		}
		for i := 1; i < len(list); i++ {
			nextStatement[list[i-1]] = list[i]
		}
	}
	// Preorder puts a guard after the if statements around it, so its result replaces theirs.
	return guards
}

// isRedundantGuard recognizes "if err != nil { return x, err }; return x, nil".
func isRedundantGuard(node *ast.IfStmt, next ast.Stmt) bool {
	condition, isComparison := ast.Unparen(node.Cond).(*ast.BinaryExpr)
	if !isComparison || node.Else != nil || len(node.Body.List) == 0 {
		return false
	}
	inner, isInnerReturn := node.Body.List[len(node.Body.List)-1].(*ast.ReturnStmt)
	outer, isOuterReturn := next.(*ast.ReturnStmt)
	formatResult := func(result ast.Expr) string {
		if text := types.ExprString(result); text != types.ExprString(condition.X) {
			return text
		}
		return "nil"
	}
	return isInnerReturn && isOuterReturn && slices.EqualFunc(inner.Results, outer.Results, func(a, b ast.Expr) bool {
		// ExprString abbreviates the body of a literal.
		return formatResult(a) == formatResult(b) && !strings.Contains(formatResult(a), "…")
	})
}
