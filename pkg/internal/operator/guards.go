package operator

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// These limits keep the search for guards linear in the size of a function.
const (
	maxGuardLookback  = 16
	maxConditionBytes = 512
)

// A guard is a condition or an assignment that control passes on its way to the cursor.
type guard struct {
	node ast.Node
	// parse returns what holds afterwards, or nil.
	parse func() *formula
	// depth is the index in the stack of the innermost node that holds both the guard and the cursor.
	depth int
	// untaken is a block after node that control cannot have entered, or nil.
	untaken ast.Node
}

// checkInput marks m if no input can satisfy the formula, on the variables of subject, under which it differs.
func (c *cursor) checkInput(m *mutant.Mutant, subject ast.Node, parse func() *formula) {
	if obstacle := c.findObstacle(subject, parse); obstacle != "" {
		m.MissingInput, m.IsRuledOut = obstacle+" out every input for which it differs, so it is probably equivalent", true
	}
}

// findObstacle returns "the types rule" or "line N rules" if the formula cannot hold at the cursor, and otherwise "".
func (c *cursor) findObstacle(subject ast.Node, parse func() *formula) string {
	if subject.End()-subject.Pos() > maxConditionBytes {
		return ""
	}
	required := parse()
	if !isSatisfiable(required) {
		return "the types or the expression itself rule"
	}
	variables := c.listVariables(subject)
	for g := range c.iterateGuards {
		if g.node.End()-g.node.Pos() > maxConditionBytes || !c.mentionsAny(g.node, variables) {
			continue
		}
		if known := g.parse(); known != nil && c.isStillValid(g) {
			if required = newAnd(known, required); !isSatisfiable(required) {
				return fmt.Sprintf("the code on line %d rules", c.file.Token.PositionFor(g.node.Pos(), false).Line)
			}
		}
	}
	return ""
}

func (c *cursor) listVariables(root ast.Node) (variables []types.Object) {
	for n := range ast.Preorder(root) {
		if id, isName := n.(*ast.Ident); isName {
			if v, isVariable := c.info.ObjectOf(id).(*types.Var); isVariable && !v.IsField() {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

func (c *cursor) mentionsAny(root ast.Node, variables []types.Object) bool {
	// The same guard precedes many mutants.
	mentioned, isCached := c.guardVariables[root]
	if !isCached {
		mentioned = c.listVariables(root)
		c.guardVariables[root] = mentioned
	}
	return slices.ContainsFunc(mentioned, func(v types.Object) bool { return slices.Contains(variables, v) })
}

// iterateGuards yields the guards within the cursor's function, nearest first.
func (c *cursor) iterateGuards(yield func(guard) bool) {
	for depth := len(c.stack) - 1; depth >= 0; depth-- {
		if _, isLiteral := c.stack[depth].(*ast.FuncLit); isLiteral { // It may run at any time.
			return
		}
		for _, g := range c.listGuards(depth) {
			if g.depth = depth; !yield(g) {
				return
			}
		}
	}
}

// listGuards returns the guards that c.stack[depth] puts before the child of it that holds the cursor.
func (c *cursor) listGuards(depth int) (guards []guard) {
	var child ast.Node
	if depth+1 < len(c.stack) {
		child = c.stack[depth+1]
	}
	switch n := c.stack[depth].(type) {
	case *ast.BinaryExpr:
		if child == n.Y && (n.Op == token.LAND || n.Op == token.LOR) {
			guards = append(guards, c.newGuard(n.X, n.Op == token.LAND, nil))
		}
	case *ast.IfStmt:
		if child == n.Body {
			guards = append(guards, c.newGuard(n.Cond, true, nil))
		} else if child != nil && child == n.Else {
			guards = append(guards, c.newGuard(n.Cond, false, n.Body))
		}
		if child != n.Init {
			guards = append(guards, c.listStatementGuards(n.Init)...)
		}
	case *ast.ForStmt:
		if child == n.Body && n.Cond != nil {
			guards = append(guards, c.newGuard(n.Cond, true, nil))
		}
	case *ast.RangeStmt:
		if _, isSlice := c.getType(n.X).Underlying().(*types.Slice); child == n.Body && n.Key != nil && (isSlice || is(c.getType(n.X), types.IsString)) {
			guards = append(guards, guard{node: n.Key, parse: func() *formula { return c.compareWithConstant(n.Key, token.GEQ, constant.MakeInt64(0)) }})
		}
	case *ast.SwitchStmt:
		if child == n.Body {
			guards = c.listCaseGuards(n, c.stack[depth+2:])
		}
	case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
		statements := getStatements(n)
		for _, s := range slices.Backward(listPreceding(statements, child)) {
			guards = append(guards, c.listStatementGuards(s)...)
		}
	}
	return guards
}

// listPreceding returns up to maxGuardLookback statements before child, or none if child is not among them.
func listPreceding(statements []ast.Stmt, child ast.Node) []ast.Stmt {
	if child == nil {
		return nil
	}
	end, _ := slices.BinarySearchFunc(statements, child.Pos(), func(s ast.Stmt, pos token.Pos) int { return int(s.Pos() - pos) })
	return statements[max(0, end-maxGuardLookback):end]
}

func (c *cursor) newGuard(condition ast.Expr, value bool, untaken ast.Node) guard {
	return guard{node: condition, untaken: untaken, parse: func() *formula { return c.parseWithValue(condition, value) }}
}

func (c *cursor) parseWithValue(condition ast.Expr, value bool) *formula {
	if value {
		return c.parseCondition(condition)
	}
	return newNot(c.parseCondition(condition))
}

// listStatementGuards returns what holds after s, which may be nil.
func (c *cursor) listStatementGuards(s ast.Stmt) []guard {
	switch s := s.(type) {
	case *ast.IfStmt:
		last := findLastStatement(s.Body.List)
		if _, isBranch := last.(*ast.BranchStmt); isBranch || c.isTerminating(last, "") {
			return append(c.listStatementGuards(s.Else), c.newGuard(s.Cond, false, s.Body))
		}
	case *ast.AssignStmt:
		if len(s.Lhs) == 1 && (s.Tok == token.DEFINE || s.Tok == token.ASSIGN) {
			return []guard{{node: s, parse: func() *formula { return c.parseAssignment(s.Lhs[0], s.Rhs[0]) }}}
		}
	}
	return nil
}

// parseAssignment returns what is known of target after it is given value, or nil.
func (c *cursor) parseAssignment(target, value ast.Expr) *formula {
	switch call, isCall := value.(*ast.CallExpr); {
	case c.getValue(value) != nil:
		return c.compareWithConstant(target, token.EQL, c.getValue(value))
	case !isCall:
	case is(c.getType(target), types.IsInteger):
		low, high := c.getRange(value)
		return newAnd(c.compareWithConstant(target, token.GEQ, constant.MakeInt64(low)), c.compareWithConstant(target, token.LEQ, constant.MakeInt64(high)))
	default:
		if path, name := c.getCallee(call); path == "strings" && name == "Split" && len(call.Args) == 2 && c.getValue(call.Args[1]) != nil && !c.isZero(call.Args[1]) {
			return newAtom(c.getLengthTerm(target), token.GEQ, 1)
		}
	}
	return nil
}

// listCaseGuards takes the nodes from a clause of s down to the cursor. The clause matched, and those before it did not.
func (c *cursor) listCaseGuards(s *ast.SwitchStmt, path []ast.Node) (guards []guard) {
	if len(path) == 0 {
		return nil
	}
	clause := path[0].(*ast.CaseClause)
	earlier := listPreceding(s.Body.List, clause)
	isInBody := len(path) > 1 && path[1].Pos() > clause.Colon
	if isInBody && len(earlier) > 0 {
		if jump, isBranch := findLastStatement(getStatements(earlier[len(earlier)-1])).(*ast.BranchStmt); isBranch && jump.Tok == token.FALLTHROUGH {
			return nil
		}
	}
	newCaseGuard := func(e ast.Expr, value bool, untaken ast.Node) guard {
		if s.Tag == nil {
			return c.newGuard(e, value, untaken)
		}
		op := map[bool]token.Token{true: token.EQL, false: token.NEQ}[value]
		return guard{node: s.Tag, untaken: untaken, parse: func() *formula {
			if c.getValue(e) == nil {
				return nil
			}
			return c.parseComparison(s.Tag, op, e)
		}}
	}
	otherClauses := &ast.BlockStmt{Lbrace: s.Body.Lbrace, Rbrace: clause.Pos() - 1}
	if isInBody && len(clause.List) == 1 {
		guards = append(guards, newCaseGuard(clause.List[0], true, otherClauses))
	}
	for _, other := range slices.Backward(earlier) {
		list := other.(*ast.CaseClause).List
		for _, e := range list[:min(len(list), maxGuardLookback)] {
			guards = append(guards, newCaseGuard(e, false, otherClauses))
		}
	}
	return guards
}

// isStillValid reports whether the names in a guard have the same meanings and values at the cursor.
func (c *cursor) isStillValid(g guard) bool {
	subject := g.node
	if assign, isAssignment := subject.(*ast.AssignStmt); isAssignment {
		subject = assign.Lhs[0]
	}
	start, end := g.node.End(), c.node.Pos()
	if statement, isIf := c.node.(*ast.IfStmt); isIf {
		end = statement.Cond.Pos()
	}
	variables := c.listVariables(subject)
	if slices.ContainsFunc(variables, func(v types.Object) bool { return c.lookup(v.Name(), end) != v }) {
		return false
	}
	for _, n := range c.stack[g.depth+1:] {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt: // The whole loop may have run since the guard.
			end = max(end, n.End())
		}
	}
	const maxDistanceBytes = 4 << 10
	if end-start > maxDistanceBytes {
		return false
	}
	isShared, holds := c.mayChangeIndirectly(subject), true
	isVariable := func(e ast.Expr) bool {
		id, isName := e.(*ast.Ident)
		return isName && slices.Contains(variables, c.info.ObjectOf(id))
	}
	ast.Inspect(c.stack[g.depth], func(n ast.Node) bool {
		if n == nil || !holds || n.End() <= start || n.Pos() >= end || g.untaken != nil && g.untaken.Pos() <= n.Pos() && n.End() <= g.untaken.End() {
			return false
		}
		switch n := n.(type) {
		case *ast.LabeledStmt:
			holds = n.Pos() < start
		case *ast.AssignStmt:
			holds = n.End() > end || !slices.ContainsFunc(n.Lhs, isVariable)
		case *ast.IncDecStmt:
			holds = !isVariable(n.X)
		case *ast.RangeStmt:
			holds = n.Pos() < start || !isVariable(n.Key) && !isVariable(n.Value)
		}
		holds = holds && (!isShared || n.End() > end || !c.hasEffect(n))
		return holds
	})
	return holds
}

// mayChangeIndirectly reports whether a statement could change the value of e without assigning to a name in it.
func (c *cursor) mayChangeIndirectly(e ast.Node) bool {
	for n := range ast.Preorder(e) {
		if call, isCall := n.(*ast.CallExpr); isCall && c.info.Types[call.Fun].IsValue() {
			return true
		}
	}
	return c.readsShared(e.(ast.Expr))
}
