package operator

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/thresh-go/thresh/pkg/internal/mutant"
)

// An edit is what an operator proposes at the cursor.
type edit struct {
	from, to token.Pos
	text     string
	// variant tells apart, in the id, the edits that one operator makes of one node.
	variant      string
	description  string
	missingInput string
	// differsWhen returns missingInput as a formula, on the variables of inputSubject. It may be nil.
	differsWhen  func() *formula
	inputSubject ast.Node
	change       mutant.Change
	// switches may be nil, and a general form is used then.
	switches []mutant.Switch
	effects  bool
	// risky edits may not compile, and are type-checked.
	risky bool
	// invalid edits are not listed: they are known not to compile, or exceed maxChainCopy.
	invalid bool
}

// replace starts an edit that puts text in place of n.
func replace(n ast.Node, text, description string) edit {
	return edit{from: n.Pos(), to: n.End(), text: text, description: description}
}

// requireInput says, in words and as a formula on the variables of subject, for which input e differs.
func (e *edit) requireInput(missingInput string, subject ast.Node, differsWhen func() *formula) {
	e.missingInput, e.inputSubject, e.differsWhen = missingInput, subject, differsWhen
}

// madeEdit identifies an edit by its result, to drop duplicates.
type madeEdit struct {
	mutant.Span
	text string
}

func (c *cursor) emit(e edit) {
	m := &mutant.Mutant{
		Operator: c.operator, Description: e.description, Subject: c.subject, File: c.file,
		Span: c.getSpan(e.from, e.to), Replacement: e.text, MissingInput: e.missingInput, Change: e.change,
		Switches: e.switches, Effects: e.effects, ErrorGuard: c.isInErrorGuard(),
	}
	made := c.narrowEdit(m)
	if c.constant != nil {
		var risky, ok bool
		if made, risky, ok = c.editConstant(m); !ok {
			return
		}
		e.risky = e.risky || risky
	}
	if made.text == "" && made.Start == made.End || c.made[made] {
		return
	}
	c.made[made] = true
	if c.options.KeepLines && strings.Count(e.text, "\n") != strings.Count(c.getTextBetween(e.from, e.to), "\n") {
		after := c.file.Token.Position(e.to)
		m.Replacement += fmt.Sprintf(" /*line :%d:%d*/", after.Line, max(after.Column, 1))
	}
	m.ID = c.names.computeID(findAnchor(c.node), c.operator, e.variant)
	m.Ignored = c.directives.findReason(m)
	if c.options.Keep != nil && !c.options.Keep(m) {
		return
	}
	if c.isInConstDecl() {
		at := *c
		at.stack = slices.Clone(c.stack)
		c.found, c.constantMutants[m] = append(c.found, m), &at
		return
	}
	if e.invalid || e.risky && !c.compiles(m) {
		return
	}
	function, _ := c.findEnclosingFunction()
	m.InFunction = function != nil
	if m.Switches == nil {
		m.Switches = c.newGeneralSwitch(m)
		m.Rebuild = m.Switches == nil
	}
	if e.differsWhen != nil && c.constant == nil {
		c.checkInput(m, e.inputSubject, e.differsWhen)
	}
	c.found = append(c.found, m)
}

// findAnchor returns a token that belongs to n alone: a+b+c has two nodes that start at a.
func findAnchor(n ast.Node) token.Pos {
	switch n := n.(type) {
	case *ast.BinaryExpr:
		return n.OpPos
	case *ast.CallExpr:
		return n.Lparen
	}
	return n.Pos()
}

// narrowEdit strips what the replacement has in common with the original.
func (c *cursor) narrowEdit(m *mutant.Mutant) madeEdit {
	made, source := madeEdit{m.Span, m.Replacement}, c.file.Source
	for made.Start < made.End && made.text != "" && source[made.Start] == made.text[0] {
		made.Start, made.text = made.Start+1, made.text[1:]
	}
	for made.Start < made.End && made.text != "" && source[made.End-1] == made.text[len(made.text)-1] {
		made.End, made.text = made.End-1, made.text[:len(made.text)-1]
	}
	return made
}

// getEditedText returns the source from one position to another with m applied.
func (c *cursor) getEditedText(from, to token.Pos, m *mutant.Mutant) string {
	span := c.getSpan(from, to)
	return c.source[span.Start:m.Start] + m.Replacement + c.source[m.End:span.End]
}

// maxCopy bounds the text that a general switch repeats, or a long literal would be repeated once for each mutant in it.
const maxCopy = 4 << 10

// newGeneralSwitch repeats the whole condition or statement with m applied. It is nil where that cannot be done.
func (c *cursor) newGeneralSwitch(m *mutant.Mutant) []mutant.Switch {
	statement := c.findEnclosingStatement()
	whole, form := ast.Node(statement), mutant.Statement
	if condition := c.findEnclosingCondition(); condition != nil {
		whole, form = condition, mutant.Either
	} else if statement == nil || !c.isSwappable(statement) {
		return nil
	}
	s := c.switchOn(form, whole)
	if s.End-s.Start > maxCopy && m.Span != s.Span {
		return nil
	}
	s.Helper, s.Alt, s.InHeader = "MayChange", c.getEditedText(whole.Pos(), whole.End(), m), c.isInHeader(whole)
	return []mutant.Switch{s}
}

// findEnclosingCondition returns the condition of an if, a for or a tagless case that holds the cursor.
func (c *cursor) findEnclosingCondition() ast.Expr {
	for _, condition := range c.listConditions(c.findEnclosingStatement()) {
		if condition.Pos() <= c.node.Pos() && c.node.End() <= condition.End() {
			return condition
		}
	}
	return nil
}

func (c *cursor) listConditions(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.IfStmt:
		return []ast.Expr{n.Cond}
	case *ast.ForStmt:
		if n.Cond != nil {
			return []ast.Expr{n.Cond}
		}
	case *ast.CaseClause:
		if s, ok := c.findParent(c.findParent(n)).(*ast.SwitchStmt); ok && s.Tag == nil {
			return n.List
		}
	}
	return nil
}

// isSwappable reports whether a statement can be put inside an if: it declares nothing and holds no block.
func (c *cursor) isSwappable(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.AssignStmt:
		if s.Tok == token.DEFINE {
			return false
		}
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.ReturnStmt, *ast.BranchStmt:
	default:
		return false
	}
	return c.isInList(s) || c.isInHeader(s)
}

func (c *cursor) isInList(s ast.Node) bool {
	switch parent := c.findParent(s).(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
		return true
	case *ast.CommClause:
		return parent.Comm != s
	}
	return false
}

// isInHeader reports whether s is the post statement of a for, or a ++ or -- that opens an if or a switch.
func (c *cursor) isInHeader(s ast.Node) bool {
	_, isStep := s.(*ast.IncDecStmt)
	switch parent := c.findParent(s).(type) {
	case *ast.ForStmt:
		return parent.Post == s
	case *ast.IfStmt, *ast.SwitchStmt:
		return isStep
	}
	return false
}

// swap gives e, an edit within the cursor's statement, the switch that runs the edited statement instead.
// differs is a condition without side effects under which the two do different things; "" means always.
func (c *cursor) swap(e edit, differs string, operands ...ast.Expr) edit {
	e.switches = c.newGeneralSwitch(&mutant.Mutant{Span: c.getSpan(e.from, e.to), Replacement: e.text})
	if e.switches == nil {
		return e
	}
	s := &e.switches[0]
	switch readable, mayPanic := c.isPeekable(operands...); {
	case differs == "":
		s.Helper = "Changes"
	case readable && mayPanic:
		s.Helper, s.Peek = "WhenSafe", differs
	case readable:
		s.Helper, s.Peek = "When", differs
	}
	return e
}
