package operator

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// maxQuotedRunes bounds an expression in a sentence, at about one line of source.
const maxQuotedRunes = 120

// joinLines returns source on one line, or "" if that exceeds maxQuotedRunes or would put code inside a comment.
func joinLines(source string) string {
	const maxIndentedBytes = 8 * maxQuotedRunes
	if len(source) > maxIndentedBytes {
		return ""
	}
	if strings.Contains(source, "\n") {
		if strings.Contains(source, "//") {
			return ""
		}
		source = strings.Join(strings.Fields(source), " ")
	}
	if utf8.RuneCountInString(source) > maxQuotedRunes || strings.Contains(source, "`") {
		return ""
	}
	return source
}

// quoteOr returns source as a code span, or noun if it cannot be quoted whole.
func quoteOr(source, noun string) string {
	if line := joinLines(source); line != "" {
		return "`" + line + "`"
	}
	return noun
}

func quote(source string) string { return quoteOr(source, "the expression") }

// describeChange is for a mutant of e whose values the trace records.
func (c *cursor) describeChange(e ast.Expr) mutant.Change {
	return mutant.Change{Expression: joinLines(c.getText(e))}
}

// describeBoolChange is for a mutant of e that differs only by making it mutated.
func (c *cursor) describeBoolChange(e ast.Expr, mutated bool) mutant.Change {
	change := c.describeChange(e)
	change.Original, change.Mutated = strconv.FormatBool(!mutated), strconv.FormatBool(mutated)
	return change
}

// describeComparison returns nil unless e is a comparison whose operands can be quoted.
func describeComparison(file *load.File, info *types.Info, e ast.Expr) *mutant.Comparison {
	n, isBinary := ast.Unparen(e).(*ast.BinaryExpr)
	if !isBinary || mirrored[n.Op] == token.ILLEGAL {
		return nil
	}
	comparison := &mutant.Comparison{Location: mutant.Location{File: file, Span: mutant.Span{Start: file.Offset(n.Pos()), End: file.Offset(n.End())}}}
	for side, operand := range []ast.Expr{n.X, n.Y} {
		if info.Types[operand].Value != nil {
			continue
		}
		if comparison.Operands[side] = joinLines(file.Text(operand)); comparison.Operands[side] == "" {
			return nil
		}
	}
	return comparison
}

// formatNumber returns a numeric constant as the trace would, and "" for any other value or nil.
func formatNumber(v constant.Value) string {
	switch {
	case v == nil:
	case v.Kind() == constant.Int:
		return v.ExactString()
	case v.Kind() == constant.Float:
		f, _ := constant.Float64Val(v)
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return ""
}

// formatConstant returns a constant as a literal, whole.
func formatConstant(v constant.Value) string {
	if number := formatNumber(v); number != "" {
		return number
	}
	return v.ExactString()
}

// describeEffect is for a mutant of a statement. predicate is what the mutant does to it, such as "was skipped".
func (c *cursor) describeEffect(s ast.Stmt, predicate string) mutant.Change {
	return mutant.Change{Effect: quoteOr(c.getText(s), "the statement") + " " + predicate}
}

// requireNonzero is for an edit that differs only if operand, a number or a string, is not zero.
func (c *cursor) requireNonzero(e *edit, operand ast.Expr, suffix string) {
	zero := constant.MakeInt64(0)
	if is(c.getType(operand), types.IsString) {
		zero = constant.MakeString("")
	}
	e.requireInput("no test has "+quoteOr(c.spellOperand(operand, token.ADD.Precedence())+" != "+zero.String(), "a nonzero operand")+suffix,
		operand, func() *formula { return c.compareWithConstant(operand, token.NEQ, zero) })
}

// observeAssignment lets the trace record the values of an assignment that e removes, if it reads both anyway.
func (c *cursor) observeAssignment(e *edit, target, value ast.Expr) {
	switch {
	case e.switches == nil || e.switches[0].Peek == "":
	case c.info.Types[value].IsNil():
		e.change.Expression, e.change.Original, e.change.Mutated = joinLines(c.getText(target)), "nil", "non-nil"
	case c.getValue(value) != nil || !c.isUntyped(value) || isPlainBool(c.getType(target)):
		e.change.Expression, e.switches[0].Operands = joinLines(c.getText(target)), c.getText(target)+", "+c.getText(value)
	}
}

// describeResult is for an edit that returns the literal replacement in place of value.
func (c *cursor) describeResult(e *edit, value ast.Expr, declared types.Type, replacement string) {
	e.missingInput = "no test has " + quoteOr(c.getText(value), "a result") + " other than " + replacement + " here"
	e.change = c.describeChange(value)
	e.change.Effect = quoteOr(replacement, "the zero value") + " was returned in place of " + quoteOr(c.getText(value), "the result")
	var mutated constant.Value
	switch {
	case c.getValue(value) != nil:
		e.change.Expression = ""
		return
	case replacement == "nil":
		e.change.Original, e.change.Mutated = "non-nil", "nil"
	case is(declared, types.IsBoolean):
		mutated = constant.MakeBool(replacement == c.spellBool(true))
	case is(declared, types.IsString):
		mutated = constant.MakeString("")
	case is(declared, types.IsInteger):
		mutated = constant.MakeInt64(0)
	default:
		return
	}
	e.requireInput(e.missingInput, value, func() *formula { return c.compareWithConstant(value, token.NEQ, mutated) })
}

// describeLimit is for a mutant that gives use, in x op use, the value mutated.
func (c *cursor) describeLimit(m *mutant.Mutant, file *load.File, use constantUse, x ast.Expr, op token.Token, mutated constant.Value) {
	comparison := use.parents[1].(ast.Expr)
	m.Change = mutant.Change{Expression: joinLines(file.Text(comparison)), Comparison: describeComparison(file, c.info, comparison)}
	low, high := use.value, mutated
	if constant.Compare(low, token.GTR, high) {
		low, high = high, low
	}
	// The cursor's guards say nothing of the uses of a named constant.
	isAtCursor := !c.isInConstDecl()
	var inputs []constant.Value
	switch {
	case op == token.EQL || op == token.NEQ:
		inputs = slices.DeleteFunc([]constant.Value{low, high}, func(v constant.Value) bool {
			return isAtCursor && c.findObstacle(x, func() *formula { return c.compareWithConstant(x, token.EQL, v) }) != ""
		})
	case !is(c.getType(x), types.IsInteger) || !isSameValue(constant.BinaryOp(high, token.SUB, low), constant.MakeInt64(1)):
		m.MissingInput = "no test has " + quoteOr(file.Text(x), "the operand") + " between " + formatConstant(low) + " and " + formatConstant(high)
	case op == token.GTR || op == token.LEQ:
		inputs = []constant.Value{high}
	default:
		inputs = []constant.Value{low}
	}
	var quoted []string
	for _, v := range inputs {
		quoted = append(quoted, quoteOr(file.Text(x)+" == "+formatConstant(v), "the operand equal to "+formatConstant(v)))
	}
	if len(inputs) > 0 {
		m.MissingInput = "no test has " + strings.Join(quoted, " or ")
	}
	if len(inputs) == 1 {
		m.Change.MissingValue = formatNumber(inputs[0])
	}
	if isAtCursor {
		c.checkInput(m, x, func() *formula {
			return newXor(c.compareWithConstant(x, op, use.value), c.compareWithConstant(x, op, mutated))
		})
	}
}

// describeConstantUse is for a mutant that puts alt in place of use. It quotes the code around use where that is short.
func describeConstantUse(file *load.File, use constantUse, alt string) mutant.Change {
	context := joinLines(file.Text(use.parents[1]))
	switch use.parents[1].(type) {
	case ast.Expr, *ast.AssignStmt, *ast.ReturnStmt, *ast.ValueSpec:
	default:
		context = ""
	}
	replaced := quoteOr(alt, "the new value") + " in place of " + quoteOr(file.Text(use.expr), "the constant")
	if context == "" {
		return mutant.Change{Effect: "the code ran with " + replaced}
	}
	return mutant.Change{Effect: "`" + context + "` ran with " + replaced}
}

// describeOrigin names the call that gives condition, in the cursor's if statement, its only variable: an input must reach
// that call, since a test cannot set err or ok itself. It returns "" if the statement before the condition is no such call.
func (c *cursor) describeOrigin(condition ast.Expr) string {
	statement, isIf := c.node.(*ast.IfStmt)
	if !isIf {
		return ""
	}
	previous := statement.Init
	if preceding := listPreceding(getStatements(c.getParent()), statement); previous == nil && len(preceding) > 0 {
		previous = preceding[len(preceding)-1]
	}
	assign, isAssignment := previous.(*ast.AssignStmt)
	if !isAssignment || len(assign.Rhs) != 1 || len(c.getText(condition)) > maxQuotedRunes {
		return ""
	}
	variables, origin := c.listVariables(condition), joinLines(c.getText(assign.Rhs[0]))
	result, isName := assign.Lhs[len(assign.Lhs)-1].(*ast.Ident)
	if !isName || origin == "" || len(variables) != 1 || variables[0] != c.info.ObjectOf(result) || len(assign.Lhs) == 1 && !isError(variables[0].Type()) {
		return ""
	}
	return " after `" + origin + "`"
}

var stepOperators = map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}

// observeUpdate lets the trace record both results of x op= y, x++ or x-- on an integer, where e puts mutatedOp in place
// of op. It adds no function literal, so it leaves out operands that may panic unless the switch reads them already.
func (c *cursor) observeUpdate(e *edit, update ast.Stmt, mutatedOp token.Token) {
	var operands []ast.Expr
	op, amount := token.ILLEGAL, "1"
	switch update := update.(type) {
	case *ast.IncDecStmt:
		operands, op = []ast.Expr{update.X}, stepOperators[update.Tok]
	case *ast.AssignStmt:
		operands, op, amount = []ast.Expr{update.Lhs[0], update.Rhs[0]}, update.Tok-assignOffset, "("+c.getText(update.Rhs[0])+")"
	}
	// x |= y equals x = y for some x other than 0, which the text of the missing input would then deny.
	if e.switches == nil || e.switches[0].InHeader || op == token.OR || !is(c.getType(operands[0]), types.IsInteger) {
		return
	}
	s, target := &e.switches[0], "("+c.getText(operands[0])+")"
	if isReadable, mayPanic := c.isPeekable(operands...); !isReadable || mayPanic && s.Helper != "WhenSafe" {
		return
	}
	original, mutated := target+op.String()+amount, target+mutatedOp.String()+amount
	if mutatedOp == token.ASSIGN {
		if mutated = amount; c.getValue(operands[1]) == nil && c.isUntyped(operands[1]) { // As an argument, 1<<n would be an int.
			return
		}
	}
	if s.Helper != "WhenSafe" {
		s.Helper = "When"
	}
	s.Peek, s.Operands, e.change.Expression = original+" != "+mutated, mutated+", "+original, joinLines(c.getText(operands[0]))
}
